//! Kruise's scatter: spreads the Pods that carry a label evenly through the queue.
//!
//! Kruise reorders the whole queue for every wave. Here each term is a lazy stage over the one before, so a wave
//! costs only as much of the queue as it looks at.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::iter::repeat_n;

use crate::value::{Text, Value};

type Ranks<'a> = Box<dyn Iterator<Item = usize> + 'a>;

pub struct Scatter {
    columns: Vec<Column>,
    terms: Vec<Term>,
    fleet: usize,
}

/// One label key.
struct Column {
    key: Text,
    /// The term for each value.
    terms: HashMap<Text, usize>,
    /// By rank: the term that the Pod hits, and whether it has the label at all. A missing label reads as empty.
    hits: Vec<Option<(usize, bool)>>,
}

struct Term {
    column: usize,
    queued_hits: BTreeSet<usize>,
    /// Those of the queued hits that have the label.
    carriers: usize,
    fleet_hits: usize,
}

impl Column {
    fn hit(&self, labels: &Value) -> Option<(usize, bool)> {
        self.terms.get(labels[&self.key].str()).map(|&term| (term, labels.get(&self.key).is_some()))
    }
}

impl Scatter {
    /// `labels` are those of the queued Pods, by rank. Repeated terms count once.
    pub fn new(written: Vec<(String, String)>, labels: &[&Value]) -> Scatter {
        let (mut columns, mut terms) = (Vec::<Column>::new(), Vec::new());
        for (key, value) in written {
            let column = columns.iter().position(|column| column.key == key).unwrap_or_else(|| {
                columns.push(Column { key: key.into(), terms: HashMap::new(), hits: Vec::new() });
                columns.len() - 1
            });
            columns[column].terms.entry(value.into()).or_insert_with(|| {
                terms.push(Term { column, queued_hits: BTreeSet::new(), carriers: 0, fleet_hits: 0 });
                terms.len() - 1
            });
        }
        for column in &mut columns {
            column.hits = labels.iter().map(|labels| column.hit(labels)).collect();
            for (rank, (term, is_carrier)) in
                column.hits.iter().enumerate().filter_map(|(rank, hit)| Some((rank, (*hit)?)))
            {
                terms[term].queued_hits.insert(rank);
                terms[term].carriers += usize::from(is_carrier);
            }
        }
        Scatter { columns, terms, fleet: 0 }
    }

    /// Adds Pods with these labels to the fleet, or with a negative `count` takes them out.
    pub fn count_in_fleet(&mut self, labels: &Value, count: isize) {
        self.fleet = self.fleet.saturating_add_signed(count);
        for (term, _) in self.columns.iter().filter_map(|column| column.hit(labels)) {
            self.terms[term].fleet_hits = self.terms[term].fleet_hits.saturating_add_signed(count);
        }
    }

    pub fn remove(&mut self, rank: usize) {
        for (term, is_carrier) in self.columns.iter().filter_map(|column| column.hits[rank]) {
            self.terms[term].queued_hits.remove(&rank);
            self.terms[term].carriers -= usize::from(is_carrier);
        }
    }

    pub fn order<'a>(&'a self, waiting: &'a BTreeSet<usize>) -> Ranks<'a> {
        let mut active: Vec<(usize, &Term)> = self.terms.iter().enumerate().collect();
        if active.len() > 1 {
            active.retain(|(_, term)| term.carriers > 0);
            active.sort_by_key(|(_, term)| Reverse(term.carriers));
        }
        active.retain(|(_, term)| term.queued_hits.len() >= 2 && waiting.len() - term.queued_hits.len() >= 2);

        let mut order: Option<Ranks> = None;
        for (number, term) in active {
            let is_hit = move |rank: usize| self.columns[term.column].hits[rank].is_some_and(|(hit, _)| hit == number);
            let queued = (term.queued_hits.len() - 1, waiting.len() - term.queued_hits.len());
            let fleet = (term.fleet_hits.saturating_sub(1), self.fleet.saturating_sub(term.fleet_hits));
            let turns = pattern(queued, fleet);
            order = Some(match order {
                Some(earlier) => Box::new(interleave(earlier, is_hit, turns)),
                None => {
                    let (mut hits, mut misses) =
                        (term.queued_hits.iter(), waiting.iter().filter(move |rank| !is_hit(**rank)));
                    Box::new(
                        turns.filter_map(move |wants_hit| if wants_hit { hits.next() } else { misses.next() }).copied(),
                    )
                }
            });
        }
        order.unwrap_or_else(|| Box::new(waiting.iter().copied()))
    }
}

/// Takes hits and misses from `source` in the turns given, each in the order they come.
fn interleave(
    mut source: Ranks,
    is_hit: impl Fn(usize) -> bool,
    turns: impl Iterator<Item = bool>,
) -> impl Iterator<Item = usize> {
    let mut passed: [VecDeque<usize>; 2] = Default::default();
    turns.filter_map(move |wants_hit| {
        while passed[usize::from(wants_hit)].is_empty() {
            let rank = source.next()?;
            passed[usize::from(is_hit(rank))].push_back(rank);
        }
        passed[usize::from(wants_hit)].pop_front()
    })
}

/// For each place in the queue, whether a hit takes it. Both pairs are (hits less one, misses).
fn pattern((hits, misses): (usize, usize), fleet: (usize, usize)) -> impl Iterator<Item = bool> {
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
