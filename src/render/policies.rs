//! The first pass: collects policies and what they depend on, wherever in the input they stand.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Options, PolicyId, PolicyKind, PolicyName, lint};
use crate::decoration::{self, Decoration};
use crate::diagnostic::{self, Code, Diagnostic, Findings, Subject};
use crate::kube::pod;
use crate::manifest::{Object, Source};
use crate::sidecarset::{self, History, SidecarSet, Whitelist};
use crate::value::{Text, Value};

/// Where an object was given.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Input,
    Policy,
    /// A policy here is an older copy.
    History,
}

/// A document without one of these holds nothing for this pass. An escape or a tag could spell any word.
const TELLTALES: [&str; 7] =
    ["SidecarSet", "PodDecoration", "Namespace", "ControllerRevision", "kruise-configuration", "\\", "!"];

/// Whether an object is there for podgraft rather than for the cluster.
pub fn is_consumed(object: &Object, options: &Options) -> bool {
    let is_policy = sidecarset::is_sidecarset(&object.id)
        || decoration::is_decoration(&object.id)
        || sidecarset::Revision::is_stored_in(object)
        || decoration::Revision::is_stored_in(object);
    (is_policy && !options.keeps_policies) || object.is_local_config() || object.is_settings()
}

#[derive(Clone, Default)]
pub struct Policies {
    pub sets: Vec<SidecarSet>,
    pub decorations: Vec<Decoration>,
    pub history: History,
    pub decoration_history: Vec<Arc<decoration::Revision>>,
    /// The number and name of each policy's newest stored revision.
    pub newest_stored: HashMap<PolicyName, (i64, Text)>,
    /// The labels of the Namespaces supplied.
    pub namespaces: HashMap<Text, Value>,
    whitelist: Whitelist,
    /// The policies that stand in the main input.
    pub(super) in_input: HashSet<PolicyId>,
}

impl Policies {
    pub fn gather(&mut self, sources: &[Source], role: Role, options: &Options, findings: &mut Findings) {
        let finders = TELLTALES.map(memchr::memmem::Finder::new);
        let chunks: Vec<_> =
            sources.iter().flat_map(|source| source.chunks.iter().map(move |chunk| (source, chunk))).collect();
        let wanted = chunks.into_par_iter().filter(|(source, chunk)| {
            role != Role::Input || finders.iter().any(|finder| finder.find(source.text(chunk).as_bytes()).is_some())
        });
        let read = wanted.map(|(source, chunk)| {
            let objects = source.parse(chunk)?.objects;
            Ok(objects.into_iter().filter(|object| role != Role::Input || Policies::has_use_for(object)).collect())
        });
        for objects in read.collect::<Vec<Result<Vec<Object>, Diagnostic>>>() {
            match objects {
                Ok(objects) => objects.iter().for_each(|object| self.add(object, role, options, findings)),
                Err(unreadable) => findings.push(unreadable),
            }
        }
    }

    pub fn has_use_for(object: &Object) -> bool {
        matches!(&*object.id.kind, sidecarset::KIND | decoration::KIND | "Namespace" | "ControllerRevision")
            || Whitelist::is_stored_in(object)
    }

    pub fn add(&mut self, object: &Object, role: Role, options: &Options, findings: &mut Findings) {
        let id = &object.id;
        if sidecarset::is_sidecarset(id) || decoration::is_decoration(id) {
            let mut found = Findings::new();
            self.add_policy(object, role, options, &mut found);
            // Nobody can act on a warning about an older copy.
            findings.extend(found.into_iter().filter(|finding| role != Role::History || finding.is_error()));
        } else if sidecarset::Revision::is_stored_in(object) {
            if let Some(revision) = sidecarset::Revision::from_stored(object, options.dialect, findings) {
                self.note_number(PolicyKind::SidecarSet, &revision.set, object);
                self.history.add_stored(revision_number(object), revision);
            }
        } else if decoration::Revision::is_stored_in(object) {
            if let Some(revision) = decoration::Revision::from_stored(object, options.dialect, findings) {
                self.note_number(PolicyKind::PodDecoration, &revision.decoration, object);
                self.decoration_history.push(Arc::new(revision));
            }
        } else if id.is("", "Namespace") {
            let mut labels = pod::labels(&object.value).clone();
            labels.set(sidecarset::NAMESPACE_LABEL, id.name.as_str());
            self.namespaces.insert(id.name.clone(), labels);
        } else if Whitelist::is_stored_in(object) {
            self.whitelist.read(object, findings);
        } else if role != Role::Input {
            findings.extend(lint::misspelt_policy(object));
        }
    }

    fn note_number(&mut self, kind: PolicyKind, name: &Text, stored: &Object) {
        let newest = self.newest_stored.entry(PolicyName { kind, name: name.clone() }).or_default();
        *newest = (revision_number(stored), stored.id.name.clone()).max(newest.clone());
    }

