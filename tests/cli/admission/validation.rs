//! What the API server's validation refuses, and whose fault that is.

use super::{app, assert_finds, side};
use crate::fixtures::*;
use crate::sandbox::{assert_has, pipe};

/// A PodDecoration, whose own admission lets far more through than a SidecarSet's.
fn decorating(fields: &str) -> String {
    decoration("d", &format!("template: {{containers: [{{name: side, image: 'side:1', {fields}}}]}}"))
}

#[test]
fn a_sidecar_is_refused_in_one_pod_and_accepted_in_another() {
    let port = app("ports: [{containerPort: 80}]");
    let host_process = "securityContext: {windowsOptions: {hostProcess: true}}";
    let claim = "resourceClaims: [{name: gpu, resourceClaimName: gpu}]";
    let disk = "volumes: [{name: disk, persistentVolumeClaim: {claimName: disk}}]";
    let cpu = "resources: {requests: {cpu: 300m}}";
    // The sidecar, the Pod that refuses it, the Pod that takes it, and the reason.
    let cases = [
        (
            "ports: [{containerPort: 80}]",
            format!("{port}, hostNetwork: true"),
            format!("{APP}, hostNetwork: true"),
            "host port 80",
        ),
        ("ports: [{containerPort: 80, hostPort: 81}]", format!("{APP}, hostNetwork: true"), APP.into(), "must equal"),
        (
            "securityContext: {privileged: false}",
            format!("{APP}, os: {{name: windows}}"),
            APP.into(),
            "`side` sets `securityContext.privileged`",
        ),
        ("securityContext: {windowsOptions: {}}", format!("{APP}, os: {{name: linux}}"), APP.into(), "windowsOptions"),
        (
            host_process,
            format!("{APP}, hostNetwork: true"),
            format!("{}, hostNetwork: true", app(host_process)),
            "of `app` must be true",
        ),
        ("securityContext: {procMount: Unmasked}", APP.into(), format!("{APP}, hostUsers: false"), "hostUsers: false"),
        (
            "volumeDevices: [{name: disk, devicePath: /dev/a}]",
            format!("{APP}, {disk}, hostUsers: false"),
            format!("{APP}, {disk}"),
            "volumeDevices",
        ),
        ("resources: {claims: [{name: gpu}]}", APP.into(), format!("{APP}, {claim}"), "no resource claim named `gpu`"),
        (
            "resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]",
            format!("{APP}, restartPolicy: Never"),
            APP.into(),
            "NotRequired",
        ),
        (
            cpu,
            format!("{}, resources: {{requests: {{cpu: 500m}}}}", app(cpu)),
            format!("{APP}, resources: {{requests: {{cpu: 500m}}}}"),
            "come to 600m",
        ),
        (
            cpu,
            format!("{}, resources: {{limits: {{cpu: 500m}}}}", app(cpu)),
            format!("{}, resources: {{limits: {{cpu: 600m}}}}", app(cpu)),
            "own limits",
        ),
    ];
    for (sidecar, refusing, accepting, reason) in cases {
        let refused = pipe("inject", collaset("", &refusing) + &decorating(sidecar));
        assert_has(&refused.refused("invalid-result"), reason);
        pipe("inject", collaset("", &accepting) + &decorating(sidecar)).ok();
    }
}

#[test]
fn a_decorations_annotations_and_affinity_are_checked() {
    for (template, reason) in [
        (
            "metadata: [{patchPolicy: Overwrite, annotations: {container.apparmor.security.beta.kubernetes.io/x: unconfined}}]",
            "no container",
        ),
        (
            "metadata: [{patchPolicy: Overwrite, annotations: {controller.kubernetes.io/pod-deletion-cost: high}}]",
            "deletion cost",
        ),
        ("affinity: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In}]}]}", "at least one value"),
    ] {
        let input = collaset("", APP) + &decoration("d", &format!("template: {{{template}}}"));
        assert_finds("", &input, &["error[invalid-result]", reason]);
    }
}

#[test]
fn faults_that_were_there_before_are_not_blamed_on_injection() {
    let unmounted = app("volumeMounts: [{name: from-an-overlay, mountPath: /data}]");
    let oversized = format!("{}, resources: {{requests: {{cpu: 100m}}}}", app("resources: {requests: {cpu: 200m}}"));
    let sidecar = side("shareVolumePolicy: {type: enabled}, resources: {requests: {cpu: 10m}}");
    for spec in ["containers: [{image: 'app:1'}]", &unmounted, &oversized] {
        let input = deployment("", spec) + &sidecar;
        assert_finds("", &input, &[]);
        pipe("pods", &input).refused("invalid-result");
    }
}

#[test]
fn pods_leaves_a_blank_image_to_openshift() {
    let blank = "containers: [{name: app, image: ' '}]";
    pipe("pods", workload("apps.openshift.io/v1 DeploymentConfig", "selector: {app: web}", blank)).clean();
    pipe("pods", deployment("", blank)).refused("invalid-result");
}

#[test]
fn the_copy_that_kubectl_apply_makes_counts_beside_the_record() {
    let with_kibibytes = |size: usize| deployment("", &app(&format!("args: [{}]", "a".repeat(size << 10))));
    let sidecar = side(&format!("args: [{}]", "b".repeat(10 << 10)));
    assert_finds("", &(with_kibibytes(250) + &sidecar), &["warning[invalid-result]", "kubectl apply"]);
    assert_finds("", &(with_kibibytes(240) + &sidecar), &[]);
    assert_finds("", &(with_kibibytes(260) + &sidecar), &[]);
}

#[test]
fn sets_conflict_unless_one_label_keeps_them_apart() {
    let selecting = |name: &str, labels: &str, namespace: &str| {
        let namespaces = format!("namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {namespace}}}}}");
        set(name, &format!("{PROXY}, selector: {{matchLabels: {{{labels}}}}}, {namespaces}"))
    };
    let apart = selecting("a", "app: a", "one") + &selecting("b", "app: b", "one") + &selecting("c", "app: b", "two");
    assert_finds("", &apart, &[]);
    assert_finds(
        "",
        &(apart.clone() + &selecting("d", "app: a, tier: t", "one")),
        &["policy-conflict", "SidecarSet a "],
    );
    assert_finds("", &(apart + &selecting("d", "tier: t", "two")), &["policy-conflict", "SidecarSet c "]);
}
