//! The share of Pods that a canary reaches, and `--split`.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::fixtures::*;
use crate::revisions::version;
use crate::sandbox::{Run, Sandbox, assert_has, documents, items};

fn pinned(policy: &str, partition: u8) -> String {
    let pin = format!("injectionStrategy: {{revision: {{customVersion: v1, policy: {policy}}}}}");
    version(2, &format!("{pin}, updateStrategy: {{partition: {partition}%}}"))
}

/// Its draw for the set `mesh` is 0.47.
fn web(replicas: usize) -> String {
    WEB.replace("replicas: 2", &format!("replicas: {replicas} # enough"))
}

fn inject(flags: &str, policies: &str, manifest: &str) -> Run {
    let old = version(1, "") + &version(1, "").replace("mesh", "logs").replace("proxy", "shipper");
    let sandbox = Sandbox::with(&[("old.yaml", &old), ("p.yaml", policies)]);
    sandbox.pipe(&format!("inject -p p.yaml --history old.yaml {flags}"), manifest)
}

/// Each Deployment as its name, its replicas and its first image.
fn deployments(output: &str) -> Vec<String> {
    let describe = |object: &Value| {
        let image = &object["spec"]["template"]["spec"]["containers"][0]["image"];
        format!("{} {} {image}", object["metadata"]["name"], object["spec"]["replicas"]).replace('"', "")
    };
    documents(output).iter().filter(|object| object["kind"] == "Deployment").map(describe).collect()
}

#[test]
fn inject_says_what_share_of_the_pods_a_canary_reached() {
    let run = inject("--strict", &pinned("Partial", 40), &web(240)).exits(0);
    assert_has(&run.stderr, "on 240 of 240 Pods (100%); its partition asks for 60%");
    assert_has(&inject("--split", &pinned("Partial", 40), &web(240)).stderr, "on 144 of 240 Pods (60%)");
    inject("", &pinned("Always", 0), &web(240)).ok();
}

#[test]
fn replicas_move_to_a_second_deployment_as_the_partition_falls() {
    for (policy, replicas, expected) in [
        (pinned("Partial", 100), 20, ["web 20 proxy:1", "web-canary 0 proxy:2"].as_slice()),
        (pinned("Partial", 90), 20, &["web 18 proxy:1", "web-canary 2 proxy:2"]),
        (pinned("Partial", 50), 3, &["web 2 proxy:1", "web-canary 1 proxy:2"]),
        (pinned("Partial", 45), 3, &["web 1 proxy:1", "web-canary 2 proxy:2"]),
        (pinned("Partial", 0), 20, &["web 20 proxy:2", "web-canary 0 proxy:2"]),
        (pinned("Always", 50), 20, &["web 20 proxy:1", "web-canary 0 proxy:2"]),
        (pinned("Partial", 48), 1, &["web 1 proxy:1"]),
        (pinned("Partial", 47), 1, &["web 1 proxy:2"]),
        (version(2, ""), 20, &["web 20 proxy:2"]),
    ] {
        assert_eq!(deployments(&inject("--split", &policy, &web(replicas)).ok()), expected);
    }
    let canary = &documents(&inject("--split", &pinned("Partial", 50), &web(4)).ok())[1]["spec"];
    let labels = json!({"app": "web", "podgraft.dev/track": "canary"});
    assert_eq!([&canary["selector"]["matchLabels"], &canary["template"]["metadata"]["labels"]], [&labels, &labels]);
}

#[test]
fn the_three_laws_hold_in_every_layout() {
    let service = "---\napiVersion: v1\nkind: Service\nmetadata: {name: web}\n";
    let as_json = serde_json::to_string_pretty(&documents(&web(20))[0]).unwrap() + "\n";
    let list = document(&json!({"apiVersion": "v1", "kind": "List", "items": documents(&(web(20) + service))}));
    let layouts =
        [web(20), web(20) + service, web(20)[4..].trim_end().into(), web(20).replace('\n', "\r\n"), as_json, list];
    let half = pinned("Partial", 50);
    for source in layouts {
        let once = inject("--split", &half, &source).ok();
        assert_has(&once, "web-canary");
        assert_eq!(inject("--split", &half, &once).ok(), once);
        assert_eq!(Sandbox::new().pipe("uninject", &once).ok(), source);
        for (flags, next) in [("--split", pinned("Partial", 10)), ("--split", version(2, "")), ("", half.clone())] {
            assert_eq!(inject(flags, &next, &once).ok(), inject(flags, &next, &source).ok());
        }
    }
}

