//! Gathers a workload's values, and expands a revision that has `spec.podgraft` with them.

use tiny_sort::stable;

use super::variables;
use crate::diagnostic::{Diagnostic, Findings};
use crate::inject::context::Context;
use crate::policy;
use crate::sidecarset::block::Block;
use crate::sidecarset::block::values::{GivenValue, ResolvedValue};
use crate::sidecarset::{self, Injection, Revision};
use crate::value::Value;

/// Warns of the workload's annotations that give a value which no policy declares.
pub fn check_names(context: &mut Context, _: &mut Value) -> Result<(), Diagnostic> {
    let given = variables::given_values(context.target.template);
    if !given.is_empty() && !context.engine.is_idle() && !context.target.is_layered {
        context.findings.extend(context.engine.policies.undeclared(&given));
    }
    Ok(())
}

/// The revision as this workload gets it, and what each value came to.
pub fn expand(
    context: &mut Context,
    Injection { set, revision }: Injection,
    block: &Block,
) -> Result<(Revision, Vec<ResolvedValue>), Diagnostic> {
    let Context { engine, target, .. } = *context;
    let on_workload = variables::given_values(target.template);
    let from_outside = engine.options.values.iter().chain(engine.policies.values_in(target.namespace));
    let mut given: Vec<&GivenValue> = from_outside.chain(&on_workload).filter(|it| it.is_for(set)).collect();
    stable::sort_by_key(&mut given, |given| &given.source);

    let label = &target.template.workload.subject.label;
    let mut variables = variables::of(target);
    let values = block.resolve(&given, &mut variables)?;
    let expanded = revision.with_content(block.expand(&set.name, &variables, &values, label, context.findings)?);
    // An older revision has not been admitted, as Kruise admits none, so its block is checked here too.
    if block.has_expressions() || !revision.has_data_of(&set.update_revision) {
        let mut found = Findings::new();
        sidecarset::admit_content(&expanded, set.dialect, &mut found);
        policy::drop_upstream_only(&mut found);
        block.report_expanded(found, &variables, label, context.findings)?;
    }
    Ok((expanded, values))
}
