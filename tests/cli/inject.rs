//! What `inject` prints: every kind, every layout, and nothing else touched.

use serde_json::json;

use crate::fixtures::*;
use crate::sandbox::{Sandbox, assert_has, documents, each, pipe};

/// Injects `policies`, checks the three laws, and gives the result.
#[track_caller]
pub fn lawful(manifest: impl AsRef<[u8]>, policies: &str, flags: &str) -> String {
    let other = set("other", "containers: [{name: other, image: 'other:1'}]");
    let sandbox = Sandbox::with(&[("p.yaml", policies), ("q.yaml", &other)]);
    let inject = format!("inject -p p.yaml {flags}");
    let once = sandbox.pipe(&inject, &manifest).exits(0);
    assert_ne!(once.bytes, manifest.as_ref(), "nothing was injected");
    assert_eq!(sandbox.pipe(&inject, &once.bytes).ok(), once.stdout, "a second run changed it");
    let undone = sandbox.pipe("uninject", &once.bytes).exits(0);
    assert!(undone.bytes == manifest.as_ref(), "undone as:\n{}", undone.stdout);
    assert_eq!(
        sandbox.pipe(&format!("inject --prune -p q.yaml {flags}"), &once.bytes).ok(),
        sandbox.pipe(&format!("inject -p q.yaml {flags}"), &manifest).ok()
    );
    once.stdout
}

/// Without the long bookkeeping lines.
fn brief(text: &str) -> String {
    text.split_inclusive('\n').filter(|line| !line.contains("sidecarset-hash")).collect()
}

#[test]
fn the_quickstart_example() {
    let sandbox = Sandbox::with_examples();
    insta::assert_snapshot!(sandbox.run("inject examples/quickstart --seed 7 --plan plan.txt"));
    let piped = sandbox
        .shell("cd examples/quickstart; cat app.yaml sidecarset.yaml decoration.yaml | podgraft inject --seed 7");
    assert_eq!(piped.clean(), sandbox.run("inject examples/quickstart").ok());
    insta::assert_snapshot!("the_quickstart_plan", sandbox.read("plan.txt"));
}

