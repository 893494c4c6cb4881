//! Undoing never takes or drops what is the user's.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::generate::Choices;
use crate::properties::{choices, config};
use crate::sandbox::{ROOT, Sandbox, assert_has, documents, each, pipe};

fn policies() -> String {
    let primary =
        "{targetPolicy: All, env: [{name: MODE, value: traced}], volumeMounts: [{name: agent, mountPath: /agent}]}";
    let template = format!(
        "primaryContainers: [{primary}], volumes: [{{name: agent, emptyDir: {{}}}}], tolerations: [{{key: spot, operator: Exists, effect: NoSchedule}}]"
    );
    let sidecar = "containers: [{name: proxy, image: 'proxy:1', volumeMounts: [{name: certs, mountPath: /certs}]}], volumes: [{name: certs, secret: {secretName: certs}}]";
    decoration("tracing", &format!("template: {{{template}}}")) + &set("mesh", sidecar)
}

fn source() -> Value {
    documents(&collaset("", APP)).remove(0)
}

fn injected() -> Value {
    pipe("inject", collaset("", APP) + &policies()).object()
}

fn spec(workload: &mut Value) -> &mut Value {
    &mut workload["spec"]["template"]["spec"]
}

/// The application's container, which is the last.
fn app(workload: &mut Value) -> &mut Value {
    spec(workload)["containers"].as_array_mut().unwrap().last_mut().unwrap()
}

fn insert(list: &mut Value, item: Value, is_first: bool) {
    let mut items = list.as_array().cloned().unwrap_or_default();
    items.insert(if is_first { 0 } else { items.len() }, item);
    *list = items.into();
}

/// Edits that are the user's own, each of which makes sense before and after injection.
const EDITS: [fn(&mut Value, bool); 7] = [
    |workload, is_first| {
        insert(
            &mut spec(workload)["tolerations"],
            json!({"key": "spot", "operator": "Exists", "effect": "NoExecute"}),
            is_first,
        )
    },
    |workload, is_first| insert(&mut app(workload)["env"], json!({"name": "MODE", "value": "mine"}), is_first),
    |workload, is_first| insert(&mut app(workload)["env"], json!({"name": "OTHER", "value": "traced"}), is_first),
    |workload, is_first| insert(&mut spec(workload)["volumes"], json!({"name": "mine", "emptyDir": {}}), is_first),
    |workload, _| app(workload)["name"] = "server".into(),
    |workload, _| app(workload)["image"] = "app:2".into(),
    |workload, _| workload["spec"]["template"]["metadata"]["annotations"]["mine"] = "x".into(),
];

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn editing_and_then_undoing_gives_the_edited_source(bytes in choices(300)) {
        let mut choices = Choices(&bytes);
        let mut expected = source();
        let text = podgraft::inject(&collaset("", APP), &policies(), &podgraft::Options::default()).unwrap().text;
        let mut edited = documents(&text).remove(0);
        for edit in EDITS {
            if choices.one_in(2) {
                let is_first = choices.one_in(2);
                edit(&mut expected, is_first);
                edit(&mut edited, is_first);
            }
        }
        let undone = podgraft::uninject(&choices.styled(&edited)).unwrap();
        prop_assert!(undone.warnings.is_empty(), "{:?}", undone.warnings);
        prop_assert_eq!(documents(&undone.text).remove(0), expected);
    }
}

#[test]
fn a_volume_that_the_app_has_come_to_mount_stays() {
    let mut edited = injected();
    insert(&mut app(&mut edited)["volumeMounts"], json!({"name": "certs", "mountPath": "/mine"}), false);
    let bumped = pipe("inject", document(&edited) + &policies().replace("proxy:1", "proxy:2")).clean();
    for given in [document(&edited), bumped] {
        for command in ["uninject", "inject --prune"] {
            assert_eq!(each(&spec(&mut pipe(command, &given).object())["volumes"], "name"), ["certs"], "{command}");
        }
    }
}

#[test]
fn a_volume_that_the_source_left_to_the_policy_is_undone_but_not_pruned() {
    let source = collaset("", "containers: [{name: app, image: a, volumeMounts: [{name: certs, mountPath: /mine}]}]");
    let injected = pipe("inject", source.clone() + &policies()).clean();
    assert_eq!(pipe("uninject", &injected).clean(), source);
    assert_has(&pipe("inject --prune", &injected).refused("invalid-result"), "certs");
}

#[test]
fn what_cannot_be_told_apart_is_refused() {
    let mut edited = injected();
    app(&mut edited)["name"] = "server".into();
    app(&mut edited)["image"] = "server:1".into();
    assert_has(&pipe("uninject", document(&edited)).refused("edited-injection"), "renamed");
    let mut left = pipe("uninject --allow edited-injection", document(&edited)).object();
    assert_eq!(each(&spec(&mut left)["volumes"], "name"), ["agent"]);
}

