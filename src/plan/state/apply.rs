//! What `kubectl apply` leaves of a live object: a field that the manifest dropped goes, and one that another writer
//! set stays.

use std::collections::{HashMap, HashSet};

use crate::diagnostic::{Code, Diagnostic, Findings, some_of};
use crate::kube::{Quantity, pod, strategic};
use crate::manifest::{KRUISE_GROUP, Object};
use crate::plan::workloads::cloneset;
use crate::sidecarset;
use crate::value::{At, Path, Value};

pub const RESTARTED_AT: &str = "kubectl.kubernetes.io/restartedAt";

/// Writers that update an object, yet remove what they wrote before and no longer write.
const CLIENT_SIDE_APPLIERS: [&str; 2] = ["kubectl-client-side-apply", "helm"];

/// What was applied before, at one place in the object.
#[derive(Clone)]
enum Previous<'a> {
    /// From the last-applied annotation, as in client-side apply.
    Manifest(Option<&'a Value>),
    /// From `managedFields`, as in server-side apply: the applier's fields, and each other manager's.
    Fields { own: Option<&'a Value>, others: Vec<(&'a str, &'a Value)> },
}

pub fn last_applied(live: &Value) -> Option<Value> {
    Value::from_json(pod::annotations(live)[pod::LAST_APPLIED].str()).ok().filter(Value::is_map)
}

/// Whether the object says who wrote what. If not, a manifest replaces it.
pub fn has_history(live: &Value) -> bool {
    pod::annotations(live).has(pod::LAST_APPLIED) || live["metadata"]["managedFields"].has_children()
}

/// The object once `manifest` is applied over `live`.
pub fn merge(live: &Object, manifest: &Object, findings: &mut Findings) -> Object {
    if !has_history(&live.value) {
        return manifest.clone();
    }
    let applied = last_applied(&live.value);
    let managers = live.value["metadata"]["managedFields"].items();
    let applier = applier(managers).filter(|_| applied.is_none());
    let previous = match applier {
        Some(applier) => {
            let others = managers.iter().filter(|entry| !std::ptr::eq(*entry, applier));
            let others = others.map(|entry| (entry["manager"].str(), &entry["fieldsV1"])).collect();
            Previous::Fields { own: Some(&applier["fieldsV1"]), others }
        }
        None => Previous::Manifest(applied.as_ref()),
    };
    // Custom resources get a JSON merge patch, in which a list is replaced whole.
    let is_strategic = matches!(live.id.group.as_str(), "" | "apps" | "batch");
    let mut merger = Merger { is_strategic, conflicts: Vec::new() };
    let mut value = merger.value(&in_version_of(live, manifest), &manifest.value, &previous, At::Root);
    if let Some(status) = live.value.get("status") {
        value.set("status", status.clone());
    }
    // Controllers that apply, such as Flux and Argo CD, always force.
    if applier.is_some_and(|applier| applier["manager"].str() == "kubectl") && !merger.conflicts.is_empty() {
        let conflicts: Vec<String> =
            merger.conflicts.iter().map(|(path, manager)| format!("{path} ({manager})")).collect();
        let message = format!("server-side apply is refused unless forced, as others own {}", some_of(&conflicts, 3));
        let finding = Diagnostic::warning(Code::ChangeRefused, message).at(merger.conflicts[0].0.clone());
        findings.push(finding.hint("the plan is that of --force-conflicts").about(&manifest.subject));
    }
    manifest.with_value(value)
}

/// The entry of `managedFields` that the next apply replaces.
fn applier(managers: &[Value]) -> Option<&Value> {
    let applies = |entry: &&Value| {
        let is_applier = entry["operation"].str() == "Apply" || CLIENT_SIDE_APPLIERS.contains(&entry["manager"].str());
        is_applier && !entry.has("subresource")
    };
    // Of several, the one that wrote the most is the one with the whole manifest.
    managers.iter().filter(applies).max_by_key(|entry| entry["fieldsV1"]["f:spec"].to_string().len())
}

/// A dump has the API version that the server prefers, which need not be the manifest's.
fn in_version_of(live: &Object, manifest: &Object) -> Value {
    let mut value = live.value.clone();
    if live.version() == manifest.version() {
        return value;
    }
    if live.id.is(KRUISE_GROUP, "CloneSet") {
        value
            .at("spec")
            .set("updateStrategy", cloneset::convert(&live.value["spec"]["updateStrategy"], manifest.version()));
    } else if sidecarset::is_sidecarset(&live.id) {
        // Conversion fills each of these from a field that the manifest spells otherwise.
        for field in ["namespace", "namespaceSelector", "customVersion"] {
            value.at("spec").remove(field);
        }
    }
    value
}

impl<'a> Previous<'a> {
    fn field(&self, key: &str) -> Previous<'a> {
        match self {
            Previous::Manifest(applied) => Previous::Manifest(applied.and_then(|applied| applied.get(key))),
            Previous::Fields { own, others } => {
                let key = format!("f:{key}");
                let others = others.iter().filter_map(|(manager, fields)| Some((*manager, fields.get(&key)?)));
                Previous::Fields { own: own.and_then(|own| own.get(&key)), others: others.collect() }
            }
        }
    }

    fn nothing(&self) -> Previous<'a> {
        match self {
            Previous::Manifest(_) => Previous::Manifest(None),
            Previous::Fields { .. } => Previous::Fields { own: None, others: Vec::new() },
        }
    }

    /// For each item of a list, by the value of its field `key`.
    fn items(&self, key: &str) -> HashMap<String, Previous<'a>> {
        let mut items = HashMap::new();
        match self {
            Previous::Manifest(applied) => {
                for item in applied.iter().flat_map(|applied| applied.items()) {
                    items.insert(item[key].to_string(), Previous::Manifest(Some(item)));
                }
            }
            Previous::Fields { own, others } => {
                let managers = own.map(|own| (None, own)).into_iter();
                for (manager, list) in managers.chain(others.iter().map(|(manager, list)| (Some(*manager), *list))) {
                    for (name, fields) in list.entries() {
                        let Some(identity) = name.strip_prefix("k:").and_then(|json| Value::from_json(json).ok())
                        else {
                            continue;
                        };
                        let entry = items.entry(identity[key].to_string()).or_insert_with(|| self.nothing());
                        if let Previous::Fields { own, others } = entry {
                            match manager {
                                Some(manager) => others.push((manager, fields)),
                                None => *own = Some(fields),
                            }
                        }
                    }
                }
            }
        }
        items
    }

    /// Whether server-side apply treats the mapping here as one value, as it does a `nodeSelector`.
    fn is_atomic(&self, live: &Value) -> bool {
        let Previous::Fields { own, others } = self else { return false };
        let mut owned = own.iter().copied().chain(others.iter().map(|(_, fields)| *fields)).peekable();
        live.has_children() && owned.peek().is_some() && owned.all(|fields| !fields.has_children())
    }
}

