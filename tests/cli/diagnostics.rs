//! Errors and warnings: their causes, places and formats.

use serde_json::{Value, json};

use crate::fixtures::*;
use crate::revisions::{version, workloads};
use crate::sandbox::{Sandbox, assert_has, each, pipe};

#[test]
fn each_mistake_gets_its_warning_and_no_other() {
    let proxy = |more: &str| set("mesh", &format!("containers: [{{name: proxy, image: 'proxy:1', {more}}}]"));
    let with = |more: &str| set("mesh", &format!("{PROXY}, {more}"));
    let partial = |update: &str| {
        version(
            2,
            &format!(
                "injectionStrategy: {{revision: {{customVersion: v1, policy: Partial}}}}, updateStrategy: {{{update}}}"
            ),
        )
    };
    let patch = |template: &str| decoration("d", &format!("template: {{{template}}}"));
    let web = WEB.to_owned();
    let colla = |pod_spec: &str| collaset("", &format!("{APP}, {pod_spec}"));
    let terms = "nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]";
    let cases = [
        ("unknown-field", web.clone() + &proxy("imagePullPolcy: Always")),
        ("newer-field", web.clone() + &proxy("lifecycle: {stopSignal: SIGINT}")),
        ("ignored-namespace", web.clone() + &with("namespace: prod")),
        ("unknown-value", web.clone() + &proxy("upgradeStrategy: {upgradeType: hot}")),
        (
            "native-rolling-update",
            web.clone() + &set("s", "initContainers: [{name: i, image: i, restartPolicy: Always}]"),
        ),
        ("selector-with-partition", web.clone() + &partial("partition: 10%, selector: {matchLabels: {a: b}}")),
        ("startup-probe-defaults", web.clone() + &proxy("startupProbe: {tcpSocket: {port: 1}}")),
        ("patch-whitelist", web.clone() + &with("patchPodMetadata: [{annotations: {a: b}}]")),
        ("self-pin", web.clone() + &version(2, "injectionStrategy: {revision: {customVersion: v2}}")),
        ("ineffective-canary", web.clone() + &partial("partition: 3")),
        ("ineffective-canary", web.clone() + &partial("partition: 50%, paused: true")),
        ("ineffective-canary", web.clone() + &with("updateStrategy: {partition: 50%}")),
        (
            "suspect-expression",
            web.clone()
                + &proxy("resourcesPolicy: {targetContainersMode: sum, resourcesExpr: {requests: {memory: 64MB}}}"),
        ),
        ("no-match", web.clone() + &with("selector: {matchLabels: {app: other}}")),
        ("unknown-kind", web.clone() + &workload("serving.knative.dev/v1 Service", "", APP) + &mesh()),
        ("unknown-kind", web.clone() + &mesh() + &mesh().replace("SidecarSet", "Sidecarset")),
        (
            "unknown-namespace",
            web.clone() + &with("namespaceSelector: {matchExpressions: [{key: a, operator: DoesNotExist}]}"),
        ),
        ("skipped-namespace", WEB.replace("name: web", "name: web\n  namespace: kube-system") + &mesh()),
        (
            "per-pod-selector",
            web.clone()
                + &with("selector: {matchExpressions: [{key: pod-template-hash, operator: NotIn, values: [a]}]}"),
        ),
        ("replaces-container", web.clone() + &set("s", APP)),
        (
            "shadowed-volume",
            colla("volumes: [{name: v}]")
                + &set(
                    "s",
                    "containers: [{name: s, image: s, volumeMounts: [{name: v, mountPath: /v}]}], volumes: [{name: v, secret: {secretName: s}}]",
                ),
        ),
        ("job-sidecar", pod("name: test, annotations: {helm.sh/hook: test}", APP) + &mesh()),
        (
            "priority-as-label",
            WEB.replace(
                "        app: web",
                "        app: web\n        apps.kruise.io/container-launch-priority: Ordered",
            ) + &mesh(),
        ),
        ("ignored-text", web.clone() + "...\nkind: Service\n" + &mesh()),
        ("not-collaset", web.clone() + &patch(PROXY)),
        (
            "field-ref-api-version",
            colla("")
                + &patch("primaryContainers: [{env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}]"),
        ),
        ("name-without-by-name", colla("") + &patch("primaryContainers: [{name: app, image: x}]")),
        (
            "lost-entry",
            colla("tolerations: [{key: k, effect: NoSchedule}]") + &patch("tolerations: [{key: k, effect: NoExecute}]"),
        ),
        (
            "patches-sidecar",
            colla("") + &decoration("a", &format!("template: {{{PROXY}}}")) + &patch("primaryContainers: [{image: x}]"),
        ),
        (
            "first-writer-wins",
            colla("initContainers: [{name: i, image: a}]") + &patch("initContainers: [{name: i, image: b}]"),
        ),
        (
            "wider-affinity",
            colla(&format!(
                "affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {{{terms}}}}}}}"
            )) + &patch(&format!("affinity: {{{terms}}}")),
        ),
        (
            "array-replaced",
            pod("name: a, annotations: {a: '[1]'}", APP)
                + &patch("metadata: [{patchPolicy: MergePatchJson, annotations: {a: '[2]'}}]"),
        ),
    ];
    let sandbox = Sandbox::with(&[("old.yaml", &version(1, ""))]);
    for (code, input) in cases {
        assert_eq!(sandbox.pipe("inject --history old.yaml", &input).exits(0).warnings(), [code]);
        sandbox.pipe("inject --history old.yaml --strict", &input).refused(code);
        sandbox
            .pipe(&format!("inject --history old.yaml --strict --allow {code} --allow canary-share"), &input)
            .clean();
    }
}

