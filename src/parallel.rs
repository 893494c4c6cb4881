//! Work on all cores, with results in the order of the input.
//!
//! Each use of rayon's iterators compiles its whole scheduler again. So they are used once, here, behind a `dyn`.

use std::sync::{Mutex, PoisonError};

use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

/// Enough that the threads finish together, and that a few slow items, such as kustomize builds, are each a batch.
const BATCHES_PER_THREAD: usize = 64;

pub fn map<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    map_with(items, |(): &mut (), item| work(item))
}

/// As [`map`], with a state, such as a cache, that a run of neighbouring items shares.
pub fn map_with<T: Send, R: Send, State: Default>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(&mut State, T) -> R + Sync,
) -> Vec<R> {
    let mut slots: Vec<Slot<T, R>> = items.into_iter().map(Slot::Waiting).collect();
    let size = slots.len().div_ceil(rayon::current_num_threads() * BATCHES_PER_THREAD).max(1);
    let batches: Vec<Mutex<&mut [Slot<T, R>]>> = slots.chunks_mut(size).map(Mutex::new).collect();
    run_each(batches.len(), &|number| {
        let mut state = State::default();
        for slot in batches[number].lock().unwrap_or_else(PoisonError::into_inner).iter_mut() {
            if let Slot::Waiting(item) = std::mem::replace(slot, Slot::Running) {
                *slot = Slot::Done(work(&mut state, item));
            }
        }
    });
    slots.into_iter().filter_map(Slot::into_result).collect()
}

/// Starts work on another thread. The process does not wait for it before it ends.
pub fn start(work: impl FnOnce() + Send + 'static) {
    rayon::spawn(work);
}

/// Frees something large without waiting for that.
pub fn drop_aside(large: impl Send + 'static) {
    start(move || drop(large));
}

enum Slot<T, R> {
    Waiting(T),
    Running,
    Done(R),
}

impl<T, R> Slot<T, R> {
    fn into_result(self) -> Option<R> {
        match self {
            Slot::Done(result) => Some(result),
            Slot::Waiting(_) | Slot::Running => None,
        }
    }
}

/// Calls `task` with each number below `count`.
fn run_each(count: usize, task: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().with_max_len(1).for_each(task);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_gives_one_result_in_its_place() {
        for count in [0, 1, 2, 127, 128, 129, 10_007] {
            assert_eq!(map(0..count, |number| number * 2), Vec::from_iter((0..count).map(|number| number * 2)));
        }
    }
}
