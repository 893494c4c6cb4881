//! Priorities among native sidecars. The kubelet knows only their order in `initContainers`.

use std::cmp::Reverse;

use tiny_sort::stable;

use super::{exit, launch};
use crate::diagnostic::{Code, Diagnostic, Findings, Severity};
use crate::kube::pod;
use crate::value::{Path, Text, Value};

/// The priorities that a container declares.
#[derive(Clone, Copy, Default, PartialEq)]
struct Declared {
    launch: Option<i64>,
    exit: Option<i64>,
}

#[derive(Clone, Copy)]
enum Priority {
    Launch,
    Exit,
}

/// The higher priority must come first in the list, as that container starts first and stops last.
struct Inversion {
    priority: Priority,
    /// Positions in the list.
    lower: usize,
    higher: usize,
}

impl Declared {
    fn is_empty(self) -> bool {
        self == Declared::default()
    }

    fn get(self, priority: Priority) -> Option<i64> {
        match priority {
            Priority::Launch => self.launch,
            Priority::Exit => self.exit,
        }
    }

    fn or_zero(self) -> Declared {
        Declared { launch: self.launch.or(Some(0)), exit: self.exit.or(Some(0)) }
    }
}

/// What each init container and then each regular container declares, or `None` if no native sidecar declares anything.
fn read(pod: &Value, findings: &mut Findings) -> Option<Vec<Declared>> {
    let mut sidecars = pod::init_containers(pod).iter().filter(|init| pod::is_native_sidecar(init));
    if !sidecars.any(|sidecar| launch::is_mentioned_by(sidecar) || exit::is_mentioned_for(pod, sidecar)) {
        return None;
    }
    // A broken annotation is reported with the regular containers.
    let exits = exit::Annotated::read(pod).ok()?;
    let mut declared = Vec::new();
    for (position, container) in pod::all_containers(pod).enumerate() {
        let is_init = position < pod::init_containers(pod).len();
        if is_init && !pod::is_native_sidecar(container) {
            declared.push(Declared::default());
            continue;
        }
        let mut or_none = |priority: Result<Option<i64>, Diagnostic>| {
            priority.unwrap_or_else(|fault| {
                // Kruise does not read an init container's priorities, so a bad one refuses no Pod.
                if is_init {
                    findings.push(Diagnostic { severity: Severity::Warning, ..fault }.at(path_of(container)));
                }
                None
            })
        };
        let launch = or_none(launch::declared(pod, container));
        let exit = or_none(exits.priority(container, &mut Findings::new()));
        let own = Declared { launch, exit };
        declared.push(if is_init { own } else { own.or_zero() });
    }
    Some(declared)
}

fn path_of(init_container: &Value) -> Path {
    Path::dotted("spec.initContainers").named(init_container.name())
}

/// The first container that outranks an earlier one. Only the first `sequential` containers go one by one.
fn first_inversion(declared: &[Declared], sequential: usize) -> Option<Inversion> {
    for priority in [Priority::Launch, Priority::Exit] {
        let mut lowest: Option<(i64, usize)> = None;
        for (position, container) in declared.iter().enumerate() {
            let Some(own) = container.get(priority) else { continue };
            match lowest {
                Some((least, lower)) if own > least => return Some(Inversion { priority, lower, higher: position }),
                _ if position < sequential => lowest = Some((own, position)),
                _ => {}
            }
        }
    }
    None
}

/// Sorts neighbouring native sidecars that are out of order. A sidecar never passes an init container that declares no
/// priority, since either may depend on the other. Those of `original` keep the order that their author gave them.
pub fn sort(pod: &mut Value, original: &Value) {
    let own_names = |containers: &[Value]| -> Vec<Text> {
        let names = containers.iter().map(Value::name);
        names.filter(|name| original["spec"]["initContainers"].named(name).is_some()).map(Text::from).collect()
    };
    let Some(mut declared) = read(pod, &mut Findings::new()) else { return };
    declared.truncate(pod::init_containers(pod).len());
    let mut start = 0;
    for neighbours in declared.split(|declared| declared.is_empty()) {
        let range = start..start + neighbours.len();
        start = range.end + 1;
        if first_inversion(neighbours, neighbours.len()).is_none() {
            continue;
        }
        let containers = pod::init_containers(pod)[range.clone()].iter().cloned();
        let mut sorted: Vec<(Declared, Value)> = neighbours.iter().copied().zip(containers).collect();
        stable::sort_by_key(&mut sorted, |(declared, _)| {
            Reverse((declared.launch.unwrap_or(0), declared.exit.unwrap_or(0)))
        });
        let (neighbours, containers): (Vec<Declared>, Vec<Value>) = sorted.into_iter().unzip();
        let keeps_own = own_names(&containers) == own_names(&pod::init_containers(pod)[range.clone()]);
        if keeps_own && first_inversion(&neighbours, neighbours.len()).is_none() {
            pod.at("spec").each_mut("initContainers")[range].clone_from_slice(&containers);
        }
    }
}

/// Where the order of the native sidecars goes against a priority. The init containers from position `first_moved` on
/// were regular containers.
pub fn unheld(pod: &Value, first_moved: usize) -> Findings {
    let mut findings = Findings::new();
    let Some(mut declared) = read(pod, &mut findings) else { return findings };
    let sequential = pod::init_containers(pod).len();
    if let Some(inversion) = first_inversion(&declared, sequential) {
        findings.push(inversion.finding(pod, Severity::Warning));
        return findings;
    }
    // A native sidecar that declares nothing may be meant to go first, so its default of 0 gives only a note.
    declared.truncate(sequential);
    for (position, (declared, container)) in declared.iter_mut().zip(pod::init_containers(pod)).enumerate() {
        if position >= first_moved {
            // Under Kruise too, a regular container starts after every init container.
            declared.launch = None;
        } else if declared.is_empty() && pod::is_native_sidecar(container) {
            *declared = declared.or_zero();
        }
    }
    findings.extend(first_inversion(&declared, sequential).map(|inversion| inversion.finding(pod, Severity::Note)));
    findings
}

/// As [`unheld`], where no container was moved and the Pod's own order is none of injection's doing.
pub fn newly_unheld(before: &Value, after: &Value) -> Findings {
    let all = |pod| unheld(pod, pod::init_containers(pod).len());
    let found = all(after);
    if found.is_empty() || all(before).is_empty() { found } else { Findings::new() }
}

impl Inversion {
    fn finding(&self, pod: &Value, severity: Severity) -> Diagnostic {
        let container = |position| pod::all_containers(pod).nth(position).unwrap_or(&Value::Null);
        let lower = container(self.lower);
        let (happens, priority) = match self.priority {
            Priority::Launch => ("starts before", "launch"),
            Priority::Exit => ("stops after", "exit"),
        };
        let message = format!(
            "the native sidecar `{}` {happens} `{}`, whose {priority} priority is higher",
            lower.name(),
            container(self.higher).name()
        );
        let hint = "reorder `initContainers`, change a priority, or make both regular containers for --ordering native to place";
        Diagnostic::new(severity, Code::UnenforcedOrder, message).at(path_of(lower)).hint(hint)
    }
}