#[test]
fn under_an_autoscaler_the_canarys_pods_are_extra() {
    let spec = json!({"scaleTargetRef": {"kind": "Deployment", "name": "web"}, "minReplicas": 10, "maxReplicas": 50});
    let input =
        WEB.replace("  replicas: 2\n", "") + &object("autoscaling/v2", "HorizontalPodAutoscaler", "name: web", &spec);
    assert_eq!(
        deployments(&inject("--split", &pinned("Partial", 70), &input).ok()),
        ["web null proxy:1", "web-canary 3 proxy:2"]
    );
}

#[test]
fn two_canaries_at_once_and_a_taken_name_are_refused() {
    let half = pinned("Partial", 50);
    let logs = |policy: String| half.clone() + &policy.replace("mesh", "logs").replace("proxy", "shipper");
    assert_has(&inject("--split", &logs(half.clone()), &web(20)).refused("split-conflict"), "logs and mesh");
    let beside_a_pin = inject("--split", &logs(pinned("Always", 0)), &web(20)).ok();
    assert_eq!(deployments(&beside_a_pin), ["web 10 shipper:1", "web-canary 10 shipper:1"]);

    let taken = web(20) + &web(1).replace("name: web", "name: web-canary");
    assert_has(&inject("--split", &half, &taken).refused("split-conflict"), "needs this name");
    inject("--split --in-place", &half, &web(20)).exits(2);
}

#[test]
fn a_plan_shows_a_step_as_the_pods_that_move() {
    let tenth = inject("--split", &pinned("Partial", 90), &web(20)).ok();
    let sandbox = Sandbox::with(&[
        ("old.yaml", &version(1, "")),
        ("from.yaml", &tenth),
        ("to.yaml", &(web(20) + &pinned("Partial", 50))),
    ]);
    let summary = &sandbox.run("plan --split --history old.yaml --from from.yaml to.yaml -o json").json()["summary"];
    assert_eq!([&summary["created"], &summary["delete"], &summary["recreate"]], [8, 8, 0]);
}

#[test]
#[ignore = "needs a control plane"]
fn a_split_canary_goes_forward_and_back_with_plain_apply() {
    assert!(std::env::var_os("PODGRAFT_TEST_CLUSTER").is_some(), "run this under .ci/with-cluster --controllers");
    let sandbox = Sandbox::new();
    let kubectl = |arguments: &str, stdin: &str| {
        Run::of(sandbox.command("kubectl").args(["-n", "split"]).args(arguments.split_whitespace()), stdin.as_bytes())
    };
    kubectl("create namespace split", "").ok();
    // No kubelet makes Pods ready here, so a rollout must not wait for that.
    let source = deployment("replicas: 20, strategy: {rollingUpdate: {maxUnavailable: 100%}}", APP)
        + &object("v1", "Service", "name: web", &json!({"selector": {"app": "web"}, "ports": [{"port": 80}]}));
    for (policy, on_latest) in [
        (version(1, ""), 0),
        (pinned("Partial", 90), 2),
        (pinned("Partial", 50), 10),
        (pinned("Always", 50), 0),
        (pinned("Partial", 0), 20),
    ] {
        kubectl("apply -f -", &inject("--split", &policy, &source).ok()).ok();
        let service = kubectl("get service web -o json", "").json();
        let selector = service["spec"]["selector"].as_object().unwrap();
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            let list = kubectl("get pods -o json", "").json();
            let pods = items(&list["items"]);
            let count = |image: &str| pods.iter().filter(|pod| pod["spec"]["containers"][0]["image"] == image).count();
            assert!(
                pods.iter().all(|pod| selector.iter().all(|(key, value)| pod["metadata"]["labels"][key] == *value))
            );
            let found = [count("proxy:1"), count("proxy:2")];
            if found == [20 - on_latest, on_latest] {
                break;
            }
            assert!(Instant::now() < deadline, "{found:?} Pods, where {on_latest} of 20 should be on the latest");
            std::thread::sleep(Duration::from_millis(500));
        }
    }
}
