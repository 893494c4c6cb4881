//! Names, amounts and users that the API server accepts, and that the kubelet cannot run a container with.

use super::change::{Change, ChangedContainer};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::kube::{Quantity, pod};
use crate::value::{Path, Value};

/// In bytes. Runtimes need about this much to create a container at all.
const LEAST_MEMORY: i128 = 1 << 20;

/// In bytes. One block, so any file exceeds a smaller limit.
const LEAST_STORAGE: i128 = 4096;

const USE_UNIT: &str = "write a unit such as `Mi` in the policy: a bare number is bytes, and `m` thousandths of a byte";

pub fn container<'a>(change: Change<'a>, container: ChangedContainer<'a>, findings: &mut Findings) {
    change.report_new(container, findings, |container, pod, found| {
        unknown_port_names(container, found);
        tiny_amounts(container, found);
        found.extend(user_from_image(container, pod));
        for variable in container["env"].items() {
            if let Some(missing) = missing_container(&variable["valueFrom"], pod) {
                let reader = format!("start `{}`: its variable {}", container.name(), variable.name());
                found.push(names_no_container(&reader, missing).at(Path::dotted("env").named(variable.name())));
            }
        }
    });
}

pub fn volumes(change: Change, findings: &mut Findings) {
    for volume in change.after["spec"]["volumes"].items() {
        let missing = pod::downward_api_files(volume).find_map(|file| missing_container(file, change.after));
        let limit = below(&volume["emptyDir"]["sizeLimit"], LEAST_STORAGE);
        if missing.is_none() && limit.is_none() {
            continue;
        }
        let name = volume.name();
        // The kubelet sets up only the volumes that a container mounts.
        let is_mounted =
            |pod| pod::all_containers(pod).any(|container| container["volumeMounts"].named(name).is_some());
        let was_so = change.before["spec"]["volumes"].named(name) == Some(volume) && is_mounted(change.before);
        if was_so || !is_mounted(change.after) {
            continue;
        }
        let path = || Path::dotted("spec.volumes").named(name);
        if let Some(missing) = missing {
            findings.push(names_no_container(&format!("start the Pod: its volume `{name}`"), missing).at(path()));
        }
        if let Some(limit) = limit {
            let message =
                format!("the kubelet evicts the Pod once the volume `{name}` exceeds its limit of {limit} bytes");
            findings.push(Diagnostic::warning(Code::KubeletFailure, message).at(path()).hint(USE_UNIT));
        }
    }
}

/// The container that a `resourceFieldRef` names, if the Pod has none of that name.
fn missing_container<'a>(source: &'a Value, pod: &Value) -> Option<&'a str> {
    let name = source["resourceFieldRef"]["containerName"].str();
    // An operator may still give that name to a container that has none.
    let may_be_it = |container: &Value| container.name() == name || container.name().is_empty();
    (!name.is_empty() && !pod::all_containers(pod).any(may_be_it)).then_some(name)
}

fn names_no_container(reader: &str, missing: &str) -> Diagnostic {
    let message = format!("the kubelet will not {reader} reads the resources of `{missing}`, which the Pod lacks");
    Diagnostic::warning(Code::KubeletFailure, message).hint("correct `resourceFieldRef.containerName` in the policy")
}

/// The kubelet looks a port's name up in that container alone.
fn unknown_port_names(container: &Value, findings: &mut Findings) {
    let probes = pod::PROBES.map(|field| ("", field, &container[field]));
    let hooks = ["postStart", "preStop"].map(|field| ("lifecycle", field, &container["lifecycle"][field]));
    for (parent, field, handler) in probes.into_iter().chain(hooks).filter(|(.., handler)| handler.is_map()) {
        for action in ["httpGet", "tcpSocket"] {
            let Some(port) = handler[action]["port"].as_str() else { continue };
            if container["ports"].named(port).is_none() {
                let message = format!(
                    "the {field} of `{}` can never succeed, as that container has no port named `{port}`",
                    container.name()
                );
                let hint = "use the port's number in the policy, or declare the name in the same container";
                let path = Path::dotted(parent).key(field).key(action).key("port");
                findings.push(Diagnostic::warning(Code::KubeletFailure, message).at(path).hint(hint));
            }
        }
    }
}

/// The amount in bytes, if it is above zero and less than `least`. Zero means no limit.
fn below(amount: &Value, least: i128) -> Option<f64> {
    let thousandths = Quantity::of(amount)?.thousandths();
    (thousandths > 0 && thousandths < least * 1000).then(|| thousandths as f64 / 1000.0)
}

fn tiny_amounts(container: &Value, findings: &mut Findings) {
    let name = container.name();
    let resources = &container["resources"];
    let mut report = |finding: Diagnostic, path: &str| findings.push(finding.at(path).hint(USE_UNIT));
    if let Some(bytes) = below(&resources["limits"]["memory"], LEAST_MEMORY) {
        let message = format!("the kubelet cannot start `{name}` with a memory limit of {bytes} bytes");
        report(Diagnostic::warning(Code::KubeletFailure, message), "resources.limits.memory");
    } else if let Some(bytes) = below(&resources["requests"]["memory"], LEAST_MEMORY) {
        let message = format!("`{name}` requests only {bytes} bytes of memory, so the node reserves next to none");
        report(Diagnostic::note(Code::KubeletFailure, message), "resources.requests.memory");
    }
    if let Some(bytes) = below(&resources["limits"]["ephemeral-storage"], LEAST_STORAGE) {
        let message = format!("the kubelet evicts the Pod once `{name}` exceeds its storage limit of {bytes} bytes");
        report(Diagnostic::warning(Code::KubeletFailure, message), "resources.limits.ephemeral-storage");
    }
}

/// A policy that sets `runAsNonRoot` itself is taken to know its image.
fn user_from_image(container: &Value, pod: &Value) -> Option<Diagnostic> {
    let own = &container["securityContext"];
    let shared = &pod["spec"]["securityContext"];
    let inherits = shared["runAsNonRoot"].is_true() && !own.has("runAsNonRoot");
    (inherits && !own.has("runAsUser") && !shared.has("runAsUser")).then(|| {
        let message = format!(
            "under the Pod's `runAsNonRoot`, the kubelet starts `{}` only if its image has a numeric USER other than 0",
            container.name()
        );
        Diagnostic::note(Code::KubeletFailure, message).hint("give it a `securityContext.runAsUser` in the policy")
    })
}
