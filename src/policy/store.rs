//! The first pass: collects policies and what they depend on, wherever in the input they stand.

use std::collections::BTreeMap;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::{PolicyId, PolicyKind, PolicyName, Renames, lint};
use crate::cluster::namespaced::{self, NamespacedObjects};
use crate::decoration::{self, Decoration};
use crate::diagnostic::Tag;
use crate::diagnostic::{self, Code, Diagnostic, Findings, Subject};
use crate::kube::pod;
use crate::kube::schema;
use crate::manifest::{Chunk, Id, Object, Source, all_chunks};
use crate::options::Options;
use crate::parallel;
use crate::sidecarset::block::values::{GivenValue, ValueSource};
use crate::sidecarset::conflict_index::ConflictIndex;
use crate::sidecarset::{self, History, SidecarSet, Whitelist};
use crate::value::Path;
use crate::value::{Text, Value};

/// Where an object was given.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Input,
    Policy,
    /// A policy here is an older copy.
    History,
}

static WORDS: LazyLock<Regex> = LazyLock::new(|| {
    let policies = "SidecarSet|PodDecoration|Namespace|ControllerRevision|kruise-configuration";
    let namespaced = namespaced::KINDS.map(|(_, kind)| kind).join("|");
    // `\b` keeps out words like `imagePullSecrets`, which many workloads have.
    Regex::new(&format!(r"{policies}|workloadRef|(?-u:\b)(?:{namespaced})")).expect("the pattern is valid")
});

/// Builds ahead of time the tables that reading policies needs.
pub fn prepare() {
    schema::prepare();
    LazyLock::force(&WORDS);
}

/// Tells from its text alone that a document holds nothing for this pass, which spares parsing most workloads twice.
fn may_be_wanted(text: &str) -> bool {
    // An escape or a tag could spell any word. Single characters in the pattern would slow its search down.
    memchr::memchr2(b'\\', b'!', text.as_bytes()).is_some() || WORDS.is_match(text)
}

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
    /// The values in their annotations.
    pub(super) namespace_values: BTreeMap<Text, Vec<GivenValue>>,
    /// The values that the settings give this deployment's kustomization.
    pub environment_values: Vec<GivenValue>,
    pub namespaced: NamespacedObjects,
    /// For a workload, by its identity as written: what kustomize would make of the names and images that it gets.
    pub renames: HashMap<Id, Renames>,
    whitelist: Whitelist,
    /// Kept to be checked once every selector is known.
    namespace_objects: Vec<Object>,
    /// Where each policy was put in `sets` or `decorations`. A plan may have edited those since.
    positions: HashMap<PolicyId, usize>,
    /// The policies that stand in the main input.
    pub in_input: HashSet<PolicyId>,
}