#[test]
fn every_kind_gets_the_sidecar_where_it_keeps_its_template() {
    let kinds = [
        ("v1 PodTemplate", "template"),
        ("v1 ReplicationController", "spec.template"),
        ("apps/v1 ReplicaSet", "spec.template"),
        ("extensions/v1beta1 Deployment", "spec.template"),
        ("apps/v1 StatefulSet", "spec.template"),
        ("apps/v1 DaemonSet", "spec.template"),
        ("batch/v1 Job", "spec.template"),
        ("batch/v1beta1 CronJob", "spec.jobTemplate.spec.template"),
        ("apps.kruise.io/v1alpha1 CloneSet", "spec.template"),
        ("apps.kruise.io/v1beta1 StatefulSet", "spec.template"),
        ("apps.kruise.io/v1alpha1 DaemonSet", "spec.template"),
        ("apps.kruise.io/v1alpha1 BroadcastJob", "spec.template"),
        ("apps.kruise.io/v1alpha1 AdvancedCronJob", "spec.template.broadcastJobTemplate.spec.template"),
        ("apps.kruise.io/v1alpha1 UnitedDeployment", "spec.template.cloneSetTemplate.spec.template"),
        ("apps.kusionstack.io/v1alpha1 CollaSet", "spec.template"),
        ("argoproj.io/v1alpha1 Rollout", "spec.template"),
        ("apps.openshift.io/v1 DeploymentConfig", "spec.template"),
    ];
    for (kind, path) in kinds {
        let template = json!({"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [{"name": "app", "image": "app:1"}]}});
        let mut object = path.rsplit('.').fold(template, |inner, key| json!({key: inner}));
        (object["apiVersion"], object["kind"]) = kind.split_once(' ').map(|(a, b)| (a.into(), b.into())).unwrap();
        object["metadata"] = json!({"generateName": "web-"});
        let result = documents(&lawful(document(&object), &mesh(), "")).remove(0);
        let containers = result.pointer(&format!("/{}/spec/containers", path.replace('.', "/"))).unwrap();
        assert_eq!(each(containers, "name"), ["proxy", "app"], "{kind}");
    }
}

#[test]
fn new_text_follows_the_files_layout() {
    let wide = "apiVersion: v1\nkind: Pod\nmetadata:\n    name: a\n    labels: {app: web}\n    annotations: {} # none\nspec:\n    containers:\n        -   name: app\n            image: app:1\n            # args: []\n# end\n";
    let flow = "{apiVersion: v1, kind: Pod, metadata: {name: a, labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}";
    let policy = set(
        "mesh",
        "containers: [{image: 'proxy:1', name: proxy, podInjectPolicy: AfterAppContainer, args: ['on', '0644', \"a\\nb\\n\"]}]",
    );
    insta::assert_snapshot!(brief(&lawful(wide, &policy, "")));
    assert_has(
        &lawful(flow, &policy, ""),
        r#"{name: app, image: app}, {image: "proxy:1", name: proxy, args: ["on", "0644", "a\nb\n"], env: [{"#,
    );
}

#[test]
fn line_ends_and_encodings_survive() {
    let crlf = lawful(WEB.replace('\n', "\r\n"), &mesh(), "");
    assert_eq!(crlf, lawful(WEB, &mesh(), "").replace('\n', "\r\n"));
    assert!(!lawful(WEB.trim_end(), &mesh(), "").ends_with('\n'));
    assert!(lawful(format!("\u{feff}{WEB}"), &mesh(), "").starts_with('\u{feff}'));
    let utf16: Vec<u8> = format!("\u{feff}{WEB}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_has(&lawful(utf16, &mesh(), ""), "p\0r\0o\0x\0y\0");
}

#[test]
fn a_blank_line_with_a_tab_stays_where_it_is_legal() {
    lawful(WEB.replace("  name: web\n", "  name: web\n    \t\n"), &mesh(), "");
}

#[test]
fn json_stays_json() {
    let object = documents(WEB).remove(0);
    for text in [object.to_string(), format!("{object:#}\n"), format!("{object:#}").replace("  ", "\t")] {
        let result = lawful(&text, &mesh(), "");
        let value: serde_json::Value = serde_json::from_str(&result).unwrap();
        assert!(
            [value.to_string(), format!("{value:#}\n"), format!("{value:#}").replace("  ", "\t")].contains(&result),
            "{result}"
        );
    }
}

#[test]
fn an_edit_under_an_anchor_or_alias_changes_that_place_only() {
    let shared = WEB
        .replace("matchLabels: {app: web}", "matchLabels: &labels {app: web}")
        .replace("labels:\n        app: web", "labels: *labels")
        + "        env: &env\n        - {name: A, value: a} # shared\n      - name: helper\n        image: helper:1\n        env: *env\n";
    let policy = decoration("d", "template: {primaryContainers: [{targetPolicy: First, env: [{name: A, value: b}]}]}");
    let result = documents(&lawful(shared, &policy, "")).remove(0);
    assert_eq!(result["spec"]["selector"]["matchLabels"], json!({"app": "web"}));
    let containers = &result["spec"]["template"]["spec"]["containers"];
    assert_eq!([&containers[0]["env"][0]["value"], &containers[1]["env"][0]["value"]], ["b", "a"]);
}

#[test]
fn a_key_that_comes_from_a_merge_is_overridden_in_place() {
    let merged = WEB.replace("      - name: app", "      - &app\n        name: app")
        + "      - <<: *app\n        name: second\n";
    let policy = decoration("d", "template: {primaryContainers: [{targetPolicy: Last, image: 'app:2'}]}");
    assert_has(
        &lawful(merged, &policy, ""),
        "        image: app:1\n      - <<: *app\n        name: second\n        image: app:2\n",
    );
}

#[test]
fn lists_are_entered_and_lose_only_their_policies() {
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [documents(&mesh())[0], null, documents(WEB)[0]]});
    let result = pipe("inject", document(&list)).object();
    assert_eq!(each(&result["items"], "kind"), ["", "Deployment"]);
    assert_eq!(each(&result["items"][1]["spec"]["template"]["spec"]["containers"], "name"), ["proxy", "app"]);

    let raw = json!({"apiVersion": "v1", "kind": "PodList", "items": [{"metadata": {"name": "a", "labels": {"app": "web"}}, "spec": {"containers": [{"name": "a", "image": "a"}]}}]});
    let result = pipe("inject -o json", document(&raw) + &mesh()).json();
    assert_eq!(
        (each(&result["items"], "kind"), each(&result["items"][0]["spec"]["containers"], "name")),
        (vec!["Pod"], vec!["proxy", "a"])
    );
}

#[test]
fn policies_and_local_config_are_consumed_and_the_rest_passes_through() {
    let service = "---\n# kept as it is\napiVersion:   v1\nkind: Service\nmetadata: {name: web}\n";
    let local =
        object("v1", "Namespace", "name: a, annotations: {config.kubernetes.io/local-config: 'true'}", &json!({}));
    let input = [service, &local, &mesh(), WEB].concat();
    assert_eq!(pipe("inject", &input).clean(), service.to_owned() + &lawful(WEB, &mesh(), ""));
    assert_has(&pipe("inject --keep-policies", &input).ok(), &mesh());
}

#[test]
fn several_files_become_one_stream_that_kubectl_reads() {
    let json = documents(WEB)[0].to_string();
    let sandbox =
        Sandbox::with(&[("a.yaml", WEB[4..].trim_end()), ("b.json", &json), ("c.json", &json), ("p.yaml", &mesh())]);
    assert_eq!(documents(&sandbox.run("inject a.yaml b.json c.json p.yaml").clean()).len(), 3);
    let stream = sandbox.run("inject b.json c.json -p p.yaml").clean();
    assert_eq!(
        serde_json::Deserializer::from_str(&stream).into_iter::<serde_json::Value>().map(Result::unwrap).count(),
        2
    );
}

#[test]
fn without_a_policy_the_input_passes_through() {
    let injected = lawful(WEB, &mesh(), "");
    let run = pipe("inject", &injected);
    assert_eq!((run.warnings(), &run.stdout), (vec!["no-policy"], &injected));
}

#[test]
fn an_empty_result_is_never_a_success() {
    for input in [String::new(), "# nothing\n".into(), mesh()] {
        pipe("inject", input).refused("no-input");
    }
    pipe("inject", mesh() + "---\nError: accumulating resources\n").refused("not-an-object");
}

#[test]
fn a_workload_or_its_template_can_opt_out() {
    for place in ["  name: web\n", "    metadata:\n"] {
        let indent = if place.contains("name") { "  " } else { "      " };
        let manifest = WEB.replace(place, &format!("{place}{indent}annotations: {{podgraft.dev/inject: \"false\"}}\n"));
        assert_eq!(pipe("inject", manifest.clone() + &mesh()).ok(), manifest);
    }
}

#[test]
fn a_result_that_the_api_server_would_refuse_is_refused() {
    let faults = [
        ("containers: [{name: app, image: 'x:1'}]", "more than one container named `app`"),
        ("containers: [{name: x}]", "`image` is required"),
        ("primaryContainers: [{volumeMounts: [{name: v, mountPath: /v}]}]", "needs a volume named `v`"),
        ("containers: [{name: x, image: x, readinessProbe: {periodSeconds: 1}}]", "handler"),
        ("containers: [{name: x, image: x, resources: {requests: {cpu: 2}, limits: {cpu: 1}}}]", "above its limit"),
        ("metadata: [{labels: {a: 'not valid'}}]", "not a valid label value"),
        ("metadata: [{patchPolicy: Overwrite, labels: {app: other}}]", "selector needs app=web"),
    ];
    for (template, message) in faults {
        let input = WEB.to_owned() + &decoration("d", &format!("template: {{{template}}}"));
        assert_has(&pipe("inject", &input).refused("invalid-result"), message);
        pipe("inject --no-verify", &input).ok();
    }
}

#[test]
fn a_fault_that_was_there_before_is_not_injections() {
    let broken = deployment("", "containers: [{name: app}]") + &mesh();
    pipe("inject", &broken).clean();
    pipe("pods", &broken).refused("invalid-result");
}

#[test]
fn the_record_counts_towards_the_size_of_annotations() {
    let nearly_full = WEB
        .replace("  name: web\n", &format!("  name: web\n  annotations: {{a: {}}}\n", "x".repeat((256 << 10) - 100)));
    assert_has(&pipe("inject", nearly_full + &mesh()).refused("invalid-result"), "256 KiB");
}

#[test]
fn a_field_of_the_wrong_type_is_never_overwritten() {
    let input = deployment("", &format!("{APP}, volumes: {{name: v}}")) + &mesh();
    assert_has(&pipe("inject", input).refused("invalid-workload"), "spec.template.spec.volumes");
}

#[test]
fn a_sidecar_may_share_a_statefulsets_claim() {
    let stateful = workload(
        "apps/v1 StatefulSet",
        "volumeClaimTemplates: [{metadata: {name: data}}]",
        "containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]",
    );
    let result = pipe(
        "inject",
        stateful + &set("backup", "containers: [{name: backup, image: b, shareVolumePolicy: {type: enabled}}]"),
    )
    .object();
    assert_eq!(
        result["spec"]["template"]["spec"]["containers"][0]["volumeMounts"],
        json!([{"name": "data", "mountPath": "/data"}])
    );
}

#[test]
fn as_released_drops_what_upstream_drops() {
    let input = collaset("", APP)
        + &decoration("d", "template: {initContainers: [{name: i, image: i, restartPolicy: Always}]}");
    let restart_policy = |flags: &str| {
        pipe(flags, &input).object()["spec"]["template"]["spec"]["initContainers"][0]["restartPolicy"].clone()
    };
    assert_eq!([restart_policy("inject"), restart_policy("inject --as-released")], [json!("Always"), json!(null)]);
    let not_a_collaset = WEB.to_owned() + &decoration("d", &format!("template: {{{PROXY}}}"));
    assert_eq!(pipe("inject --as-released", &not_a_collaset).ok(), WEB);
    assert_has(&pipe("inject", &not_a_collaset).ok(), "name: proxy");
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    let sandbox = Sandbox::with(&[("a.yaml", &(WEB.repeat(500) + &mesh()))]);
    assert_eq!(
        sandbox.shell("{ podgraft inject a.yaml; echo $? >status; } | head -c 1 >/dev/null; cat status").clean(),
        "0\n"
    );
}
