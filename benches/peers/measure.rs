//! Runs commands, and prints what they cost beside their targets.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use serde_json::json;
use wait4::Wait4;

const MB: f64 = 1e6;

/// The median wall time in seconds, and the highest peak memory in MB.
#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub memory: f64,
}

pub struct Bench<'a> {
    pub directory: &'a Path,
    pub has_missed: bool,
}

impl Bench<'_> {
    /// Gives the size in MB.
    pub fn file(&self, name: &str, content: impl ToString) -> f64 {
        let content = content.to_string();
        let path = self.directory.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, &content).unwrap();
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
    pub fn time<const N: usize>(&self, rounds: usize, commands: [&[&str]; N]) -> [Cost; N] {
        let costs: Vec<[Cost; N]> = (0..rounds).map(|_| commands.map(|command| self.once(command))).collect();
        std::array::from_fn(|index| {
            let mut own: Vec<Cost> = costs.iter().map(|round| round[index]).collect();
            own.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            Cost { seconds: own[rounds / 2].seconds, memory: own.iter().map(|cost| cost.memory).fold(0.0, f64::max) }
        })
    }

    pub fn row(&mut self, work: &str, measured: String, target: String, is_met: bool) {
        println!("| {work} | {measured} | {target}{} |", if is_met { "" } else { " **missed**" });
        self.has_missed |= !is_met;
    }

    pub fn faster(&mut self, work: &str, ours: Cost, (peer, theirs): (&str, Cost), factor: f64) {
        let ratio = theirs.seconds / ours.seconds;
        let measured = format!("{:.3} s; {peer} {:.3} s; {ratio:.1}× faster", ours.seconds, theirs.seconds);
        self.row(work, measured, format!("at least {factor}×"), ratio >= factor);
    }

    pub fn within(&mut self, work: &str, ours: Cost, base: (&str, Cost), factor: f64) {
        self.row(work, relative(ours, base), format!("at most {factor}×"), ours.seconds <= factor * base.1.seconds);
    }

    pub fn memory(&mut self, work: &str, ours: Cost, input: f64, allowed: f64) {
        let measured = format!("{:.0} MB peak for {input:.0} MB of input", ours.memory);
        self.row(work, measured, format!("under {allowed:.0} MB"), ours.memory < allowed);
    }
}

pub fn relative(ours: Cost, (name, base): (&str, Cost)) -> String {
    format!("{:.3} s; {:.1}× {name}", ours.seconds, ours.seconds / base.seconds)
}

/// Runs one command, and prints its time and peak memory.
pub fn measure(program: &str, arguments: &[String]) -> ExitCode {
    let started = Instant::now();
    let child = Command::new(program).args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).spawn();
    let used =
        child.and_then(|mut child| child.wait4()).unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    println!("{}", json!([started.elapsed().as_secs_f64(), used.rusage.maxrss as f64 / MB]));
    if used.status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
