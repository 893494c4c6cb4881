//! The annotations of a Pod that the API server reads, as in `ValidatePodSpecificAnnotations`.

use super::{Checker, has_backstep};
use crate::kube::pod;
use crate::value::{At, Value};

const DELETION_COST: &str = "controller.kubernetes.io/pod-deletion-cost";
const MIRROR: &str = "kubernetes.io/config.mirror";
const TOLERATIONS: &str = "scheduler.alpha.kubernetes.io/tolerations";

impl Checker<'_> {
    pub(super) fn pod_annotations(&mut self, pod: &Value) {
        let metadata = At::Root.key("metadata");
        let annotations = metadata.key("annotations");
        let container = |name: &str| pod::all_containers(pod).find(|container| container.name() == name);
        for (key, value) in pod::annotations(pod).entries() {
            let at = annotations.key(key);
            let text = value.str();
            if let Some(name) = key.strip_prefix(pod::APP_ARMOR_ANNOTATION) {
                match container(name) {
                    Some(container) => self.app_armor(text, &container["securityContext"]["appArmorProfile"], at),
                    None => self.fault(at, format!("this AppArmor profile is for `{name}`, which is no container")),
                }
            } else if let Some(name) = key.strip_prefix(pod::SECCOMP_ANNOTATION) {
                let field = container(name).map(|container| &container["securityContext"]["seccompProfile"]);
                self.seccomp(text, field.unwrap_or(&Value::Null), at);
            } else if key == pod::POD_SECCOMP_ANNOTATION {
                self.seccomp(text, &pod["spec"]["securityContext"]["seccompProfile"], at);
            } else if key == DELETION_COST && !is_deletion_cost(text) {
                self.fault(at, "a deletion cost must be a 32-bit whole number, with no `+` or leading zero");
            } else if key == MIRROR && pod["spec"]["nodeName"].is_zero() {
                self.fault(at, "a mirror Pod needs a `nodeName`");
            } else if key == TOLERATIONS && !text.is_empty() {
                match Value::from_json(text) {
                    Ok(list) if list.is_list() || list.is_null() => self.tolerations(&list, at),
                    _ => self.fault(at, "this must be a JSON list of tolerations"),
                }
            }
        }
    }

    fn app_armor(&mut self, annotation: &str, field: &Value, at: At) {
        if !matches!(annotation, "" | "runtime/default" | "unconfined") && !annotation.starts_with("localhost/") {
            self.fault(at, "an AppArmor profile must be `runtime/default`, `unconfined` or `localhost/NAME`");
        } else if !agrees(annotation, field) {
            self.fault(at, "this annotation names another profile than the container's `appArmorProfile`");
        }
    }

    fn seccomp(&mut self, annotation: &str, field: &Value, at: At) {
        let annotation = if annotation == "docker/default" { "runtime/default" } else { annotation };
        let is_valid = match annotation.strip_prefix("localhost/") {
            Some(path) => !path.starts_with('/') && !has_backstep(path),
            None => matches!(annotation, "runtime/default" | "unconfined"),
        };
        if !is_valid {
            self.fault(at, "a seccomp profile must be `runtime/default`, `unconfined` or `localhost/PATH`");
        } else if !agrees(annotation, field) {
            self.fault(at, "this annotation names another profile than `seccompProfile`");
        }
    }
}

/// Whether an annotation says what the field that replaced it does, if that is set.
fn agrees(annotation: &str, field: &Value) -> bool {
    match field["type"].str() {
        "RuntimeDefault" => annotation == "runtime/default",
        "Unconfined" => annotation == "unconfined",
        "Localhost" => annotation.strip_prefix("localhost/") == field["localhostProfile"].as_str(),
        _ => true,
    }
}

fn is_deletion_cost(text: &str) -> bool {
    text.parse::<i32>().is_ok() && (text == "0" || !text.starts_with(['+', '0']))
}
