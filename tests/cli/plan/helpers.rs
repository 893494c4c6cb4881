//! Building the two sides of a plan, and reading its JSON.

use serde_json::{Value, json};

use crate::fixtures::{document, plan};
use crate::sandbox::{documents, each, items};

/// The whole plan.
#[track_caller]
pub fn planned(from: &str, to: &str, flags: &str) -> Value {
    plan(from, to, &format!("-o json {flags}")).json()
}

/// The codes of a plan's unknowns.
#[track_caller]
pub fn unknowns(from: &str, to: &str) -> Vec<String> {
    each(&planned(from, to, "")["unknowns"], "code").into_iter().map(String::from).collect()
}

pub fn upgraded(manifest: &str) -> String {
    manifest.replace("app:1", "app:2")
}

/// An object named `name`. `kind` is as `apps/v1 Deployment`, and `fields` is the inside of a flow mapping.
pub fn named(kind: &str, name: &str, fields: &str) -> String {
    let (api_version, kind) = kind.split_once(' ').unwrap();
    format!("---\n{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: {name}}}, {fields}}}\n")
}

/// Changes each document of a stream.
pub fn edited(stream: &str, edit: impl Fn(usize, &mut Value)) -> String {
    let mut objects = documents(stream);
    for (number, object) in objects.iter_mut().enumerate() {
        edit(number, object);
    }
    objects.iter().map(document).collect()
}

/// `now` as a cluster holds it, after `kubectl apply` of `applied`.
pub fn live(now: &str, applied: &str) -> String {
    edited(now, |_, object| {
        object["metadata"]["uid"] = "1".into();
        object["metadata"]["annotations"] =
            json!({"kubectl.kubernetes.io/last-applied-configuration": documents(applied)[0].to_string()});
    })
}

/// Nodes `node-0` and up, the even ones in the pool `a`.
pub fn nodes(count: usize) -> String {
    let node = |n: usize| json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": format!("node-{n}"), "labels": {"pool": (["a", "b"][n % 2])}}});
    (0..count).map(|n| document(&node(n))).collect()
}

/// A summary's Pods: in place, recreated, deleted and created.
pub fn totals(plan: &Value) -> [u64; 4] {
    ["inPlace", "recreate", "delete", "created"].map(|count| plan["summary"][count].as_u64().unwrap())
}

pub fn reasons(rollout: &Value) -> Vec<&str> {
    items(&rollout["held"]).iter().map(|held| held["reason"].as_str().unwrap()).collect()
}
