//! The difference between two texts that hold the same value: spelling, comments, aliases.
//!
//! Undoing an edit restores values, and this restores how they were written. A hunk is found by the content it
//! replaces, not by its offset, so it survives edits elsewhere and is simply not found once its own place is edited.

use std::hash::Hasher;
use std::ops::Range;

use similar::DiffTag;

use crate::sequence_diff;

/// Replaces a run of pieces, which end after a line break or a comma.
#[derive(Clone, Debug, PartialEq)]
pub struct Hunk {
    /// FNV-1a of the run's text, folded to 32 bits.
    pub digest: u32,
    pub pieces: usize,
    /// How many runs before it have the same text.
    pub occurrence: usize,
    pub text: String,
}

struct Pieces<'a> {
    text: &'a str,
    /// Where each piece starts, then where the last ends.
    bounds: Vec<usize>,
}

impl<'a> Pieces<'a> {
    fn of(text: &'a str) -> Pieces<'a> {
        let ends = text.split_inclusive(['\n', ',']).scan(0, |end, piece| {
            *end += piece.len();
            Some(*end)
        });
        Pieces { text, bounds: std::iter::once(0).chain(ends).collect() }
    }

    fn runs(&self, pieces: usize) -> impl Iterator<Item = Range<usize>> {
        self.bounds.iter().zip(self.bounds.iter().skip(pieces)).map(|(start, end)| *start..*end)
    }

    fn slice(&self, pieces: Range<usize>) -> &'a str {
        &self.text[self.bounds[pieces.start]..self.bounds[pieces.end]]
    }

    fn each(&self) -> Vec<&'a str> {
        self.runs(1).map(|run| &self.text[run]).collect()
    }
}

fn digest(text: &str) -> u32 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    (hasher.finish() ^ (hasher.finish() >> 32)) as u32
}

/// The hunks that turn `plain` into `original`.
pub fn between(plain: &str, original: &str) -> Vec<Hunk> {
    let old = Pieces::of(plain);
    let new = Pieces::of(original);
    let mut changes: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    let mut old_at = 0;
    let mut new_at = 0;
    for operation in sequence_diff::shortest(&old.each(), &new.each()) {
        let (tag, from, to) = operation.as_tag_tuple();
        let from = old_at..old_at + from.len();
        let to = new_at..new_at + to.len();
        (old_at, new_at) = (from.end, to.end);
        match changes.last_mut() {
            _ if tag == DiffTag::Equal => {}
            Some(last) if last.0.end == from.start => *last = (last.0.start..from.end, last.1.start..to.end),
            // An insertion has no content of its own to be found by, so it takes in the piece before it.
            _ if from.is_empty() && from.start > 0 => changes.push((from.start - 1..from.end, to.start - 1..to.end)),
            _ => changes.push((from, to)),
        }
    }
    let hunk = |(from, to): (Range<usize>, Range<usize>)| {
        let wanted = digest(old.slice(from.clone()));
        let occurrence =
            old.runs(from.len()).take(from.start).filter(|run| digest(&plain[run.clone()]) == wanted).count();
        Hunk { digest: wanted, pieces: from.len(), occurrence, text: new.slice(to).into() }
    };
    changes.into_iter().map(hunk).collect()
}

/// Where in `plain` each hunk belongs, for those whose place is still there.
pub fn place<'a>(plain: &str, hunks: &'a [Hunk]) -> Vec<(Range<usize>, &'a str)> {
    let pieces = Pieces::of(plain);
    let mut end = 0;
    let find = |hunk: &'a Hunk| {
        let mut matches = pieces.runs(hunk.pieces).filter(|run| digest(&plain[run.clone()]) == hunk.digest);
        let run = matches.nth(hunk.occurrence).filter(|run| run.start >= end)?;
        end = run.end;
        Some((run, hunk.text.as_str()))
    };
    hunks.iter().filter_map(find).collect()
}

/// `plain` with placed hunks, which are in order, applied.
pub fn apply(plain: &str, placed: &[(Range<usize>, &str)]) -> String {
    let mut out = String::with_capacity(plain.len());
    let mut copied = 0;
    for (range, text) in placed {
        out.extend([&plain[copied..range.start], text]);
        copied = range.end;
    }
    out + &plain[copied..]
}