struct Merger {
    is_strategic: bool,
    /// The fields that change under another manager, and that manager.
    conflicts: Vec<(Path, String)>,
}

impl Merger {
    fn value(&mut self, live: &Value, wanted: &Value, previous: &Previous, at: At) -> Value {
        if live.is_map() && wanted.is_map() && !(wanted.has_children() && previous.is_atomic(live)) {
            return self.map(live, wanted, previous, at);
        }
        if let Some(key) =
            self.merge_key(at).filter(|key| wanted.is_list() && has_unique(live, key) && has_unique(wanted, key))
        {
            return self.list(live.items(), wanted.items(), key, previous, at);
        }
        if let Previous::Fields { others, .. } = previous
            && let Some((manager, _)) = others.first()
            && !is_same_value(live, wanted)
        {
            self.conflicts.push((at.into(), (*manager).into()));
        }
        wanted.clone()
    }

    fn merge_key(&self, at: At) -> Option<&'static str> {
        let At::Key(_, list) = at else { return None };
        strategic::merge_key(list).filter(|_| self.is_strategic)
    }

    fn map(&mut self, live: &Value, wanted: &Value, previous: &Previous, at: At) -> Value {
        let present = live.lookup();
        let mut entries = Vec::new();
        for (key, value) in wanted.entries().iter().filter(|(_, value)| !value.is_null()) {
            let old = present.get(key).unwrap_or(&Value::Null);
            entries.push((key.clone(), self.value(old, value, &previous.field(key), at.key(key))));
        }
        // These are unions, of which a client-side patch keeps only the members that it names (`$retainKeys`).
        let is_union = matches!(at, At::Key(_, "strategy") | At::Index(At::Key(_, "volumes"), _));
        if !(is_union && self.is_strategic && matches!(previous, Previous::Manifest(_)) && !entries.is_empty()) {
            let named = wanted.lookup();
            for (key, value) in live.entries().iter().filter(|(key, _)| named.get(key).is_none()) {
                entries
                    .extend(self.remainder(value, &previous.field(key), at.key(key)).map(|rest| (key.clone(), rest)));
            }
        }
        Value::from_iter(entries)
    }

    /// What stays of a field or item that the manifest does not have.
    fn remainder(&mut self, live: &Value, previous: &Previous, at: At) -> Option<Value> {
        match previous {
            Previous::Manifest(None) | Previous::Fields { own: None, .. } => Some(live.clone()),
            Previous::Manifest(Some(_)) => None,
            Previous::Fields { others, .. } if others.is_empty() => None,
            // An item goes unless another manager has the item itself, and not only a field in it.
            Previous::Fields { others, .. }
                if matches!(at, At::Index(..)) && !others.iter().any(|(_, fields)| fields.has(".")) =>
            {
                None
            }
            Previous::Fields { .. } => Some(match self.merge_key(at) {
                Some(key) => self.list(live.items(), &[], key, previous, at),
                None if live.is_map() && !previous.is_atomic(live) => self.map(live, &Value::Null, previous, at),
                None => live.clone(),
            }),
        }
    }

    /// The manifest's items come in its order. One of another writer stays ahead of those that it was ahead of
    /// (`mergeSortedSlice`).
    fn list(&mut self, live: &[Value], wanted: &[Value], key: &str, previous: &Previous, at: At) -> Value {
        let identity = |item: &Value| item[key].to_string();
        let positions: HashMap<String, usize> = live.iter().map(identity).zip(0..).collect();
        let named: HashSet<String> = wanted.iter().map(identity).collect();
        let items = previous.items(key);
        let nothing = previous.nothing();
        let earlier = |item: &Value| items.get(&identity(item)).unwrap_or(&nothing);

        let mut foreign = Vec::new();
        for (position, item) in live.iter().enumerate().filter(|(_, item)| !named.contains(&identity(item))) {
            foreign.extend(self.remainder(item, earlier(item), at.index(position)).map(|rest| (position, rest)));
        }
        let mut foreign = foreign.into_iter().peekable();
        let mut merged = Vec::new();
        for (index, item) in wanted.iter().enumerate() {
            let Some(&position) = positions.get(&identity(item)) else {
                merged.push(item.clone());
                continue;
            };
            while let Some((_, ahead)) = foreign.next_if(|(other, _)| *other < position) {
                merged.push(ahead);
            }
            merged.push(self.value(&live[position], item, earlier(item), at.index(index)));
        }
        merged.extend(foreign.map(|(_, item)| item));
        merged.into()
    }
}

/// One port may be listed for two protocols, and one variable twice. Such a list is taken as written.
fn has_unique(list: &Value, key: &str) -> bool {
    HashSet::<String>::from_iter(list.items().iter().map(|item| item[key].to_string())).len() == list.items().len()
}

fn is_same_value(a: &Value, b: &Value) -> bool {
    a == b || Quantity::of(a).zip(Quantity::of(b)).is_some_and(|(a, b)| a.nanos == b.nanos)
}
