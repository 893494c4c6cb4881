//! Applies the PodDecorations, as Kuperator does before it creates a Pod.

use tiny_sort::stable;

use crate::decoration::{self, stamp};
use crate::diagnostic::Diagnostic;
use crate::inject::context::{Context, InjectedContainer};
use crate::inject::report::{Applied, RevisionReason};
use crate::kube::pod;
use crate::manifest::Kind;
use crate::policy::PolicyId;
use crate::policy::target::Stage;
use crate::value::{Value, differences};

pub fn apply(context: &mut Context, pod: &mut Value) -> Result<(), Diagnostic> {
    let Context { engine, target, original, .. } = *context;
    let choices = if engine.policies.decorations.is_empty() {
        Vec::new()
    } else {
        context.select(original, |candidate, trace| engine.selection.decorations_for(candidate, trace))?
    };
    let mut chosen = Vec::new();
    for choice in choices {
        let Some(name) = choice.revision_name() else { continue };
        let why = if choice.is_held { RevisionReason::HeldDecoration } else { RevisionReason::PresentDecoration };
        chosen.push((choice.decoration, engine.selection.decoration_revision(choice.decoration, name)?, why));
    }
    stable::sort_by_key(&mut chosen, |(decoration, revision, _)| decoration.order_key(revision));

    let mut stamps = Vec::new();
    for (decoration, revision, why) in chosen {
        let before = engine.explains.then(|| pod.clone());
        let policy = PolicyId::of_decoration(decoration);
        // A decoration's init container loses to one of its name that is there already.
        let init = revision.template["initContainers"].items().iter();
        let init = init.filter(|container| pod["spec"]["initContainers"].named(container.name()).is_none());
        for name in init.chain(revision.template["containers"].items()).map(Value::name) {
            context.containers.push(InjectedContainer {
                name: name.into(),
                in_pod: vec![name.into()],
                policy: policy.clone(),
                policy_object: &decoration.object,
            });
        }
        decoration::apply(pod, original, revision, engine.options.dialect, context.findings)?;
        stamps.push((decoration.name.clone(), revision.name.clone()));
        context.report.applied.push(Applied {
            policy,
            revision: revision.name.clone(),
            content: revision.template.clone(),
            values: Vec::new(),
            why,
            unit: target.unit(),
            changes: before.map(|before| differences(&before, pod)).unwrap_or_default(),
        });
    }

    // Kuperator annotates a CollaSet's Pod even with an empty list.
    let is_stamped_anyway = target.stage == Stage::Create && target.template.kind == Kind::CollaSet;
    if !stamps.is_empty() || is_stamped_anyway {
        let earlier = if target.is_layered { pod::annotations(original)[stamp::REVISIONS].str() } else { "" };
        stamp::write(pod, &stamps, stamp::read(earlier));
    }
    Ok(())
}
