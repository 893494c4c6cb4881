//! Lowers launch and exit priorities to native sidecars. The kubelet starts those one by one before the regular
//! containers, and stops them in reverse after.

use std::cmp::Reverse;

use tiny_sort::stable;

use super::{exit, launch, native_order};
use crate::diagnostic::{Code, Diagnostic, Findings, Severity};
use crate::kube::pod;
use crate::value::{Value, object};

/// How long a lowered container may take to become ready.
const STARTUP_SECONDS: u64 = 600;

/// Set to `true` in a policy's container that does its work and exits.
pub const RUNS_ONCE: &str = "PODGRAFT_RUNS_ONCE";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    launch: i64,
    exit: i64,
}

/// A regular container and its place in the order.
struct Ranked {
    container: Value,
    /// In `spec.containers`.
    position: usize,
    pair: Pair,
    declares_exit: bool,
}

/// Whether a container says that it exits by itself, and so must not be restarted in a job.
pub fn runs_once(container: &Value) -> bool {
    container["env"].named(RUNS_ONCE).is_some_and(|variable| variable["value"].str() == "true")
}

/// `original` is the Pod before injection. `is_job` says that the Pod runs to completion.
/// `is_injected` tells a policy's containers from the application's.
pub fn lower(
    pod: &mut Value,
    original: &Value,
    is_job: bool,
    is_injected: impl Fn(&Value) -> bool,
    findings: &mut Findings,
) -> Result<(), Diagnostic> {
    let is_kept = |container: &Value| is_job && runs_once(container) && is_injected(container);
    let (kept, mut ranked): (Vec<Ranked>, Vec<Ranked>) =
        rank(pod, is_job, &is_injected, findings)?.into_iter().partition(|ranked| is_kept(&ranked.container));
    let Some(lowest) = ranked.iter().map(|ranked| ranked.pair).min() else { return Ok(()) };
    // The added probe holds up all that follows, so a container that gets one goes after its equals.
    stable::sort_by_key(&mut ranked, |ranked| (Reverse(ranked.pair), ranked.needs_startup_probe(lowest)));
    refuse_contradiction(&ranked)?;
    findings.extend(kept.iter().filter_map(|kept| kept.ignored_priority(lowest)));

    let first_moved = pod::init_containers(pod).len();
    let moved_count = ranked.partition_point(|ranked| ranked.pair > lowest);
    for (moved, next) in ranked[..moved_count].iter().zip(&ranked[1..]) {
        let mut container = moved.container.clone();
        container.set("restartPolicy", "Always");
        if moved.needs_startup_probe(lowest) {
            container.set("startupProbe", startup_probe(&container["readinessProbe"]));
        }
        if is_job {
            findings.extend(restart_in_job(&moved.container, is_injected(&moved.container)));
        }
        if container.has("startupProbe") && next.pair.launch == moved.pair.launch {
            findings.push(waits_for_equal(next.container.name(), container.name()));
        }
        findings.extend(moved.early_hook());
        pod.at("spec").at("initContainers").push(container);
    }
    let mut staying = ranked.split_off(moved_count);
    staying.extend(kept);
    stable::sort_by_key(&mut staying, |ranked| ranked.position);
    pod.at("spec").set("containers", staying.into_iter().map(|ranked| ranked.container).collect::<Value>());

    if first_moved > 0 {
        native_order::sort(pod, original);
        findings.extend(native_order::unheld(pod, first_moved));
    }
    Ok(())
}

fn rank(
    pod: &Value,
    is_job: bool,
    is_injected: impl Fn(&Value) -> bool,
    findings: &mut Findings,
) -> Result<Vec<Ranked>, Diagnostic> {
    let containers = pod::containers(pod);
    let launch = launch::priorities(pod)?.unwrap_or_else(|| vec![0; containers.len()]);
    let exit::Priorities(exit) = exit::Priorities::read(pod, findings)?;
    let application =
        containers.iter().zip(&exit).filter(|(c, _)| !is_injected(c)).map(|(_, exit)| exit.unwrap_or(0)).max();
    // A sidecar that stopped with the job's containers would keep the Pod from finishing.
    let after_job = application.filter(|_| is_job).map(|exit| exit.saturating_add(1));
    let mut ranked = Vec::new();
    for (position, container) in containers.iter().enumerate() {
        let declared = exit[position];
        let exit = declared.or(after_job.filter(|_| is_injected(container))).unwrap_or(0);
        let pair = Pair { launch: launch[position], exit };
        ranked.push(Ranked { container: container.clone(), position, pair, declares_exit: declared.is_some() });
    }
    Ok(ranked)
}