impl Policies {
    /// The revisions of a decoration that were supplied, and then its present one.
    pub fn decoration_revisions<'a>(
        &'a self,
        of: &'a Decoration,
    ) -> impl Iterator<Item = &'a Arc<decoration::Revision>> {
        self.decoration_history.iter().filter(|revision| revision.decoration == of.name).chain([&of.update_revision])
    }

    pub fn gather(&mut self, sources: &[Source], role: Role, options: &Options, findings: &mut Findings) {
        let is_wanted = |object: &Object| {
            role != Role::Input || Policies::has_use_for(object) || NamespacedObjects::has_use_for(object)
        };
        let read = |(source, chunk): (&Source, &Chunk)| -> Result<Vec<Object>, Box<Diagnostic>> {
            if role == Role::Input && !may_be_wanted(source.text(chunk)) {
                return Ok(Vec::new());
            }
            Ok(source.objects(chunk)?.into_iter().filter(is_wanted).collect())
        };
        for objects in parallel::map(all_chunks(sources), read) {
            match objects {
                Ok(objects) => {
                    for object in &objects {
                        self.add(object, role, options, findings);
                    }
                }
                Err(unreadable) => findings.push(*unreadable),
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
            super::marks::check_policy(object, &mut found);
            drop_if_standalone(&mut found, options);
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
            let source = ValueSource::Namespace(id.name.clone());
            let given = GivenValue::in_annotations(&object.value, &object.subject, &Path::default(), source);
            self.namespace_values.entry(id.name.clone()).or_default().extend(given);
            self.namespace_objects.push(object.clone());
        } else if Whitelist::is_stored_in(object) {
            self.whitelist.read(object, findings);
        } else if NamespacedObjects::has_use_for(object) && role != Role::History {
            self.namespaced.add(object, role == Role::Input, &options.namespace, findings);
        } else if role != Role::Input {
            findings.extend(lint::misspelt_policy(object));
        }
    }

    fn note_number(&mut self, kind: PolicyKind, name: &Text, stored: &Object) {
        let newest = self.newest_stored.entry(PolicyName { kind, name: name.clone() }).or_default();
        *newest = (revision_number(stored), stored.id.name.clone()).max(newest.clone());
    }

    fn add_policy(&mut self, object: &Object, role: Role, options: &Options, findings: &mut Findings) {
        if object.value.has("sops") {
            let message = "this policy is encrypted, so its values cannot be injected";
            let finding =
                Diagnostic::error(Code::Encrypted, message).at("sops").hint("decrypt it with `sops -d` first");
            findings.push(finding.about(&object.subject));
            return;
        }
        let id;
        if sidecarset::is_sidecarset(&object.id) {
            let set = SidecarSet::decode(object, options.dialect, findings);
            id = PolicyId::of_set(&set);
            if role == Role::History {
                self.history.add_copy(set.update_revision);
            } else if let Some(first) = self.is_known(&id).then(|| self.set(&set.name)).flatten() {
                findings.extend(duplicate(object, &first.subject, first.spec(), set.spec()));
            } else {
                self.positions.insert(id.clone(), self.sets.len());
                self.sets.push(set);
            }
        } else {
            let decoration = Decoration::decode(object, &options.namespace, options.dialect, findings);
            id = PolicyId::of_decoration(&decoration);
            let stray = sidecarset::block::stray_expression(&decoration.object["spec"], |_| false);
            findings.extend(stray.map(|note| note.about(&object.subject)));
            let first = self.is_known(&id).then(|| self.decoration(&decoration.namespace, &decoration.name)).flatten();
            if role == Role::History {
                self.decoration_history.push(decoration.update_revision);
            } else if let Some(first) = first {
                findings.extend(duplicate(object, &first.subject, &first.object["spec"], &decoration.object["spec"]));
            } else {
                self.positions.insert(id.clone(), self.decorations.len());
                self.decorations.push(decoration);
            }
        }
        if role == Role::Input && !object.is_local_config() {
            self.in_input.insert(id);
        }
    }

    /// A policy without a name is refused later, and repeats no other.
    fn is_known(&self, id: &PolicyId) -> bool {
        !id.name().is_empty() && self.positions.contains_key(id)
    }

    pub fn is_empty(&self) -> bool {
        self.sets.is_empty() && self.decorations.is_empty()
    }

    /// Whether any policy was read from a cluster, where its controller is then at work.
    pub fn has_live(&self) -> bool {
        self.sets.iter().any(|set| set.is_from_cluster)
            || self.decorations.iter().any(|decoration| decoration.is_from_cluster)
    }

    pub fn set(&self, name: &str) -> Option<&SidecarSet> {
        let is_it = |set: &&SidecarSet| set.name == name;
        let position = self.positions.get(&PolicyId::SidecarSet { name: name.into() });
        position.and_then(|&position| self.sets.get(position)).filter(is_it).or_else(|| self.sets.iter().find(is_it))
    }

    pub fn decoration(&self, namespace: &str, name: &str) -> Option<&Decoration> {
        let is_it = |decoration: &&Decoration| decoration.namespace == namespace && decoration.name == name;
        let position = self.positions.get(&PolicyId::PodDecoration { namespace: namespace.into(), name: name.into() });
        let likely = position.and_then(|&position| self.decorations.get(position));
        likely.filter(is_it).or_else(|| self.decorations.iter().find(is_it))
    }

    /// What each revision of each policy holds.
    pub fn contents(&self) -> Vec<&Value> {
        let of_sets = self.sets.iter().flat_map(|set| self.history.with_update(set));
        let of_decorations = self.decorations.iter().map(|decoration| &decoration.update_revision);
        let contents = of_sets
            .map(|revision| &revision.content)
            .chain(of_decorations.chain(&self.decoration_history).map(|revision| &revision.template));
        contents.collect()
    }

    /// Reports what upstream's admission would refuse.
    pub fn validate(&self, options: &Options, findings: &mut Findings) {
        self.validate_beside(&[], options, findings);
    }

    /// Reports only what no injection could go on with, whether or not Kruise would refuse more.
    pub fn validate_without_upstream(&self, options: &Options, findings: &mut Findings) {
        self.validate(&Options { standalone: true, ..options.clone() }, findings);
    }

    /// As [`validate`](Self::validate), into a cluster that also has the sets in `standing`.
    pub fn validate_beside(&self, standing: &[SidecarSet], options: &Options, findings: &mut Findings) {
        let sets = [standing, &self.sets].concat();
        let dialect = options.dialect;
        let gates = &options.gates;
        let cluster =
            sidecarset::Cluster { sets: &sets, history: &self.history, whitelist: &self.whitelist, dialect, gates };
        let mut index = ConflictIndex::new(&sets);
        for (position, set) in sets.iter().enumerate() {
            if position >= standing.len() {
                let mut found = Findings::new();
                sidecarset::admit(set, &cluster, &mut found);
                if options.standalone || set.has_block() {
                    drop_upstream_only(&mut found);
                }
                let is_sound = !diagnostic::has_errors(&found);
                findings.extend(found);
                for other in index.candidates(set) {
                    sidecarset::check_conflicts(set, &sets[other], findings);
                }
                if !is_sound {
                    continue;
                }
                lint::notes(set, findings);
            }
            // Without Kruise, two sets that do meet in one Pod are caught there.
            if !options.standalone {
                index.add(position);
            }
        }
        for decoration in &self.decorations {
            let mut found = Findings::new();
            decoration::admit(decoration, dialect, &mut found);
            drop_if_standalone(&mut found, options);
            findings.extend(found);
        }
        self.check_blocks(options, findings);
        let is_selected = |key: &str| sets.iter().flat_map(|set| &set.namespace_selector).any(|it| it.mentions(key));
        for namespace in &self.namespace_objects {
            super::marks::check_namespace(namespace, &is_selected, findings);
        }
        drop_echoes(findings);
    }

    /// Takes in what a cluster holds beside its policies, and those policies as history.
    pub fn inherit(&mut self, cluster: &Policies) {
        self.history.prepend(&cluster.history);
        for set in &cluster.sets {
            self.history.add_copy(cluster.history.latest(set));
        }
        self.decoration_history.extend(cluster.decoration_history.iter().cloned());
        self.decoration_history.extend(cluster.decorations.iter().map(|decoration| decoration.update_revision.clone()));
        for (name, labels) in &cluster.namespaces {
            self.namespaces.entry(name.clone()).or_insert_with(|| labels.clone());
        }
        self.namespaced.inherit(&cluster.namespaced);
        self.whitelist = std::mem::take(&mut self.whitelist).or(&cluster.whitelist);
    }

    /// The Namespaces, history and whitelist alone.
    pub fn without_policies(&self) -> Policies {
        Policies { sets: Vec::new(), decorations: Vec::new(), ..self.clone() }
    }
}

fn drop_if_standalone(findings: &mut Findings, options: &Options) {
    if options.standalone {
        drop_upstream_only(findings);
    }
}

/// For a policy that no controller will see.
pub fn drop_upstream_only(findings: &mut Findings) {
    findings.retain(|finding| !is_about_upstreams_admission(finding));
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

/// Whether a finding about a policy says only what upstream would do. Any real harm shows in the injected Pod.
fn is_about_upstreams_admission(finding: &Diagnostic) -> bool {
    let is_refusal_or_difference = matches!(
        finding.code,
        Code::NativeRollingUpdate
            | Code::SelectorWithPartition
            | Code::StartupProbeDefaults
            | Code::FieldRefApiVersion
            | Code::PatchWhitelist
            | Code::SelfPin
            | Code::NewerField
            | Code::Proposal
    );
    is_refusal_or_difference || finding.tag == Some(Tag::UpstreamOnly)
}
