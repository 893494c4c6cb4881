//! Plans for a change of policy, in both models.

use serde_json::{Value, json};

use crate::fixtures::*;
use crate::revisions::version;
use crate::sandbox::{Sandbox, assert_has, each, items, pipe};
use crate::settings::settings;

fn fleet() -> String {
    deployment("replicas: 3", APP)
}

fn subjects(plan: &Value) -> Vec<String> {
    items(&plan["rollouts"])
        .iter()
        .map(|rollout| format!("{} {}", rollout["subject"]["kind"], rollout["change"]).replace('"', ""))
        .collect()
}

#[test]
fn the_same_change_is_in_place_in_a_cluster_and_a_recreate_when_rendered() {
    let (old, new) = (fleet() + &version(1, ""), fleet() + &version(2, ""));
    let cluster = plan(&old, &new, "-o json").json();
    assert_eq!(
        (&cluster["model"], subjects(&cluster), &cluster["summary"]["inPlace"]),
        (&json!("cluster"), vec!["SidecarSet changed".into()], &json!(3))
    );
    assert_has(cluster["assumptions"][0].as_str().unwrap(), "assumed");
    for (from, flags) in [(old.clone(), "--model rendered"), (pipe("inject", &old).ok(), "")] {
        let rendered = plan(&from, &new, &format!("-o json {flags}")).json();
        assert_eq!(
            (&rendered["model"], subjects(&rendered), &rendered["summary"]["recreate"]),
            (&json!("rendered"), vec!["Deployment changed".into()], &json!(3))
        );
    }
}

#[test]
fn standalone_output_is_rendered_and_switching_to_it_restarts_pods() {
    let source = fleet() + &mesh();
    for flags in ["--standalone", "--standalone --no-record"] {
        let rendered = pipe(&format!("inject {flags}"), &source).ok();
        assert_has(&plan(&rendered, &source, flags).clean(), "rendered model: nothing changes");
    }
    let switch = plan(&pipe("inject", &source).ok(), &source, "--standalone").clean();
    assert!(switch.contains("(3 recreated)") && switch.contains("proxy: variable IS_INJECTED removed"), "{switch}");
}

#[test]
fn inject_plans_from_its_input() {
    let sandbox = Sandbox::new();
    let once = sandbox.pipe("inject --plan plan.json", fleet() + &mesh()).clean();
    assert_has(&sandbox.read("plan.json"), "\"recreate\": 3");
    sandbox.pipe("inject --plan plan.md", once + &mesh()).clean();
    assert_has(&sandbox.read("plan.md"), "### rendered model: nothing changes");
}

#[test]
fn each_trap_gets_its_warning() {
    let present = fleet() + &mesh();
    let proxy = |more: &str| set("mesh", &format!("containers: [{{name: proxy, {more}}}]"));
    let cases = [
        (proxy("image: 'proxy:2', args: [a]"), "not-upgradable", "spec.containers[name=proxy].args"),
        (proxy("image: 'proxy:latest'"), "not-upgradable", ":latest"),
        (version(2, "updateStrategy: {maxUnavailable: 100%}"), "whole-workload", "Deployment/web"),
        (version(2, "updateStrategy: {maxUnavailable: 0}"), "stalled", "lets no Pod go"),
        (version(1, "volumes: [{name: v}]"), "reaches-no-pod", "never updated in place"),
        (version(2, "updateStrategy: {type: NotUpdate}"), "reaches-no-pod", "holds every Pod back"),
        (set("new", "containers: [{name: new, image: new}]"), "reaches-no-pod", "only when it is created"),
    ];
    for (next, code, message) in cases {
        let run = plan(&present, &next, "").exits(0);
        assert_eq!(run.warnings(), [code]);
        assert_has(&run.stderr, message);
    }
    plan(&present, &version(2, ""), "").clean();
}

#[test]
fn a_stall_names_what_blocks_it() {
    let updated = running(&(deployment("", APP).replace("name: web", "name: sick") + &version(2, "")), |_| false);
    let present = running(&(fleet() + &mesh()), |_| true) + &updated + &version(2, "");
    let stalled = rollout(&present, &version(2, ""), "");
    assert_eq!(
        (&stalled["stall"]["blockedBy"], each(&stalled["held"], "reason")),
        (&json!(["default/sick-0"]), vec!["blocked"; 3])
    );
    plan(&present, &version(2, ""), "--fail-on stall").exits(1);
}

#[test]
fn it_says_what_new_pods_get() {
    let partial = version(
        2,
        "injectionStrategy: {revision: {customVersion: v1, policy: Partial}}, updateStrategy: {partition: 60%}",
    );
    let canary = rollout(&(fleet() + &version(1, "")), &partial, "");
    let [from, to] = ["from", "to"].map(|side| canary["revision"][side].as_str().unwrap());
    assert_eq!(canary["newPods"], format!("the pinned {from} with a chance of 60%, else {to}"));
    assert_eq!(each(&canary["held"], "reason"), ["partition"; 2]);
}

#[test]
fn pods_that_a_set_stops_matching_keep_their_sidecar() {
    let narrowed = rollout(&(fleet() + &mesh()), &version(2, "selector: {matchLabels: {app: other}}"), "");
    assert_eq!(each(&narrowed["held"], "reason"), ["unmanaged"; 3]);
}

