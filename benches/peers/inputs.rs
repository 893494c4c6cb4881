//! The files that the benchmark works on.

use std::fmt::Write;

use serde_json::{Value, json};

pub const SIDECAR: &str = r#"{"name":"proxy","image":"envoyproxy/envoy:v1.31.0"}"#;

/// About 1.6 kB each.
pub fn deployments(count: usize) -> String {
    let template = include_str!("deployment.yaml");
    (0..count)
        .map(|n| template.replace("NAME", &format!("service-{n}")).replace("TEAM", &format!("team-{}", n % 20)))
        .collect()
}

pub fn sidecarset(name: &str, container: &str, selector: &Value, update_strategy: &Value) -> Value {
    json!({
        "apiVersion": "apps.kruise.io/v1beta1",
        "kind": "SidecarSet",
        "metadata": {"name": name},
        "spec": {
            "selector": {"matchLabels": selector},
            "containers": [serde_json::from_str::<Value>(container).unwrap()],
            "updateStrategy": update_strategy,
        },
    })
}

/// The first two match every Deployment, and the others none.
pub fn policies(count: usize) -> String {
    (0..count).fold(String::new(), |mut text, n| {
        let selector = if n < 2 { json!({"tier": "backend"}) } else { json!({"tier": format!("other-{n}")}) };
        let container = SIDECAR.replace("\"proxy\"", &format!("\"proxy-{n}\""));
        writeln!(text, "{}", sidecarset(&format!("set-{n}"), &container, &selector, &json!({}))).unwrap();
        text
    })
}

/// What `kubectl get pods,sidecarsets -A -o json` prints, without indentation. `revision` is the set's, as
/// `podgraft revision` gives it.
pub fn dump(count: usize, set: &Value, revision: &Value) -> String {
    let stamp = |hash: &Value| {
        json!({"mesh": {"hash": hash, "sidecarSetName": "mesh", "controllerRevision": revision["revisionName"]}})
            .to_string()
    };
    let mut text = format!(r#"{{"apiVersion":"v1","items":[{set}"#);
    for n in 0..count {
        let (app, time) = (
            format!("service-{}", n / 30),
            format!("2026-01-{:02}T{:02}:{:02}:{:02}Z", 1 + n % 28, n % 23, n % 59, n % 53),
        );
        let containers =
            [("proxy", "envoyproxy/envoy:v1.31.0".to_owned()), ("app", format!("registry.example.com/{app}:1.0"))];
        let status = |(name, image): &(&str, String)| {
            json!({"name": name, "image": image, "imageID": format!("{image}@sha256:{:064x}", n / 30), "containerID": format!("containerd://{n:064x}"),
                   "ready": true, "restartCount": 0, "started": true, "state": {"running": {"startedAt": time}}})
        };
        let condition =
            |kind: &str| json!({"type": kind, "status": "True", "lastProbeTime": null, "lastTransitionTime": time});
        let pod = json!({
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {
                "name": format!("{app}-5d8f7c9b6-{n:05x}"), "namespace": format!("team-{}", n / 3000), "creationTimestamp": time, "uid": format!("{n:032x}"),
                "labels": {"app": app, "tier": "backend", "pod-template-hash": "5d8f7c9b6", "zone": format!("zone-{}", n % 3)},
                "annotations": {
                    "kruise.io/sidecarset-injected-list": "mesh",
                    "kruise.io/sidecarset-hash": stamp(&revision["hash"]),
                    "kruise.io/sidecarset-hash-without-image": stamp(&revision["hashWithoutImage"]),
                },
                "ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": format!("{app}-5d8f7c9b6"), "controller": true}],
            },
            "spec": {
                "nodeName": format!("node-{}", n % 5000),
                "containers": containers.each_ref().map(|(name, image)| json!({"name": name, "image": image, "imagePullPolicy": "IfNotPresent"})),
            },
            "status": {"phase": "Running", "conditions": (["Initialized", "Ready", "PodScheduled"].map(condition)), "containerStatuses": containers.each_ref().map(status)},
        });
        write!(text, ",{pod}").unwrap();
    }
    text + r#"],"kind":"List"}"#
}

/// One case past each limit: its name, the file `input`, the shell command that is refused, and words of the refusal.
pub fn oversized() -> Vec<(&'static str, String, &'static str, &'static str)> {
    let inject = r#""$0" inject input"#;
    let aliases = (1..30).fold("a0: &a0 x\n".to_owned(), |text, level| {
        text + &format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1)
    });
    let policy = json!({"targetContainersMode": "sum", "resourcesExpr": {"limits": {"cpu": "(".repeat(100_000)}}});
    let container = json!({"name": "proxy", "image": "proxy:1", "resourcesPolicy": policy}).to_string();
    vec![
        ("`</dev/zero`", String::new(), r#""$0" inject </dev/zero"#, "a NUL byte"),
        ("endless text from `yes`", String::new(), r#"yes | "$0" inject"#, "2 GiB"),
        ("a document of 200 MB", format!("a: {}\n", "x".repeat(200_000_000)), inject, "64 MiB"),
        ("50,000,000 documents", "---\n".repeat(50_000_000), inject, "1000000 documents"),
        ("20,000,000 nodes", format!("a: [{}]\n", "a,".repeat(20_000_000)), inject, "4000000 nodes"),
        ("1,000,000 levels of nesting", "[".repeat(1_000_000), inject, "256 levels"),
        ("aliases that triple 29 times", aliases, inject, "aliases grow"),
        (
            "an expression 100,000 levels deep",
            sidecarset("mesh", &container, &json!({}), &json!({})).to_string(),
            inject,
            "64 levels",
        ),
        (
            "`replicas: 2000000000`",
            deployments(1).replace("replicas: 3", "replicas: 2000000000"),
            r#""$0" pods input"#,
            "200000 replicas",
        ),
    ]
}
