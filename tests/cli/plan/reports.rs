//! The plan's four formats.

use crate::fixtures::*;
use crate::revisions::version;
use crate::sandbox::{assert_has, documents};

fn hot(tag: u8, more: &str) -> String {
    set(
        "mesh",
        &format!(
            "containers: [{{name: mesh, image: 'mesh:{tag}', upgradeStrategy: {{upgradeType: HotUpgrade, hotUpgradeEmptyImage: 'empty:1'}}}}], {more}"
        ),
    )
}

fn report(format: &str) -> String {
    let present = running(&(deployment("replicas: 4", APP) + &hot(1, "")), |_| true) + &hot(1, "");
    plan(&present, &hot(2, "updateStrategy: {partition: 1, maxUnavailable: 50%}"), &format!("-q {format}")).clean()
}

#[test]
fn each_format() {
    insta::assert_snapshot!("text", report(""));
    insta::assert_snapshot!("markdown", report("-o markdown"));
    insta::assert_snapshot!("yaml", report("-o yaml"));
    assert_eq!(documents(&report("-o yaml")), documents(&report("-o json")));
    assert_has(&report("--color always"), "\u{1b}[");
}

#[test]
fn ten_thousand_waves_fit_on_a_screen() {
    let text = plan(&(deployment("replicas: 10000", APP) + &version(1, "")), &version(2, ""), "").clean();
    assert!(text.lines().count() < 25 && text.contains("waves 9-9999"), "{text}");
}

#[test]
fn names_stay_text_in_markdown() {
    let named = |image: &str| {
        deployment("", &APP.replace("app:1", image)).replace("name: web", "name: \"a|<b>`[c](http://d)\\n# @e: ```\"")
    };
    let page = plan(&named("app:1"), &named("app:2"), "-o markdown").ok();
    assert_has(&page, "a\\|&lt;b&gt;\\`\\[c\\](http:\u{200b}//d)\\\\n#\u{200b} @\u{200b}e: \\`\\`\\`");
    assert_has(&page, "    section Deployment default/a__b___c__http_//d___ _e_ ___\n");
}
