//! Kruise's list of the annotations that sets may patch.

use regex::Regex;

use super::SidecarSet;
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::kube::{Dialect, Gate, Gates, Selector, pod};
use crate::manifest::Object;
use crate::value::{Path, Value};

const KEY: &str = "SidecarSet_PatchPodMetadata_WhiteList";
const NAMESPACE: &str = "kruise-system";

#[derive(Clone, Default)]
pub struct Whitelist {
    /// For the sets that each selector matches, the allowed keys. `None` if no whitelist was given.
    rules: Option<Vec<(Selector, Vec<Regex>)>>,
}

impl Whitelist {
    pub fn is_stored_in(object: &Object) -> bool {
        object.id.is("", "ConfigMap") && object.id.name == "kruise-configuration"
    }

    pub fn read(&mut self, object: &Object, findings: &mut Findings) {
        let Some(text) = object.value["data"][KEY].as_str() else { return };
        if object.id.namespace_or(NAMESPACE) != NAMESPACE {
            let message = format!("this whitelist is not used, as Kruise reads it only from the namespace {NAMESPACE}");
            return findings.push(
                Diagnostic::warning(Code::PatchWhitelist, message).at("metadata.namespace").about(&object.subject),
            );
        }
        let rule = |rule: &Value| {
            let patterns =
                rule["allowedAnnotationKeyExprs"].items().iter().map(|pattern| Regex::new(pattern.str()).ok());
            Some((Selector::of(&rule["selector"]).unwrap_or_default(), patterns.collect::<Option<_>>()?))
        };
        self.rules = Value::from_json(text).ok().and_then(|list| list["rules"].items().iter().map(rule).collect());
        if self.rules.is_none() {
            let finding =
                Diagnostic::error(Code::InvalidPolicy, "this whitelist is not JSON, or holds a bad regular expression");
            findings.push(finding.at(Path::dotted("data").key(KEY)).about(&object.subject));
        }
    }

    pub fn or(self, fallback: &Whitelist) -> Whitelist {
        if self.rules.is_some() { self } else { fallback.clone() }
    }

    pub(super) fn check(&self, set: &SidecarSet, dialect: Dialect, gates: &Gates, findings: &mut Findings) {
        let patches = set.spec()["patchPodMetadata"].items();
        let rules = self.rules.iter().flatten().filter(|(selector, _)| selector.matches(pod::labels(&set.object)));
        let allowed: Vec<&Regex> = rules.flat_map(|(_, patterns)| patterns).collect();
        if allowed.is_empty() {
            if !patches.is_empty() && !gates.is_on(Gate::PatchMetadataWithoutWhitelist) {
                let finding = match self.rules {
                    Some(_) => Diagnostic::error(
                        Code::InvalidPolicy,
                        "no rule of Kruise's whitelist lets this set patch metadata",
                    ),
                    None => dialect.harmless_refusal(
                        Code::PatchWhitelist,
                        "stock Kruise refuses metadata patches without a whitelist",
                    ),
                };
                let hint = format!(
                    "allow the keys under `{KEY}` in the ConfigMap {NAMESPACE}/kruise-configuration and supply that, or pass \
                     --feature-gates SidecarSetPatchPodMetadataDefaultsAllowed=true"
                );
                findings.push(finding.at("spec.patchPodMetadata").hint(hint));
            }
            return;
        }
        for (index, patch) in patches.iter().enumerate() {
            for (key, _) in
                patch["annotations"].entries().iter().filter(|(key, _)| !allowed.iter().any(|p| p.is_match(key)))
            {
                let finding = Diagnostic::error(
                    Code::InvalidPolicy,
                    format!("Kruise's whitelist does not allow patching `{key}`"),
                );
                findings
                    .push(finding.at(Path::dotted("spec.patchPodMetadata").index(index).key("annotations").key(key)));
            }
        }
    }
}
