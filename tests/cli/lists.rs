//! A List is read item by item, and means what it would as one document.

use serde_json::{Value, json};

use crate::fixtures::*;
use crate::sandbox::{assert_has, documents, each, pipe};

fn list(objects: &[&str]) -> Value {
    json!({"apiVersion": "v1", "items": documents(&objects.concat()), "kind": "List", "metadata": {"resourceVersion": ""}})
}

fn spellings(list: &Value) -> [String; 5] {
    let yaml = document(list);
    [format!("{list}"), format!("{list:#}\n"), yaml.replace('\n', "\r\n"), yaml.replace("\n- ", "\n# next\n\n- "), yaml]
}

#[test]
fn policies_leave_it_wherever_they_stand() {
    let mesh = &*mesh();
    for objects in [&[mesh, WEB, WEB][..], &[WEB, mesh, WEB], &[WEB, WEB, mesh], &[mesh]] {
        let left = vec!["Deployment"; objects.len() - 1];
        for text in spellings(&list(objects)) {
            for flags in ["", "-o yaml", "-o json"] {
                let printed = pipe(&format!("inject {flags}"), &text).ok();
                let result = documents(&printed).remove(0);
                assert!(result["items"].is_array() && result["kind"] == "List", "{printed}");
                assert_eq!(
                    (each(&result["items"], "kind"), printed.matches("proxy:1").count()),
                    (left.clone(), left.len())
                );
                assert_eq!(
                    printed.matches("# next").count(),
                    if flags == "-o json" { 0 } else { text.matches("# next").count() }
                );
            }
        }
    }
}

#[test]
fn the_laws_hold_for_it() {
    for text in spellings(&list(&[WEB, &pod("name: a", APP), WEB])) {
        crate::inject::lawful(text, &mesh(), "");
    }
}

#[test]
fn items_that_depend_on_each_other_are_read_together() {
    let item = |data: &str| format!("- apiVersion: v1\n  kind: ConfigMap\n  data: {data}\n");
    let read = |items: String| {
        pipe("uninject -o json", format!("apiVersion: v1\nkind: List\nitems:\n{items}")).json()["items"].take()
    };
    assert_eq!(read(item("&shared {a: b}") + &item("*shared"))[1]["data"], json!({"a": "b"}));
    assert_eq!(read(item("{a: 'one\n- two'}"))[0]["data"], json!({"a": "one - two"}));
}

#[test]
fn a_fault_in_an_item_has_its_place() {
    let text = document(&list(&[&WEB.repeat(200), &set("mesh", "containers: [{name: proxy, imag: p}]")]));
    let line = text.lines().position(|line| line.contains("imag: p")).unwrap() + 1;
    assert_has(&pipe("validate", &text).stdout, &format!("<stdin>:{line}:"));
    assert_has(&pipe("inject", text.replace("imag: p", "imag: p: q")).refused("syntax"), &format!("<stdin>:{line}:"));
}
