//! The warnings that only a whole run can give.

use super::Engine;
use super::engine::BAKED_LABEL;
use crate::diagnostic::{Code, Diagnostic, Findings};

impl Engine<'_> {
    pub fn closing_findings(&self) -> Findings {
        let mut findings = Findings::new();
        if !self.usage.workload.is_marked() {
            if self.usage.unreachable.is_marked() {
                let message = "nothing was injected: the objects that make Pods hold no Pod template";
                let hint = "`podgraft explain` says what reaches each of them";
                findings.push(Diagnostic::note(Code::UnreachableKind, message).hint(hint));
            }
            return findings;
        }
        let unknown_labels = self.usage.unknown_labels();
        for policy in self.each_policy() {
            let mut warn = |code, message: &str, hint: &str| {
                findings.push(Diagnostic::warning(code, message).at("spec.selector").hint(hint).about(policy.subject));
            };
            let mut requirements = policy.selectors().flat_map(|selector| &selector.requirements);
            if let Some(read) =
                requirements.find(|read| read.reads_value() && unknown_labels.contains(read.key.as_str()))
            {
                let message = format!(
                    "a controller sets `{}` on each Pod, so no template can honour a selector on its value",
                    read.key
                );
                let hint = "select on labels of the template; `podgraft pods` shows the Pods with theirs";
                warn(Code::PerPodSelector, &message, hint);
            }
            if !policy.usage.matched.is_marked() && policy.selector.is_some() {
                let hint = "`podgraft explain` says which requirement each one fails";
                warn(Code::NoMatch, "this policy matches no workload", hint);
            }
            if policy.usage.matches_its_result.is_marked() && self.policies.in_input.contains(&policy.id) {
                let message = "this policy is baked in and also printed, so a cluster would inject it twice";
                let hint =
                    format!("drop --keep-policies, or use --mark and select on `{BAKED_LABEL}` with DoesNotExist");
                warn(Code::BakedAndKept, message, &hint);
            }
        }
        findings
    }
}
