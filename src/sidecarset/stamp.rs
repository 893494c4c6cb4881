//! Writes Kruise's annotations on an injected Pod.

use std::cell::RefCell;
use std::collections::BTreeSet;

use tiny_sort::stable;

use super::Injection;
use super::annotations::{HASH, HASH_WITHOUT_IMAGE, INJECTED_LIST, TWIN_VERSIONS, WORKING_TWINS, hash_in};
use crate::diagnostic::{Code, Diagnostic};
use crate::kube::{hot_upgrade, pod};
use crate::value::json::{self, Layout};
use crate::value::{Text, Value, object};

/// Stands for the time of admission, so that output is repeatable.
const TIMESTAMP: &str = "1970-01-01T00:00:00Z";

/// All that one of the two hash annotations is made from.
#[derive(PartialEq)]
struct Hashes {
    /// The annotation as the Pod had it.
    earlier: Value,
    added: Vec<Member>,
}

#[derive(PartialEq)]
struct Member {
    set: Text,
    hash: Text,
    revision: Text,
    /// The names of the sidecars that keep running, sorted.
    running: Vec<Text>,
}

// Most Pods of a run get the same hashes, so each thread keeps its last text of each annotation.
thread_local! {
    static LAST_HASH: RefCell<Option<(Hashes, Value)>> = const { RefCell::new(None) };
    static LAST_HASH_WITHOUT_IMAGE: RefCell<Option<(Hashes, Value)>> = const { RefCell::new(None) };
}

impl Member {
    fn of(Injection { set, revision }: &Injection, key: &str) -> Member {
        let mut running = Vec::from_iter(revision.sidecars().filter(|s| s.keeps_running()).map(|s| s.name().into()));
        stable::sort(&mut running);
        let (hash, name) =
            if key == HASH { (&revision.hash, &*revision.name) } else { (&revision.hash_without_image, "") };
        Member { set: set.name.clone(), hash: hash.clone(), revision: name.into(), running }
    }
}

impl Hashes {
    /// `None` if the earlier annotation cannot be read.
    fn to_json(&self) -> Option<String> {
        let mut members = read_hashes(&self.earlier)?;
        for Member { set, hash, revision, running } in &self.added {
            let sidecars = running.iter().cloned().map(Value::Str).collect();
            members.set(set, member(TIMESTAMP.into(), hash, set, sidecars, revision));
        }
        Some(sorted_json(members))
    }
}

pub(super) fn write(pod: &mut Value, injections: &[Injection]) -> Result<(), Diagnostic> {
    let earlier = pod::annotations(pod).clone();
    let listed =
        Some(earlier[INJECTED_LIST].str()).filter(|list| !list.is_empty()).into_iter().flat_map(|l| l.split(','));
    let names: BTreeSet<&str> = listed.chain(injections.iter().map(|injection| injection.set.name.as_str())).collect();
    pod::annotate(pod, INJECTED_LIST, Vec::from_iter(names).join(","));

    for (key, last) in [(HASH, &LAST_HASH), (HASH_WITHOUT_IMAGE, &LAST_HASH_WITHOUT_IMAGE)] {
        let added = injections.iter().map(|injection| Member::of(injection, key)).collect();
        let hashes = Hashes { earlier: earlier[key].clone(), added };
        let text = last.with_borrow_mut(|last| match last {
            Some((known, text)) if *known == hashes => Some(text.clone()),
            _ => hashes.to_json().map(|text| last.insert((hashes, text.into())).1.clone()),
        });
        let text = text.ok_or_else(|| {
            let message = format!("Kruise refuses this Pod, as it cannot read the annotation `{key}`");
            Diagnostic::error(Code::InjectionRefused, message)
                .at(pod::annotation_path(key))
                .hint("remove the annotation")
        })?;
        pod::annotate(pod, key, text);
    }

    let hot: Vec<&str> =
        injections.iter().flat_map(|i| i.revision.sidecars()).filter(|s| s.is_hot()).map(|s| s.name()).collect();
    if hot.is_empty() {
        return Ok(());
    }
    let mut working = Value::from_json(earlier[WORKING_TWINS].str()).unwrap_or_default();
    for name in &hot {
        let [first, second] = hot_upgrade::pair(name);
        for (twin, versions) in [(&first, ["1", "0"]), (&second, ["0", "1"])] {
            for ((_, prefix), version) in TWIN_VERSIONS.iter().zip(versions) {
                pod::annotate(pod, &format!("{prefix}{twin}"), version);
            }
        }
        working.set(name, first);
    }
    pod::annotate(pod, WORKING_TWINS, sorted_json(working));
    Ok(())
}

fn member(timestamp: Value, hash: &str, set: &str, sidecars: Value, revision: &str) -> Value {
    let mut member =
        object! { "updateTimestamp" => timestamp, "hash" => hash, "sidecarSetName" => set, "sidecarList" => sidecars };
    if !revision.is_empty() {
        member.set("controllerRevision", revision);
    }
    member
}

/// The members of a hash annotation, all in the present form.
fn read_hashes(annotation: &Value) -> Option<Value> {
    if annotation.is_zero() {
        return Some(object! {});
    }
    let members = Value::from_json(annotation.str()).ok().filter(|members| members.is_map() || members.is_null())?;
    let all = |is_form: fn(&Value) -> bool| members.entries().iter().all(|(_, old)| old.is_null() || is_form(old));
    let is_old_form = all(|old| old.as_str().is_some());
    let convert = |set: &str, old: &Value| {
        let set = if is_old_form { set } else { old["sidecarSetName"].str() };
        member(
            old["updateTimestamp"].clone(),
            hash_in(old),
            set,
            old["sidecarList"].clone(),
            old["controllerRevision"].str(),
        )
    };
    (is_old_form || all(Value::is_map))
        .then(|| members.entries().iter().map(|(set, old)| (set.clone(), convert(set, old))).collect())
}

fn sorted_json(mut members: Value) -> String {
    stable::sort_by(members.entries_mut().make_mut(), |a, b| a.0.cmp(&b.0));
    json::to_string(&members, Layout::Go)
}
