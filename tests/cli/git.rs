//! `--from-rev` reads both sides by one set of rules, and a hook uses only what git tracks.

use crate::fixtures::*;
use crate::sandbox::{Sandbox, assert_has, each};
use crate::settings::settings;

const COMMIT: &str = "git add -f . && git commit -qm change";
const PLAN: &str = "podgraft plan --from-rev HEAD --model rendered -o json -q";

fn named(name: &str) -> String {
    WEB.replace("name: web", &format!("name: {name}"))
}

fn repository() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("repo/apps/web.yaml", WEB),
        ("repo/apps/ignored.yaml", &named("ignored")),
        ("repo/apps/sparse/far.yaml", &named("far")),
        ("repo/.gitignore", "ignored.yaml\n"),
        ("repo/shared/linked.yaml", &named("linked")),
        ("repo/shared/odd.txt", &named("odd")),
        ("repo/v1/mesh.yaml", &mesh()),
        ("repo/v2/mesh.yaml", &mesh().replace("proxy:1", "proxy:2")),
        ("outside/out.yaml", &named("out")),
        ("library/vendored.yaml", &named("vendored")),
    ]);
    let links = "ln -s ../shared apps/shared; ln -s ../shared/odd.txt apps/odd.yaml; ln -s ../../outside apps/outside; ln -s v1 current";
    let submodule = "git -c protocol.file.allow=always submodule -q add \"$PWD/../library\" apps/vendor";
    sandbox
        .shell(&format!("cd library; git init -q; {COMMIT}; cd ../repo; git init -q; {links}; {submodule}; {COMMIT}"))
        .ok();
    sandbox
}

/// The workloads that the plan changes, after `script`.
fn changed(sandbox: &Sandbox, script: &str) -> Vec<String> {
    let plan = sandbox.shell(&format!("cd repo; {script}")).json();
    let subjects = crate::sandbox::items(&plan["rollouts"]).iter().map(|rollout| rollout["subject"].clone()).collect();
    each(&subjects, "name").into_iter().map(String::from).collect()
}

#[test]
#[ignore = "needs git"]
fn a_clean_tree_has_no_changes_however_it_is_laid_out() {
    let sandbox = repository();
    for script in [
        format!("{PLAN} apps -p current"),
        format!("cd apps; GIT_DIR=.git GIT_INDEX_FILE=.git/index {PLAN} . -p ../current"),
        format!("export GIT_DIR=$PWD/.git; cd apps; {PLAN} . -p ../current"),
        format!(
            "git sparse-checkout set --no-cone '/*' '!/apps/sparse'; test ! -e apps/sparse; {PLAN} apps -p current"
        ),
        format!("git submodule -q deinit apps/vendor; {PLAN} apps -p current"),
    ] {
        assert_eq!(changed(&sandbox, &script), [""; 0], "{script}");
    }
    assert_eq!(sandbox.shell("cd repo; git status --porcelain").ok(), "");
}

#[test]
#[ignore = "needs git"]
fn a_change_behind_a_link_or_in_a_submodule_is_seen() {
    let sandbox = repository();
    let edit = "sed -i.bak s/app:1/app:2/ shared/linked.yaml shared/odd.txt apps/vendor/vendored.yaml";
    assert_eq!(changed(&sandbox, &format!("{edit}; {PLAN} apps -p current")), ["linked", "odd", "vendored"]);
    assert_eq!(changed(&sandbox, &format!("ln -sfn v2 current; {PLAN} apps/web.yaml -p current")), ["web"]);
    assert_eq!(
        changed(&sandbox, &format!("git checkout -q .; git rm -qf apps/vendor; {PLAN} apps -p current")),
        ["vendored"]
    );
}

#[test]
#[ignore = "needs git"]
fn a_change_that_is_not_checked_out_is_an_error() {
    let sandbox = repository();
    let script = format!(
        "cd repo; echo '# edit' >>apps/sparse/far.yaml; {COMMIT}; git sparse-checkout set --no-cone '/*' '!/apps/sparse'"
    );
    assert_has(
        &sandbox.shell(&format!("{script}; podgraft plan --from-rev HEAD~ apps")).refused("io"),
        "apps/sparse/far.yaml",
    );
}

#[test]
#[ignore = "needs git"]
fn a_hook_uses_no_untracked_file() {
    let sandbox = Sandbox::with(&[
        ("podgraft.yaml", &settings("paths: apps, policy: policies")),
        ("apps/web.yaml", WEB),
        ("policies/mesh.yaml", &mesh()),
    ]);
    sandbox.shell(&format!("git init -q; {COMMIT}")).ok();
    sandbox.write("policies/draft.yaml", set("draft", "containers: [{name: debug, image: d}]"));
    sandbox.write("apps/draft.yaml", named("draft"));
    let hook = "PRE_COMMIT=1 podgraft inject --in-place --prune";
    sandbox.shell(hook).clean();
    assert_eq!(
        (sandbox.read("apps/web.yaml").contains("debug"), sandbox.read("apps/draft.yaml")),
        (false, named("draft"))
    );
    assert_has(&sandbox.shell(&format!("{hook} -p policies/draft.yaml")).refused("usage"), "git add");
    sandbox.shell(&format!("git add policies; {hook}")).clean();
    assert_has(&sandbox.read("apps/web.yaml"), "debug");
}
