//! `--kruise-version`, and the signs in a dump that it is another.

use serde_json::json;

use super::helpers::*;
use crate::fixtures::*;
use crate::sandbox::{assert_has, each, pipe};

fn alpha(spec: &str) -> String {
    set("mesh", spec).replace("v1beta1", "v1alpha1")
}

#[test]
fn percentages_round_down_before_1_8() {
    let next = alpha(&format!("{PROXY}, updateStrategy: {{maxUnavailable: 10%}}")).replace("proxy:1", "proxy:2");
    let present = deployment("replicas: 5", APP) + &alpha(PROXY);
    assert_eq!(sizes(&rollout(&present, &next, "--kruise-version 1.8")).len(), 5);
    assert_eq!(reasons(&rollout(&present, &next, "--kruise-version 1.7")), ["blocked"; 5]);

    let dumped = edited(&present, |_, object| object["metadata"]["uid"] = "1".into());
    assert_eq!(planned(&dumped, &next, "--strict")["notes"][0]["code"], "version-skew");
    assert_eq!(planned(&dumped, &next.replace("10%", "20%"), "")["notes"], json!(null));
}

#[test]
fn each_release_refuses_what_it_lacks_and_no_hint_recommends_that() {
    let input = |spec: &str| deployment("", APP) + &alpha(&format!("{PROXY}, {spec}"));
    pipe("inject --kruise-version 1.8", deployment("", APP) + &mesh()).refused("invalid-policy");
    pipe("inject --kruise-version 1.9", deployment("", APP) + &mesh()).clean();
    let partial = input("injectionStrategy: {revision: {revisionName: a, policy: Partial}}");
    assert_has(&pipe("inject --kruise-version 1.7", partial).refused("invalid-policy"), "knows no `policy` but Always");
    let both = input("updateStrategy: {partition: 1, selector: {matchLabels: {a: b}}}");
    pipe("inject --as-released --kruise-version 1.8", &both).refused("selector-with-partition");
    let hinted = pipe("inject --as-released --kruise-version 1.7", &both).exits(0).stderr;
    assert!(hinted.contains("ineffective-canary") && !hinted.contains("Partial"), "{hinted}");
    let beta = workload("apps.kruise.io/v1beta1 CloneSet", "", APP);
    plan(&beta, &upgraded(&beta), "--kruise-version 1.9").refused("change-refused");
}

#[test]
fn in_1_6_a_native_sidecar_is_a_plain_init_container_that_goes_last() {
    let set = alpha(
        "initContainers: [{name: proxy, image: 'proxy:1', restartPolicy: Always, podInjectPolicy: BeforeAppContainer}], updateStrategy: {type: NotUpdate}",
    );
    let input = pod("name: a", &format!("{APP}, initContainers: [{{name: setup, image: s}}]")) + &set;
    let init = |version: &str| {
        pipe(&format!("pods -o json --kruise-version {version}"), &input).json()["items"][0]["spec"]["initContainers"]
            .take()
    };
    assert_eq!(
        (each(&init("1.6"), "name"), each(&init("1.6"), "restartPolicy")),
        (vec!["setup", "proxy"], vec![""; 2])
    );
    assert_eq!(
        (each(&init("1.7"), "name"), each(&init("1.7"), "restartPolicy")),
        (vec!["proxy", "setup"], vec!["Always", ""])
    );
}

#[test]
fn the_managers_image_tells_the_release() {
    let manager = running(
        &pod(
            "name: manager, namespace: kruise-system",
            "containers: [{name: m, image: 'openkruise/kruise-manager:v1.7.2'}]",
        ),
        |_| true,
    );
    let warnings =
        |flags: &str| plan(&(manager.clone() + &alpha(PROXY)), &alpha(PROXY), flags).exits(0).warnings().join(" ");
    assert_eq!([warnings(""), warnings("--kruise-version 1.7")], ["version-skew", ""]);
}
