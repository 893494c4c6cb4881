//! `podgraft.yaml`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::fixtures::*;
use crate::sandbox::{BINARY, Sandbox, assert_has, pipe};

pub fn settings(spec: &str) -> String {
    format!("apiVersion: podgraft.dev/v1\nkind: Podgraft\nmetadata: {{name: podgraft}}\nspec: {{{spec}}}\n")
}

#[test]
fn it_is_found_upward_and_its_paths_start_where_it_is() {
    let config = settings("paths: [apps], policy: policies, exclude: [apps/old/], mark: true");
    let sandbox = Sandbox::with(&[
        ("podgraft.yaml", &config),
        ("apps/web.yaml", WEB),
        ("apps/old/web.yaml", WEB),
        ("policies/mesh.yaml", &mesh()),
    ]);
    let expected = pipe("inject --mark", WEB.to_owned() + &mesh()).ok();
    assert_eq!(sandbox.shell("cd apps/old; podgraft inject").clean(), expected);
    assert_has(&sandbox.pipe("inject", WEB.replace("name: web", "name: piped")).clean(), "name: piped");
}

#[test]
fn flags_win_over_it() {
    let policy =
        set("mesh", &format!("{PROXY}, namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: prod}}}}"));
    let sandbox = Sandbox::with(&[("podgraft.yaml", &settings("namespace: prod, allow: [no-match], strict: true"))]);
    assert_has(&sandbox.pipe("inject", WEB.to_owned() + &policy).clean(), "proxy");
    assert_eq!(sandbox.pipe("inject -n test", WEB.to_owned() + &policy).clean(), WEB);
}

#[test]
fn it_can_name_further_kinds() {
    let sandbox = Sandbox::with(&[(
        "other.yaml",
        &settings("workloads: [{group: serving.knative.dev, kind: Service, templates: [spec.template]}]"),
    )]);
    assert_has(
        &sandbox
            .pipe("inject --config other.yaml", workload("serving.knative.dev/v1 Service", "", APP) + &mesh())
            .clean(),
        "name: proxy",
    );
}

#[test]
fn a_fault_in_it_has_a_place_and_a_suggestion() {
    let faults = [
        ("sede: 1", "did you mean `seed`?"),
        ("seed: many", "spec.seed"),
        ("allow: [no-mach]", "did you mean `no-match`?"),
        ("ordering: fast", "`native`"),
    ];
    for (spec, message) in faults {
        let stderr = Sandbox::with(&[("podgraft.yaml", &settings(spec))]).pipe("inject", WEB).refused("config");
        assert!(stderr.contains("podgraft.yaml:4:8") && stderr.contains(message), "{stderr}");
    }
}

#[test]
fn a_pipe_that_stays_open_is_named_as_the_reason_for_waiting() {
    let sandbox =
        Sandbox::with(&[("podgraft.yaml", &settings("paths: [app.yaml]")), ("app.yaml", &(WEB.to_owned() + &mesh()))]);
    let mut command = sandbox.command(BINARY);
    let mut child =
        command.arg("inject").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (stdin, (keep_open, closing)) = (child.stdin.take(), mpsc::channel::<()>());
    // The deadline turns silence into a failure rather than a hang.
    thread::spawn(move || drop((closing.recv_timeout(Duration::from_secs(120)), stdin)));
    let first_line = BufReader::new(child.stderr.take().unwrap()).lines().next();
    drop(keep_open);
    assert_has(&first_line.unwrap().unwrap(), "waiting for standard input");
    assert_has(&String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap(), "name: proxy");
}
