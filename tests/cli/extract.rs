//! `podgraft extract`.

use serde_json::{Value, json};

use crate::fixtures::*;
use crate::sandbox::{Sandbox, assert_has, documents, each};
use crate::settings::settings;

const EXTRACT: &str = "extract --container proxy --to sidecars/proxy.yaml --in-place";
const OWN: &str = "{name: app, image: 'app:1', volumeMounts: [{name: shared, mountPath: /s}]}";
const VOLUMES: &str = "volumes: [{name: shared, emptyDir: {}}, {name: certs, secret: {secretName: certs}}]";
const ENV: &str = "env: [{name: A, value: a}, {name: B, value: b}]";

fn proxy(fields: &str) -> String {
    format!(
        "{{name: proxy, image: 'proxy:1', volumeMounts: [{{name: shared, mountPath: /s}}, {{name: certs, mountPath: /c}}], {fields}}}"
    )
}

/// One Deployment for each Pod spec, named and labelled `app0`, `app1` and so on.
fn tree(specs: &[String], setting: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("podgraft.yaml", &settings(&format!("paths: apps, policy: sidecars, {setting}")))]);
    for (number, spec) in specs.iter().enumerate() {
        sandbox.write(&format!("apps/{number}.yaml"), deployment("", spec).replace(": web", &format!(": app{number}")));
    }
    sandbox
}

fn templates(text: &str) -> Vec<Value> {
    documents(text).iter().map(|workload| workload["spec"]["template"].clone()).collect()
}

fn sources(sandbox: &Sandbox) -> String {
    sandbox.shell("cat apps/*").ok()
}

#[test]
fn every_form_comes_back_and_nothing_restarts() {
    let forms = [
        ENV,
        "env: [{name: A, value: a}, {name: B, value: b}], resources: {limits: {memory: 1Gi}}",
        ENV,
        "env: [{name: B, value: other}]",
        "env: [{name: B, value: b}, {name: A, value: a}, {name: C, value: $(A)}]",
        "env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: B}]",
        "args: [x]",
    ];
    let as_container = |form: &str| format!("containers: [{OWN}, {}], {VOLUMES}", proxy(form));
    let as_init = |form: &str| format!("containers: [{OWN}], initContainers: [{}], {VOLUMES}", proxy(form));
    let as_native = |form: &str| as_init(&format!("restartPolicy: Always, {form}"));
    for mut specs in [forms.map(as_container).to_vec(), forms.map(as_init).to_vec(), forms.map(as_native).to_vec()] {
        specs.push(APP.into());
        let sandbox = tree(&specs, "standalone: true");
        let before = sources(&sandbox);
        assert_has(
            &sandbox.run(EXTRACT).exits(0).stderr,
            "7 workloads their containers and volumes back; 0 would restart",
        );
        assert_eq!(templates(&sandbox.run("inject --strict").clean()), templates(&before));

        let stripped = sources(&sandbox);
        assert!(!stripped.contains("proxy:1") && !stripped.contains("secretName"), "{stripped}");
        assert_eq!(stripped.matches("podgraft.dev/override").count(), 5);
        assert_eq!(each(&documents(&sandbox.read("sidecars/proxy.yaml"))[0]["spec"]["volumes"], "name"), ["certs"]);
    }
}

#[test]
fn it_adds_a_label_where_none_selects_exactly_and_says_what_restarts() {
    for setting in ["standalone: true", "standalone: false"] {
        let sandbox = tree(&[format!("containers: [{}, {OWN}], {VOLUMES}", proxy(ENV))], setting);
        sandbox.write("apps/1.yaml", deployment("", APP).replace("app: web", "app: app0"));
        let before = sources(&sandbox);
        let printed = sandbox.run("extract --container proxy -p apps/1.yaml").exits(0);
        assert_has(&printed.stderr, "Deployment app0 in apps/0.yaml: restarts");
        assert_eq!(
            documents(&printed.stdout)[0]["spec"]["selector"],
            json!({"matchLabels": {"sidecar.podgraft.dev/proxy": "true"}})
        );
        assert_eq!(sources(&sandbox), before);

        sandbox.run(EXTRACT).ok();
        let names = |template: &Value| each(&template["spec"]["containers"], "name").join(" ");
        assert_eq!(Vec::from_iter(templates(&sandbox.run("inject").clean()).iter().map(names)), ["proxy app", "app"]);
    }
}

#[test]
fn the_comments_of_the_commonest_copy_move_to_the_policy() {
    let pasted = "      # Talks to the mesh.\n      - name: proxy\n        image: proxy:1 # pinned\n";
    let sandbox = tree(&[], "standalone: true");
    sandbox.write("apps/a.yaml", WEB.to_owned() + pasted);
    sandbox.write("apps/b.yaml", WEB.to_owned() + &pasted.replace("pinned", "do not bump"));
    assert_has(&sandbox.run(EXTRACT).exits(0).stderr, "the comment `# do not bump` goes with this copy");
    assert_eq!(sources(&sandbox), WEB.repeat(2));
    assert_has(
        &sandbox.read("sidecars/proxy.yaml"),
        "  # Talks to the mesh.\n  - name: proxy\n    image: proxy:1 # pinned\n",
    );
}

#[test]
fn without_a_proof_it_changes_nothing_and_says_why() {
    let last = "containers: [{name: app, image: a}, {name: proxy, image: p}]";
    for (odd, why) in [
        ("containers: [{name: proxy, image: p}, {name: app, image: a}]", "would go from proxy, app to app, proxy"),
        (
            "containers: [{name: app, image: a}], initContainers: [{name: proxy, image: p}]",
            "is under `initContainers` here",
        ),
        ("containers: [{name: proxy, image: p}]", "only container"),
    ] {
        let sandbox = tree(&[last.into(), last.into(), odd.into()], "standalone: true");
        let before = sources(&sandbox);
        let stderr = sandbox.run(EXTRACT).refused("not-extractable");
        assert!(stderr.contains(why) && stderr.contains("Deployment app2"), "{stderr}");
        assert!(sources(&sandbox) == before && !sandbox.path("sidecars").exists());
    }
    let sandbox = tree(&[last.into()], "standalone: true");
    assert_has(
        &sandbox.run(&EXTRACT.replace("container proxy", "container proxi")).refused("usage"),
        "did you mean `proxy`?",
    );
    sandbox.write("sidecars/proxy.yaml", "# mine\n");
    sandbox.run(EXTRACT).refused("usage");
}

#[test]
fn it_refuses_where_an_overlay_changes_the_sidecar() {
    let patch = "patches: [{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: proxy, tty: true}]}}}}'}]";
    for (overlay, is_refused) in
        [(patch, true), ("images: [{name: proxy, newTag: '2'}]", true), ("images: [{name: app, newTag: '2'}]", false)]
    {
        let sandbox = Sandbox::with(&[
            ("podgraft.yaml", &settings("kustomize: prod, policy: sidecars, standalone: true")),
            ("base/web.yaml", &format!("{WEB}      - {{name: proxy, image: 'proxy:1'}}\n")),
            ("base/kustomization.yaml", "resources: [web.yaml]"),
            ("prod/kustomization.yaml", &format!("resources: [../base]\n{overlay}")),
        ]);
        let run = sandbox.run(EXTRACT);
        assert_eq!(run.stderr.contains("error[overlay-conflict]"), is_refused, "{run}");
        assert_eq!(sandbox.read("base/web.yaml") == WEB, !is_refused);
    }
}
