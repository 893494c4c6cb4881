//! `execUpdateStrategy`, decoration groups and `runtimeClassName`: a test for each rule in their pages of docs/.

use serde_json::{Value, json};

use crate::fixtures::*;
use crate::inject::lawful;
use crate::revisions::{version, with_old, workloads};
use crate::sandbox::{Sandbox, assert_has, documents, each, items, pipe};

fn exec(injection: &str, update: &str) -> String {
    version(2, &format!("injectionStrategy: {{execUpdateStrategy: true, {injection}}}, updateStrategy: {{{update}}}"))
}

fn replicas(count: usize) -> String {
    deployment(&format!("replicas: {count}"), APP)
}

#[test]
fn the_partition_is_a_quota_of_the_lowest_draws() {
    let held = |partition: &str| with_old("pods", &(replicas(10) + &exec("", &format!("partition: {partition}"))));
    assert_eq!(["3", "25%", "99%", "100%", "20", "0"].map(|partition| held(partition).len()), [3, 3, 9, 10, 10, 0]);

    let pods: String = (0..10).map(|number| pod(&format!("name: web-{number}"), APP)).collect();
    let sandbox = Sandbox::with(&[("old.yaml", &version(1, ""))]);
    let report = sandbox.pipe("explain -o json --history old.yaml", pods.clone() + &exec("", "partition: 3")).json();
    let mut by_draw: Vec<&Value> = items(&report).iter().collect();
    by_draw.sort_by(|a, b| a["policies"][0]["draw"].as_f64().partial_cmp(&b["policies"][0]["draw"].as_f64()).unwrap());
    assert_eq!(
        by_draw[..3]
            .iter()
            .map(|pod| pod["name"].as_str().unwrap().to_owned())
            .collect::<std::collections::BTreeSet<_>>(),
        held("3")
    );
    assert_eq!(with_old("inject", &(pods + &exec("", "partition: 3"))), held("3"));
}

#[test]
fn pods_outside_the_selector_get_the_old_revision_and_do_not_fill_the_quota() {
    let outside = replicas(4)
        .replace("name: web", "name: outside")
        .replace("    metadata:\n      labels:\n", "    metadata:\n      labels:\n        frozen: x\n");
    let selector = "selector: {matchExpressions: [{key: frozen, operator: DoesNotExist}]}";
    assert_eq!(with_old("pods", &(replicas(6) + &outside + &exec("", selector))).len(), 4);
    assert_eq!(
        with_old("pods", &(replicas(6) + &outside + &exec("", &format!("{selector}, partition: 20%")))).len(),
        4 + 2
    );
}

#[test]
fn a_template_goes_by_its_draw_and_cannot_take_a_count() {
    let partial = version(
        2,
        "injectionStrategy: {revision: {customVersion: v1, policy: Partial}}, updateStrategy: {partition: 40%}",
    );
    assert_eq!(
        with_old("inject", &(workloads(0..50) + &exec("", "partition: 40%"))),
        with_old("inject", &(workloads(0..50) + &partial))
    );
    Sandbox::with(&[("old.yaml", &version(1, ""))])
        .pipe("inject --history old.yaml", replicas(1) + &exec("", "partition: 1"))
        .refused("injection-refused");
}

#[test]
fn the_old_revision_is_the_pin_or_else_the_newest_that_differs() {
    let sandbox = Sandbox::with(&[("history.yaml", &[1, 3, 2].map(|number| version(number, "")).concat())]);
    let image = |flags: &str, injection: &str| {
        sandbox.pipe(flags, replicas(1) + &exec(injection, "partition: 100%")).object()["spec"]["containers"][0]["image"].take()
    };
    assert_eq!(image("pods --history history.yaml", ""), "proxy:3");
    assert_eq!(image("pods --history history.yaml", "revision: {customVersion: v1}"), "proxy:1");
    assert_eq!(image("pods", ""), "proxy:2");
    assert_eq!(image("pods --history history.yaml --as-released", ""), "proxy:2");
}

#[test]
fn the_rest_of_the_update_strategy_plays_no_part() {
    let others = "type: NotUpdate, paused: true, maxUnavailable: 0, scatterStrategy: [{key: a, value: b}]";
    assert_eq!(
        with_old("pods", &(replicas(10) + &exec("", &format!("partition: 3, {others}")))),
        with_old("pods", &(replicas(10) + &exec("", "partition: 3")))
    );
    assert!(!pipe("pods", replicas(1) + &exec("paused: true", "")).ok().contains("proxy"));
}

