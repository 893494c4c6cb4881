//! The Pods that a cluster creates from a workload.

use super::engine::{Stage, Target};
use super::record::{self, Record};
use super::{Engine, Report};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::kube::{labels, names, pod};
use crate::limits;
use crate::manifest::{Id, KRUISE_GROUP, Kind, Object, Template};
use crate::value::{Value, object};

/// A Deployment's ReplicaSet, say, would count its Pods a second time.
pub fn creates_pods(object: &Object) -> bool {
    object.id.is("", "Pod") || pod::controller(&object.value).is_none()
}

/// Adds a template's replicas to `total`, and refuses to go past the limit.
pub fn check_pod_count(total: &mut usize, count: usize, workload: &Object) -> Result<(), Diagnostic> {
    *total = total.saturating_add(count);
    if *total <= limits::EXPANDED_PODS {
        return Ok(());
    }
    let finding = Diagnostic::error(
        Code::Limit,
        format!("the workloads have more than {} replicas in all", limits::EXPANDED_PODS),
    );
    Err(finding.at("spec.replicas").hint("run on fewer workloads at a time").about(&workload.subject))
}

pub struct Created {
    pub pod: Value,
    pub report: Report,
}

impl Engine<'_> {
    /// One Pod as it leaves admission. It is named `WORKLOAD-ORDINAL`, where a cluster may use random characters.
    pub fn create(&self, template: &Template, ordinal: usize, findings: &mut Findings) -> Created {
        let workload = template.workload;
        let (mut pod, id) = match template.kind {
            Kind::Pod => (workload.standalone(), workload.id.clone()),
            _ => {
                let name = format!("{}-{ordinal}", workload.id.name.trim_end_matches('-'));
                (replica(template, &name, ordinal), Id::new("v1", "Pod", &workload.id.namespace, &name))
            }
        };
        let is_layered = Record::is_on(&workload.value);
        record::remove(&mut pod);
        let has_kruise_owner =
            pod::controller(&pod).is_some_and(|owner| pod::group(owner["apiVersion"].str()) == KRUISE_GROUP);
        if has_kruise_owner || template.controller().is_kruise_controller() {
            add_readiness_gate(&mut pod, "KruisePodReady");
        }
        let namespace = workload.id.namespace_or(&self.options.namespace);
        let mut found = Findings::new();
        let report = self.admit(
            &mut pod,
            &Target { template, id: &id, namespace, stage: Stage::Create, is_layered },
            &mut found,
        );
        findings.extend(found.into_iter().map(|finding| finding.within(&workload.subject, &template.path)));
        Created { pod, report }
    }
}

fn add_readiness_gate(pod: &mut Value, condition: &str) {
    if !pod::has_readiness_gate(pod, condition) {
        pod.at("spec").at("readinessGates").push(object! { "conditionType" => condition });
    }
}

/// What the workload's controller submits.
fn replica(template: &Template, name: &str, ordinal: usize) -> Value {
    let workload = &template.workload.id;
    let mut metadata = object! { "name" => name };
    if !workload.namespace.is_empty() {
        metadata.set("namespace", workload.namespace.as_str());
    }
    for key in ["labels", "annotations", "finalizers"].into_iter().filter(|key| template.value["metadata"].has(key)) {
        metadata.set(key, template.value["metadata"][key].clone());
    }
    let mut pod = object! { "apiVersion" => "v1", "kind" => "Pod", "metadata" => metadata, "spec" => template.value["spec"].clone() };
    for (key, value) in controller_labels(template, name, ordinal) {
        pod::label(&mut pod, key, value);
    }
    if matches!(template.controller(), Kind::StatefulSet | Kind::AdvancedStatefulSet) {
        pod.at("spec").set("hostname", name);
        template
            .holder
            .get("serviceName")
            .into_iter()
            .for_each(|service| pod.at("spec").set("subdomain", service.clone()));
    }
    if matches!(template.controller(), Kind::CloneSet | Kind::AdvancedDaemonSet) {
        add_readiness_gate(&mut pod, pod::IN_PLACE_GATE);
    }
    let claims = template.claims();
    if !claims.is_empty() {
        let volume = |claim: &&str| object! { "name" => *claim, "persistentVolumeClaim" => object! { "claimName" => format!("{claim}-{name}") } };
        let own = pod["spec"]["volumes"].items().iter().filter(|volume| !claims.contains(&volume.name())).cloned();
        let volumes: Value = claims.iter().map(volume).chain(own).collect();
        pod.at("spec").set("volumes", volumes);
    }
    pod
}

/// The hashes among them change when the template does, but are not those that a cluster computes.
fn controller_labels(template: &Template, name: &str, ordinal: usize) -> Vec<(&'static str, String)> {
    let hash = names::revision_hash(&template.value.sorted().to_string(), 0);
    let owner = template.workload.id.name.trim_end_matches('-');
    let revision = format!("{:.52}-{hash}", owner);
    match template.controller() {
        Kind::Deployment => vec![(labels::TEMPLATE_HASH, hash)],
        Kind::Rollout => vec![(labels::ROLLOUT_HASH, hash)],
        Kind::DaemonSet | Kind::AdvancedDaemonSet => vec![(labels::REVISION_HASH, hash)],
        Kind::StatefulSet | Kind::AdvancedStatefulSet => {
            vec![
                (labels::REVISION_HASH, revision),
                (labels::POD_NAME, name.into()),
                (labels::POD_INDEX, ordinal.to_string()),
            ]
        }
        Kind::CloneSet => vec![
            (labels::REVISION_HASH, revision),
            (labels::TEMPLATE_HASH, hash),
            (labels::CLONE_ID, ordinal.to_string()),
        ],
        Kind::CollaSet => vec![(labels::REVISION_HASH, revision), (labels::COLLA_ID, ordinal.to_string())],
        Kind::Job => labels::JOB_NAMES.map(|key| (key, owner.into())).into(),
        _ => Vec::new(),
    }
}
