//! One term's reordering of the queue, and running many in a row.

use std::collections::{BTreeSet, VecDeque, btree_set};
use std::iter::{Peekable, repeat_n};

/// Takes hits and misses from the stage before it in the turns given, each in the order they come.
pub struct Stage<'a, Turns: Iterator, IsHit> {
    turns: Peekable<Turns>,
    is_hit: IsHit,
    /// The hits, if their order is known without searching the earlier stages for them.
    known_hits: Option<btree_set::Iter<'a, usize>>,
    /// The misses and the hits that came before their turn.
    early: [VecDeque<usize>; 2],
}

impl<'a, Turns: Iterator<Item = bool>, IsHit: Fn(usize) -> bool> Stage<'a, Turns, IsHit> {
    pub fn new(turns: Turns, is_hit: IsHit, known_hits: Option<&'a BTreeSet<usize>>) -> Self {
        Stage { turns: turns.peekable(), is_hit, known_hits: known_hits.map(BTreeSet::iter), early: Default::default() }
    }

    /// Takes a Pod from the stage before, and says whether it goes straight on, as its turn has come.
    fn passes(&mut self, rank: usize) -> bool {
        let is_hit = (self.is_hit)(rank);
        if is_hit && self.known_hits.is_some() {
            return false;
        }
        let is_due = self.turns.next_if_eq(&is_hit).is_some();
        if !is_due {
            self.early[usize::from(is_hit)].push_back(rank);
        }
        is_due
    }

    /// The Pod whose turn it is, if the stage has it already.
    fn give(&mut self) -> Option<usize> {
        let rank = match (*self.turns.peek()?, &mut self.known_hits) {
            (true, Some(hits)) => *hits.next()?,
            (wants_hit, _) => self.early[usize::from(wants_hit)].pop_front()?,
        };
        self.turns.next();
        Some(rank)
    }
}

/// What the last stage gives. A loop rather than nested iterators, since `*` can make more stages than a stack holds.
pub fn run<Turns: Iterator<Item = bool>, IsHit: Fn(usize) -> bool>(
    mut queue: impl Iterator<Item = usize>,
    mut stages: Vec<Stage<Turns, IsHit>>,
) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        // The stages from `waiting` on each wait for a Pod from the one before.
        let mut waiting = stages.len();
        loop {
            let rank = match stages[..waiting].last_mut().map(Stage::give) {
                None => queue.next()?,
                Some(Some(rank)) => rank,
                Some(None) => {
                    waiting -= 1;
                    continue;
                }
            };
            match stages[waiting..].iter_mut().position(|stage| !stage.passes(rank)) {
                Some(passed) => waiting += passed,
                None => return Some(rank),
            }
        }
    })
}

/// For each place in the queue, whether a hit takes it. Both pairs are (hits less one, misses).
pub fn pattern((hits, misses): (usize, usize), fleet: (usize, usize)) -> impl Iterator<Item = bool> {
    let run_lengths = |p: usize, q: usize| {
        let least = p.min(q).max(1);
        (((2 * p + least) / (2 * least)).max(1), ((2 * q + least) / (2 * least)).max(1))
    };
    let ((hit_run, miss_run), rounds, lead) = if fleet.1 as f32 / fleet.0 as f32 >= misses as f32 / hits as f32 {
        (run_lengths(hits, misses), hits.min(misses), 0)
    } else {
        let runs = run_lengths(fleet.0, fleet.1);
        let rounds = (hits / runs.0).min(misses / runs.1);
        (runs, rounds, misses - rounds * runs.1)
    };
    let share = |total: usize, run: usize, round: usize| total.saturating_sub(round * run).min(run);
    let round = move |round| {
        repeat_n(true, share(hits, hit_run, round)).chain(repeat_n(false, share(misses - lead, miss_run, round)))
    };
    repeat_n(false, lead)
        .chain((0..rounds).flat_map(round))
        .chain(repeat_n(true, hits.saturating_sub(rounds * hit_run)))
        .chain(repeat_n(false, (misses - lead).saturating_sub(rounds * miss_run)))
        .chain([true])
}
