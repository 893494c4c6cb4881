//! Pins, history, and the draw.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::fixtures::*;
use crate::sandbox::{Sandbox, assert_has, documents, each, items, pipe};

pub fn version(number: u8, more: &str) -> String {
    set("mesh", &format!("customVersion: v{number}, containers: [{{name: proxy, image: 'proxy:{number}'}}], {more}"))
}

fn partial(percent: u8) -> String {
    version(
        2,
        &format!(
            "injectionStrategy: {{revision: {{customVersion: v1, policy: Partial}}}}, updateStrategy: {{partition: {percent}%}}"
        ),
    )
}

pub fn workloads(numbers: impl Iterator<Item = usize>) -> String {
    numbers.map(|number| WEB.replace("name: web", &format!("name: web-{number}"))).collect()
}

/// The names of the objects that get version 1.
pub fn with_old(command: &str, input: &str) -> BTreeSet<String> {
    let list = Sandbox::with(&[("old.yaml", &version(1, ""))])
        .pipe(&format!("{command} --history old.yaml -o json"), input)
        .json();
    let old = items(&list["items"]).iter().filter(|object| object.to_string().contains("proxy:1"));
    old.map(|object| object["metadata"]["name"].as_str().unwrap().into()).collect()
}

/// The values come from a separate implementation of the recipe in docs/revisions.md. They must never change.
#[test]
fn the_draw_is_pinned() {
    let vectors: [(u64, &str, f64); 4] = [
        (0, "name: web\n", 0.4736289239041356),
        (7, "name: web\n", 0.7274189576776937),
        (7, "name: web\n  namespace: shop\n", 0.6388885206211019),
        (u64::MAX, "generateName: web-\n", 0.6588770273968251),
    ];
    for (seed, metadata, expected) in vectors {
        let sandbox = Sandbox::with(&[("old.yaml", &version(1, ""))]);
        let report = sandbox
            .pipe(
                &format!("explain -o json --history old.yaml --seed {seed} -n ignored"),
                WEB.replace("name: web\n", metadata) + &partial(50),
            )
            .json();
        assert_eq!(report[0]["policies"][0]["draw"], expected);
    }
}

#[test]
fn the_pinned_share_is_the_partition_and_lowering_it_only_upgrades() {
    let fleet = workloads(0..1000);
    let [all, most, some, none] =
        [100, 70, 10, 0].map(|percent| with_old("inject", &(fleet.clone() + &partial(percent))));
    assert_eq!((all.len(), none.len()), (1000, 0));
    // Three standard deviations.
    assert!(most.len().abs_diff(700) < 44 && some.len().abs_diff(100) < 29, "{} and {}", most.len(), some.len());
    assert!(some.is_subset(&most));
    assert_ne!(with_old("inject --seed 1", &(fleet + &partial(70))), most);
}

#[test]
fn a_draw_depends_on_no_other_document() {
    let mut expected = with_old("inject", &(workloads(0..100) + &partial(50)));
    expected.retain(|name| name.ends_with(['0', '2', '4', '6', '8']));
    assert_eq!(with_old("inject -n other", &(partial(50) + &workloads((0..100).step_by(2).rev()))), expected);
}

#[test]
fn pods_draws_for_each_replica() {
    let old = with_old("pods", &(deployment("replicas: 200", APP) + &partial(50)));
    assert!(old.len().abs_diff(100) < 22, "{}", old.len());
}

#[test]
fn an_unresolved_pin_lists_what_is_known() {
    let sandbox = Sandbox::with(&[("old.yaml", &version(3, ""))]);
    let stderr = sandbox.pipe("inject --history old.yaml", WEB.to_owned() + &partial(50)).refused("unknown-revision");
    for part in ["`v1`", "(version v2)", "(version v3)", "--history"] {
        assert_has(&stderr, part);
    }
}

#[test]
fn history_goes_by_the_name_that_a_set_had_before_kustomize_prefixed_it() {
    let sandbox = Sandbox::with(&[("old.yaml", &version(1, ""))]);
    let renamed = |metadata: &str| WEB.to_owned() + &partial(100).replacen("name: mesh", metadata, 1);
    sandbox.pipe("inject --history old.yaml", renamed("name: prod-mesh")).refused("unknown-revision");
    let in_build =
        renamed("name: prod-mesh\n  annotations: {internal.config.kubernetes.io/previousNames: 'mesh,a-mesh'}");
    assert_has(&sandbox.pipe("inject --history old.yaml", in_build).ok(), "image: proxy:1");
}

#[test]
fn a_saved_revision_injects_the_same_bytes_as_its_policy_did() {
    let sandbox = Sandbox::new();
    let name = sandbox.pipe("revision --save history -o json", version(1, "")).json()[0]["revisionName"].take();
    let pinned = version(2, &format!("injectionStrategy: {{revision: {{revisionName: {name}}}}}"));
    assert_eq!(
        sandbox.pipe("inject --history history", WEB.to_owned() + &pinned).clean(),
        pipe("inject", WEB.to_owned() + &version(1, "")).ok()
    );

    let file = format!("history/{}.yaml", name.as_str().unwrap());
    sandbox.write(&file, sandbox.read(&file).replace("proxy:1", "proxy:9"));
    assert_eq!(sandbox.pipe("inject --history history", WEB.to_owned() + &pinned).warnings(), ["revision-mismatch"]);
}

#[test]
fn saving_a_revision_again_makes_it_the_newest() {
    let sandbox = Sandbox::new();
    let save = |number| {
        let name =
            sandbox.pipe("revision --save history -o json", version(number, "")).json()[0]["revisionName"].take();
        documents(&sandbox.read(&format!("history/{}.yaml", name.as_str().unwrap())))[0]["revision"].clone()
    };
    assert_eq!([1, 1, 2, 1].map(save), [1, 1, 2, 3].map(Value::from));
}

#[test]
fn a_new_pod_outside_the_rolling_selector_gets_the_current_decoration() {
    let old = decoration("d", &format!("template: {{{PROXY}}}"));
    let sandbox = Sandbox::new();
    let current = sandbox.pipe("revision --save history -o json", &old).json()[0]["revisionName"].take();
    let selector =
        "updateStrategy: {rollingUpdate: {selector: {matchLabels: {collaset.kusionstack.io/instance-id: '0'}}}}";
    let input = collaset("replicas: 2", APP)
        + &decoration("d", &format!("{selector}, template: {{containers: [{{name: proxy, image: 'proxy:2'}}]}}"))
        + &format!("status: {{currentRevision: {current}}}\n");
    let pods = sandbox.pipe("pods -o json --history history", &input).json();
    assert_eq!([0, 1].map(|pod| each(&pods["items"][pod]["spec"]["containers"], "image")[0]), ["proxy:2", "proxy:1"]);
    sandbox.pipe("pods", &input).refused("unknown-revision");
}
