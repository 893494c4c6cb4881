//! Past each limit in docs/limits.md there is a clear refusal, within a 4 GB address space.

use crate::fixtures::*;
use crate::sandbox::{Sandbox, assert_has};

#[track_caller]
fn assert_refused(input: &str, command: &str, code: &str, message: &str) {
    let sandbox = Sandbox::with(&[("input", input)]);
    let cap = if cfg!(target_os = "linux") { "ulimit -v 4000000;" } else { "" };
    assert_has(&sandbox.shell(&format!("{cap} {command}")).refused(code), message);
}

#[test]
fn endless_and_oversized_input() {
    assert_refused("", "podgraft inject </dev/zero", "encoding", "NUL");
    assert_refused("", "podgraft inject </dev/urandom", "encoding", "<stdin>");
    assert_refused(
        "",
        "dd if=/dev/null of=input bs=1048576 seek=3000 2>/dev/null; podgraft inject input",
        "limit",
        "2 GiB",
    );
    assert_refused(&format!("a: {}\n", "x".repeat(64 << 20)), "podgraft uninject input", "limit", "64 MiB");
    assert_refused(&"---\n".repeat(1_000_002), "podgraft inject input", "limit", "documents");
}

#[test]
fn too_many_nodes() {
    assert_refused(&format!("a: [{}]\n", "a,".repeat(4_000_000)), "podgraft uninject input", "limit", "nodes");
}

#[test]
fn deep_nesting() {
    for input in
        ["[".repeat(50_000), "- ".repeat(50_000), format!("{}1{}", "{\"a\":".repeat(50_000), "}".repeat(50_000))]
    {
        assert_refused(&input, "podgraft inject input", "limit", "256 levels");
    }
    let chain: String = (1..300).map(|level| format!("a{level}: &a{level} [*a{}]\n", level - 1)).collect();
    assert_refused(
        &format!("a0: &a0 [{}]\n{chain}", "x,".repeat(20))
            .replace("a0: &a0", &format!("b: [{}]\na0: &a0", "x,".repeat(2000))),
        "podgraft inject input",
        "limit",
        "256 levels",
    );
    let deepest = WEB.to_owned() + &format!("x: {}{}\n", "[".repeat(255), "]".repeat(255));
    assert_has(&Sandbox::new().pipe("inject -o json", deepest + &mesh()).clean(), "proxy");
}

#[test]
fn alias_bombs() {
    let levels: String =
        (1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1)).collect();
    assert_refused(&format!("a0: &a0 x\n{levels}"), "podgraft inject input", "limit", "aliases");
    assert_refused(
        &format!("a: &a {}\nb: [{}]\n", "x".repeat(100_000), "*a,".repeat(10_000)),
        "podgraft inject input",
        "limit",
        "aliases",
    );
}

#[test]
fn deep_expressions() {
    let policy = format!(
        "containers: [{{name: p, image: p, resourcesPolicy: {{targetContainersMode: sum, resourcesExpr: {{limits: {{cpu: '{}'}}}}}}}}]",
        "(".repeat(100_000)
    );
    assert_refused(&(WEB.to_owned() + &set("s", &policy)), "podgraft inject input", "invalid-policy", "64 levels");
    let long = "x".repeat(100_000);
    for input in [set("s", &policy), set(&long, PROXY), set("s", &format!("{PROXY}, ? {long} : 1"))] {
        for format in ["text", "json"] {
            let run = Sandbox::new().pipe(&format!("validate --strict --diagnostics {format}"), &input).exits(1);
            assert!(run.stdout.len() < 6000, "{}", run.stdout.len());
        }
    }
}

#[test]
fn too_many_replicas() {
    let input = deployment("replicas: 2000000000", APP) + &mesh();
    for command in ["pods input", "plan --from input input", "inject input --plan plan.json"] {
        assert_refused(&input, &format!("podgraft {command}"), "limit", "200000 replicas");
    }
    assert_has(&Sandbox::new().pipe("inject", input).clean(), "proxy");
}

#[test]
fn the_limits_on_a_document_apply_to_each_item_of_a_list() {
    let item = format!(
        "- {{apiVersion: v1, kind: ConfigMap, metadata: {{name: c}}, data: {{a: '{}'}}}}\n",
        "x".repeat(33 << 20)
    );
    let list = format!("apiVersion: v1\nitems:\n{item}{item}kind: List\n");
    assert!(Sandbox::new().pipe("uninject", &list).clean() == list);
}