#[test]
fn a_policy_that_is_baked_and_kept_warns_unless_it_leaves_marked_templates_out() {
    assert_eq!(pipe("inject --keep-policies", WEB.to_owned() + &mesh()).warnings(), ["baked-and-kept"]);
    let careful = set(
        "mesh",
        &format!("{PROXY}, selector: {{matchExpressions: [{{key: podgraft.dev/baked, operator: DoesNotExist}}]}}"),
    );
    assert_has(
        &pipe("inject --keep-policies --mark", WEB.to_owned() + &careful).clean(),
        "podgraft.dev/baked: \"true\"",
    );
}

#[test]
fn many_workloads_with_one_cause_give_one_warning_with_a_count() {
    let run = pipe("inject --diagnostics json", workloads(0..1000) + &set("s", APP));
    let findings: Value = serde_json::from_str(&run.stderr).unwrap();
    assert_eq!((each(&findings, "code"), &findings[0]["count"]), (vec!["replaces-container"], &json!(1000)));
}

const FAULTY: &str = "apiVersion: apps.kruise.io/v1beta1
kind: SidecarSet
metadata:
  name: mesh
spec:
  selector: {}
  containers:
    - name: proxy
      imag: proxy:1
      env:
        - name: DEBUG
          value: on
";

#[test]
fn validate_reports_everything_at_once_in_each_format() {
    let sandbox = Sandbox::with(&[("mesh.yaml", FAULTY)]);
    insta::assert_snapshot!("validate_text", sandbox.run("validate mesh.yaml"));
    insta::assert_snapshot!("validate_github", sandbox.run("validate mesh.yaml --diagnostics github"));
    let findings: Value = serde_json::from_str(&sandbox.run("validate mesh.yaml -o json").exits(1).stdout).unwrap();
    assert_eq!(
        each(&findings, "path"),
        ["spec.containers[0].env[0].value", "spec.selector", "spec.containers[0].image", "spec.containers[0].imag"]
    );
    assert_eq!(
        [&findings[0]["file"], &findings[0]["line"], &findings[0]["column"]],
        [&json!("mesh.yaml"), &json!(12), &json!(11)]
    );
    assert_eq!(sandbox.pipe("validate -o json", mesh()).json(), json!([]));
    sandbox.pipe("validate", "a: [").refused("syntax");
}

