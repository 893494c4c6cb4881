//! The API server's rules for Pods, shared by the admission of policies and the verification of results.
//!
//! Values need not be defaulted: an absent field is taken to have its default.

mod affinity;
mod annotations;
mod container;
mod env;
mod mount;
mod probe;
mod resources;
mod security;
mod storage;
mod volume;

use std::collections::HashSet;

use super::names;
use super::schema::KubeVersion;
use crate::diagnostic::Tag;
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::value::{At, Path, Value};

/// The most that an object's annotations may hold, keys included.
pub const ANNOTATION_BYTES: usize = 256 << 10;

pub struct Checker<'a> {
    findings: &'a mut Findings,
    kube_version: KubeVersion,
    code: Code,
}

impl<'a> Checker<'a> {
    /// For a policy that a controller built on `kube_version` admits.
    pub fn for_policy(kube_version: KubeVersion, findings: &'a mut Findings) -> Checker<'a> {
        Checker { findings, kube_version, code: Code::InvalidPolicy }
    }

    /// For a Pod that today's API server admits.
    pub fn for_result(findings: &'a mut Findings) -> Checker<'a> {
        Checker { findings, kube_version: KubeVersion::Current, code: Code::InvalidResult }
    }

    #[cold]
    #[inline(never)]
    pub fn fault(&mut self, at: At, message: impl Into<String>) {
        self.fault_at(at.into(), message);
    }

    fn fault_at(&mut self, path: Path, message: impl Into<String>) {
        self.findings.push(Diagnostic::error(self.code, message).at(path));
    }

    /// A fault that depends on the rest of the Pod.
    fn fault_in_pod(&mut self, at: At, message: impl Into<String>) {
        let finding = Diagnostic::error(self.code, message).at(at);
        if self.code != Code::InvalidPolicy {
            return self.findings.push(finding);
        }
        let hint = "Kruise judges a set's containers without the Pod; --standalone judges them in it";
        self.findings.push(finding.hint(hint).tagged(Tag::UpstreamOnly));
    }

    /// All of a Pod that a policy can add or upset. `claims` are volumes that its controller adds.
    pub fn pod(&mut self, pod: &Value, claims: &[&str]) {
        let spec = &pod["spec"];
        let at = At::Root.key("spec");
        self.metadata(&pod["metadata"], At::Root.key("metadata"));
        self.pod_annotations(pod);
        self.required(spec, at, &["containers"]);
        self.pod_spec(spec, at, claims);
        self.pod_level_resources(spec);
        self.affinity(&spec["affinity"], at.key("affinity"));
        self.tolerations(&spec["tolerations"], at.key("tolerations"));
        if spec["runtimeClassName"].as_str().is_some_and(|name| !names::is_dns_subdomain(name)) {
            self.fault(
                at.key("runtimeClassName"),
                "`runtimeClassName` holds only lower-case letters, digits, `-` and `.`",
            );
        }
    }

    /// A warning for what Kubernetes 1.34 refuses with its default feature gates, though a newer cluster may accept it.
    fn gated(&mut self, at: At, what: &str, gate: &str) {
        if self.code == Code::InvalidResult {
            let message = format!("{what} needs the feature gate {gate}, which is off by default in Kubernetes 1.34");
            self.findings.push(Diagnostic::warning(self.code, message).at(at));
        }
    }

    /// Positions in a result are not those of its source, so its items go by name.
    fn item<'b>(&self, list: &'b At, index: usize, item: &'b Value) -> At<'b> {
        if self.kube_version == KubeVersion::Current && !item.name().is_empty() {
            list.named(item.name())
        } else {
            list.index(index)
        }
    }

    /// Reports each of `keys` that is missing or empty, and says whether all are there.
    pub fn required(&mut self, value: &Value, at: At, keys: &[&str]) -> bool {
        let before = self.findings.len();
        for key in keys.iter().filter(|key| value[key].is_zero()) {
            self.fault(at.key(key), format!("`{key}` is required"));
        }
        self.findings.len() == before
    }

    /// An empty string is taken for the default.
    pub fn one_of(&mut self, value: &Value, at: At, key: &str, allowed: &[&str]) {
        let given = value[key].str();
        if !given.is_empty() && !allowed.contains(&given) {
            self.fault(at.key(key), format!("`{key}` must be one of {}, not `{given}`", allowed.join(", ")));
        }
    }

    /// As [`one_of`](Self::one_of), for a field that upstream does not check. `effect` is what then happens.
    pub fn expect_one_of(&mut self, value: &Value, at: At, key: &str, known: &[&str], effect: &str) {
        let given = value[key].str();
        if !given.is_empty() && !known.contains(&given) {
            let finding =
                Diagnostic::warning(Code::UnknownValue, format!("`{given}` is not a known {key}, so {effect}"));
            self.findings.push(finding.at(at.key(key)).hint(format!("use one of {}", known.join(", "))));
        }
    }

    fn in_range(&mut self, value: &Value, at: At, key: &str, range: std::ops::RangeInclusive<i64>) {
        if let Some(number) = value[key].int().filter(|number| !range.contains(number)) {
            let bound = if *range.end() == i64::MAX { "up".into() } else { format!("to {}", range.end()) };
            self.fault(at.key(key), format!("`{key}` must be from {} {bound}, not {number}", range.start()));
        }
    }

    /// Checks that a union has just one member, not counting the fields in `beside`.
    fn exactly_one(&mut self, value: &Value, at: At, beside: fn(&str) -> bool, what: &str) {
        match value.entries().iter().filter(|(key, member)| !beside(key) && !member.is_null()).count() {
            0 => self.fault(at, format!("one {what} is required")),
            1 => {}
            _ => self.fault(at, format!("only one {what} may be given")),
        }
    }

    /// Checks the name of a container or volume, which must not be in `seen`.
    fn unique_name<'v>(&mut self, item: &'v Value, at: At, what: &str, seen: &mut HashSet<&'v str>) {
        let name = item.name();
        if !self.required(item, at, &["name"]) {
            return;
        }
        if !names::is_dns_label(name) {
            self.fault(at.key("name"), format!("`{name}` is not a valid {what} name: {}", names::DNS_LABEL));
        } else if !seen.insert(name) {
            self.fault(at.key("name"), format!("there is more than one {what} named `{name}`"));
        }
    }

    fn relative_path(&mut self, value: &Value, at: At, key: &str) {
        let path = value[key].str();
        if path.starts_with('/') || has_backstep(path) {
            self.fault(at.key(key), format!("`{key}` must be a relative path without `..`"));
        }
    }

    /// The kubelet keeps names that start with `..` for itself in the volumes that it writes.
    fn file_path(&mut self, value: &Value, at: At) {
        let path = value["path"].str();
        self.relative_path(value, at, "path");
        if path.starts_with("..") && !has_backstep(path) {
            self.fault(at.key("path"), "`path` must not start with `..`");
        }
    }

    /// The `labels` and `annotations` of `metadata`.
    pub fn metadata(&mut self, metadata: &Value, at: At) {
        let labels = at.key("labels");
        for (key, value) in metadata["labels"].entries() {
            if !names::is_label_key(key) {
                self.fault(labels.key(key), format!("`{key}` is not a valid label key: {}", names::QUALIFIED));
            }
            if !(value.is_null() || value.as_str().is_some_and(names::is_label_value)) {
                self.fault(labels.key(key), format!("{value} is not a valid label value: {}", names::LABEL_VALUE));
            }
        }
        self.annotations(&metadata["annotations"], at.key("annotations"));
    }

    pub fn annotations(&mut self, annotations: &Value, at: At) {
        for (key, _) in annotations.entries().iter().filter(|(key, _)| !names::is_annotation_key(key)) {
            self.fault(at.key(key), format!("`{key}` is not a valid annotation key: {}", names::QUALIFIED));
        }
        if annotation_bytes(annotations) > ANNOTATION_BYTES {
            self.fault(at, format!("the annotations hold more than {} KiB", ANNOTATION_BYTES >> 10));
        }
    }

    pub fn tolerations(&mut self, tolerations: &Value, list: At) {
        for (index, toleration) in tolerations.items().iter().enumerate() {
            let at = list.index(index);
            let key = toleration["key"].str();
            let operator = toleration["operator"].str_or("Equal");
            if !key.is_empty() && !names::is_label_key(key) {
                self.fault(at.key("key"), format!("`{key}` is not a valid taint key: {}", names::QUALIFIED));
            }
            if key.is_empty() && operator != "Exists" {
                self.fault(at.key("operator"), "a toleration without a key needs `operator: Exists`");
            }
            if operator == "Exists" && !toleration["value"].is_zero() {
                self.fault(at.key("value"), "`operator: Exists` takes no value");
            }
            if operator == "Equal" && !names::is_label_value(toleration["value"].str()) {
                self.fault(at.key("value"), format!("this is not a valid taint value: {}", names::LABEL_VALUE));
            }
            if toleration.has("tolerationSeconds") && toleration["effect"].str() != "NoExecute" {
                self.fault(at.key("effect"), "`tolerationSeconds` needs `effect: NoExecute`");
            }
            if self.kube_version < KubeVersion::Current {
                self.one_of(toleration, at, "operator", &["Equal", "Exists"]);
            }
            self.one_of(toleration, at, "effect", &["NoSchedule", "PreferNoSchedule", "NoExecute"]);
        }
    }
}

pub fn annotation_bytes(annotations: &Value) -> usize {
    annotations.entries().iter().map(|(key, value)| key.len() + value.str().len()).sum()
}

fn has_backstep(path: &str) -> bool {
    path.split('/').any(|segment| segment == "..")
}
