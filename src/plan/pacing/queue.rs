//! The order in which Kruise updates Pods: least useful first, then by priority, then scattered.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::scatter::Scatter;
use crate::cluster::pod::Pod;
use crate::kube::{Dialect, KruiseFeature};
use crate::plan::output::types::WaveCertainty;
use crate::sidecarset::strategy::{Priority, ScatterTerm};
use crate::value::Value;

/// Pods waiting for an update. They do not change while they wait, so they are sorted once; only scatter is worked
/// out again for each wave, and only as far as that wave reads.
pub struct Queue {
    /// For each rank, the Pod's position among those given.
    positions: Vec<usize>,
    ranks: Vec<usize>,
    waiting: BTreeSet<usize>,
    pub scatter: Scatter,
    /// For each position, a number shared by the Pods that nothing but listing order tells apart.
    tie_groups: Vec<usize>,
    tie_sizes: Vec<usize>,
}

impl Queue {
    /// `pods` are those that wait, and `all` those that the controller manages, both in listing order.
    pub fn new(pods: &[&Pod], all: &[&Pod], priority: &Priority, terms: Vec<ScatterTerm>, dialect: Dialect) -> Queue {
        let keys: Vec<_> = pods.iter().map(|pod| (priority.rank(&pod.labels), pod.health(), pod.seniority())).collect();
        let mut positions: Vec<usize> = (0..pods.len()).collect();
        positions.sort_by_key(|&position| &keys[position]);

        let mut ranks = vec![0; pods.len()];
        for (rank, &position) in positions.iter().enumerate() {
            ranks[position] = rank;
        }
        // An older `prioritySort` breaks ties by position in the controller's cache, which loses the base order.
        let is_stable = !priority.is_set() || dialect.has(KruiseFeature::StablePriority);
        let are_tied = |&a: &usize, &b: &usize| if is_stable { keys[a] == keys[b] } else { keys[a].0 == keys[b].0 };
        let mut tie_groups = vec![0; pods.len()];
        let mut tie_sizes = Vec::new();
        for tied in positions.chunk_by(are_tied) {
            for &position in tied {
                tie_groups[position] = tie_sizes.len();
            }
            tie_sizes.push(tied.len());
        }
        let labels: Vec<&Value> = positions.iter().map(|&position| &pods[position].labels).collect();
        let mut scatter = Scatter::new(terms, &labels);
        for pod in all {
            scatter.count_managed(&pod.labels, 1);
        }
        Queue { waiting: (0..pods.len()).collect(), positions, ranks, scatter, tie_groups, tie_sizes }
    }

    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    /// The positions of the waiting Pods, in the present order.
    pub fn order(&self) -> impl Iterator<Item = usize> {
        self.scatter.order(&self.waiting).map(|rank| self.positions[rank])
    }

    pub fn remove(&mut self, position: usize) {
        self.waiting.remove(&self.ranks[position]);
        self.scatter.remove(self.ranks[position]);
    }

    /// A wave that splits a tie could as well have taken the others.
    pub fn certainty(&self, wave: &[usize]) -> WaveCertainty {
        let mut taken: HashMap<usize, usize> = HashMap::default();
        for &position in wave {
            *taken.entry(self.tie_groups[position]).or_default() += 1;
        }
        if taken.into_iter().all(|(group, count)| count == self.tie_sizes[group]) {
            WaveCertainty::Members
        } else {
            WaveCertainty::Size
        }
    }
}
