//! Input that is unusual, or that has a fault with a known cause.

use serde_json::json;

use crate::fixtures::*;
use crate::sandbox::{Sandbox, assert_has, pipe};

const CONFIG_MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n";

#[test]
fn a_plain_scalar_may_end_in_a_colon_inside_a_flow_collection() {
    let read =
        pipe("uninject -o json", format!("{CONFIG_MAP}x: [0.0.0.0:, a::, {{k: v:}}, {{key:, b: c}}, x:]\n")).json();
    assert_eq!(read["items"][0]["x"], json!(["0.0.0.0:", "a::", {"k": "v:"}, {"key:": null, "b": "c"}, "x:"]));
    let source = WEB.replace("image: app:1", "image: app:1\n        args: [--listen, 0.0.0.0:]");
    assert_eq!(pipe("uninject", pipe("inject", source.clone() + &mesh()).clean()).clean(), source);
}

#[test]
fn a_fault_is_named_at_its_own_line() {
    for (text, code, place, cause) in [
        (
            format!("# Keep out!\n{CONFIG_MAP}note: 'wow!'\n# Really !\ndata: {{a: !x, b: c}}\n"),
            "syntax",
            ":7:11",
            "tag",
        ),
        (format!("Pulled: example.com/chart:1\nDigest: sha256:00\n---\n{CONFIG_MAP}"), "not-an-object", ":1:1", "Helm"),
        (format!("{CONFIG_MAP}data:\n  a: b\n  ... ...\n  c: d\n"), "syntax", ":6:3", "dots"),
        (format!("{CONFIG_MAP}... ...\ndata: {{}}\n"), "ignored-text", ":5:1", "dots"),
    ] {
        let stderr = pipe("uninject --strict", text).refused(code);
        assert!(stderr.contains(&format!("<stdin>{place}")) && stderr.contains(cause), "{stderr}");
    }
}

#[test]
fn a_file_mode_keeps_the_policys_octal_spelling() {
    let volumes = "volumes: [{name: v, secret: {secretName: s, defaultMode: 1, items: [{key: k, path: p, mode: 2}]}}]";
    let policy = set(
        "mesh",
        &format!(
            "containers: [{{name: p, image: p, ports: [{{containerPort: 288}}], volumeMounts: [{{name: v, mountPath: /v}}]}}], {volumes}"
        ),
    );
    let policy = policy.replace("Mode: 1", "Mode: 0440").replace("mode: 2", "mode: 0o400");
    let injected = pipe("inject", WEB.to_owned() + &policy).clean();
    for part in ["defaultMode: 0440", "mode: 0o400", "containerPort: 288"] {
        assert_has(&injected, part);
    }
    assert_has(&pipe("inject -o json", WEB.to_owned() + &policy).clean(), "\"defaultMode\": 288");
}

#[test]
fn a_kept_block_scalar_may_end_a_text_that_lost_its_final_line_break() {
    let source = format!("{WEB}        args:\n        - |+\n          echo a\n\n");
    let policy = set("mesh", "containers: [{name: proxy, image: p, podInjectPolicy: AfterAppContainer}]");
    assert_eq!(pipe("uninject", pipe("inject", source.clone() + &policy).clean().trim_end()).clean(), source);
}

#[test]
fn a_policy_file_without_a_policy_gets_a_note() {
    let sandbox = Sandbox::with(&[("web.yaml", WEB), ("mesh.yaml", &mesh()), ("other.yaml", CONFIG_MAP)]);
    assert_has(
        &sandbox.run("inject web.yaml -p mesh.yaml -p other.yaml --strict").exits(0).stderr,
        "note[no-policy]: other.yaml",
    );
}

#[test]
fn help_shows_only_the_flags_that_matter_and_the_others_are_accepted() {
    let sandbox = Sandbox::with(&[("web.yaml", WEB)]);
    assert!(
        sandbox.run("inject --help").ok().contains("--seed") && !sandbox.run("uninject --help").ok().contains("--seed")
    );
    assert_eq!(sandbox.run("uninject web.yaml --seed 1 --mark").clean(), WEB);
}

#[test]
fn a_pipe_of_several_mebibytes_arrives_whole() {
    let lines: String = (0..300_000).map(|number| format!("# {number}\n")).collect();
    let text = format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: large}}\n{lines}");
    // The second ends where a block does.
    for length in [text.len(), 2 << 20] {
        assert!(pipe("uninject", &text[..length]).ok() == text[..length]);
    }
}
