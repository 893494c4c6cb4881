//! `explain`.

use std::collections::BTreeSet;

use serde_json::json;

use crate::fixtures::*;
use crate::revisions::{version, with_old, workloads};
use crate::sandbox::{Sandbox, assert_has, each, items, pipe};

fn near_misses() -> String {
    let sidecar =
        |name: &str, more: &str| set(name, &format!("containers: [{{name: {name}, image: '{name}:1'}}], {more}"));
    let canary = sidecar("canary", "updateStrategy: {type: NotUpdate}").replacen(
        "metadata:\n",
        "metadata:\n  annotations: {apps.kruise.io/sidecarset-canary: 'true', apps.kruise.io/sidecarset-base: base}\n",
        1,
    );
    [
        WEB.replace("  name: web\n", "  name: web\n  labels: {mesh: 'true'}\n"),
        sidecar("base", ""),
        canary,
        sidecar("label", "selector: {matchLabels: {mesh: 'true'}}"),
        sidecar("named", "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: prod}}"),
        sidecar("paused", "injectionStrategy: {paused: true}"),
        sidecar("team", "namespaceSelector: {matchLabels: {team: a}}"),
        decoration("heavy", "injectStrategy: {group: g, weight: 1}, template: {primaryContainers: [{image: 'app:2'}]}"),
        decoration("light", "injectStrategy: {group: g}"),
    ]
    .concat()
}

#[test]
fn it_names_each_near_miss() {
    insta::assert_snapshot!(pipe("explain -q", near_misses()));
    let report = pipe("explain -o json", near_misses()).json();
    let codes = [
        "applied",
        "applied",
        "outweighed",
        "namespace",
        "label-not-on-template",
        "paused",
        "namespace-not-supplied",
        "displaced-by-canary",
    ];
    assert_eq!(each(&report[0]["policies"], "code"), codes);
    assert_eq!(report[0]["policies"][0]["changed"], json!(["spec.containers[name=app].image"]));
}

#[test]
fn a_flag_narrows_it_to_one_workload() {
    let input = WEB.to_owned() + &pod("name: web, namespace: shop", APP) + &mesh();
    for (wanted, kinds) in [
        ("web", vec!["Deployment", "Pod"]),
        ("deployment/web", vec!["Deployment"]),
        ("shop/web", vec!["Pod"]),
        ("Pod/shop/web", vec!["Pod"]),
    ] {
        assert_eq!(each(&pipe(&format!("explain -o json -w {wanted}"), &input).json(), "kind"), kinds);
    }
    assert_has(&pipe("explain -w wbe", &input).refused("usage"), "did you mean `web`?");
}

#[test]
fn it_follows_a_partition_that_counts_pods_as_pods_does() {
    let counting = version(2, "injectionStrategy: {execUpdateStrategy: true}, updateStrategy: {partition: 3}");
    let input = WEB.replace("replicas: 2", "replicas: 5") + &counting;
    let report =
        Sandbox::with(&[("old.yaml", &version(1, ""))]).pipe("explain -o json --history old.yaml", &input).json();
    let is_held =
        |entry: &&serde_json::Value| entry["policies"][0]["reason"].as_str().unwrap().starts_with("the older");
    let held = BTreeSet::from_iter(
        items(&report).iter().filter(is_held).map(|entry| entry["pod"].as_str().unwrap().to_owned()),
    );
    assert_eq!((items(&report).len(), held.len()), (5, 3));
    assert_eq!(held, with_old("pods", &input));
}

#[test]
fn a_report_of_many_batches_is_one_list_in_each_format() {
    let input = workloads(0..1100) + &mesh();
    let report = pipe("explain -o json", &input).json();
    assert_eq!(each(&report, "name"), Vec::from_iter((0..1100).map(|number| format!("web-{number}"))));
    assert_eq!(pipe("explain -o yaml", &input).object(), report);
}
