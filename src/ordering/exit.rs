//! The proposed exit priority: larger exits later.

use super::{differ, priority_variable};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::kube::pod;
use crate::value::{Value, object};

pub const ANNOTATION: &str = "kruise.io/container-exit-priority";
pub const WRAP_ANNOTATION: &str = "container-exit-priority.kruise.io/auto-inject-prestop";
const VARIABLE: &str = "KRUISE_EXIT_PRIORITY";
const VOLUME: &str = "kruise-container-exit-info";
const DIRECTORY: &str = "/var/lib/kruise-daemon";
const ENTRYPOINT: &str = "/var/lib/kruise-daemon/entrypoint";

/// What each regular container declares.
#[derive(Default)]
pub struct Priorities(pub Vec<Option<i64>>);

pub fn is_mentioned(pod: &Value) -> bool {
    pod::annotations(pod).has(ANNOTATION) || pod::containers(pod).iter().any(|c| c["env"].named(VARIABLE).is_some())
}

pub fn wants_wrapping(pod: &Value) -> bool {
    pod::annotations(pod)[WRAP_ANNOTATION].str() == "true"
}

/// `x` for the hot-upgrade twins `x-1` and `x-2`.
fn twin_of<'a>(pod: &Value, name: &'a str) -> Option<&'a str> {
    let base = name.strip_suffix("-1").or(name.strip_suffix("-2"))?;
    let all = || pod::containers(pod).iter().chain(pod::init_containers(pod));
    let exists = |name: &str| all().any(|container| container.name() == name);
    (exists(&format!("{base}-1")) && exists(&format!("{base}-2")) && !exists(base)).then_some(base)
}

impl Priorities {
    pub fn read(pod: &Value, findings: &mut Findings) -> Result<Priorities, Diagnostic> {
        let warning =
            |message: String| Diagnostic::warning(Code::PriorityMismatch, message).at(pod::annotation_path(ANNOTATION));
        let listed = listed(&pod::annotations(pod)[ANNOTATION])?;
        for (name, _) in listed.entries() {
            let mut all = pod::containers(pod).iter().chain(pod::init_containers(pod)).map(Value::name);
            if !all.any(|container| container == name || twin_of(pod, container) == Some(name)) {
                findings.push(warning(format!("`{name}` has an exit priority, but is no container of the Pod")));
            }
        }
        let priority = |container: &Value| {
            let name = container.name();
            let annotated = listed[name].int().or_else(|| listed[twin_of(pod, name)?].int());
            let variable = priority_variable(container, VARIABLE)?;
            if let Some((annotated, variable)) = annotated.zip(variable).filter(|(a, b)| a != b) {
                findings.push(warning(format!(
                    "the exit priority of `{name}` is {annotated}; its {VARIABLE} of {variable} loses"
                )));
            }
            Ok(annotated.or(variable))
        };
        pod::containers(pod).iter().map(priority).collect::<Result<_, _>>().map(Priorities)
    }

    /// A priority for each regular container, or `None` if they all stop together.
    pub fn order(&self) -> Option<Vec<i64>> {
        Some(self.0.iter().map(|priority| priority.unwrap_or(0)).collect::<Vec<_>>()).filter(|all| differ(all))
    }
}

fn listed(annotation: &Value) -> Result<Value, Diagnostic> {
    if annotation.is_null() {
        return Ok(Value::Null);
    }
    let is_valid =
        |listed: &Value| listed.is_map() && listed.entries().iter().all(|(_, priority)| priority.int().is_some());
    Value::from_json(annotation.str()).ok().filter(is_valid).ok_or_else(|| {
        let finding = Diagnostic::error(
            Code::InvalidPriority,
            format!("`{ANNOTATION}` must map container names to whole numbers"),
        );
        finding
            .at(pod::annotation_path(ANNOTATION))
            .hint(r#"write it as a JSON string, like '{"envoy":1,"log-agent":2}'"#)
    })
}

/// Makes each container above the lowest priority wait in its `preStop` hook.
pub fn wrap(pod: &mut Value, priorities: &[i64]) -> Result<(), Diagnostic> {
    let lowest = priorities.iter().min();
    let spec = pod.at("spec");
    for (container, _) in
        spec.each_mut("containers").iter_mut().zip(priorities).filter(|(_, priority)| Some(*priority) > lowest)
    {
        wrap_container(container)?;
    }
    let source = object! { "path" => format!("{DIRECTORY}/pods"), "type" => "DirectoryOrCreate" };
    pod::add_unless_named(spec, "volumes", object! { "name" => VOLUME, "hostPath" => source });
    Ok(())
}

fn wrap_container(container: &mut Value) -> Result<(), Diagnostic> {
    let name = container.name().to_owned();
    let hook = container["lifecycle"]["preStop"].clone();
    if hook.has_children() && !hook.has("exec") {
        let message = format!("the preStop hook of `{name}` cannot be wrapped, as it is not an `exec`");
        let finding =
            Diagnostic::error(Code::InvalidPriority, message).hint("make it an `exec` hook, or use --ordering native");
        return Err(finding.at(pod::container_path(&name).key("lifecycle").key("preStop")));
    }
    pod::add_unless_named(container, "env", pod::field_variable("POD_UID", "metadata.uid"));
    let mount = object! { "name" => VOLUME, "mountPath" => DIRECTORY, "subPathExpr" => format!("$(POD_UID)/{name}") };
    pod::add_unless_named(container, "volumeMounts", mount);

    let mut command: Vec<Value> = vec![ENTRYPOINT.into(), "-wait-container-exit".into()];
    match hook["exec"]["command"].items() {
        [program, ..] if program.str() == ENTRYPOINT => return Ok(()),
        [program, arguments @ ..] => {
            command.extend(["-entrypoint".into(), program.clone(), "--".into()]);
            command.extend_from_slice(arguments);
        }
        [] => {}
    }
    container.at("lifecycle").at("preStop").at("exec").set("command", command);
    Ok(())
}
