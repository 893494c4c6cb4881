//! Finding a key among a mapping's entries. Injecting one workload does so a thousand times.

use std::collections::{HashMap, HashSet};

use super::{Entry, Value};

/// Above this many keys, a hash table beats a scan.
const SMALL_MAP: usize = 24;

/// As `==`, which would call the C library. Keys are so short that the call costs more than the comparison.
#[inline(always)]
pub fn are_same(a: &str, b: &str) -> bool {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    if a.len() != b.len() {
        return false;
    }
    // The last few bytes may overlap those before them.
    match a.len() {
        0..4 => a.iter().zip(b).all(|(a, b)| a == b),
        4..8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
        8.. => {
            let mut words = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
            a.last_chunk::<8>() == b.last_chunk() && words.all(|(a, b)| a == b)
        }
    }
}

pub fn position(entries: &[Entry], key: &str) -> Option<usize> {
    entries.iter().position(|(name, _)| are_same(name, key))
}

#[inline]
pub fn has_repeated_key(entries: &[Entry]) -> bool {
    if entries.len() > SMALL_MAP {
        let mut seen = HashSet::with_capacity(entries.len());
        return !entries.iter().all(|(key, _)| seen.insert(key.as_str()));
    }
    entries.iter().enumerate().any(|(at, (key, _))| entries[..at].iter().any(|(earlier, _)| are_same(earlier, key)))
}

/// For looking up many keys of a mapping that may be large.
pub struct Lookup<'a> {
    entries: &'a [Entry],
    table: Option<HashMap<&'a str, usize>>,
}

impl<'a> Lookup<'a> {
    #[inline]
    pub(super) fn new(entries: &'a [Entry]) -> Lookup<'a> {
        let table = (entries.len() > SMALL_MAP).then(|| entries.iter().map(|(key, _)| key.as_str()).zip(0..).collect());
        Lookup { entries, table }
    }

    #[inline]
    pub fn get(&self, key: &str) -> Option<&'a Value> {
        self.position(key).map(|position| &self.entries[position].1)
    }

    #[inline]
    pub fn position(&self, key: &str) -> Option<usize> {
        match &self.table {
            Some(table) => table.get(key).copied(),
            None => position(self.entries, key),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_of_any_length_differ_by_any_one_byte() {
        for length in 0..40 {
            let key = "k".repeat(length);
            assert!(are_same(&key, &key.clone()) && !are_same(&key, &format!("{key}k")));
            for at in 0..length {
                assert!(!are_same(&key, &format!("{}x{}", &key[..at], &key[at + 1..])), "{at} of {length}");
            }
        }
    }
}
