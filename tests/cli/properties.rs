//! Seeded property tests. `PROPTEST_CASES` asks for more cases than the quick default.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::fixtures::*;
use crate::generate::Choices;
use crate::ordering::container;
use crate::sandbox::{Run, Sandbox, documents, each, items};

pub fn config(cases: u32) -> Config {
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { cases };
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub fn choices(count: usize) -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(any::<u8>(), count)
}

#[track_caller]
fn inject(manifest: &str, policies: &str, native_ordering: bool) -> String {
    let mut options = podgraft::Options::default();
    (options.prune, options.native_ordering) = (true, native_ordering);
    podgraft::inject(manifest, policies, &options)
        .unwrap_or_else(|error| panic!("{error}\nin:\n{manifest}\nwith:\n{policies}"))
        .text
}

/// A record also says how the source was written, so it differs between two spellings of one value.
fn without_records(mut value: Value) -> Value {
    if let Some(entries) = value.as_object_mut() {
        entries.remove("podgraft.dev/record");
    }
    match value {
        Value::Object(entries) => entries.into_iter().map(|(key, child)| (key, without_records(child))).collect(),
        Value::Array(items) => items.into_iter().map(without_records).collect(),
        scalar => scalar,
    }
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn the_laws_hold_in_any_style_and_the_text_means_the_value(bytes in choices(1500)) {
        let mut choices = Choices(&bytes);
        let (value, p, q, native) = (choices.manifest(), choices.policies("p"), choices.policies("q"), choices.one_in(3));
        let source = choices.styled(&value);
        prop_assert_eq!(&documents(&source)[0], &value, "the generator misprints:\n{}", source);

        let once = inject(&source, &p, native);
        prop_assert_eq!(&inject(&once, &p, native), &once);
        prop_assert_eq!(&podgraft::uninject(&once).unwrap().text, &source);
        prop_assert_eq!(inject(&once, &q, false), inject(&source, &q, false));
        let intended = serde_json::from_str(&inject(&value.to_string(), &p, native)).unwrap();
        prop_assert_eq!(without_records(documents(&once).remove(0)), without_records(intended), "in:\n{}", once);
    }

    #[test]
    fn the_kubelets_order_respects_every_declared_priority(pairs in prop::collection::vec((-1..2i64, -1..2i64), 2..6)) {
        let containers: Vec<String> = pairs.iter().enumerate().map(|(n, (launch, exit))| container(&format!("c{n}"), Some(*launch), Some(*exit), "")).collect();
        let mut options = podgraft::Options::default();
        options.native_ordering = true;
        let result = podgraft::inject(&pod("name: a", &format!("containers: [{}]", containers.join(", "))), "", &options);
        let is_contradictory = pairs.iter().any(|a| pairs.iter().any(|b| a.0 > b.0 && a.1 < b.1));
        prop_assert_eq!(result.is_err(), is_contradictory);
        let Ok(result) = result else { return Ok(()) };

        // Native sidecars start one by one, then all regular containers together. Stopping is the reverse.
        let spec = documents(&result.text)[0]["spec"].take();
        let sidecars = each(&spec["initContainers"], "name");
        prop_assert!(each(&spec["initContainers"], "restartPolicy").iter().all(|policy| *policy == "Always"));
        prop_assert_eq!(sidecars.len() + items(&spec["containers"]).len(), pairs.len());
        let starts = |n: usize| sidecars.iter().position(|name| *name == format!("c{n}")).unwrap_or(sidecars.len());
        for (a, b) in (0..pairs.len()).flat_map(|a| (0..pairs.len()).map(move |b| (a, b))) {
            prop_assert!((pairs[a].0 <= pairs[b].0 && pairs[a].1 <= pairs[b].1) || starts(a) < starts(b));
        }
    }
}

