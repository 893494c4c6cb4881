//! Small manifests to build tests from. Each is one document that starts with `---`, so they can be joined.

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, documents, each, items};

pub const APP: &str = "containers: [{name: app, image: 'app:1'}]";
pub const PROXY: &str = "containers: [{name: proxy, image: 'proxy:1'}]";

/// A Deployment in block style, with a comment.
pub const WEB: &str = "---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - name: app # the application
        image: app:1
";

/// Lays `fields`, the inside of a flow mapping, over `base`.
fn with(mut base: Value, fields: &str) -> Value {
    base.as_object_mut().unwrap().extend(documents(&format!("{{{fields}}}"))[0].as_object().unwrap().clone());
    base
}

pub fn document(object: &Value) -> String {
    // That writer follows YAML 1.2, in which `on` needs no quotes.
    format!("---\n{}", yaml_serde::to_string(object).unwrap().replace(" on\n", " 'on'\n"))
}

pub fn object(api_version: &str, kind: &str, metadata: &str, spec: &Value) -> String {
    document(&json!({"apiVersion": api_version, "kind": kind, "metadata": with(json!({}), metadata), "spec": spec}))
}

/// A SidecarSet that selects `app: web`, unless `spec` says otherwise.
pub fn set(name: &str, spec: &str) -> String {
    let spec = with(json!({"selector": {"matchLabels": {"app": "web"}}}), spec);
    object("apps.kruise.io/v1beta1", "SidecarSet", &format!("name: {name}"), &spec)
}

pub fn mesh() -> String {
    set("mesh", PROXY)
}

pub fn decoration(name: &str, spec: &str) -> String {
    let spec = with(json!({"selector": {"matchLabels": {"app": "web"}}}), spec);
    object("apps.kusionstack.io/v1alpha1", "PodDecoration", &format!("name: {name}"), &spec)
}

/// A Pod labelled `app: web`.
pub fn pod(metadata: &str, spec: &str) -> String {
    object("v1", "Pod", &format!("labels: {{app: web}}, {metadata}"), &with(json!({}), spec))
}

/// A workload named `web` whose template is labelled `app: web`. `kind` is as `apps/v1 Deployment`.
pub fn workload(kind: &str, spec: &str, pod_spec: &str) -> String {
    let (api_version, kind) = kind.split_once(' ').unwrap();
    let template = json!({"metadata": {"labels": {"app": "web"}}, "spec": with(json!({}), pod_spec)});
    object(
        api_version,
        kind,
        "name: web",
        &with(json!({"selector": {"matchLabels": {"app": "web"}}, "template": template}), spec),
    )
}

pub fn deployment(spec: &str, pod_spec: &str) -> String {
    workload("apps/v1 Deployment", spec, pod_spec)
}

pub fn collaset(spec: &str, pod_spec: &str) -> String {
    workload("apps.kusionstack.io/v1alpha1 CollaSet", spec, pod_spec)
}

pub fn job(pod_spec: &str) -> String {
    workload("batch/v1 Job", "selector: null", &format!("restartPolicy: Never, {pod_spec}"))
}

/// The Pods that `podgraft pods` makes of `manifests`, as a dump would show them running. `is_ready` gets each
/// Pod's number.
pub fn running(manifests: &str, is_ready: impl Fn(usize) -> bool) -> String {
    let list = Sandbox::new().pipe("pods -o json", manifests).json();
    let run = |(number, pod): (usize, &Value)| {
        let status = |c: &Value| json!({"name": c["name"], "ready": is_ready(number), "image": c["image"], "imageID": c["image"]});
        let ready = json!({"type": "Ready", "status": if is_ready(number) { "True" } else { "False" }, "lastTransitionTime": format!("2026-01-01T00:{:02}:{:02}Z", number / 60, number % 60)});
        let mut pod = pod.clone();
        pod["spec"]["nodeName"] = format!("node-{number}").into();
        pod["status"] = json!({"phase": "Running", "conditions": [ready], "containerStatuses": Vec::from_iter(items(&pod["spec"]["containers"]).iter().map(status))});
        document(&pod)
    };
    items(&list["items"]).iter().enumerate().map(run).collect()
}

pub fn plan(from: &str, to: &str, flags: &str) -> Run {
    Sandbox::with(&[("from.yaml", from), ("to.yaml", to)]).run(&format!("plan --from from.yaml to.yaml {flags}"))
}

/// The first rollout of a plan.
#[track_caller]
pub fn rollout(from: &str, to: &str, flags: &str) -> Value {
    plan(from, to, &format!("-o json {flags}")).json()["rollouts"][0].clone()
}

/// Each wave's Pods, joined by spaces.
pub fn waves(rollout: &Value) -> Vec<String> {
    items(&rollout["waves"]).iter().map(|wave| each(&wave["pods"], "name").join(" ")).collect()
}

/// For each wave, how many Pods it creates and how many it changes.
pub fn sizes(rollout: &Value) -> Vec<(u64, usize)> {
    items(&rollout["waves"])
        .iter()
        .map(|wave| (wave["created"].as_u64().unwrap(), items(&wave["pods"]).len()))
        .collect()
}
