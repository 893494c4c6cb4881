//! Whether a template change can be made to a running Pod, and in which batches of containers.

use super::pod::Contents;
use super::template::{self, Comparison};
use super::types::{ContainerChange, How, Method, Step};
use crate::kube::{Gate, Gates, pod};
use crate::sidecarset::annotations::TWIN_VERSIONS;
use crate::value::{Difference, Effect, Value};

/// What a controller can change without recreating a Pod.
#[derive(Clone, Copy, PartialEq)]
pub enum Ability {
    Nothing,
    /// Metadata and regular containers' images, in batches by launch priority; with its gate, resources too.
    Kruise,
    /// Metadata and regular containers' images, all at once.
    Kuperator,
    /// What the API server lets anyone change in a Pod.
    ApiServer,
}

/// The update in place, or the fields that force a recreate.
pub fn update(change: &Comparison, ability: Ability, pod: &Contents, gates: &Gates) -> Result<How, Vec<String>> {
    let resizes = ability == Ability::Kruise
        && gates.is_on(Gate::VerticalScaling)
        && template::quality_of_service(&change.old) == template::quality_of_service(&change.new);
    let is_possible = |difference: &Difference| {
        let path = &difference.path;
        let is_common = template::is_metadata(path) || template::is_image(path, "containers");
        match ability {
            Ability::Nothing => false,
            Ability::ApiServer => {
                is_common || template::is_image(path, "initContainers") || is_other_pod_update(change, difference)
            }
            Ability::Kruise | Ability::Kuperator => is_common || (resizes && resized_container(difference).is_some()),
        }
    };
    let forcing = change.fields_where(|difference| !is_possible(difference));
    if !forcing.is_empty() {
        return Err(forcing);
    }
    let reads_metadata = ability == Ability::Kruise && gates.is_on(Gate::EnvFromMetadata);
    let pending = pod::containers(&change.old).iter().zip(pod::containers(&change.new)).map(|(old, new)| Pending {
        old,
        new,
        priority: pod
            .container(new.name())
            .and_then(|container| container.priority)
            .filter(|_| ability == Ability::Kruise),
        keys: if reads_metadata { changed_keys_read(new, change) } else { Vec::new() },
        is_resized: change.differences.iter().any(|difference| resized_container(difference) == Some(new.name())),
    });
    Ok(batches(pending.filter(|container| container.restarts() || container.is_resized).collect()))
}

fn resized_container(difference: &Difference) -> Option<&str> {
    let (name, keys) = template::in_container(&difference.path, "containers")?;
    (difference.effect == Effect::Changed && matches!(keys[..], ["resources", "limits" | "requests", "cpu" | "memory"]))
        .then_some(name)
}

/// Tolerations may be added to a Pod, and its deadline set.
fn is_other_pod_update(change: &Comparison, Difference { path, .. }: &Difference) -> bool {
    match path.to_string().as_str() {
        "spec.tolerations" => {
            path.read(&change.old).items().iter().all(|old| path.read(&change.new).items().contains(old))
        }
        field => field == "spec.activeDeadlineSeconds",
    }
}

struct Pending<'a> {
    old: &'a Value,
    new: &'a Value,
    priority: Option<i64>,
    /// The changed labels and annotations that its variables read.
    keys: Vec<(&'a str, &'a str)>,
    is_resized: bool,
}

impl Pending<'_> {
    fn restarts(&self) -> bool {
        self.old["image"] != self.new["image"] || !self.keys.is_empty()
    }

    fn change(&self) -> ContainerChange {
        let also = [(!self.keys.is_empty()).then_some("env"), self.is_resized.then_some("resources")]
            .into_iter()
            .flatten()
            .collect();
        ContainerChange {
            also,
            ..ContainerChange::new(self.new.name(), self.old["image"].str(), self.new["image"].str())
        }
    }
}

/// A removed key does not count, nor does any key of a map that the old template lacked.
fn changed_keys_read<'a>(container: &'a Value, change: &Comparison) -> Vec<(&'a str, &'a str)> {
    let (old, new) = (&change.old["metadata"], &change.new["metadata"]);
    let variables = container["env"]
        .items()
        .iter()
        .filter(|variable| TWIN_VERSIONS.iter().all(|(name, _)| *name != variable.name()));
    let read =
        variables.filter_map(|variable| pod::metadata_subscript(variable["valueFrom"]["fieldRef"]["fieldPath"].str()));
    read.filter(|(map, key)| old.has(map) && new[map].has(key) && new[map][key] != old[map][key]).collect()
}

fn batches(mut pending: Vec<Pending>) -> How {
    let mut how = How::new(Method::InPlace);
    while !pending.is_empty() {
        if !how.steps.is_empty() && !pending.iter().any(Pending::restarts) {
            how.stuck = pending.iter().map(|container| container.new.name().to_owned()).collect();
            break;
        }
        let highest = pending.iter().filter_map(|container| container.priority).max();
        let mut is_taken: Vec<bool> =
            pending.iter().map(|container| container.priority.is_none() || container.priority == highest).collect();
        // Writing a key restarts every container that reads it, so those go together.
        let shares_key = |a: &Pending, b: &Pending| a.keys.iter().any(|key| b.keys.contains(key));
        while let Some(next) = (0..pending.len())
            .find(|&a| !is_taken[a] && (0..pending.len()).any(|b| is_taken[b] && shares_key(&pending[a], &pending[b])))
        {
            is_taken[next] = true;
        }
        let mut is_taken = is_taken.into_iter();
        let batch = pending.extract_if(.., |_| is_taken.next().unwrap_or(false));
        how.steps.push(Step { containers: batch.map(|container| container.change()).collect() });
    }
    how
}
