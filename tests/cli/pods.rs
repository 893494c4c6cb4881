//! `pods`: what controllers add.

use serde_json::json;

use crate::fixtures::*;
use crate::sandbox::{documents, each, pipe};

#[test]
fn a_statefulset_gives_one_pod_for_each_ordinal_with_its_claims() {
    let spec = "replicas: 2, serviceName: db, ordinals: {start: 3}, volumeClaimTemplates: [{metadata: {name: data}}]";
    let service = object("v1", "Service", "name: db", &json!({}));
    insta::assert_snapshot!(pipe("pods -n shop", workload("apps/v1 StatefulSet", spec, APP) + &service));
}

#[test]
fn only_pods_get_the_barrier_and_the_readiness_gate() {
    let input = workload("apps.kruise.io/v1alpha1 CloneSet", "", APP)
        + &set("mesh", "containers: [{name: proxy, image: p, env: [{name: KRUISE_CONTAINER_PRIORITY, value: '1'}]}]");
    let pod = pipe("pods", &input).object();
    assert_eq!(each(&pod["spec"]["readinessGates"], "conditionType"), ["InPlaceUpdateReady", "KruisePodReady"]);
    assert_eq!(
        pod["spec"]["containers"][1]["env"][0]["valueFrom"]["configMapKeyRef"],
        json!({"name": "web-0-barrier", "key": "p_0"})
    );
    let baked = pipe("inject", &input).ok();
    assert!(!baked.contains("BARRIER") && !baked.contains("readinessGates"), "{baked}");
}

#[test]
fn baked_manifests_give_the_same_containers_and_no_record() {
    let source = pod("name: a", APP);
    let baked = pipe("inject", source.clone() + &mesh()).ok();
    let expected = documents(&pipe("pods", source + &mesh()).clean());
    assert_eq!(documents(&pipe("pods", &baked).clean()), expected);
    assert_eq!(documents(&pipe("pods", baked + &mesh()).clean()), expected);
}

#[test]
fn a_nested_template_is_created_by_the_inner_workloads_controller() {
    let gates = |inner: &str| {
        let spec = format!("template: {{{inner}: {{spec: {{template: {{spec: {{{APP}}}}}}}}}}}");
        each(&pipe("pods", workload("apps.kruise.io/v1alpha1 UnitedDeployment", &spec, "")).object()["spec"]["readinessGates"], "conditionType").len()
    };
    assert_eq!(["cloneSetTemplate", "deploymentTemplate"].map(gates), [2, 0]);
}

#[test]
fn an_empty_list_from_kubectl_is_valid_input_and_an_empty_pipe_is_not() {
    for command in ["inject -o json", "pods -o json"] {
        assert_eq!(pipe(command, "apiVersion: v1\nitems: []\nkind: List\n").json()["items"], json!([]));
        pipe(command, "").refused("no-input");
    }
}

#[test]
fn a_count_must_be_a_number_or_a_placeholder() {
    for count in ["'3'", "-1", "1.5"] {
        pipe("pods", deployment(&format!("replicas: {count}"), APP)).refused("invalid-workload");
    }
    assert_eq!(documents(&pipe("pods", deployment("replicas: '${COUNT}'", APP)).clean()).len(), 1);
}

#[test]
fn an_advanced_statefulset_skips_reserved_ordinals_and_starts_later_only_with_the_gate() {
    let spec = "replicas: 3, ordinals: {start: 2}, reserveOrdinals: [6, '3-4', 1]";
    let names = |flags: &str| {
        let pods = documents(
            &pipe(&format!("pods {flags}"), workload("apps.kruise.io/v1beta1 StatefulSet", spec, APP)).clean(),
        );
        Vec::from_iter(pods.iter().map(|pod| pod["metadata"]["name"].as_str().unwrap())).join(" ")
    };
    assert_eq!(names(""), "web-0 web-2 web-5");
    assert_eq!(names("--feature-gates StatefulSetStartOrdinal=true"), "web-2 web-5 web-7");
}
