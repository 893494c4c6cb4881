//! Directory walks, `--in-place`, `--check`, `--output-dir` and `diff`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use crate::fixtures::*;
use crate::sandbox::{ROOT, Sandbox, assert_has, documents, files_below};

const SERVICE: &str = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n";

fn repository() -> Sandbox {
    Sandbox::with(&[("apps/web.yaml", WEB), ("apps/deep/service.yml", SERVICE), ("policies/mesh.yaml", &mesh())])
}

fn listing(sandbox: &Sandbox, directory: &str) -> Vec<String> {
    let root = sandbox.path(directory);
    files_below(&root).iter().map(|file| file.strip_prefix(&root).unwrap().display().to_string()).collect()
}

#[test]
fn a_walk_takes_only_manifests() {
    let sandbox = repository();
    let others = [
        (".gitignore", "ignored.yaml\n"),
        ("apps/ignored.yaml", WEB),
        ("apps/.hidden/web.yaml", WEB),
        ("apps/excluded/web.yaml", WEB),
        ("apps/values.yaml", "replicas: 3\n"),
        ("apps/tsconfig.json", "// comment\n{,}"),
        ("apps/patch.yaml", WEB),
        (
            "apps/kustomization.yaml",
            "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\npatches: [{path: patch.yaml}]\n",
        ),
        ("chart/Chart.yaml", "apiVersion: v2\nname: chart\n"),
        ("chart/templates/web.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {{ .Values.x }}\n"),
        ("policies/namespace.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n"),
    ];
    for (name, content) in others {
        sandbox.write(name, content);
    }
    let kinds: Vec<_> = documents(&sandbox.run("inject . -p policies --exclude excluded/").clean())
        .iter()
        .map(|object| object["kind"].clone())
        .collect();
    assert_eq!(kinds, ["Service", "Deployment"]);
    sandbox.write("apps/broken.yaml", "apiVersion: v1\nkind: Pod\nspec: [\n");
    assert_has(&sandbox.run("inject . -p policies").refused("syntax"), "apps/broken.yaml");
}

#[test]
fn in_place_keeps_modes_links_policies_and_unchanged_files() {
    let sandbox = repository();
    sandbox.write("elsewhere/real.yaml", WEB.to_owned() + &mesh());
    symlink("../elsewhere/real.yaml", sandbox.path("apps/link.yaml")).unwrap();
    fs::set_permissions(sandbox.path("apps/web.yaml"), Permissions::from_mode(0o640)).unwrap();
    let inode = || fs::metadata(sandbox.path("apps/deep/service.yml")).unwrap().ino();
    let before = inode();

    assert_eq!(sandbox.run("inject --check apps -p policies").exits(1).stdout, "apps/link.yaml\napps/web.yaml\n");
    assert_eq!(sandbox.read("apps/web.yaml"), WEB);
    assert_eq!(sandbox.run("inject --in-place apps -p policies").clean(), "");
    assert_eq!(sandbox.run("inject --check apps -p policies").clean(), "");
    assert_eq!(sandbox.read("elsewhere/real.yaml"), sandbox.read("apps/web.yaml") + &mesh());
    assert!(sandbox.path("apps/link.yaml").is_symlink());
    assert_eq!((fs::metadata(sandbox.path("apps/web.yaml")).unwrap().mode() & 0o777, inode()), (0o640, before));

    sandbox.run("uninject --in-place apps").clean();
    assert_eq!(sandbox.read("apps/web.yaml"), WEB);
}

#[test]
fn on_any_failure_no_file_changes() {
    type Obstruct = fn(&Sandbox);
    let obstacles: [(&str, Obstruct); 4] = [
        ("", |sandbox| sandbox.write("apps/z.yaml", WEB.replace("replicas: 2", "replicas: ["))),
        ("", |sandbox| fs::set_permissions(sandbox.path("apps/z.yaml"), Permissions::from_mode(0o444)).unwrap()),
        ("--plan apps/web.yaml/plan.json", |_| {}),
        ("--strict", |sandbox| sandbox.write("apps/z.yaml", job(APP))),
    ];
    for (flags, obstruct) in obstacles {
        let sandbox = repository();
        sandbox.write("apps/z.yaml", WEB);
        obstruct(&sandbox);
        assert_eq!(sandbox.run(&format!("inject --in-place apps -p policies {flags}")).exits(2).stdout, "");
        assert_eq!(sandbox.read("apps/web.yaml"), WEB);
        assert_eq!(listing(&sandbox, "apps"), ["deep/service.yml", "web.yaml", "z.yaml"]);
    }
}

