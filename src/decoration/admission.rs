//! What Kuperator refuses in a decoration, and what it accepts that will not do what it seems to.

use std::collections::HashSet;

use super::spec::TargetPolicy;
use super::{Decoration, stamp};
use crate::diagnostic::{self, Code, Diagnostic, Findings, Severity};
use crate::kube::merge_patch::{self, MetadataPatch, PatchPolicy};
use crate::kube::schema::KubeVersion;
use crate::kube::validate::Checker;
use crate::kube::{Dialect, names, pod};
use crate::value::{At, Path, Value};

const SKIPPED: &str = "this entry is skipped";

pub fn admit(decoration: &Decoration, dialect: Dialect, findings: &mut Findings) {
    diagnostic::about(&decoration.subject, findings, |findings| {
        identity(decoration, findings);
        let spec = At::Root.key("spec");
        let template = &decoration.object["spec"]["template"];
        let at = spec.key("template");
        let each = |field: &'static str| template[field].items().iter().enumerate();
        for (index, entry) in each("primaryContainers") {
            primary_container(entry, at.key("primaryContainers").index(index), dialect, findings);
        }
        for (index, entry) in each("metadata") {
            metadata(entry, &decoration.update_revision.metadata[index], at.key("metadata").index(index), findings);
        }
        let mut checker = Checker::for_policy(KubeVersion::V1_22, findings);
        for field in pod::CONTAINER_LISTS {
            for (index, added) in each(field) {
                container(added, at.key(field).index(index), &mut checker);
            }
        }
        checker.volumes(&template["volumes"], at.key("volumes"));
        checker.tolerations(&template["tolerations"], at.key("tolerations"));
    });
}

fn identity(decoration: &Decoration, findings: &mut Findings) {
    let name = &decoration.name;
    let mut checker = Checker::for_policy(KubeVersion::V1_22, findings);
    let at = At::Root.key("metadata");
    checker.metadata(&decoration.object["metadata"], at);
    if name.is_empty() {
        checker.fault(at.key("name"), "a PodDecoration needs a name: add `metadata: {name: NAME}`");
    } else if !names::is_dns_subdomain(name) {
        checker.fault(
            at.key("name"),
            format!("`{name}` is not a valid name: use lower-case letters, digits, `-` and `.`"),
        );
    } else if !names::is_label_key(&format!("{}{name}", stamp::LABEL_PREFIX)) {
        let message = "a name above 60 characters makes an invalid label on every decorated Pod";
        findings.push(Diagnostic::warning(Code::UnknownValue, message).at("metadata.name"));
    }
    if decoration.selector.is_none() {
        let finding = Diagnostic::warning(Code::NoMatch, "this policy has no selector, so it matches nothing");
        findings.push(finding.at("spec.selector").hint("add one; `selector: {}` matches every Pod in the namespace"));
    }
    if let Some(crash) = decoration.bad_selector.clone() {
        findings.push(Diagnostic { severity: Severity::Warning, code: Code::UnknownValue, ..crash });
    }
    let rolling = &decoration.object["spec"]["updateStrategy"]["rollingUpdate"];
    if rolling.has("selector") && !rolling["partition"].is_zero() {
        let finding = Diagnostic::warning(Code::IneffectiveCanary, "`partition` is ignored beside a rolling selector");
        findings.push(finding.at("spec.updateStrategy.rollingUpdate.partition"));
    }
}

fn primary_container(entry: &Value, at: At, dialect: Dialect, findings: &mut Findings) {
    let mut checker = Checker::for_policy(KubeVersion::V1_22, findings);
    let policy = TargetPolicy::of(entry);
    checker.expect_one_of(entry, at, "targetPolicy", &["All", "First", "Last", "ByName"], SKIPPED);
    if policy == TargetPolicy::ByName && !entry.has("name") {
        checker.fault(at.key("name"), "`targetPolicy: ByName` needs a `name`");
    }
    for (index, mount) in entry["volumeMounts"].items().iter().enumerate() {
        checker.mount(mount, at.key("volumeMounts").index(index));
    }
    checker.env(&entry["env"], at.key("env"));
    for (index, variable) in entry["env"].items().iter().enumerate() {
        if variable["valueFrom"].get("fieldRef").is_some_and(|field| field["apiVersion"].is_zero()) {
            let finding = dialect
                .harmless_refusal(Code::FieldRefApiVersion, "Kuperator refuses a `fieldRef` without `apiVersion`");
            findings.push(
                finding.at(at.key("env").index(index).key("valueFrom").key("fieldRef")).hint("add `apiVersion: v1`"),
            );
        }
    }
    if policy != TargetPolicy::ByName && !entry["name"].is_zero() {
        let policy = entry["targetPolicy"].str_or("All");
        let message = format!("`name` is ignored under `targetPolicy: {policy}`, so other containers may be patched");
        findings.push(
            Diagnostic::warning(Code::NameWithoutByName, message).at(at.key("name")).hint("set `targetPolicy: ByName`"),
        );
    }
}

fn metadata(entry: &Value, patch: &MetadataPatch, at: At, findings: &mut Findings) {
    let mut checker = Checker::for_policy(KubeVersion::V1_22, findings);
    checker.expect_one_of(entry, at, "patchPolicy", &["Retain", "Overwrite", "MergePatchJson"], SKIPPED);
    checker.annotations(&entry["annotations"], at.key("annotations"));
    if patch.patch_policy != PatchPolicy::MergePatchJson {
        return;
    }
    if entry["labels"].has_children() {
        checker.fault(at.key("labels"), "`MergePatchJson` cannot patch labels; put them in an entry of their own");
    }
    for (key, patch) in entry["annotations"].entries() {
        findings.extend(
            merge_patch::check(patch.str()).map(|finding| finding.at(Path::from(at).key("annotations").key(key))),
        );
    }
}

/// Only the CRD's schema looks at sidecars.
fn container(container: &Value, at: At, checker: &mut Checker) {
    checker.expect_one_of(container, at, "injectPolicy", &["BeforePrimaryContainer", "AfterPrimaryContainer"], SKIPPED);
    let mut seen = HashSet::new();
    for (index, port) in container["ports"].items().iter().enumerate() {
        if !seen.insert((port["containerPort"].int(), port["protocol"].str_or("TCP"))) {
            checker.fault(at.key("ports").index(index), "this port and protocol are listed twice");
        }
    }
}