#[test]
fn unreadable_input_is_named_for_its_cause_with_its_place() {
    let cases = [
        ("helm-template", WEB.replace("app:1", "{{ .Values.image }}"), "17:9", "helm template"),
        ("syntax", WEB.replace("  replicas", "\treplicas"), "7:1", "not tabs"),
        ("syntax", WEB.replace("  replicas", "<<<<<<< HEAD\n  replicas"), "7:1", "merge conflict"),
        ("syntax", WEB.replace("replicas: 2", "..."), "7:3", "example left out"),
        ("syntax", "{\"kind\": \"List\", \"apiVersion\": \"v1\"}\n{\"a\": }".into(), "2:7", "invalid JSON"),
        ("syntax", "a: [!b, c]\n".into(), "1:5", "tag"),
        ("syntax", format!("```yaml\n{}```\n", &WEB[4..]), "1:1", "Markdown"),
        ("syntax", WEB.replace("kind: ", "kind:\u{a0}"), "3:1", "no-break space"),
        ("syntax", "// note\n{\"kind\": \"List\"}".into(), "1:1", "`//` comments"),
        ("syntax", WEB.to_owned() + &mesh()[4..], "18:1", "without a `---` line"),
        ("encoding", "a: b\n\0".into(), "2:1", "NUL"),
    ];
    for (code, input, place, cause) in cases {
        let stderr = pipe("inject", input).refused(code);
        assert!(stderr.contains(&format!("<stdin>:{place}")) && stderr.contains(cause), "{stderr}");
    }
}

#[test]
fn every_unreadable_document_is_reported_once() {
    let stderr = pipe("inject", ["a: [\n", &mesh(), "---\nkind: 'SidecarSet\n"].concat()).refused("syntax");
    assert_eq!(stderr.matches("error[").count(), 2, "{stderr}");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let hostile =
        WEB.replace("name: web", "name: \"w\\e[2J\\u009b\"") + &set("s", APP).replace("spec:", "\"x\\e[2J\": 1\nspec:");
    let sandbox = Sandbox::with(&[("a\u{1b}[2J.yaml", &hostile), ("empty/none.yaml", "")]);
    for command in [
        "inject --check .",
        "explain .",
        "explain . -o json",
        "validate .",
        "validate . -o json",
        "validate . --diagnostics github",
        "plan --from empty .",
        "plan --from empty . -o json",
        "plan --from empty . -o markdown",
    ] {
        let run = sandbox.run(command);
        assert!(run.status < 2 && !run.to_string().contains(['\u{1b}', '\u{9b}']), "{command}: {run}");
    }
    assert!(!pipe("inject", "a: \u{1b}[2J\n").refused("syntax").contains('\u{1b}'));
}

#[test]
fn colour_is_for_terminals_or_on_request() {
    assert_has(&pipe("inject --color always", "a: [").stderr, "\u{1b}[");
    assert!(!pipe("inject", "a: [").stderr.contains('\u{1b}'));
}

#[test]
fn the_log_file_gets_what_stderr_does() {
    let sandbox = Sandbox::new();
    let stderr = sandbox.pipe("inject --log-file log", "a: [").refused("syntax");
    assert_eq!(sandbox.read("log"), stderr);
    sandbox.run("inject --log-file=log --sed 1").exits(2);
    assert_has(&sandbox.read("log"), "--sed");
}

#[test]
fn two_versions_of_one_policy_are_an_error_and_two_copies_are_not() {
    pipe("inject", [WEB, &version(1, ""), &version(2, "")].concat()).refused("duplicate-policy");
    pipe("inject", [WEB, &mesh(), &mesh()].concat()).clean();
}