#[test]
fn a_native_sidecar_is_never_updated_in_place() {
    let native = |tag: u8| {
        set("mesh", &format!("initContainers: [{{name: proxy, image: 'proxy:{tag}', restartPolicy: Always}}]"))
    };
    let held = rollout(&(fleet() + &native(1)), &native(2), "")["held"][0].take();
    assert_eq!(
        (&held["reason"], &held["fields"]),
        (&json!("not-upgradable"), &json!(["spec.initContainers[name=proxy].image"]))
    );
}

#[test]
fn several_things_at_once_say_where_they_meet() {
    let both =
        plan(&(fleet() + &version(1, "")), &(fleet().replace("app:1", "app:2") + &version(2, "")), "-o json").json();
    assert_eq!(subjects(&both), ["SidecarSet changed", "Deployment changed"]);
    assert_has(&both["rollouts"][0]["notes"].to_string(), "shares 3 Pods with Deployment default/web");
}

#[test]
fn a_policy_that_is_both_live_and_baked_is_an_error() {
    let live = |policy: &str| policy.replacen("metadata:\n", "metadata:\n  uid: '1'\n", 1);
    plan(&(fleet() + &live(&mesh())), &(fleet() + &mesh()), "--model rendered").refused("double-injection");
    plan(&(fleet() + &mesh()), &pipe("inject", fleet() + &mesh()).ok(), "--model cluster").refused("double-injection");
    let careful = set(
        "mesh",
        &format!("{PROXY}, selector: {{matchExpressions: [{{key: podgraft.dev/baked, operator: DoesNotExist}}]}}"),
    );
    plan(&(fleet() + &live(&careful)), &(fleet() + &careful), "--model rendered --mark").ok();
}

#[test]
fn the_old_side_is_rendered_with_its_own_settings() {
    let sandbox = Sandbox::with(&[
        ("old/podgraft.yaml", &settings("mark: true")),
        ("old/all.yaml", &(fleet() + &mesh())),
        ("new/all.yaml", &(fleet() + &mesh())),
    ]);
    let fields = &sandbox.run("plan --from old new --model rendered -o json").json()["rollouts"][0]["fields"];
    assert_eq!(fields, &json!(["metadata.labels[\"podgraft.dev/baked\"]"]));
}

#[test]
fn a_plan_needs_both_sides() {
    pipe("plan", mesh()).refused("usage");
    Sandbox::with(&[("p.yaml", &mesh())]).run("plan --from - p.yaml").refused("no-input");
    plan(&fleet(), "", "").refused("no-input");
}

#[test]
#[ignore = "needs git"]
fn a_git_revision_shows_deletions_and_brings_its_own_settings() {
    let tracing = decoration("tracing", "template: {containers: [{name: tracer, image: t}]}");
    let files = [
        ("apps/web.yaml", fleet()),
        ("apps/cart.yaml", collaset("", APP)),
        ("old/mesh.yaml", mesh()),
        ("old/tracing.yaml", tracing),
        ("podgraft.yaml", settings("paths: [apps], policy: [old]")),
    ];
    let sandbox = Sandbox::new();
    for (name, content) in &files {
        sandbox.write(name, content);
    }
    sandbox.shell("git init -q; git add .; git commit -qm old").ok();
    let plan = |flags: &str| {
        subjects(&sandbox.shell(&format!("cd apps; podgraft plan --from-rev HEAD -o json {flags}")).json())
    };
    assert_eq!((plan(""), plan("--model rendered")), (vec![], vec![]));

    sandbox.shell("rm -r old apps/web.yaml; mkdir new").ok();
    sandbox.write("podgraft.yaml", settings("paths: [apps], policy: [new]"));
    assert_eq!(plan(""), ["PodDecoration deleted", "SidecarSet deleted", "Deployment deleted"]);
    assert_eq!(plan("--model rendered"), ["Deployment deleted", "CollaSet changed"]);
    assert_eq!(plan("web.yaml --model rendered"), ["Deployment deleted"]);
    sandbox.run("plan --from-rev nowhere").refused("usage");
}

#[test]
fn a_canary_that_does_not_change_moves_no_assumed_pod() {
    let partial = version(
        2,
        "injectionStrategy: {revision: {customVersion: v1, policy: Partial}}, updateStrategy: {partition: 50%}",
    );
    let sandbox = Sandbox::with(&[("old.yaml", &version(1, ""))]);
    for replicas in 10..20 {
        sandbox.write("all.yaml", deployment(&format!("replicas: {replicas}"), APP) + &partial);
        sandbox
            .run(&format!("plan --from all.yaml all.yaml --history old.yaml --seed {replicas} --fail-on change"))
            .clean();
    }
}

#[test]
fn an_image_set_by_hand_is_noticed() {
    let present = running(&(fleet() + &mesh()), |_| true).replacen("proxy:1", "proxy:hotfix", 1) + &mesh();
    let run = plan(&present, &mesh(), "");
    assert!(run.warnings() == ["rollout-quirk"] && run.stderr.contains("default/web-0 as up to date"), "{run}");
}
