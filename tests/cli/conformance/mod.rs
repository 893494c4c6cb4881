//! The cases in `testdata/conformance`, whose results were recorded from the real programs.

mod normal;

use std::collections::BTreeMap;

use base64::Engine;
use serde_json::{Value, json};

use crate::sandbox::{ROOT, Run, Sandbox, items, pipe};

fn for_each_case(suite: &str, check: impl Fn(&Value)) {
    let text = std::fs::read_to_string(format!("{ROOT}/testdata/conformance/{suite}.jsonl")).unwrap();
    assert!(text.lines().count() >= 20);
    for case in text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        println!("case {}", case["name"]);
        check(&case);
    }
}

/// Runs a command as released, with the case's lists of objects as files of their names.
fn released(case: &Value, arguments: &str) -> Run {
    let sandbox = Sandbox::new();
    for list in ["input", "live", "desired"] {
        sandbox.write(list, items(&case[list]).iter().map(Value::to_string).collect::<String>());
    }
    let gates = case["featureGates"].as_object().into_iter().flatten().map(|(gate, is_on)| format!(",{gate}={is_on}"));
    let gates: String = gates.collect();
    sandbox.run(&format!(
        "{arguments} -o json --as-released --feature-gates SidecarSetPatchPodMetadataDefaultsAllowed=true{gates}"
    ))
}

#[test]
fn yaml_is_read_as_kubectl_reads_it() {
    for_each_case("yaml", |case| {
        let decoded =
            case["yaml_base64"].as_str().map(|text| base64::engine::general_purpose::STANDARD.decode(text).unwrap());
        let run = pipe("inject -o json", decoded.unwrap_or_else(|| case["yaml"].as_str().unwrap().into()));
        match case["expected"].get("items") {
            Some(expected) if run.status == 0 || case["either"] != true => assert_eq!(&run.json()["items"], expected),
            _ => assert!(
                (run.status == 2 && run.stdout.is_empty()) || (run.status == 0 && case["either"] == true),
                "{run}"
            ),
        }
    });
}

fn check_pod(case: &Value) {
    if case["expected"].get("error").is_some() {
        return drop(released(case, "pods input").exits(2));
    }
    let is_invalid = case.get("podRejected").is_some();
    if is_invalid {
        released(case, "pods input").refused("invalid-result");
    }
    let list = released(case, if is_invalid { "pods input --no-verify" } else { "pods input" }).json();
    assert_eq!(Vec::from_iter(items(&list["items"]).iter().map(normal::pod)), [normal::pod(&case["expected"]["pod"])]);
}

#[test]
fn pods_are_those_that_kruise_admits() {
    for_each_case("sidecarset-inject", check_pod);
    for_each_case("sidecarset-inject-again", check_pod);
}

#[test]
fn pods_are_those_that_kuperator_creates() {
    for_each_case("decoration-inject", check_pod);
}

#[test]
fn revisions_are_bit_identical() {
    for_each_case("sidecarset-revision", |case| {
        let got = released(case, "revision input").json();
        ["hash", "hashWithoutImage", "revisionName"]
            .iter()
            .for_each(|field| assert_eq!(got[0][field], case["expected"][field]));
    });
    for_each_case("decoration-revision", |case| {
        assert_eq!(released(case, "revision input").json()[0]["revisionName"], case["expected"]["revision"]);
    });
}

#[test]
fn validation_refuses_what_upstream_does() {
    for suite in ["sidecarset-validate", "decoration-validate"] {
        for_each_case(suite, |case| {
            drop(released(case, "validate input").exits(i32::from(case["expected"]["valid"] == false)))
        });
    }
}

/// The case's rollout, or nothing where the change is rightly refused.
fn rollout(case: &Value) -> Option<Value> {
    let run = released(case, "plan --from live desired --model cluster");
    if case["expected"].get("rejected").is_some() {
        run.exits(2);
        return None;
    }
    Some(run.json()["rollouts"][0].clone())
}

fn key(pod: &Value) -> String {
    format!("{}/{}", pod["namespace"].as_str().unwrap(), pod["name"].as_str().unwrap())
}

