//! What the policies of a run make of `spec.podgraft` together: which values they declare, and that no Kruise sees them.

use tiny_sort::stable;

use super::Policies;
use crate::diagnostic::{Code, Diagnostic, Findings, nearest, some_of};
use crate::options::Options;
use crate::sidecarset::SidecarSet;
use crate::sidecarset::block::values::GivenValue;

impl Policies {
    /// Those that the environment and the Namespace give.
    pub fn values_in(&self, namespace: &str) -> impl Iterator<Item = &GivenValue> {
        self.environment_values.iter().chain(self.namespace_values.get(namespace).into_iter().flatten())
    }

    /// A warning for each value that no revision of its policy declares.
    pub fn undeclared<'a>(&self, given: impl IntoIterator<Item = &'a GivenValue>) -> Findings {
        let mut findings = Findings::new();
        for value in given {
            let mut own = self.sets.iter().filter(|set| value.is_for(set));
            if own.any(|set| self.declared_by(set).any(|name| name == value.name)) {
                continue;
            }
            let of_set = |set| self.declared_by(set).map(move |name| format!("{}.{name}", set.name));
            let mut known: Vec<String> = self.sets.iter().flat_map(of_set).collect();
            stable::sort(&mut known);
            known.dedup();
            let name = value.full_name();
            let under_other_policy = known.iter().find(|known| known.ends_with(&format!(".{}", value.name)));
            let hint = match nearest(&name, known.iter().map(String::as_str)).or(under_other_policy.map(String::as_str))
            {
                Some(near) => format!("did you mean `{near}`?"),
                None if known.is_empty() => "a SidecarSet declares its values under `spec.podgraft.values`".into(),
                None => format!("the values are {}", some_of(&known, 8)),
            };
            let message = format!("no policy declares the value `{name}` from {}", value.source);
            findings.push(value.place(Diagnostic::warning(Code::UnknownValue, message).hint(hint)));
        }
        findings
    }

    fn declared_by<'a>(&'a self, set: &'a SidecarSet) -> impl Iterator<Item = &'a str> {
        let revisions = self.history.with_update(set);
        revisions.flat_map(|revision| &revision.block).flat_map(|block| block.declared())
    }

    /// The sets that have the block, in their latest revision or in the one that they pin.
    pub fn offline_only(&self) -> impl Iterator<Item = &SidecarSet> {
        let pins_block = |set| self.history.pinned(set).is_ok_and(|pinned| pinned.block.is_some());
        self.sets.iter().filter(move |set| set.has_block() || (set.pin.is_some() && pins_block(set)))
    }

    /// An error for each of those sets. `flag` is what would hand them to Kruise.
    pub fn refuse_offline_only(&self, flag: &str, findings: &mut Findings) {
        for set in self.offline_only() {
            let message = format!("Kruise does not know `spec.podgraft`, so this set does not go with {flag}");
            let hint = format!("drop {flag}, and apply what `podgraft inject` prints");
            findings
                .push(Diagnostic::error(Code::OfflineOnly, message).at("spec.podgraft").hint(hint).about(&set.subject));
        }
    }

    pub(super) fn check_blocks(&self, options: &Options, findings: &mut Findings) {
        if options.keeps_policies {
            self.refuse_offline_only("--keep-policies", findings);
        } else if !options.dialect.honours_proposals() {
            self.refuse_offline_only("--as-released", findings);
        }
        if !self.is_empty() {
            let of_namespaces = self.namespace_values.values().flatten();
            findings
                .extend(self.undeclared(options.values.iter().chain(&self.environment_values).chain(of_namespaces)));
        }
    }
}
