//! The order in which Kruise updates Pods: least useful first, then by priority, then scattered.

use std::collections::{BTreeSet, HashMap};

use super::pod::Pod;
use super::scatter::Scatter;
use super::types::Known;
use crate::sidecarset::strategy::Priority;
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
    /// `pods` and `fleet` are in listing order. `terms` are the scatter terms.
    pub fn new(pods: &[&Pod], fleet: &[&Pod], strategy: &Value, terms: Vec<(String, String)>) -> Queue {
        let priority: Priority = strategy["priorityStrategy"].decode().unwrap_or_default();
        let keys: Vec<_> = pods.iter().map(|pod| (priority.rank(&pod.labels), pod.health(), pod.seniority())).collect();
        let mut positions: Vec<usize> = (0..pods.len()).collect();
        positions.sort_by_key(|&position| &keys[position]);

        let (mut ranks, mut tie_groups, mut tie_sizes) = (vec![0; pods.len()], vec![0; pods.len()], Vec::new());
        positions.iter().enumerate().for_each(|(rank, &position)| ranks[position] = rank);
        for tied in positions.chunk_by(|&a, &b| keys[a] == keys[b]) {
            tied.iter().for_each(|&position| tie_groups[position] = tie_sizes.len());
            tie_sizes.push(tied.len());
        }
        let labels: Vec<&Value> = positions.iter().map(|&position| &pods[position].labels).collect();
        let mut scatter = Scatter::new(terms, &labels);
        fleet.iter().for_each(|pod| scatter.count_in_fleet(&pod.labels, 1));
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
    pub fn certainty(&self, wave: &[usize]) -> Known {
        let mut taken: HashMap<usize, usize> = HashMap::new();
        wave.iter().for_each(|&position| *taken.entry(self.tie_groups[position]).or_default() += 1);
        if taken.into_iter().all(|(group, count)| count == self.tie_sizes[group]) {
            Known::Members
        } else {
            Known::Size
        }
    }
}

/// The key and value of each term of a strategy's `scatterStrategy`.
pub fn scatter_terms(strategy: &Value) -> Vec<(String, String)> {
    strategy["scatterStrategy"]
        .items()
        .iter()
        .map(|term| (term["key"].str().into(), term["value"].str().into()))
        .collect()
}
