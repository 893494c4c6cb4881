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
        sandbox.run(&format!("plan -o json --standalone {arguments}")).json()["summary"]["recreate"].clone()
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

#[test]
fn its_record_is_short_and_holds_the_revision() {
    let record = |flags: &str| {
        let object = pipe(&format!("inject {flags}"), WEB.to_owned() + &mesh()).object();
        object["metadata"]["annotations"]["podgraft.dev/record"].as_str().unwrap().to_owned()
    };
    let revision = pipe("explain -o json", WEB.to_owned() + &mesh()).json()[0]["policies"][0]["revision"].clone();
    assert_has(&record("--standalone"), revision.as_str().unwrap().strip_prefix("mesh-").unwrap());
    assert!(record("--standalone").len() * 2 < record("").len());
}

#[test]
fn its_record_undoes_replacements_and_lies_over_or_under_another_owners() {
    let patching = decoration(
        "d",
        "template: {primaryContainers: [{image: 'app:2', env: [{name: E, value: e}], volumeMounts: [{name: v, mountPath: /v}]}], \
         volumes: [{name: v, emptyDir: {}}], tolerations: [{operator: Exists}]}",
    );
    let source = WEB.to_owned() + "      volumes:\n";
    lawful(&source, &(patching.clone() + &mesh()), "--standalone");
    let sandbox = Sandbox::with(&[("a.yaml", &patching), ("b.yaml", &mesh())]);
    for (first, second) in [("--standalone", ""), ("", "--standalone"), ("--standalone", "--standalone")] {
        let lower = sandbox.pipe(&format!("inject -p a.yaml --owner a {first}"), &source).ok();
        let both = sandbox.pipe(&format!("inject -p b.yaml {second}"), &lower).ok();
        assert_eq!(pipe("uninject --owner default", &both).clean(), lower);
        assert_eq!(pipe("uninject", &both).clean(), source);
    }
    let injected = pipe("inject --standalone", WEB.to_owned() + &mesh()).clean();
    assert_has(&pipe("uninject", injected.replace("+proxy", "+app")).refused("bad-record"), "checksum");
    assert_eq!(pipe("uninject", injected.replace("proxy:1", "proxy:2")).warnings(), ["edited-injection"]);
}

#[test]
#[ignore = "needs git"]
fn changes_to_two_policies_merge_in_git() {
    let logs = set("logs", "containers: [{name: shipper, image: 'shipper:1', args: [a]}]");
    let sandbox = Sandbox::with(&[("web.yaml", WEB), ("p/mesh.yaml", &mesh()), ("p/logs.yaml", &logs)]);
    let script = "render() { podgraft inject web.yaml -p p --standalone --in-place; git add -A; git commit -qm render; }
        edit() { sed \"$1\" \"$2\" > new && mv new \"$2\"; }
        git init -qb main; render
        git checkout -qb other; edit s/proxy:1/proxy:2/ p/mesh.yaml; render
        git checkout -q main; edit s/shipper:1/shipper:2/ p/logs.yaml; echo '  imagePullSecrets: [{name: s}]' >> p/logs.yaml; render
        git merge -q other -m merge
        podgraft inject web.yaml -p p --standalone --check --strict";
    sandbox.shell(script).ok();
    assert_eq!(sandbox.run("uninject web.yaml").clean(), WEB);
}