#[test]
fn it_is_in_no_hash_and_cannot_go_with_partial() {
    assert_eq!(pipe("revision -o json", exec("", "")).json(), pipe("revision -o json", version(2, "")).json());
    let both = exec("revision: {customVersion: v1, policy: Partial}", "");
    assert_has(&pipe("inject", replicas(1) + &both).refused("invalid-policy"), "execUpdateStrategy");
}

#[test]
fn it_obeys_the_laws_warns_once_and_shows_in_a_plan() {
    let history = Sandbox::with(&[("old.yaml", &version(1, ""))]);
    let flags = format!("--history {}", history.path("old.yaml").display());
    assert_has(&lawful(WEB, &exec("", "partition: 100%"), &flags), "proxy:1");
    assert_eq!(
        pipe(&format!("inject {flags}"), workloads(0..3) + &exec("", "partition: 50%")).warnings(),
        ["proposal"]
    );
    let rollout = rollout(&(replicas(4) + &version(1, "")), &exec("", "partition: 50%"), "");
    assert_has(
        rollout["newPods"].as_str().unwrap(),
        &format!("{} up to the partition", rollout["revision"]["from"].as_str().unwrap()),
    );
}

/// Its sidecar goes last, so the containers show the order of application.
fn member(name: &str, spec: &str) -> String {
    decoration(
        name,
        &format!(
            "template: {{containers: [{{name: {name}, image: {name}, injectPolicy: AfterPrimaryContainer}}]}}, {spec}"
        ),
    )
}

fn applied(decorations: &[String], flags: &str) -> String {
    each(
        &pipe(&format!("pods {flags}"), collaset("", APP) + &decorations.concat()).object()["spec"]["containers"],
        "name",
    )[1..]
        .join(" ")
}

#[test]
fn only_the_heaviest_matching_members_of_a_group_apply() {
    let members = [
        member("light", "injectStrategy: {group: g}"),
        member("heavy", "injectStrategy: {group: g, weight: 1}"),
        member("elsewhere", "injectStrategy: {group: g, weight: 9}, selector: {matchLabels: {app: other}}"),
    ];
    assert_eq!((applied(&members, ""), applied(&members, "--as-released")), ("heavy".into(), "heavy light".into()));
    lawful(collaset("", APP), &members.concat(), "");
    let name = |decoration: &str| pipe("revision -o json", decoration).json();
    assert_eq!(name(&members[1]), name(&member("heavy", "")));
}

#[test]
fn ties_go_oldest_first_and_groups_go_by_name_after_the_ungrouped() {
    let created = |name: &str, year: u16| {
        member(name, "injectStrategy: {group: g}").replacen(
            "metadata:\n",
            &format!("metadata:\n  creationTimestamp: '{year}-01-01T00:00:00Z'\n"),
            1,
        )
    };
    let members = [
        member("a", "injectStrategy: {group: g}"),
        member("b", "injectStrategy: {group: g}"),
        created("c", 2025),
        created("d", 2024),
        member("e", "injectStrategy: {group: f}"),
        member("f", "weight: 2"),
        member("g", "weight: 1"),
    ];
    assert_eq!(applied(&members, ""), "g f e d c a b");
}

#[test]
fn a_heavier_member_displaces_a_running_one_in_a_plan() {
    let present = collaset("replicas: 2", APP) + &member("light", "injectStrategy: {group: g}");
    let plan = plan(&present, &member("heavy", "injectStrategy: {group: g, weight: 1}"), "-o json").json();
    let moves = items(&plan["rollouts"])
        .iter()
        .map(|r| (&r["subject"]["name"], r["waves"][0]["pods"][0]["revision"].get("to").is_some()));
    assert_eq!(Vec::from_iter(moves), [(&json!("heavy"), true), (&json!("light"), false)]);
}

#[test]
fn the_last_decoration_sets_the_runtime_class() {
    let policies = decoration("a", "weight: 2, template: {runtimeClassName: kata}")
        + &decoration("b", "template: {runtimeClassName: gvisor}");
    let source = collaset("", &format!("{APP}, runtimeClassName: runc"));
    assert_eq!(documents(&lawful(&source, &policies, ""))[0]["spec"]["template"]["spec"]["runtimeClassName"], "kata");
    assert_eq!(pipe("pods --as-released", source.clone() + &policies).object()["spec"]["runtimeClassName"], "runc");
    let methods = ["", "--as-released"].map(|flags| rollout(&source, &policies, flags)["method"].take());
    assert_eq!(methods, ["recreate", "in-place"]);
}