proptest! {
    #![proptest_config(config(80))]

    #[test]
    fn a_plan_keeps_its_budget_and_partition_and_lists_each_pod_once(bytes in choices(40)) {
        let mut choices = Choices(&bytes);
        let (count, budget, partition, surge) = (1 + choices.below(14), 1 + choices.below(4), choices.below(5), choices.below(3));
        let is_ready: Vec<bool> = (0..count).map(|_| !choices.one_in(6)).collect();
        let scatter = choices.pick(&["", "scatterStrategy: [{key: app, value: '*'}, {key: apps.kruise.io/cloneset-instance-id, value: '1'}]"]);
        let strategy = format!("partition: {partition}, maxUnavailable: {budget}");
        let sized = |kind: &str, spec: String| workload(kind, &format!("replicas: {count}, {spec}"), APP);
        let (manifest, held, surge) = match choices.below(4) {
            0 => (sized("apps/v1 Deployment", String::new()) + &set("mesh", &format!("{PROXY}, updateStrategy: {{{strategy}, {scatter}}}")), partition, 0),
            1 => (sized("apps.kruise.io/v1alpha1 CloneSet", format!("updateStrategy: {{{strategy}, maxSurge: {surge}, {scatter}}}")), partition, surge),
            2 => (sized("apps.kruise.io/v1beta1 StatefulSet", format!("podManagementPolicy: Parallel, updateStrategy: {{rollingUpdate: {{{strategy}}}}}")), partition, 0),
            _ => (sized("apps/v1 Deployment", format!("strategy: {{rollingUpdate: {{maxUnavailable: {budget}, maxSurge: {surge}}}}}")), 0, surge),
        };
        let image = if manifest.contains("proxy:1") { "proxy:" } else { "app:" };
        let next = manifest.replace(&format!("{image}1"), &format!("{image}2"));
        let rollout = rollout(&(manifest.clone() + &running(&manifest, |n| is_ready[n])), &next, "");

        let number = |pod: &Value| pod["name"].as_str().unwrap()[4..].parse::<usize>().unwrap();
        let mut seen: HashSet<usize> = items(&rollout["held"]).iter().map(number).collect();
        prop_assert!(seen.len() >= held.min(count) && seen.len() == items(&rollout["held"]).len());
        prop_assert!(!rollout["stall"].is_null() || seen.len() == held.min(count));
        for wave in items(&rollout["waves"]) {
            prop_assert!(items(&wave["pods"]).iter().filter(|pod| is_ready[number(pod)]).count() <= budget + surge);
            prop_assert!(items(&wave["pods"]).iter().all(|pod| seen.insert(number(pod))));
        }
        prop_assert_eq!(seen.len(), count);
    }
}

#[test]
#[ignore = "needs kubectl"]
fn kubectl_reads_generated_and_injected_documents_as_podgraft_does() {
    let mut runner = proptest::test_runner::TestRunner::new(config(1));
    let mut stream = String::new();
    for _ in 0..1500 {
        let bytes = proptest::strategy::ValueTree::current(&choices(1500).new_tree(&mut runner).unwrap());
        let mut choices = Choices(&bytes);
        let (value, policies) = (choices.manifest(), choices.policies("p"));
        let source = choices.styled(&value);
        for text in [inject(&source, &policies, choices.one_in(3)), source] {
            stream += &format!("---\n{text}{}", if text.ends_with('\n') { "" } else { "\n" });
        }
    }
    let sandbox = Sandbox::with(&[("all.yaml", &stream)]);
    let patched = Run::of(
        sandbox
            .command("kubectl")
            .args(["patch", "--local", "-f", "all.yaml", "--type", "json", "-p", "[]", "-o", "json"]),
        b"",
    )
    .ok();
    let theirs: Vec<Value> = serde_json::Deserializer::from_str(&patched).into_iter().map(Result::unwrap).collect();
    let ours = sandbox.run("inject all.yaml -o json").json();
    assert!(theirs.len() >= 3000 && theirs.len() == items(&ours["items"]).len(), "{}", theirs.len());
    for (ours, theirs) in items(&ours["items"]).iter().zip(&theirs) {
        assert_eq!(ours, theirs);
    }
}