fn updates(rollout: &Value) -> impl Iterator<Item = &Value> {
    items(&rollout["waves"]).iter().flat_map(|wave| items(&wave["pods"]))
}

fn sorted(names: impl Iterator<Item = String>) -> Value {
    names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

#[test]
fn sidecarsets_roll_out_as_under_kruise() {
    for_each_case("sidecarset-rollout", |case| {
        let (Some(rollout), expected) = (rollout(case), &case["expected"]) else { return };
        let waves: Value = items(&rollout["waves"])
            .iter()
            .map(|wave| items(&wave["pods"]).iter().map(key).collect::<Value>())
            .collect();
        assert_eq!(waves, expected["waves"]);
        assert_eq!(
            sorted(items(&rollout["held"]).iter().filter(|pod| pod["reason"] == "not-upgradable").map(key)),
            expected["notUpgradable"]
        );
        for (name, changes) in expected["containerSteps"].as_object().into_iter().flatten() {
            let pod = updates(&rollout).chain(items(&rollout["resets"])).find(|pod| key(pod) == *name).unwrap();
            let got = items(&pod["steps"])
                .iter()
                .map(|step| Vec::from_iter(items(&step["containers"]).iter().map(|c| [&c["name"], &c["to"]])));
            let steps = items(changes).chunk_by(|a, b| a["step"] == b["step"]);
            assert_eq!(
                Vec::from_iter(got),
                Vec::from_iter(steps.map(|step| Vec::from_iter(step.iter().map(|c| [&c["container"], &c["image"]]))))
            );
        }
    });
}

#[test]
fn containers_are_updated_in_kruises_batches() {
    for_each_case("in-place", |case| {
        let Some(rollout) = rollout(case) else { return };
        let pod = &rollout["waves"][0]["pods"][0];
        assert_eq!(pod["method"].as_str().unwrap_or("none"), case["expected"]["method"]);
        let names = |step: &Value| {
            sorted(items(&step["containers"]).iter().map(|container| container["name"].as_str().unwrap().into()))
        };
        assert_eq!(items(&pod["steps"]).iter().map(names).collect::<Value>(), case["expected"]["batches"]);
        assert_eq!(pod["stuck"], case["expected"]["stuck"]);
    });
}

#[test]
fn clonesets_roll_out_as_under_kruise() {
    for_each_case("cloneset-rollout", |case| {
        let Some(rollout) = rollout(case) else { return };
        let waves = items(&rollout["waves"]);
        assert_eq!(
            waves.iter().map(|wave| sorted(items(&wave["pods"]).iter().map(key))).collect::<Value>(),
            case["expected"]["waves"]
        );
        assert_eq!(waves.iter().map(|wave| wave["created"].clone()).collect::<Value>(), case["expected"]["created"]);
        assert_eq!(
            updates(&rollout).map(|pod| (key(pod), pod["method"].clone())).collect::<Value>(),
            case["expected"]["methods"]
        );
    });
}

#[test]
fn decorations_roll_out_as_under_kuperator() {
    for_each_case("decoration-rollout", |case| {
        let rollout = rollout(case).unwrap();
        let got: BTreeMap<String, &Value> = updates(&rollout).map(|pod| (key(pod), pod)).collect();
        for (name, expected) in case["pods"].as_object().unwrap() {
            let change = got.get(name).map_or("none", |pod| match pod["method"].as_str().unwrap() {
                "in-place" if pod["steps"] == json!([]) => "metadata",
                method => method,
            });
            assert!(
                expected["change"].as_str().unwrap().split('|').any(|allowed| allowed == change),
                "{name}: {change}"
            );
            got.get(name).inspect(|pod| {
                assert_eq!(pod["revision"]["to"].as_str().unwrap_or(""), expected["to"].as_str().unwrap_or(""))
            });
        }
        if case.get("unordered").is_none() {
            let order: Vec<&str> = items(&case["expected"]["updated"])
                .iter()
                .filter_map(Value::as_str)
                .filter(|name| got.contains_key(*name))
                .collect();
            assert_eq!(Vec::from_iter(updates(&rollout).map(key).filter(|name| order.contains(&name.as_str()))), order);
        }
    });
}
