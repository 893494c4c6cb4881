//! Times podgraft against its peers and against itself, as ratios within one run. Needs `yq`, `kustomize` and `jq`.
//!
//! Prints the table of `docs/performance.md`, and exits 1 if a target is missed.

mod inputs;

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use serde_json::{Value, json};
use wait4::Wait4;

const PODGRAFT: &str = env!("CARGO_BIN_EXE_podgraft");
const MB: f64 = 1e6;

/// The median wall time in seconds, and the highest peak memory in MB.
#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    memory: f64,
}

struct Bench<'a> {
    directory: &'a Path,
    has_missed: bool,
}

impl Bench<'_> {
    /// Gives the size in MB.
    fn file(&self, name: &str, content: impl ToString) -> f64 {
        let content = content.to_string();
        fs::write(self.directory.join(name), &content).unwrap();
        content.len() as f64 / MB
    }

    fn time(&self, runs: usize, program: &str, arguments: &[&str]) -> Cost {
        // A child's peak memory starts from its parent's, so a fresh copy of this program is the parent.
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--measure", program]).args(arguments).current_dir(self.directory).stderr(Stdio::inherit());
        let measure = |_| {
            let output = command.output().unwrap();
            assert!(output.status.success(), "`{program} {}` failed", arguments.join(" "));
            serde_json::from_slice::<(f64, f64)>(&output.stdout).unwrap()
        };
        let mut costs: Vec<(f64, f64)> = (0..runs).map(measure).collect();
        costs.sort_by(|a, b| a.0.total_cmp(&b.0));
        Cost { seconds: costs[runs / 2].0, memory: costs.iter().map(|cost| cost.1).fold(0.0, f64::max) }
    }

    fn row(&mut self, work: &str, measured: String, target: String, is_met: bool) {
        println!("| {work} | {measured} | {target}{} |", if is_met { "" } else { " **missed**" });
        self.has_missed |= !is_met;
    }

    fn faster(&mut self, work: &str, ours: Cost, (peer, theirs): (&str, Cost), factor: f64) {
        let ratio = theirs.seconds / ours.seconds;
        let measured = format!("{:.3} s; {peer} {:.3} s; {ratio:.1}× faster", ours.seconds, theirs.seconds);
        self.row(work, measured, format!("at least {factor}×"), ratio >= factor);
    }

    fn within(&mut self, work: &str, ours: Cost, (base, smaller): (&str, Cost), factor: f64) {
        let ratio = ours.seconds / smaller.seconds;
        self.row(
            work,
            format!("{:.3} s; {ratio:.1}× {base}", ours.seconds),
            format!("at most {factor}×"),
            ratio <= factor,
        );
    }

    fn memory(&mut self, work: &str, ours: Cost, input: f64, allowed: f64) {
        let measured = format!("{:.0} MB peak for {input:.0} MB of input", ours.memory);
        self.row(work, measured, format!("under {allowed:.0} MB"), ours.memory < allowed);
    }

    fn inject(&mut self) {
        self.file("mesh.json", inputs::sidecarset("mesh", inputs::SIDECAR, &json!({"tier": "backend"}), &json!({})));
        let [_, _, size] =
            [1, 1_000, 10_000].map(|count| self.file(&format!("{count}.yaml"), inputs::deployments(count)));
        let ours =
            |bench: &Self, runs, input, policies| bench.time(runs, PODGRAFT, &["inject", "-q", input, "-p", policies]);
        let append =
            format!(r#"(select(.kind == "Deployment") | .spec.template.spec.containers) += [{}]"#, inputs::SIDECAR);
        self.file(
            "kustomization.yaml",
            "resources: [1000.yaml]\npatches: [{path: patch.yaml, target: {kind: Deployment}}]\n",
        );
        let patch = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: any}, spec: {template: {spec: {containers: [SIDECAR]}}}}";
        self.file("patch.yaml", patch.replace("SIDECAR", inputs::SIDECAR));

        let thousand = ours(self, 15, "1000.yaml", "mesh.json");
        self.faster("`inject`, 1,000 Deployments", thousand, ("yq", self.time(5, "yq", &[&append, "1000.yaml"])), 8.0);
        self.faster("the same", thousand, ("kustomize", self.time(3, "kustomize", &["build", "."])), 50.0);
        self.faster(
            "`inject`, one Deployment",
            ours(self, 31, "1.yaml", "mesh.json"),
            ("yq", self.time(31, "yq", &[&append, "1.yaml"])),
            1.0,
        );
        let many = ours(self, 7, "10000.yaml", "mesh.json");
        self.within("`inject`, 10,000 Deployments", many, ("1,000", thousand), 12.0);
        self.memory("the same", many, size, 30.0 + 4.0 * size);
        self.file("2.json", inputs::policies(2));
        self.file("200.json", inputs::policies(200));
        let (two, all) = (ours(self, 7, "10000.yaml", "2.json"), ours(self, 7, "10000.yaml", "200.json"));
        self.within("the same, with 200 policies of which two match", all, ("those two alone", two), 2.0);
    }

    fn plan(&mut self) {
        let set = |image: &str, strategy: Value| {
            inputs::sidecarset(
                "mesh",
                &inputs::SIDECAR.replace("v1.31.0", image),
                &json!({"tier": "backend"}),
                &strategy,
            )
        };
        let live = set("v1.31.0", json!({}));
        self.file("live.json", &live);
        let revision = Command::new(PODGRAFT)
            .args(["revision", "live.json", "-o", "json"])
            .current_dir(self.directory)
            .output()
            .unwrap();
        let revision: Value = serde_json::from_slice(&revision.stdout).unwrap();
        let [_, _, size] = [10_000, 15_000, 150_000]
            .map(|count| self.file(&format!("{count}.json"), inputs::dump(count, &live, &revision[0])));
        self.file("next.json", set("v1.32.0", json!({"maxUnavailable": 1})));
        let ours =
            |bench: &Self, runs, dump, next| bench.time(runs, PODGRAFT, &["plan", "--from", dump, next, "-o", "json"]);

        let largest = ours(self, 3, "150000.json", "next.json");
        self.faster(
            "`plan`, 150,000 Pods",
            largest,
            ("`jq .kind`", self.time(3, "jq", &[".kind", "150000.json"])),
            1.0,
        );
        self.within("the same", largest, ("15,000", ours(self, 7, "15000.json", "next.json")), 13.0);
        self.memory("the same", largest, size, 2.0 * size);
        let plain = ours(self, 7, "10000.json", "next.json");
        for (value, what) in [("zone-0", "one scatter term"), ("*", "scatter over three zones")] {
            self.file(
                "scatter.json",
                set("v1.32.0", json!({"maxUnavailable": 1, "scatterStrategy": [{"key": "zone", "value": value}]})),
            );
            self.within(
                &format!("`plan`, 10,000 Pods, {what}"),
                ours(self, 7, "10000.json", "scatter.json"),
                ("no scatter", plain),
                5.0,
            );
        }
    }
}

fn measure(program: &str, arguments: &[String]) -> ExitCode {
    let started = Instant::now();
    let child = Command::new(program).args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).spawn();
    let used =
        child.and_then(|mut child| child.wait4()).unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    println!("{}", json!([started.elapsed().as_secs_f64(), used.rusage.maxrss as f64 / MB]));
    if used.status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn main() -> ExitCode {
    if let [_, flag, program, arguments @ ..] = std::env::args().collect::<Vec<_>>().as_slice()
        && flag == "--measure"
    {
        return measure(program, arguments);
    }
    let directory = tempfile::tempdir().unwrap();
    let mut bench = Bench { directory: directory.path(), has_missed: false };
    println!("| Work | Measured | Target |\n|---|---|---|");
    bench.inject();
    bench.plan();
    if bench.has_missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
