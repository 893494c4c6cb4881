//! `podgraft.dev/override`.

use serde_json::json;

use super::side;
use crate::fixtures::*;
use crate::inject::lawful;
use crate::sandbox::{assert_has, documents, each, pipe};

/// The override's first line is line 8.
fn overriding(text: &str) -> String {
    let block: String = text.lines().map(|line| format!("      {line}\n")).collect();
    WEB.replace("  name: web\n", &format!("  name: web\n  annotations:\n    podgraft.dev/override: |\n{block}"))
}

#[test]
fn it_patches_the_injected_container_in_every_command() {
    let policy = side("resources: {limits: {cpu: 1, memory: 64Mi}}, args: [a], env: [{name: A, value: a}]");
    let web = overriding("side:\n  resources: {limits: {memory: 1Gi}}\n  args: null\n  env: [{name: A, value: b}]");
    let expected = json!({
        "name": "side", "image": "side:1", "resources": {"limits": {"cpu": 1, "memory": "1Gi"}},
        "env": [{"name": "A", "value": "b"}, {"name": "IS_INJECTED", "value": "true"}],
    });
    assert_eq!(documents(&lawful(&web, &policy, ""))[0]["spec"]["template"]["spec"]["containers"][0], expected);
    let input = web + &policy;
    assert_eq!(pipe("pods", &input).object()["spec"]["containers"][0], expected);
    let listed = json!([{"container": "side", "fields": ["resources", "args", "env"]}]);
    assert_eq!(pipe("explain -o json", &input).json()[0]["policies"][0]["overrides"], listed);
    assert_has(&pipe("explain", &input).clean(), "overridden in side: resources, args, env");

    let baked = |manifest: String| pipe("inject", manifest).clean();
    assert_eq!(plan(&baked(WEB.to_owned() + &policy), &input, "-o json").json()["summary"]["recreate"], 2);
}

#[test]
fn twins_are_both_patched_and_the_idle_one_keeps_its_image() {
    let policy = side("upgradeStrategy: {upgradeType: HotUpgrade, hotUpgradeEmptyImage: 'empty:1'}");
    let pod = pipe("pods", overriding("side: {image: 'side:2', workingDir: /w}") + &policy).object();
    assert_eq!(each(&pod["spec"]["containers"], "image"), ["side:2", "empty:1", "app:1"]);
    assert_eq!(each(&pod["spec"]["containers"], "workingDir"), ["/w", "/w", ""]);
}

#[test]
fn a_bad_patch_is_an_error_at_its_own_line() {
    let limited =
        side("").replace("name: mesh", "name: mesh\n  annotations: {podgraft.dev/overridable: 'resources, env'}");
    for (text, place, reason) in [
        ("side:\n  env: []\n  resorces: {}", "10:9", "did you mean `resources`?"),
        ("side:\n  env:\n  - name: A\n    value: 1", "11:", "expected a string"),
        ("side:\n  env:\n  - value: a", "10:", "needs a `name`"),
        ("side:\n  name: other", "9:", "cannot rename"),
        ("side:\n  $patch: delete", "9:", "as a whole"),
        ("side:\n  env: []\n  image: other", "10:", "does not let `image` be overridden"),
        ("side: {}\nother: a: b", "9:", "mapping values"),
        ("- side", "8:", "maps the name"),
    ] {
        let stderr = pipe("inject", overriding(text) + &limited).refused("invalid-override");
        assert!(stderr.contains(&format!("<stdin>:{place}")) && stderr.contains(reason), "{text}: {stderr}");
    }
    let inverted = overriding("side: {resources: {requests: {cpu: 2}, limits: {cpu: 1}}}");
    pipe("inject", inverted + &limited).refused("invalid-result");
}

#[test]
fn a_name_that_no_policy_injects_is_a_warning() {
    for name in ["sied", "app"] {
        let run = pipe("inject", overriding(&format!("{name}: {{image: 'other:1'}}")) + &side(""));
        assert_eq!(run.warnings(), ["unused-override"]);
        assert!(!documents(&run.ok())[0]["spec"].to_string().contains("other:1"));
    }
}

#[test]
fn a_plan_of_live_policies_ignores_it_and_says_so() {
    let run = plan(
        &(WEB.to_owned() + &side("")),
        &(overriding("side: {image: other}") + &side("")),
        "-o json --model cluster",
    );
    assert_has(&run.to_string(), "unused-override");
    assert_eq!(run.json()["rollouts"], json!([]));
}

#[test]
fn an_edited_sidecar_gets_the_override_that_keeps_the_edit() {
    let policy = side("args: [a], env: [{name: A, value: a}]");
    let injected = pipe("inject", WEB.to_owned() + &policy).clean();
    let edited = injected.replace("image: side:1", "image: side:2").replace("value: a", "value: it's");
    let stderr = pipe("inject", edited.clone() + &policy).stderr;
    let annotation = stderr.split('`').find(|part| part.starts_with("podgraft.dev/override")).unwrap();
    let annotated = edited.replacen("  annotations:\n", &format!("  annotations:\n    {annotation}\n"), 1);
    let kept = pipe("inject", annotated + &policy).clean();
    assert_eq!(documents(&kept)[0]["spec"], documents(&edited)[0]["spec"]);
}
