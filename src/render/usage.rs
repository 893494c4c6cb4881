//! What a run has seen so far, for the warnings at its end. Any thread may add to it.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Default)]
pub(super) struct Usage {
    pub sets: Vec<PolicyUsage>,
    pub decorations: Vec<PolicyUsage>,
    /// A Pod or a template.
    pub workload: Seen,
    /// An object that makes Pods but holds no template.
    pub unreachable: Seen,
    /// The labels that a selector asked a template for, and whose value differs from Pod to Pod.
    unknown_labels: Mutex<BTreeSet<&'static str>>,
}

#[derive(Default)]
pub(super) struct PolicyUsage {
    pub matched: Seen,
    pub matches_its_result: Seen,
}

#[derive(Default)]
pub(super) struct Seen(AtomicBool);

impl Usage {
    pub fn new(sets: usize, decorations: usize) -> Usage {
        let unused = |count: usize| (0..count).map(|_| PolicyUsage::default()).collect();
        Usage { sets: unused(sets), decorations: unused(decorations), ..Usage::default() }
    }

    pub fn unknown_labels(&self) -> MutexGuard<'_, BTreeSet<&'static str>> {
        self.unknown_labels.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Seen {
    pub fn mark(&self) {
        // A write would take the cache line from the other threads every time.
        if !self.is_marked() {
            self.0.store(true, Relaxed);
        }
    }

    pub fn is_marked(&self) -> bool {
        self.0.load(Relaxed)
    }
}
