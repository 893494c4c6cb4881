//! Times podgraft against its peers and against itself, as ratios within one run. Needs `yq`, `kustomize` and `jq`.
//!
//! Prints the tables of `docs/performance.md`, and exits 1 if a target is missed.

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

    fn once(&self, command: &[&str]) -> Cost {
        // A child's peak memory starts from its parent's, so a fresh copy of this program is the parent.
        let mut parent = Command::new(std::env::current_exe().unwrap());
        let output =
            parent.arg("--measure").args(command).current_dir(self.directory).stderr(Stdio::inherit()).output();
        let output = output.unwrap();
        assert!(output.status.success(), "`{}` failed", command.join(" "));
        let (seconds, memory) = serde_json::from_slice(&output.stdout).unwrap();
        Cost { seconds, memory }
    }

    /// The commands take turns, so that a slow spell of the machine falls on all of them.
    fn time<const N: usize>(&self, rounds: usize, commands: [&[&str]; N]) -> [Cost; N] {
        let costs: Vec<[Cost; N]> = (0..rounds).map(|_| commands.map(|command| self.once(command))).collect();
        std::array::from_fn(|index| {
            let mut own: Vec<Cost> = costs.iter().map(|round| round[index]).collect();
            own.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            Cost { seconds: own[rounds / 2].seconds, memory: own.iter().map(|cost| cost.memory).fold(0.0, f64::max) }
        })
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

    fn within(&mut self, work: &str, ours: Cost, base: (&str, Cost), factor: f64) {
        self.row(work, relative(ours, base), format!("at most {factor}×"), ours.seconds <= factor * base.1.seconds);
    }

    fn memory(&mut self, work: &str, ours: Cost, input: f64, allowed: f64) {
        let measured = format!("{:.0} MB peak for {input:.0} MB of input", ours.memory);
        self.row(work, measured, format!("under {allowed:.0} MB"), ours.memory < allowed);
    }

    fn inject(&mut self) {
        self.file("mesh.json", inputs::sidecarset("mesh", inputs::SIDECAR, &json!({"tier": "backend"}), &json!({})));
        let [_, _, size] =
            [1, 1_000, 10_000].map(|count| self.file(&format!("{count}.yaml"), inputs::deployments(count)));
        let append =
            format!(r#"(select(.kind == "Deployment") | .spec.template.spec.containers) += [{}]"#, inputs::SIDECAR);
        self.file(
            "kustomization.yaml",
            "resources: [1000.yaml]\npatches: [{path: patch.yaml, target: {kind: Deployment}}]\n",
        );
        let patch = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: any}, spec: {template: {spec: {containers: [SIDECAR]}}}}";
        self.file("patch.yaml", patch.replace("SIDECAR", inputs::SIDECAR));

        self.file("2.json", inputs::policies(2));
        self.file("200.json", inputs::policies(200));
        let ours = |input, policies| [PODGRAFT, "inject", "-q", input, "-p", policies];

        let [thousand, yq, kustomize, many] = self.time(
            9,
            [
                &ours("1000.yaml", "mesh.json"),
                &["yq", &append, "1000.yaml"],
                &["kustomize", "build", "."],
                &ours("10000.yaml", "mesh.json"),
            ],
        );
        self.faster("`inject`, 1,000 Deployments", thousand, ("yq", yq), 8.0);
        self.faster("the same", thousand, ("kustomize", kustomize), 50.0);
        let [one, yq] = self.time(31, [&ours("1.yaml", "mesh.json"), &["yq", &append, "1.yaml"]]);
        self.faster("`inject`, one Deployment", one, ("yq", yq), 1.0);
        self.within("`inject`, 10,000 Deployments", many, ("1,000", thousand), 12.0);
        self.memory("the same", many, size, 30.0 + 4.0 * size);
        let [two, all] = self.time(7, [&ours("10000.yaml", "2.json"), &ours("10000.yaml", "200.json")]);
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
        let ours = |dump, next| [PODGRAFT, "plan", "--from", dump, next, "-o", "json"];

        let [largest, jq, tenth] = self.time(
            5,
            [&ours("150000.json", "next.json"), &["jq", ".kind", "150000.json"], &ours("15000.json", "next.json")],
        );
        self.faster("`plan`, 150,000 Pods", largest, ("`jq .kind`", jq), 1.0);
        self.within("the same", largest, ("15,000", tenth), 13.0);
        self.memory("the same", largest, size, 2.0 * size);
        let scatter = |key: &str, value: &str| {
            let strategy = json!({"maxUnavailable": 1, "scatterStrategy": [{"key": key, "value": value}]});
            self.file("scatter.json", set("v1.32.0", strategy));
            self.time(7, [&ours("10000.json", "scatter.json"), &ours("10000.json", "next.json")])
        };
        let (one, zones, applications) = (scatter("zone", "zone-0"), scatter("zone", "*"), scatter("app", "*"));
        self.within("`plan`, 10,000 Pods, one scatter term", one[0], ("no scatter", one[1]), 5.0);
        self.within("the same, scattered over 3 zones", zones[0], ("no scatter", zones[1]), 5.0);
        let measured = relative(applications[0], ("no scatter", applications[1]));
        self.row(
            "the same, scattered over 334 applications",
            measured,
            "none: the cost grows with the terms".into(),
            true,
        );
    }

    fn refusals(&mut self) {
        for (what, content, command, words) in inputs::oversized() {
            self.file("input", content);
            // `$0` is podgraft. Only this very refusal counts as a success.
            let script = format!("ulimit -v 4000000; {command} 2>error; [ $? = 2 ] && grep -q '{words}' error");
            let [Cost { seconds, .. }] = self.time(3, [&["sh", "-c", &script, PODGRAFT]]);
            self.row(what, format!("{seconds:.2} s"), "under 5 s".into(), seconds < 5.0);
        }
    }
}

fn relative(ours: Cost, (name, base): (&str, Cost)) -> String {
    format!("{:.3} s; {:.1}× {name}", ours.seconds, ours.seconds / base.seconds)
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
    println!("\n| Refusal | Measured | Target |\n|---|---|---|");
    bench.refusals();
    if bench.has_missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
