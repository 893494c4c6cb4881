//! A UnitedDeployment's subsets.

use serde_json::json;

use crate::fixtures::*;
use crate::sandbox::{assert_has, documents, each, items, pipe};

fn united(replicas: usize, subsets: &str) -> String {
    let template = format!("{{metadata: {{labels: {{app: web}}}}, spec: {{{APP}}}}}");
    let spec = format!(
        "replicas: {replicas}, template: {{deploymentTemplate: {{spec: {{template: {template}}}}}}}, topology: {{subsets: [{subsets}]}}"
    );
    workload("apps.kruise.io/v1alpha1 UnitedDeployment", &spec, "")
}

fn zoned(name: &str) -> String {
    format!("{{name: {name}, patch: {{metadata: {{labels: {{zone: {name}}}}}}}}}")
}

fn in_zones(zones: &str) -> String {
    set("mesh", &format!("{PROXY}, selector: {{matchExpressions: [{{key: zone, operator: In, values: [{zones}]}}]}}"))
}

#[test]
fn replicas_are_shared_out_as_kruise_does() {
    let quarters = "{name: a, replicas: 25%}, {name: b, replicas: 25%}, {name: c}";
    let elastic = "{name: a, minReplicas: 2, maxReplicas: 5}, {name: b, minReplicas: 2, maxReplicas: 5}, {name: c, minReplicas: 2}";
    for (total, subsets, expected) in [
        (5, "{name: b}, {name: a}", "bbbaa"),
        (3, quarters, "abc"),
        (4, quarters, "abcc"),
        (1, quarters, "c"),
        (10, elastic, "aaaaabbbcc"),
        (5, elastic, "aabbc"),
    ] {
        let pods = documents(&pipe("pods", united(total, subsets)).clean());
        let subset = |pod: &serde_json::Value| {
            pod["metadata"]["labels"]["apps.kruise.io/subset-name"].as_str().unwrap().to_owned()
        };
        assert_eq!(String::from_iter(pods.iter().map(subset)), expected);
    }
    for (subsets, reason) in [
        ("{name: a, replicas: 1}", "add up to 1"),
        ("{name: a, maxReplicas: 1}", "without `maxReplicas`"),
        ("{name: a, replicas: many}", "whole number"),
        ("{name: a}, {name: a}", "name of its own"),
        ("{name: a, patch: {spec: {containers: [{image: x}]}}}", "needs a `name`"),
    ] {
        assert_has(&pipe("pods", united(2, subsets)).refused("invalid-workload"), reason);
    }
}

#[test]
fn a_subsets_pods_have_its_nodes_and_its_patch() {
    let subset = "{name: a, nodeSelectorTerm: {matchExpressions: [{key: zone, operator: Exists}]}, tolerations: [{key: k}], \
                  patch: {spec: {containers: [{name: app, image: 'app:2'}]}}}";
    let spec = &pipe("pods", united(1, subset)).object()["spec"];
    assert_eq!(each(&spec["containers"], "image"), ["app:2"]);
    assert_eq!(spec["tolerations"], json!([{"key": "k"}]));
    let required = &spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
    assert_eq!(each(&required["nodeSelectorTerms"][0]["matchExpressions"], "key"), ["zone"]);
}

#[test]
fn policies_see_a_subsets_labels_and_inject_warns_where_subsets_disagree() {
    let web = united(4, &[zoned("a"), zoned("b")].join(", "));
    let one_zone = web.clone() + &in_zones("a");
    assert_eq!(pipe("pods", &one_zone).clean().matches("proxy:1").count(), 2);
    let report = pipe("explain -o json", &one_zone).json();
    assert_eq!(each(&report, "subset"), ["a", "b"]);
    assert_eq!(
        Vec::from_iter(items(&report).iter().map(|entry| &entry["policies"][0]["code"])),
        ["applied", "selector"]
    );
    assert_has(&pipe("inject --strict", &one_zone).refused("per-pod-selector"), "subsets a from b");

    assert_has(&pipe("inject", web + &in_zones("a, b")).clean(), "proxy:1");
}

#[test]
fn the_result_is_verified_with_each_subsets_patch() {
    let port = "ports: [{containerPort: 80, hostPort: 80}]";
    let patched =
        united(2, &format!("{{name: a}}, {{name: b, patch: {{spec: {{containers: [{{name: app, {port}}}]}}}}}}"));
    assert_has(&pipe("inject", patched + &super::side(port)).refused("invalid-result"), "host port 80");
}