#[test]
fn a_clusters_defaults_do_not_hide_what_was_replaced() {
    let own = "containers: [{name: app, image: a}, {name: proxy, image: 'old:1', imagePullPolicy: Always, resources: {limits: {memory: 64Mi}}}]";
    let mut stored = pipe("inject", deployment("", own) + &mesh()).object();
    app(&mut stored)["resources"] = json!({});
    app(&mut stored)["imagePullPolicy"] = "IfNotPresent".into();
    assert_eq!(pipe("uninject", document(&stored)).object(), documents(&deployment("", own))[0]);
}

#[test]
fn a_read_back_from_a_cluster_is_up_to_date_until_the_policy_changes() {
    let policy = set(
        "mesh",
        "containers: [{name: proxy, image: 'proxy:1', ports: [{containerPort: 80}], resources: {limits: {cpu: 0.5}}}]",
    );
    let mut stored = pipe("inject", WEB.to_owned() + &policy).object();
    stored["metadata"]["uid"] = "1".into();
    let sidecar = &mut spec(&mut stored)["containers"][0];
    sidecar["terminationMessagePolicy"] = "File".into();
    sidecar["ports"][0]["protocol"] = "TCP".into();
    sidecar["resources"]["limits"]["cpu"] = "500m".into();
    pipe("inject --check", document(&stored) + &policy).clean();
    assert_eq!(pipe("inject --check", document(&stored) + &policy.replace("proxy:1", "proxy:2")).exits(1).stderr, "");
}

#[test]
fn an_edit_inside_injected_text_is_not_lost_unasked() {
    let bumped = policies().replace("proxy:1", "proxy:2");
    let fresh = pipe("inject", collaset("", APP) + &bumped).clean();
    let injected = pipe("inject", collaset("", APP) + &policies()).clean();
    for (from, to) in [
        ("image: proxy:1", "image: proxy:1\n        tty: true"),
        ("name: proxy", "name: envoy"),
        ("secretName: certs", "secretName: mine"),
        ("value: traced", "value: mine"),
        ("image: proxy:1", "image: proxy:1 # reviewed"),
    ] {
        let edited = injected.replace(from, to);
        let sandbox = Sandbox::with(&[("web.yaml", &edited), ("policies.yaml", &bumped)]);
        for command in ["inject -i web.yaml -p policies.yaml", "uninject -i web.yaml"] {
            sandbox.run(command).refused("edited-injection");
            assert_eq!(sandbox.read("web.yaml"), edited);
        }
        let printed = sandbox.run("inject web.yaml -p policies.yaml").exits(0);
        assert_eq!(printed.warnings().len(), usize::from(!to.contains('#')), "{printed}");
        sandbox.run("inject -i web.yaml -p policies.yaml --allow edited-injection").clean();
        assert_eq!(sandbox.read("web.yaml"), fresh);
    }
    // An edit that the policy has taken over is not lost.
    let sandbox = Sandbox::with(&[("web.yaml", &injected.replace("proxy:1", "proxy:2")), ("policies.yaml", &bumped)]);
    sandbox.run("inject -i web.yaml -p policies.yaml").clean();
}

#[test]
fn the_first_releases_records_protect_edits_too() {
    let sandbox = Sandbox::new();
    sandbox.shell(&format!("cp -R '{ROOT}/testdata/releases/b287389/.' .")).ok();
    let rendered = sandbox.read("in-place/web.yaml");
    let inject = || sandbox.shell("cd input; podgraft inject -q -i ../in-place/web.yaml");

    sandbox.write("in-place/web.yaml", rendered.replace("image: collector:1", "image: collector:edited"));
    assert_has(&inject().refused("edited-injection"), "containers[name=collector]");
    sandbox.write(
        "in-place/web.yaml",
        rendered.replace("      tolerations:\n", "      tolerations:\n      - {key: tracing, effect: NoExecute}\n"),
    );
    assert_has(&sandbox.run("uninject in-place/web.yaml").refused("edited-injection"), "cannot be told");
    // A sidecar's variable that follows the application's is no edit.
    sandbox.write("in-place/web.yaml", rendered.replace("value: \"eu\"", "value: \"us\""));
    inject().clean();
}

#[test]
fn among_many_injected_variables_an_edit_is_noticed_and_the_users_own_stay() {
    let env = Value::from_iter((0..40).map(|n| json!({"name": format!("V{n}"), "value": "a"})));
    let policy = decoration("many", &format!("template: {{primaryContainers: [{{env: {env}}}]}}"));
    let mut workload = pipe("inject", collaset("", APP) + &policy).object();
    let own = json!({"name": "OWN", "value": "a"});
    app(&mut workload)["env"][7]["value"] = "edited".into();
    insert(&mut app(&mut workload)["env"], own.clone(), true);

    let run = pipe("uninject", workload.to_string());
    assert_has(&run.stderr, "edited-injection");
    assert_has(&run.stderr, "V7");
    assert_eq!(app(&mut documents(&run.stdout)[0])["env"], json!([own]));
}