/// A limit on file size fails a write midway, as a full disk does. Unless its signal is ignored, it kills the process there.
#[test]
fn a_full_disk_or_a_kill_leaves_every_file_whole() {
    for (trap, is_killed) in [("trap '' XFSZ;", false), ("", true)] {
        let sandbox = repository();
        sandbox.write("apps/z.yaml", WEB.repeat(100));
        let run = sandbox
            .shell(&format!("{trap} ulimit -c 0; ulimit -f 16; exec podgraft inject --in-place apps -p policies"));
        assert_eq!(run.status, if is_killed { -1 } else { 2 }, "{run}");
        assert_eq!((sandbox.read("apps/web.yaml"), sandbox.read("apps/z.yaml")), (WEB.into(), WEB.repeat(100)));
        sandbox.run("inject --in-place apps -p policies").clean();
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_failing_stdout_writes_no_plan() {
    let sandbox = repository();
    sandbox.shell("podgraft inject apps -p policies --plan plan.json >/dev/full").refused("io");
    assert!(!sandbox.path("plan.json").exists());
}

#[test]
fn an_output_directory_mirrors_the_tree_and_removes_only_its_own() {
    let sandbox = repository();
    sandbox.write("out/mine.yaml", SERVICE);
    let inject = "inject . --output-dir out";
    assert_has(&sandbox.run(&format!("{inject} --check")).exits(1).stdout, "out/apps/web.yaml\n");
    sandbox.run(inject).clean();
    assert_eq!(listing(&sandbox, "out"), [".podgraft-files", "apps/deep/service.yml", "apps/web.yaml", "mine.yaml"]);
    assert_eq!(sandbox.read("out/apps/web.yaml"), sandbox.run("inject apps/web.yaml policies").ok());
    sandbox.run(&format!("{inject} --check")).clean();

    fs::remove_file(sandbox.path("apps/deep/service.yml")).unwrap();
    sandbox.write("keep.txt", "");
    sandbox.write("out/.podgraft-files", sandbox.read("out/.podgraft-files") + "../keep.txt\n");
    assert_has(&sandbox.run(&format!("{inject} --check")).exits(1).stdout, "out/apps/deep/service.yml\n");
    sandbox.run(inject).clean();
    assert_eq!(listing(&sandbox, "out"), [".podgraft-files", "apps/web.yaml", "mine.yaml"]);
    assert!(sandbox.path("keep.txt").exists());
    sandbox.run("inject apps -p policies --output-dir apps").refused("usage");
}

#[test]
fn diff_shows_what_in_place_would_change() {
    let sandbox = repository();
    sandbox.run("inject --in-place").clean();
    assert_eq!(sandbox.run("diff .").clean(), "");
    sandbox.write("policies/mesh.yaml", mesh().replace("proxy:1", "proxy:2"));
    insta::assert_snapshot!(sandbox.run("diff ."));
}

#[test]
#[ignore = "needs git"]
fn git_applies_the_diff() {
    let sandbox = repository();
    for (name, content) in [
        ("crlf.yaml", WEB.replace('\n', "\r\n")),
        ("bom and space.yaml", format!("\u{feff}{WEB}")),
        ("unended\".yaml", WEB.trim_end().into()),
        ("many.yaml", WEB.repeat(40)),
    ] {
        sandbox.write(&format!("apps/{name}"), content);
    }
    sandbox.shell("git init -q; cp -R apps expected; podgraft inject --in-place expected -p policies").ok();
    sandbox.shell("podgraft diff ./apps -p policies | git apply --whitespace=nowarn; diff -r apps expected").ok();
}

#[test]
#[ignore = "needs git"]
fn a_diff_applies_from_any_directory() {
    for (made_in, applied_in) in [("apps/deep", "."), (".", "apps"), ("policies", "apps")] {
        let sandbox = repository();
        let top = sandbox.path("").display().to_string();
        let diff = format!("cd {made_in}; podgraft diff '{top}/apps' -p '{top}/policies'");
        sandbox.shell(&format!("git init -q; ({diff}) | (cd {applied_in}; git apply)")).ok();
        assert_has(&sandbox.read("apps/web.yaml"), "proxy:1");
    }
}

#[test]
fn a_plan_replaces_an_earlier_plan_and_nothing_else() {
    let others = [
        ("mesh.yaml", &*mesh()),
        ("kustomization.yaml", "resources: [app.yaml]\n"),
        ("README.md", "# Shop\n"),
        ("x.json", "{}"),
    ];
    let sandbox = Sandbox::with(&others);
    sandbox.write("app.yaml", WEB);
    for (name, content) in others {
        assert_has(&sandbox.run(&format!("inject app.yaml mesh.yaml --plan {name}")).refused("usage"), "not a plan");
        assert_eq!(sandbox.read(name), content);
    }
    for file in ["plan.yaml", "plan.json", "plan.md", "plan.txt"] {
        for flags in ["-p mesh.yaml", "-q", "-p mesh.yaml"] {
            sandbox.run(&format!("inject app.yaml {flags} --plan {file}")).clean();
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_plan_that_cannot_be_written_leaves_the_manifests() {
    let sandbox = repository();
    sandbox.run("inject --in-place apps -p policies --plan /dev/full").refused("io");
    assert_eq!(sandbox.read("apps/web.yaml"), WEB);
}

#[test]
fn a_mirror_holds_every_name_of_a_file_and_any_name() {
    let sandbox = repository();
    symlink("web.yaml", sandbox.path("apps/link.yaml")).unwrap();
    let odd = ["# one.yaml", "two\nlines.yaml", "100%.yaml"];
    for name in odd {
        sandbox.write(&format!("apps/{name}"), SERVICE);
    }
    let inject = "inject apps -p policies --output-dir out";
    sandbox.run(inject).clean();
    assert_eq!(sandbox.read("out/link.yaml"), sandbox.read("out/web.yaml"));
    let sample = fs::read_to_string(format!("{ROOT}/testdata/formats/files-list/encoded")).unwrap();
    assert_eq!(sandbox.read("out/.podgraft-files"), sample);

    sandbox.write("out/.podgraft-files", sample.replace('\n', "\r\n"));
    sandbox.run(&format!("{inject} --check")).clean();
    for name in odd {
        fs::remove_file(sandbox.path(&format!("apps/{name}"))).unwrap();
    }
    sandbox.run(inject).clean();
    assert_eq!(listing(&sandbox, "out"), [".podgraft-files", "deep/service.yml", "link.yaml", "web.yaml"]);

    sandbox.shell("cd apps; podgraft inject web.yaml -p ../policies --output-dir ../bare").clean();
    assert_eq!(listing(&sandbox, "bare"), [".podgraft-files", "web.yaml"]);
}

#[test]
fn a_mirror_replaces_only_its_own_files_and_follows_no_link() {
    for obstacle in [
        "echo mine >out/web.yaml",
        "ln -s ../mine/file out/web.yaml",
        "ln -s ../mine out/deep",
        "ln -s ../mine/file out/.podgraft-files",
    ] {
        let sandbox = repository();
        sandbox.shell(&format!("mkdir out mine; echo mine >mine/file; {obstacle}")).ok();
        let before = listing(&sandbox, "out");
        sandbox.run("inject apps -p policies --output-dir out").refused("usage");
        assert_eq!((listing(&sandbox, "out"), listing(&sandbox, "mine")), (before, vec!["file".into()]));
        assert_eq!(sandbox.read("mine/file"), "mine\n");
    }
}

/// A run reads its policies after its manifests, so a FIFO holds it between the read and the write.
#[test]
fn a_file_that_changes_during_a_run_is_not_overwritten() {
    let meanwhile = [
        "sed -i.bak s/app:1/app:2/ apps/z.yaml; rm apps/*.bak",
        "podgraft inject -i apps/z.yaml -p policies --owner other",
    ];
    for change in meanwhile {
        let sandbox = repository();
        sandbox.write("apps/z.yaml", WEB);
        let script = format!(
            "mkfifo slow; (exec 3>slow; {change}; cp apps/z.yaml theirs; cat policies/mesh.yaml >&3) & podgraft inject -i apps -p slow"
        );
        assert_has(&sandbox.shell(&script).refused("changed-on-disk"), "apps/z.yaml");
        assert_eq!((sandbox.read("apps/web.yaml"), sandbox.read("apps/z.yaml")), (WEB.into(), sandbox.read("theirs")));
        assert_eq!(listing(&sandbox, "apps"), ["deep/service.yml", "web.yaml", "z.yaml"]);
    }
}

/// The plan goes to a FIFO that nobody reads, which holds the run once its new files are stored.
#[test]
fn an_interrupt_leaves_no_temporary_file() {
    let sandbox = repository();
    let script = "mkfifo plan; podgraft inject apps -p policies --output-dir out/new --plan plan &
        until ls -A out/new 2>/dev/null | grep -q tmp; do kill -0 $!; sleep 0.05; done; kill -TERM $!; wait $!";
    sandbox.shell(script).exits(130);
    assert!(!sandbox.path("out").exists());
}

#[test]
fn an_encrypted_workload_is_left_alone() {
    let sops = "sops: {mac: 'ENC[AES256_GCM,data:AAAA]'}\n";
    let sandbox = repository();
    let injected = sandbox.run("inject apps/web.yaml -p policies").clean();
    sandbox.write("apps/secret.yaml", format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: s}}\n{sops}"));
    for (command, content) in [("inject", WEB.to_owned() + sops), ("uninject", injected + sops)] {
        sandbox.write("apps/web.yaml", &content);
        assert_eq!(sandbox.run(&format!("{command} -i apps -p policies")).exits(0).warnings(), ["encrypted"]);
        assert_eq!(sandbox.read("apps/web.yaml"), content);
    }
}

#[test]
fn rewriting_a_file_parts_it_from_its_other_hard_links() {
    let sandbox = repository();
    fs::hard_link(sandbox.path("apps/web.yaml"), sandbox.path("other")).unwrap();
    sandbox.run("inject -i apps -p policies").clean();
    assert_eq!(sandbox.read("other"), WEB);
}
