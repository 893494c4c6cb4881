//! Lowers launch and exit priorities to native sidecars. The kubelet starts those one by one before the regular
//! containers, and stops them in reverse after.

use std::cmp::Reverse;

use super::{exit, launch};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::kube::pod;
use crate::value::{Value, object};

/// How long a lowered container may take to become ready.
const STARTUP_SECONDS: u64 = 600;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    launch: i64,
    exit: i64,
}

/// `is_job` says that the Pod runs to completion. `is_injected` tells a policy's containers from the application's.
pub fn lower(
    pod: &mut Value,
    is_job: bool,
    is_injected: impl Fn(&Value) -> bool,
    findings: &mut Findings,
) -> Result<(), Diagnostic> {
    let pairs = pairs(pod, is_job, &is_injected, findings)?;
    let mut ranked: Vec<(Pair, Value)> = pairs.into_iter().zip(pod::containers(pod).iter().cloned()).collect();
    ranked.sort_by_key(|(pair, _)| Reverse(*pair));
    if let Some([(_, first), (_, second)]) =
        ranked.windows(2).find(|neighbours| neighbours[0].0.exit < neighbours[1].0.exit)
    {
        let first = first.name();
        let second = second.name();
        let message = format!("no native order exists: `{first}` must start before `{second}` and also stop before it");
        let hint = "native sidecars stop in the reverse of their start order; change one of the two priorities";
        return Err(Diagnostic::error(Code::ContradictoryOrder, message).at(pod::container_path(first)).hint(hint));
    }
    let Some(&(lowest, _)) = ranked.last() else { return Ok(()) };
    let staying = ranked.split_off(ranked.partition_point(|(pair, _)| *pair > lowest));

    for (pair, mut container) in ranked {
        if is_job && !is_injected(&container) {
            let message = format!(
                "as a native sidecar, the job's own container `{}` would be restarted forever",
                container.name()
            );
            let hint = "give it the lowest priorities, or pass `--allow moves-job-container` if it is a helper";
            findings.push(
                Diagnostic::error(Code::MovesJobContainer, message)
                    .at(pod::container_path(container.name()))
                    .hint(hint),
            );
        }
        container.set("restartPolicy", "Always");
        if pair.launch > lowest.launch && container.has("readinessProbe") && !container.has("startupProbe") {
            container.set("startupProbe", startup_probe(&container["readinessProbe"]));
        }
        pod.at("spec").at("initContainers").push(container);
    }
    pod.at("spec").set("containers", staying.into_iter().map(|(_, container)| container).collect::<Value>());
    Ok(())
}

fn pairs(
    pod: &Value,
    is_job: bool,
    is_injected: impl Fn(&Value) -> bool,
    findings: &mut Findings,
) -> Result<Vec<Pair>, Diagnostic> {
    let containers = pod::containers(pod);
    let launch = launch::priorities(pod)?.unwrap_or_else(|| vec![0; containers.len()]);
    let exit::Priorities(exit) = exit::Priorities::read(pod, findings)?;
    let application =
        containers.iter().zip(&exit).filter(|(c, _)| !is_injected(c)).map(|(_, exit)| exit.unwrap_or(0)).max();
    // A sidecar that stopped with the job's containers would keep the Pod from finishing.
    let after_job = application.filter(|_| is_job).map(|exit| exit.saturating_add(1));
    let pair = |((container, launch), exit): ((&Value, i64), Option<i64>)| Pair {
        launch,
        exit: exit.or(after_job.filter(|_| is_injected(container))).unwrap_or(0),
    };
    Ok(containers.iter().zip(launch).zip(exit).map(pair).collect())
}

/// Kruise waits until a container is ready, the kubelet only until it has started. This probe makes them the same.
fn startup_probe(readiness: &Value) -> Value {
    let mut probe = object! {};
    for key in ["exec", "httpGet", "tcpSocket", "grpc", "periodSeconds", "timeoutSeconds"]
        .into_iter()
        .filter(|key| readiness.has(key))
    {
        probe.set(key, readiness[key].clone());
    }
    let period = readiness["periodSeconds"].int().filter(|period| *period > 0).unwrap_or(10);
    probe.set("successThreshold", 1);
    probe.set("failureThreshold", STARTUP_SECONDS.div_ceil(period.unsigned_abs()) as i64);
    probe
}
