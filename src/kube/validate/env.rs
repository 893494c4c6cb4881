//! Environment variables and references to fields.

use super::Checker;
use crate::kube::schema::KubeVersion;
use crate::kube::{Quantity, names, pod};
use crate::value::{At, Value};

const ENV_FIELDS: [&str; 10] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.host",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.podIP",
    "status.podIPs",
    "status.hostIPs",
];

impl Checker<'_> {
    pub fn env(&mut self, env: &Value, list: At) {
        for (index, variable) in env.items().iter().enumerate() {
            let at = list.index(index);
            if self.required(variable, at, &["name"]) {
                self.env_name(variable.name(), at.key("name"));
            }
            if variable.has("valueFrom") {
                self.env_source(&variable["valueFrom"], at.key("valueFrom"));
                if !variable["value"].is_zero() {
                    self.fault(at.key("valueFrom"), "`value` and `valueFrom` cannot both be given");
                }
            }
        }
    }

    fn env_name(&mut self, name: &str, at: At) {
        let (is_valid, rule) = if self.kube_version == KubeVersion::Current {
            (name.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'='), "use printable ASCII without `=`")
        } else {
            let is_valid = names::is_strict_env_name(name) && name != "." && !name.starts_with("..");
            (is_valid, "use letters, digits, `_`, `-` and `.`, not starting with a digit")
        };
        if !is_valid {
            self.fault(at, format!("`{name}` is not a valid variable name: {rule}"));
        }
    }

    fn env_source(&mut self, source: &Value, at: At) {
        self.exactly_one(source, at, |_| false, "source (fieldRef, resourceFieldRef, configMapKeyRef or secretKeyRef)");
        if source.has("fieldRef") {
            // Kubernetes 1.22 had no `status.hostIPs`.
            let known = ENV_FIELDS.len() - usize::from(self.kube_version == KubeVersion::V1_22);
            self.field_ref(&source["fieldRef"], at.key("fieldRef"), &ENV_FIELDS[..known]);
        }
        if source.has("fileKeyRef") {
            self.gated(at.key("fileKeyRef"), "`fileKeyRef`", "EnvFiles");
        }
        if source.has("resourceFieldRef") {
            self.resource_ref(&source["resourceFieldRef"], at.key("resourceFieldRef"));
        }
        for field in ["configMapKeyRef", "secretKeyRef"].into_iter().filter(|field| source.has(field)) {
            let reference = &source[field];
            let at = at.key(field);
            self.object_name(reference, at, reference.name());
            if self.required(reference, at, &["key"]) && !names::is_config_key(reference["key"].str()) {
                self.fault(at.key("key"), "a key holds only letters, digits, `-`, `_` and `.`");
            }
        }
    }

    /// `judged` is the part of the reference's name that must be valid.
    fn object_name(&mut self, reference: &Value, at: At, judged: &str) {
        if self.required(reference, at, &["name"]) && !names::is_dns_subdomain(judged) {
            let message =
                format!("`{}` is not a valid name: use lower-case letters, digits, `-` and `.`", reference.name());
            self.fault(at.key("name"), message);
        }
    }

    /// A reference to one label or annotation, or to a field in `allowed`.
    pub fn field_ref(&mut self, reference: &Value, at: At, allowed: &[&str]) {
        self.one_of(reference, at, "apiVersion", &["v1"]);
        let path = reference["fieldPath"].str();
        let problem = match pod::metadata_subscript(path) {
            Some(("labels", key)) if names::is_label_key(key) => return,
            Some(("annotations", key)) if names::is_annotation_key(key) => return,
            Some((_, key)) => format!("`{key}` is not a valid key: {}", names::QUALIFIED),
            None if allowed.contains(&path) => return,
            None => {
                let choices = [&["metadata.labels['KEY']", "metadata.annotations['KEY']"], allowed].concat();
                format!("`fieldPath` must be one of {}", choices.join(", "))
            }
        };
        self.fault(at.key("fieldPath"), problem);
    }

    pub(super) fn resource_ref(&mut self, reference: &Value, at: At) {
        let (bound, resource) = reference["resource"].str().split_once('.').unwrap_or_default();
        let is_known = matches!(resource, "cpu" | "memory" | "ephemeral-storage") || resource.starts_with("hugepages-");
        if !is_known || !matches!(bound, "limits" | "requests") {
            self.fault(
                at.key("resource"),
                "`resource` must be a limit or request, such as `limits.cpu` or `requests.memory`",
            );
        }
        let units = ["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"];
        let allowed = if resource == "cpu" { &["1m", "1"] } else { units.as_slice() };
        let divisor = Quantity::stored(&reference["divisor"]).filter(|divisor| divisor != "0");
        if is_known && divisor.is_some_and(|divisor| !allowed.contains(&divisor.as_str())) {
            self.fault(at.key("divisor"), format!("`divisor` must be one of {}", allowed.join(", ")));
        }
    }

    pub(super) fn env_from(&mut self, sources: &Value, list: At) {
        for (index, source) in sources.items().iter().enumerate() {
            let at = list.index(index);
            if !source["prefix"].is_zero() {
                self.env_name(source["prefix"].str(), at.key("prefix"));
            }
            self.exactly_one(source, at, |key| key == "prefix", "source (configMapRef or secretRef)");
            for field in ["configMapRef", "secretRef"].into_iter().filter(|field| source.has(field)) {
                // The API server judges these names as prefixes, which may end in a dash.
                self.object_name(&source[field], at.key(field), source[field].name().trim_end_matches('-'));
            }
        }
    }
}