    fn add_policy(&mut self, object: &Object, role: Role, options: &Options, findings: &mut Findings) {
        let name = if sidecarset::is_sidecarset(&object.id) {
            let set = SidecarSet::decode(object, options.dialect, findings);
            let name = PolicyId::of_set(&set);
            match self.set(&set.name).filter(|_| !set.name.is_empty()) {
                _ if role == Role::History => self.history.add_copy(set.update_revision),
                Some(first) => findings.extend(duplicate(object, &first.subject, first.spec(), set.spec())),
                None => self.sets.push(set),
            }
            name
        } else {
            let decoration = Decoration::decode(object, &options.namespace, options.dialect, findings);
            let name = PolicyId::of_decoration(&decoration);
            match self.decoration(&decoration.namespace, &decoration.name).filter(|_| !decoration.name.is_empty()) {
                _ if role == Role::History => self.decoration_history.push(decoration.update_revision),
                Some(first) => findings.extend(duplicate(
                    object,
                    &first.subject,
                    &first.object["spec"],
                    &decoration.object["spec"],
                )),
                None => self.decorations.push(decoration),
            }
            name
        };
        if role == Role::Input && !object.is_local_config() {
            self.in_input.insert(name);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.sets.is_empty() && self.decorations.is_empty()
    }

    pub fn set(&self, name: &str) -> Option<&SidecarSet> {
        self.sets.iter().find(|set| set.name == name)
    }

    pub fn decoration(&self, namespace: &str, name: &str) -> Option<&Decoration> {
        self.decorations.iter().find(|decoration| decoration.namespace == namespace && decoration.name == name)
    }

    /// Reports what upstream's admission would refuse.
    pub fn admit(&self, options: &Options, findings: &mut Findings) {
        self.admit_beside(&[], options, findings);
    }

    /// As [`admit`](Self::admit), into a cluster that also has the sets in `standing`.
    pub fn admit_beside(&self, standing: &[SidecarSet], options: &Options, findings: &mut Findings) {
        let sets = [standing, &self.sets].concat();
        let (dialect, gates) = (options.dialect, &options.gates);
        let cluster =
            sidecarset::Cluster { sets: &sets, history: &self.history, whitelist: &self.whitelist, dialect, gates };
        let mut admitted: Vec<&SidecarSet> = standing.iter().collect();
        for set in &self.sets {
            let before = findings.len();
            sidecarset::admit(set, &cluster, findings);
            let is_sound = !diagnostic::has_errors(&findings[before..]);
            admitted.iter().for_each(|other| sidecarset::check_conflicts(set, other, findings));
            admitted.extend(is_sound.then_some(set));
        }
        self.decorations.iter().for_each(|decoration| decoration::admit(decoration, dialect, findings));
        drop_echoes(findings);
    }

    /// Takes in what a cluster holds beside its policies, and those policies as history.
    pub fn inherit(&mut self, cluster: &Policies) {
        self.history.prepend(&cluster.history);
        cluster.sets.iter().for_each(|set| self.history.add_copy(cluster.history.latest(set)));
        self.decoration_history.extend(cluster.decoration_history.iter().cloned());
        self.decoration_history.extend(cluster.decorations.iter().map(|decoration| decoration.update_revision.clone()));
        for (name, labels) in &cluster.namespaces {
            self.namespaces.entry(name.clone()).or_insert_with(|| labels.clone());
        }
        self.whitelist = std::mem::take(&mut self.whitelist).or(&cluster.whitelist);
    }

    /// The Namespaces, history and whitelist alone.
    pub fn without_policies(&self) -> Policies {
        Policies { sets: Vec::new(), decorations: Vec::new(), ..self.clone() }
    }
}

/// A value of the wrong type is left out of its policy. That it is then missing is no second fault.
fn drop_echoes(findings: &mut Findings) {
    let place = |finding: &Diagnostic| (finding.subject.as_ref().map(Arc::as_ptr), finding.path.clone());
    let mistyped: HashSet<_> = findings.iter().filter(|finding| finding.code == Code::WrongType).map(place).collect();
    let parents: HashSet<_> =
        mistyped.iter().map(|(subject, path)| (*subject, path.prefix(path.0.len().saturating_sub(1)))).collect();
    findings.retain(|finding| {
        let (subject, path) = place(finding);
        let is_inside = (0..=path.0.len()).any(|length| mistyped.contains(&(subject, path.prefix(length))));
        finding.code != Code::InvalidPolicy || !(is_inside || parents.contains(&(subject, path)))
    });
}

fn revision_number(stored: &Object) -> i64 {
    stored.value["revision"].int().unwrap_or(0)
}

/// The same policy reached by two paths is no fault; two versions of it are.
fn duplicate(second: &Object, first: &Subject, first_spec: &Value, second_spec: &Value) -> Option<Diagnostic> {
    (first_spec != second_spec).then(|| {
        let message = format!("{} is given twice, differently; the first is in {}", second.id, first.file.name);
        let hint = "give the older one with --history, or for a plan with --from";
        Diagnostic::error(Code::DuplicatePolicy, message).at("metadata.name").hint(hint).about(&second.subject)
    })
}