/// `ranked` has the highest pair first.
fn refuse_contradiction(ranked: &[Ranked]) -> Result<(), Diagnostic> {
    let Some([first, second]) = ranked.windows(2).find(|both| both[0].pair.exit < both[1].pair.exit) else {
        return Ok(());
    };
    let first = first.container.name();
    let second = second.container.name();
    let message = format!("no native order exists: `{first}` must start before `{second}` and also stop before it");
    let hint = "native sidecars stop in the reverse of their start order; change one of the two priorities";
    Err(Diagnostic::error(Code::ContradictoryOrder, message).at(pod::container_path(first)).hint(hint))
}

impl Ranked {
    fn needs_startup_probe(&self, lowest: Pair) -> bool {
        self.pair.launch > lowest.launch && self.container.has("readinessProbe") && !self.container.has("startupProbe")
    }

    /// For a container that runs once, and so starts and stops with the job's own.
    fn ignored_priority(&self, lowest: Pair) -> Option<Diagnostic> {
        let differs = self.pair.launch != lowest.launch || (self.declares_exit && self.pair.exit != lowest.exit);
        differs.then(|| {
            let name = self.container.name();
            let message = format!("`{name}` sets {RUNS_ONCE}, so it is not moved and its priorities do not hold");
            let hint = "to have it finish before the job starts, list it under the policy's `initContainers`";
            Diagnostic::warning(Code::UnenforcedOrder, message).at(pod::container_path(name)).hint(hint)
        })
    }

    fn early_hook(&self) -> Option<Diagnostic> {
        exit::has_acting_hook(&self.container).then(|| {
            let name = self.container.name();
            let message = format!("the preStop hook of `{name}` runs as soon as the Pod is deleted, not in its turn");
            let hint =
                "only SIGTERM waits for the app to stop; if the hook stops or drains the sidecar, do that on SIGTERM";
            let severity = if self.declares_exit { Severity::Warning } else { Severity::Note };
            let path = pod::container_path(name).key("lifecycle").key("preStop");
            Diagnostic::new(severity, Code::UnenforcedOrder, message).at(path).hint(hint)
        })
    }
}

/// The kubelet restarts a native sidecar whenever it exits, even in a job.
fn restart_in_job(container: &Value, is_injected: bool) -> Option<Diagnostic> {
    let name = container.name();
    if !is_injected {
        let message = format!("as a native sidecar, the job's own container `{name}` would be restarted forever");
        let hint = "give it the lowest priorities, or pass `--allow moves-job-container` if it is a helper";
        return Some(Diagnostic::error(Code::MovesJobContainer, message).at(pod::container_path(name)).hint(hint));
    }
    // A container with a probe is meant to keep running.
    if pod::PROBES.iter().any(|probe| container.has(probe)) {
        return None;
    }
    let message =
        format!("as a native sidecar, `{name}` is restarted whenever it exits, and the job waits until it runs");
    let hint = format!("if it does its work and exits, give it the variable {RUNS_ONCE}: \"true\" in the policy");
    Some(Diagnostic::note(Code::JobSidecar, message).at(pod::container_path(name)).hint(hint))
}

fn waits_for_equal(waiting: &str, probed: &str) -> Diagnostic {
    let message =
        format!("`{waiting}` waits for the startup probe of `{probed}`, though their launch priorities are equal");
    let hint = "native sidecars start one by one; give a higher launch priority to the container that the other needs";
    Diagnostic::note(Code::UnenforcedOrder, message).at(pod::container_path(probed)).hint(hint)
}

/// Kruise waits until a container is ready, the kubelet only until it has started. This probe makes them the same.
fn startup_probe(readiness: &Value) -> Value {
    let mut probe = object! {};
    for key in ["exec", "httpGet", "tcpSocket", "grpc", "periodSeconds", "timeoutSeconds"] {
        if readiness.has(key) {
            probe.set(key, readiness[key].clone());
        }
    }
    if !readiness["initialDelaySeconds"].is_zero() {
        probe.set("initialDelaySeconds", readiness["initialDelaySeconds"].clone());
    }
    let period = readiness["periodSeconds"].int().filter(|period| *period > 0).unwrap_or(10);
    probe.set("successThreshold", 1);
    probe.set("failureThreshold", STARTUP_SECONDS.div_ceil(period.unsigned_abs()) as i64);
    probe
}
