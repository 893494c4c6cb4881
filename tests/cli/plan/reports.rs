//! The plan's four formats.

use serde_json::json;

use super::helpers::*;
use crate::fixtures::*;
use crate::revisions::version;
use crate::sandbox::{assert_has, documents};

fn hot(tag: u8, more: &str) -> String {
    set(
        "mesh",
        &format!(
            "containers: [{{name: mesh, image: 'mesh:{tag}', upgradeStrategy: {{upgradeType: HotUpgrade, hotUpgradeEmptyImage: 'empty:1'}}}}], {more}"
        ),
    )
}

fn report(format: &str) -> String {
    let present = running(&(deployment("replicas: 4", APP) + &hot(1, "")), |_| true) + &hot(1, "");
    plan(&present, &hot(2, "updateStrategy: {partition: 1, maxUnavailable: 50%}"), &format!("-q {format}")).clean()
}

#[test]
fn each_format() {
    insta::assert_snapshot!("text", report(""));
    insta::assert_snapshot!("details", report("--details"));
    insta::assert_snapshot!("markdown", report("-o markdown"));
    insta::assert_snapshot!("yaml", report("-o yaml"));
    assert_eq!(documents(&report("-o yaml")), documents(&report("-o json")));
    assert_has(&report("--color always"), "\u{1b}[");
}

#[test]
fn ten_thousand_waves_fit_on_a_screen() {
    let report = |flags| plan(&(deployment("replicas: 10000", APP) + &version(1, "")), &version(2, ""), flags).clean();
    assert!(report("").lines().count() < 25 && report("-o markdown").contains("waves 9-9999"));
    assert_has(&report("--details"), "wave 5000 ");
}

/// Deployments named `app-N`, each with one container of its own name. The first has 20 replicas.
fn shop(count: usize) -> String {
    let one = |n: usize| {
        let containers = format!("containers: [{{name: app-{n}, image: 'app:1'}}]");
        deployment(&format!("replicas: {}", if n == 0 { 20 } else { 1 }), &containers)
            .replace("name: web", &format!("name: app-{n}"))
    };
    (0..count).map(one).collect()
}

fn logs(tag: &str, memory: &str) -> String {
    let more = format!(
        "env: [{{name: TOKEN, value: secret-{tag}}}], resources: {{requests: {{cpu: 100m, memory: {memory}}}}}"
    );
    set("logs", &format!("containers: [{{name: logs, image: 'fluent-bit:{tag}', {more}}}]"))
}

#[test]
fn workloads_that_change_alike_are_one_entry() {
    let report = |flags: &str| {
        plan(
            &(shop(12) + &logs("3.1", "64Mi")),
            &(shop(12) + &logs("3.2", "96Mi")),
            &format!("--model rendered {flags}"),
        )
        .clean()
    };
    insta::assert_snapshot!("bump", report(""));
    assert!(report("").lines().count() <= 30);
    for format in ["--details", "-o markdown --details", "-o json"] {
        assert!(!report(format).contains("secret-"), "{format}");
    }
    assert!(!report("--details").contains("app-0-1"), "an assumed Pod is named");
    let plan = &documents(&report("-o json"))[0];
    assert_eq!(plan["summary"]["requests"], json!({"cpuMillis": 0, "memoryBytes": 31 * (32 << 20)}));
    assert_eq!(plan["summary"]["surgeRequests"]["cpuMillis"], (5 + 11) * 100);
}

#[test]
fn a_thousand_workloads_fit_in_a_comment_with_a_stall_first() {
    let stalled = workload("apps/v1 StatefulSet", "replicas: 2", APP).replace("app: web", "app: db");
    let each_its_own = edited(&shop(1000), |n, object| {
        object["spec"]["template"]["spec"]["containers"][0]["image"] = format!("app:{}", n + 2).into()
    });
    let page = plan(
        &(shop(1000) + &stalled + &running(&stalled, |n| n > 0)),
        &(each_its_own + &upgraded(&stalled)),
        "-o markdown",
    )
    .ok();
    assert!(
        page.len() < 65_536 && page.lines().nth(2).unwrap().starts_with("> **STALLS** StatefulSet default/web"),
        "{page}"
    );
}

#[test]
fn names_stay_text_in_markdown() {
    let named = |image: &str| {
        deployment("", &APP.replace("app:1", image)).replace("name: web", "name: \"a|<b>`[c](http://d)\\n# @e: ```\"")
    };
    let page = plan(&named("app:1"), &named("app:2"), "-o markdown").ok();
    assert_has(&page, "a\\|&lt;b&gt;\\`\\[c\\](http:\u{200b}//d)\\\\n#\u{200b} @\u{200b}e: \\`\\`\\`");
    assert_has(&page, " for Deployment default/a__b___c__http_//d___ _e_ ___ :lane0, 0, 2\n");
}
