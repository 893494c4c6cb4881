//! `--standalone` and `--no-record`.

use serde_json::{Value, json};

use super::{assert_finds, side};
use crate::fixtures::*;
use crate::inject::lawful;
use crate::sandbox::{Sandbox, assert_has, documents, each, pipe};

fn template(manifest: &str, policies: &str) -> Value {
    documents(&lawful(manifest, policies, "--standalone"))[0]["spec"]["template"].clone()
}

#[test]
fn a_template_gets_only_what_the_policies_say() {
    let tracing = decoration("tracing", "template: {primaryContainers: [{env: [{name: A, value: a}]}]}");
    let expected = json!({
        "metadata": {"labels": {"app": "web"}, "annotations": {"kubectl.kubernetes.io/default-container": "app"}},
        "spec": {"containers": [
            {"name": "proxy", "image": "proxy:1"},
            {"name": "app", "image": "app:1", "env": [{"name": "A", "value": "a"}]},
        ]},
    });
    assert_eq!(template(WEB, &(mesh() + &tracing)), expected);
    let renamed =
        set("other-name", &format!("{PROXY}, volumes: [{{name: unused}}]")) + &tracing.replace("tracing", "t");
    assert_eq!(template(WEB, &renamed), expected);
    assert_eq!(
        template(WEB, &side("podInjectPolicy: AfterAppContainer"))["metadata"],
        json!({"labels": {"app": "web"}})
    );
}

#[test]
fn bookkeeping_that_a_container_reads_stays() {
    let key = "kruise.io/sidecarset-injected-list";
    let reading = format!(
        "args: ['$(IS_INJECTED)'], env: [{{name: SETS, valueFrom: {{fieldRef: {{fieldPath: \"metadata.annotations['{key}']\"}}}}}}], \
         upgradeStrategy: {{upgradeType: HotUpgrade, hotUpgradeEmptyImage: e}}"
    );
    let injected = template(WEB, &side(&reading));
    let annotations = injected["metadata"]["annotations"].as_object().unwrap();
    assert_eq!((&annotations[key], &annotations["version.sidecarset.kruise.io/side-1"]), (&json!("mesh"), &json!("1")));
    assert!(!annotations.contains_key("kruise.io/sidecarset-hash"));
    assert!(each(&injected["spec"]["containers"][0]["env"], "name").contains(&"IS_INJECTED"));
}

#[test]
fn what_only_upstream_minds_passes_and_real_harm_does_not() {
    let mounting = side("volumeMounts: [{name: logs, mountPath: /logs}]");
    let logging = deployment("", &format!("{APP}, volumes: [{{name: logs, emptyDir: {{}}}}]"));
    let elsewhere = set("other", &format!("{PROXY}, selector: {{matchLabels: {{team: a}}}}"));
    let other_team = WEB.replace("name: web", "name: other").replace("app: web", "team: a");
    for input in [
        logging + &mounting,
        WEB.to_owned() + &set("s", "initContainers: [{name: i, image: i, restartPolicy: Always}]"),
        WEB.to_owned() + &decoration("d", &format!("template: {{{PROXY}}}")),
        WEB.to_owned() + &other_team + &mesh() + &elsewhere,
    ] {
        pipe("validate --strict", &input).exits(1);
        assert_finds("--standalone", &input, &[]);
    }
    assert_has(&pipe("inject --standalone", WEB.to_owned() + &mounting).refused("invalid-result"), "`logs`");
    let twice = WEB.to_owned() + &mesh() + &set("again", PROXY);
    assert_has(&pipe("inject --standalone", twice).refused("invalid-result"), "more than one container");
}

#[test]
fn a_tree_can_switch_and_the_plan_shows_what_restarts() {
    let sandbox = Sandbox::with(&[("mesh.yaml", &mesh()), ("renamed.yaml", &set("renamed", PROXY))]);
    let before = sandbox.pipe("inject -p mesh.yaml", WEB).clean();
    let after = sandbox.pipe("inject -p mesh.yaml --standalone", &before).clean();
    assert_eq!(after, sandbox.pipe("inject -p mesh.yaml --standalone", WEB).clean());
    assert_eq!(sandbox.pipe("inject -p mesh.yaml", &after).clean(), before);

    sandbox.write("before.yaml", before);
    sandbox.write("after.yaml", after);
    let recreated = |arguments: &str| {
        sandbox.run(&format!("plan -o json --standalone {arguments}")).json()["summary"]["recreated"].clone()
    };
    assert_eq!(recreated("--from before.yaml before.yaml -p mesh.yaml"), 2);
    assert_eq!(recreated("--from after.yaml after.yaml -p renamed.yaml --prune"), 0);
}

#[test]
fn no_record_leaves_the_record_out_and_takes_an_old_one_off() {
    let sandbox = Sandbox::with(&[("mesh.yaml", &mesh()), ("web.yaml", WEB)]);
    let recorded = sandbox.run("inject web.yaml -p mesh.yaml").clean();
    let bare = sandbox.run("inject web.yaml -p mesh.yaml --no-record").clean();
    assert!(!bare.contains("podgraft.dev") && bare.contains("# the application"), "{bare}");
    assert_eq!(documents(&bare)[0]["spec"], documents(&recorded)[0]["spec"]);
    assert_eq!(sandbox.pipe("inject -p mesh.yaml --no-record", recorded).clean(), bare);
    sandbox.run("inject web.yaml -p mesh.yaml --no-record --in-place").exits(2);
    assert_eq!(sandbox.read("web.yaml"), WEB);
}
