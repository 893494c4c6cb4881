//! Pod Security, quotas, ranges and autoscalers.

use super::{app, assert_finds, side};
use crate::fixtures::*;

const RESTRICTED: &str = "securityContext: {allowPrivilegeEscalation: false, runAsNonRoot: true, \
    capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}";
const SIZED: &str = "resources: {requests: {cpu: 100m}, limits: {cpu: 200m}}";

fn guard(kind: &str, spec: &str) -> String {
    let (api_version, kind) = kind.split_once(' ').unwrap();
    format!("---\n{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: g}}, spec: {{{spec}}}}}\n")
}

fn enforcing(level: &str, version: &str) -> String {
    let labels =
        format!("pod-security.kubernetes.io/enforce: {level}, pod-security.kubernetes.io/enforce-version: {version}");
    format!("---\n{{apiVersion: v1, kind: Namespace, metadata: {{name: default, labels: {{{labels}}}}}}}\n")
}

#[test]
fn pod_security_names_the_container_and_what_to_set() {
    let web = deployment("", &app(RESTRICTED));
    let all = [
        "warning[pod-security]",
        "`side`",
        "allowPrivilegeEscalation: false",
        "runAsNonRoot: true",
        "drop: [ALL]",
        "RuntimeDefault",
    ];
    assert_finds("", &(web.clone() + &side("") + &enforcing("restricted", "latest")), &all);
    assert_finds("--pod-security restricted", &(web.clone() + &side("")), &all);
    assert_finds("--pod-security restricted", &(web.clone() + &side(RESTRICTED)), &[]);
    assert_finds("--pod-security restricted", &(web.clone() + &side("") + &enforcing("baseline", "latest")), &[]);
    assert_finds("--pod-security restricted", &(deployment("", APP) + &side("")), &[]);

    let probing = web + &side("readinessProbe: {tcpSocket: {port: 1, host: example.com}}");
    assert_finds("", &(probing.clone() + &enforcing("baseline", "v1.34")), &["readinessProbe.tcpSocket.host"]);
    assert_finds("", &(probing + &enforcing("baseline", "v1.33")), &[]);
}

#[test]
fn a_sidecar_cannot_be_root_under_run_as_non_root() {
    let web = deployment("", &format!("{APP}, securityContext: {{runAsNonRoot: true}}"));
    assert_finds("", &(web.clone() + &side("securityContext: {runAsUser: 0}")), &["warning[pod-security]", "`side`"]);
    assert_finds("", &(web + &side("securityContext: {runAsUser: 0, runAsNonRoot: false}")), &[]);
}

#[test]
fn a_quota_demands_what_no_limit_range_defaults() {
    let quota = |spec: &str| guard("v1 ResourceQuota", spec);
    let bare = deployment("replicas: 4", &app(SIZED)) + &side("");
    let demanding = bare.clone() + &quota("hard: {limits.cpu: 10}");
    assert_finds("", &demanding, &["warning[resource-quota]", "`side` to set `resources.limits.cpu`"]);
    assert_finds("", &(demanding.clone() + &guard("v1 LimitRange", "limits: [{type: Container, max: {cpu: 1}}]")), &[]);
    assert_finds("", &demanding.replace("{name: g}", "{name: g, namespace: other}"), &[]);
    assert_finds("", &(bare + &quota("hard: {cpu: 10}, scopes: [Terminating]")), &[]);
    assert_finds("", &(deployment("", APP) + &side("") + &quota("hard: {cpu: 10}")), &[]);

    let sized = deployment("replicas: 4", &app(SIZED)) + &side(SIZED);
    assert_finds("", &(sized.clone() + &quota("hard: {cpu: 500m}")), &["resource-quota", "800m for 4 Pods"]);
    assert_finds("", &(sized.clone() + &quota("hard: {cpu: 800m}")), &[]);
    assert_finds("", &(sized + &quota("hard: [cpu]")), &["note[resource-quota]", "cannot be read"]);
}

#[test]
fn a_limit_range_bounds_each_container_and_the_pod() {
    for (item, sidecar, expected) in [
        (
            "type: Container, max: {cpu: 500m}",
            "resources: {requests: {cpu: 1m}, limits: {cpu: 1}}",
            "`resources.limits.cpu` of `side` to be at most 500m",
        ),
        ("type: Container, min: {cpu: 50m}", "resources: {requests: {cpu: 10m}}", "at least 50m, not 10m"),
        (
            "type: Container, maxLimitRequestRatio: {cpu: 2}",
            "resources: {requests: {cpu: 10m}, limits: {cpu: 21m}}",
            "2 times",
        ),
        (
            "type: Container, default: {cpu: 200m}",
            "resources: {requests: {cpu: 300m}}",
            "give it `resources.limits.cpu`",
        ),
        ("type: Pod, max: {cpu: 300m}", SIZED, "at most 300m, not 400m"),
    ] {
        let input =
            deployment("", &app(SIZED)) + &side(sidecar) + &guard("v1 LimitRange", &format!("limits: [{{{item}}}]"));
        assert_finds("", &input, &["warning[limit-range]", expected]);
    }
}

#[test]
fn an_autoscaler_needs_a_request_from_every_running_container() {
    let target = "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}";
    let hpa = |version: &str, spec: &str| {
        guard(&format!("autoscaling/{version} HorizontalPodAutoscaler"), &format!("{target}, {spec}"))
    };
    let keda = |trigger: &str| {
        guard("keda.sh/v1alpha1 ScaledObject", &format!("scaleTargetRef: {{name: web}}, triggers: [{{{trigger}}}]"))
    };
    let web = deployment("", &app(SIZED));
    for blinded in [
        hpa(
            "v2",
            "metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}]",
        ),
        hpa("v2", ""),
        hpa("v1", "targetCPUUtilizationPercentage: 50"),
        keda("type: cpu, metricType: Utilization, metadata: {value: '50'}"),
    ] {
        assert_finds(
            "",
            &(web.clone() + &side("") + &blinded),
            &["breaks-autoscaler", "`side` sets `resources.requests.cpu`"],
        );
        assert_finds("", &(web.clone() + &side("resources: {limits: {cpu: 1}}") + &blinded), &[]);
        assert_finds("", &(web.clone() + &set("s", "initContainers: [{name: i, image: i}]") + &blinded), &[]);
        assert_finds("", &(deployment("", APP) + &side("") + &blinded), &[]);
    }
    for unaffected in [
        hpa("v2", "metrics: [{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 1}}}]"),
        hpa("v2", "metrics: [{type: ContainerResource, containerResource: {name: cpu, container: app}}]"),
        hpa("v2", "").replace("kind: Deployment", "kind: StatefulSet"),
        keda("type: cpu, metricType: Utilization, metadata: {containerName: app}"),
    ] {
        assert_finds("", &(web.clone() + &side("") + &unaffected), &[]);
    }
}
