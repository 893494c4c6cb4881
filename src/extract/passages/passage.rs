//! One workload's way through one environment.

use std::collections::BTreeSet;

use tiny_sort::stable;

use super::Layer;
use crate::diagnostic::{Code, Diagnostic};
use crate::extract::annotations;
use crate::extract::survey::{Pasted, Workload, names};
use crate::kube::strategic::{self, merge_key};
use crate::value::{self, Path, Text, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PatchId {
    pub layer: usize,
    pub entry: usize,
    pub document: usize,
}

#[derive(Default)]
pub struct Passage {
    /// The sidecar as the patches leave it. `None` if one deletes it.
    pub container: Option<Value>,
    pub steps: Vec<Step>,
    /// Each patch that is for the workload, as it must be once the sidecar is out of the file.
    pub patches: Vec<(PatchId, Value)>,
    /// Each replacement's path that is for the workload, by its layer and its position there.
    pub field_paths: Vec<((usize, usize), FieldEffect)>,
    /// The volumes that a patch counts on.
    pub volumes: BTreeSet<Text>,
    /// Whether a patch adds to the sidecar's list, which must then be there even if it is empty.
    pub counts_on_list: bool,
    pub obstacle: Option<Diagnostic>,
    /// The containers of the sidecar's list so far.
    order: Vec<Text>,
}

/// What one layer does.
#[derive(Default)]
pub struct Step {
    pub layer: usize,
    /// Whether it changes the sidecar, its neighbours or the annotations that bring it back.
    pub is_touching: bool,
    pub drops_annotations: bool,
    /// The overrides that it sets.
    pub overrides: Option<String>,
    /// A strategic merge patch that is edited anyway, or that sets those overrides.
    pub merge_patch: Option<PatchId>,
}

#[derive(Clone, PartialEq)]
pub enum FieldEffect {
    None,
    /// It is for a container behind the sidecar, which this path then leads to.
    Renumbered(String),
    /// `is_wildcard` if it is for the other containers too.
    Sidecar {
        fields: Vec<Path>,
        is_wildcard: bool,
    },
}

impl Passage {
    pub fn through(workload: &Workload, layers: &[Layer], route: impl Iterator<Item = usize>) -> Passage {
        let copy = workload.copies.first();
        let mut passage = Passage {
            container: copy.map(|copy| copy.container.clone()),
            order: copy.map_or_else(Vec::new, |copy| names(copy.list_path().read(&workload.object.value))),
            ..Passage::default()
        };
        let mut name = workload.object.id.name.to_string();
        let mut known_names = BTreeSet::from([name.clone()]);
        for number in route {
            let layer = &layers[number];
            name = layer.kustomization.renamed(&name);
            known_names.insert(name.clone());
            let mut step = Step { layer: number, ..Step::default() };
            let before = (passage.container.clone(), passage.order.clone());
            for (entry, document) in layer.patches_for(workload, &known_names) {
                let id = PatchId { layer: number, entry, document };
                let patch = &layer.entries[entry].documents[document].1;
                let wanted = match copy {
                    None => Some(patch.clone()),
                    Some(copy) if patch.is_map() => passage.merge_patch(copy, patch, id, &mut step),
                    Some(copy) => passage.json_patch(workload, copy, patch, &mut step),
                };
                if wanted.is_none() {
                    let written = &layer.entries[entry].written;
                    let message =
                        format!("what this patch does to the sidecar of {} cannot be carried over", workload.object.id);
                    let finding = Diagnostic::error(Code::OverlayConflict, message).at(written.path.clone());
                    let hint = "say it as a strategic merge patch that names the container";
                    passage.obstacle = Some(finding.hint(hint).about(&written.subject));
                }
                passage.patches.push((id, wanted.unwrap_or(patch.clone())));
            }
            for (position, path) in layer.field_paths.iter().enumerate() {
                if path.target.selects(&workload.object, &known_names) {
                    let effect = copy.and_then(|copy| passage.field_effect(copy, path.written.value.str()));
                    passage.field_paths.push(((number, position), effect.unwrap_or(FieldEffect::None)));
                }
            }
            step.is_touching = step.drops_annotations
                || step.overrides.is_some()
                || before != (passage.container.clone(), passage.order.clone());
            passage.steps.push(step);
        }
        passage
    }

    pub fn is_untouched(&self) -> bool {
        self.steps.iter().all(|step| !step.is_touching)
    }

    fn sidecar_index(&self) -> Option<usize> {
        let sidecar = self.container.as_ref()?;
        self.order.iter().position(|name| name == sidecar.name())
    }

    /// The patch without the sidecar.
    fn merge_patch(&mut self, copy: &Pasted, patch: &Value, id: PatchId, step: &mut Step) -> Option<Value> {
        if let Some(overrides) = annotations::overrides_of(patch) {
            (step.overrides, step.merge_patch) = (Some(overrides.into()), Some(id));
        }
        self.volumes.extend(names(&copy.template.read(patch)["spec"]["volumes"]));
        let (path, name) = (copy.list_path(), copy.container.name());
        let items = path.read(patch).items();
        let is_deletion = |item: &Value| item["$patch"].str() == "delete";
        if items.iter().any(|item| item.name().is_empty() && item["$patch"].str() == "replace") {
            (self.container, self.order) = (None, Vec::new());
        }
        // kustomize puts the containers that a patch names first.
        self.order.retain(|other| items.iter().all(|item| item.name() != other));
        let named = items.iter().filter(|item| !is_deletion(item) && !item.name().is_empty());
        self.order.splice(0..0, named.map(|item| item.name().into()));

        let Some(change) = path.read(patch).named(name) else { return Some(patch.clone()) };
        self.container = if is_deletion(change) {
            None
        } else {
            Some(merged(self.container.as_ref().unwrap_or(&Value::Null), change)?)
        };
        step.merge_patch.get_or_insert(id);
        let mut wanted = patch.clone();
        path.write(&mut wanted, items.iter().filter(|item| item.name() != name).cloned().collect());
        drop_if_empty(&mut wanted, &path.0);
        Some(wanted)
    }

    /// The operations that are not for the sidecar, with the indices that their containers will have.
    fn json_patch(&mut self, workload: &Workload, copy: &Pasted, patch: &Value, step: &mut Step) -> Option<Value> {
        let list = pointer(&copy.list_path());
        let volumes = copy.template.clone().key("spec").key("volumes");
        let mut wanted = Vec::new();
        for operation in patch.items() {
            let (verb, path) = (operation["op"].str(), operation["path"].str());
            step.drops_annotations |= path == "/metadata/annotations" && verb != "test";
            if let Some(keys) = keys_below(path, &pointer(&volumes)) {
                // Taking a volume out moves those behind it, and may leave no list to add to.
                let first = keys.first().and_then(|key| key.parse().ok()).unwrap_or(0);
                let all = names(volumes.read(&workload.object.value));
                self.volumes.extend(all.into_iter().take(if keys.len() > 1 { first + 1 } else { usize::MAX }));
            }
            let mut operation = operation.clone();
            if let Some(keys) = keys_below(operation["from"].str(), &list) {
                let index = keys.first()?.parse().ok().filter(|index| Some(*index) != self.sidecar_index())?;
                operation.set("from", self.renumbered(operation["from"].str(), &list, index));
            }
            let Some(keys) = keys_below(path, &list) else {
                wanted.push(operation);
                continue;
            };
            let name = copy.container.name();
            let Some((first, rest)) = keys.split_first() else {
                let all = operation["value"].clone();
                (self.container, self.order) = (all.named(name).cloned(), names(&all));
                if self.container.is_some() {
                    operation.at("value").items_mut().retain(|item| item.name() != name);
                }
                self.counts_on_list = true;
                wanted.push(operation);
                continue;
            };
            let index = if first == "-" { self.order.len() } else { first.parse().ok()? };
            let is_insertion = rest.is_empty() && matches!(verb, "add" | "copy" | "move");
            if self.sidecar_index() == Some(index) && !is_insertion {
                match (rest, verb) {
                    ([], "remove") => (self.container, _) = (None, self.order.remove(index)),
                    ([], "replace") => {
                        self.container = Some(operation.get("value").filter(|it| it.name() == name)?.clone())
                    }
                    (_, "test") => {}
                    _ => apply(self.container.as_mut()?, rest, verb, &operation["value"])?,
                }
                continue;
            }
            if first != "-" {
                operation.set("path", self.renumbered(path, &list, index));
            }
            if is_insertion {
                self.counts_on_list = true;
                self.order.insert(index.min(self.order.len()), operation["value"].name().into());
            } else if rest.is_empty() && verb == "remove" && index < self.order.len() {
                self.order.remove(index);
            }
            wanted.push(operation);
        }
        Some(wanted.into())
    }

    /// `path` goes on from `list` to `index`, with one character between the parts.
    fn renumbered(&self, path: &str, list: &str, index: usize) -> String {
        if self.sidecar_index().is_none_or(|sidecar| sidecar >= index) {
            return path.into();
        }
        let (start, rest) = path.split_at(list.len() + 1);
        format!("{start}{}{}", index - 1, rest.trim_start_matches(|c: char| c.is_ascii_digit()))
    }

    fn field_effect(&self, copy: &Pasted, path: &str) -> Option<FieldEffect> {
        let list = copy.list_path().to_string();
        let keys = field_keys(path.strip_prefix(&list)?.strip_prefix('.')?);
        let (first, rest) = keys.split_first()?;
        let container = self.container.as_ref()?;
        let index = first.parse::<usize>().ok();
        if *first == "*"
            || *first == format!("[name={}]", container.name())
            || (index.is_some() && index == self.sidecar_index())
        {
            let fields = fields_at(container, rest, Path::default());
            let is_wildcard = *first == "*";
            return (!is_wildcard || !fields.is_empty()).then_some(FieldEffect::Sidecar { fields, is_wildcard });
        }
        Some(self.renumbered(path, &list, index?)).filter(|new| new != path).map(FieldEffect::Renumbered)
    }
}

/// As kustomize merges, which also puts the variables, mounts and ports that a patch names first.
fn merged(container: &Value, change: &Value) -> Option<Value> {
    let mut merged = strategic::merge(container, change).ok()?;
    for (field, changes) in change.entries() {
        let Some(key) = merge_key(field) else { continue };
        let place = |item: &Value| changes.items().iter().position(|it| it[key] == item[key]).unwrap_or(usize::MAX);
        stable::sort_by_key(merged.each_mut(field), place);
    }
    Some(merged)
}

/// Removes what `steps` lead to if it is empty, and then each mapping above that this empties.
fn drop_if_empty(value: &mut Value, steps: &[value::Step]) {
    let Some((value::Step::Key(key), rest)) = steps.split_first() else { return };
    drop_if_empty(value.at(key), rest);
    if !value[key].has_children() {
        value.remove(key);
    }
}

fn pointer(path: &Path) -> String {
    format!("/{path}").replace(['.', '['], "/").replace(']', "")
}

/// The keys of a JSON pointer after `start`, if it starts so.
fn keys_below(pointer: &str, start: &str) -> Option<Vec<String>> {
    let rest = pointer.strip_prefix(start).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
    Some(rest.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~")).collect())
}

/// One operation of a JSON patch.
fn apply(value: &mut Value, keys: &[String], verb: &str, new: &Value) -> Option<()> {
    let (key, rest) = keys.split_first()?;
    if value.is_list() {
        let items = value.items_mut();
        let index = if key == "-" { items.len() } else { key.parse().ok()? };
        match (rest, verb) {
            ([], "add") if index <= items.len() => items.insert(index, new.clone()),
            ([], "remove") if index < items.len() => _ = items.remove(index),
            ([], "replace") => *items.make_mut().get_mut(index)? = new.clone(),
            _ => apply(items.make_mut().get_mut(index)?, rest, verb, new)?,
        }
        return Some(());
    }
    match (rest, verb) {
        ([], "add" | "replace") => value.set(key, new.clone()),
        ([], "remove") => _ = value.remove(key)?,
        _ => apply(value.get_mut(key)?, rest, verb, new)?,
    }
    Some(())
}

/// The parts of a replacement's path. A dot between brackets separates none.
fn field_keys(path: &str) -> Vec<&str> {
    let mut is_inside = false;
    let is_separator = |c: char| {
        is_inside = c == '[' || (is_inside && c != ']');
        c == '.' && !is_inside
    };
    path.split(is_separator).collect()
}

/// The texts that such parts lead to.
fn fields_at(value: &Value, keys: &[&str], path: Path) -> Vec<Path> {
    let Some((key, rest)) = keys.split_first() else { return Vec::from_iter(value.as_str().map(|_| path)) };
    let key = key.trim_matches(['[', ']']);
    if !value.is_list() {
        return fields_at(&value[key], rest, path.key(key));
    }
    let mut found = Vec::new();
    for (index, item) in value.items().iter().enumerate() {
        let is_named = key
            .split_once('=')
            .is_some_and(|(field, wanted)| if field.is_empty() { item } else { &item[field] }.as_str() == Some(wanted));
        if is_named || key == "*" || key.parse() == Ok(index) {
            let path = if item.name().is_empty() { path.clone().index(index) } else { path.clone().named(item.name()) };
            found.extend(fields_at(item, rest, path));
        }
    }
    found
}
