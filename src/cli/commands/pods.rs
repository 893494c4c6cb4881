//! `podgraft pods`.

use std::collections::HashSet;

use crate::cli::files::Inputs;
use crate::cli::input::Fallback;
use crate::cli::kustomize::overlays::Overlays;
use crate::cli::output::{self, Output};
use crate::cli::session::{Session, Stop};
use crate::diagnostic::{Findings, counted};
use crate::format::Format;
use crate::inject::{self, Engine, generated};
use crate::manifest::{Id, Object, Template};
use crate::options::{Options, Purpose};
use crate::ordering::Ordering;
use crate::parallel;
use crate::policy::{self, CountPartitions, Policies};
use crate::{rewrite, yaml};

pub fn run(session: &mut Session) -> Result<Output, Stop> {
    let input = session.input(Fallback::Stdin)?;
    let deployments = session.read_input(&input, &[], Overlays::None)?;
    let given = session.side_policies();
    let pods: Vec<String> = session.each_deployment(&deployments, &given, print_pods)?.into_iter().flatten().collect();

    let summary = Some(counted(pods.len(), "Pod"));
    let is_json = session.settings.output == Some(Format::Json);
    let output = Output::printing(move |out| {
        if is_json {
            return output::write_list(pods.into_iter(), out);
        }
        for (index, pod) in pods.iter().enumerate() {
            write!(out, "{}{pod}", if index > 0 { "---\n" } else { "" })?;
        }
        Ok(())
    });
    Ok(Output { summary, ..output })
}

/// The text of each Pod of one deployment.
fn print_pods(session: &mut Session, inputs: &Inputs, given: Policies) -> Result<Vec<String>, Stop> {
    let policies = session.admit(given, inputs)?;
    let options = session.settings.options.clone();
    let unresolved = &Engine::new(&policies, &options, &CountPartitions::default());

    // A Deployment that is split has its revisions in its template, so its Pods pass through an engine with no policies.
    let splitting = generated::may_split(unresolved).then(|| rewrite::engine_for(&inputs.sources, &policies, &options));
    let no_policies = policies.without_policies();
    let as_applied = Options { ordering: Ordering::Kruise, ..options.with_purpose(Purpose::ClusterWebhook) };
    let passing = &Engine::new(&no_policies, &as_applied, &CountPartitions::default());

    let sources = rewrite::each_document(&inputs.sources, &mut session.findings, |parsed, findings| {
        let mut sources = Vec::new();
        let is_source = |object: &&Object| !policy::is_consumed(object, &options) && inject::creates_pods(object);
        for object in parsed.objects.iter().filter(is_source) {
            match splitting.as_ref().and_then(|engine| inject::split_deployments(engine, object, findings)) {
                Some(both) => sources.extend(both.into_iter().map(|deployment| (deployment, true))),
                None => {
                    let plain = inject::pod_sources(unresolved, object, findings);
                    sources.extend(plain.into_iter().map(|workload| (workload, false)));
                }
            }
        }
        Ok(sources)
    });
    let (mut workloads, are_split): (Vec<Object>, Vec<bool>) = sources.into_iter().flatten().flatten().unzip();
    let split: HashSet<Id> =
        workloads.iter().zip(are_split).filter(|(_, is_split)| *is_split).map(|(it, _)| it.id.clone()).collect();
    inject::resolve_workload_refs(&mut workloads, &options.namespace, &mut session.findings);
    let templates: Vec<Template> = workloads.iter().flat_map(|workload| workload.templates(&options.kinds)).collect();
    let replicas = session.check(inject::replicas(unresolved, &templates))?;
    let partitions = inject::resolve_count_partitions(&policies, &options, |engine| {
        let unsplit = replicas.iter().filter(|(template, _)| !split.contains(&template.workload.id));
        parallel::map(unsplit, |(template, n)| inject::create_pod(engine, template, *n, &mut Findings::new()).report)
    });
    let engine = &Engine::new(&policies, &options, &partitions);

    let is_json = session.settings.output == Some(Format::Json);
    let create = |(template, ordinal): &(&Template, usize)| {
        let mut found = Findings::new();
        let engine = if split.contains(&template.workload.id) { passing } else { engine };
        let pod = inject::create_pod(engine, template, *ordinal, &mut found).pod;
        (if is_json { output::list_item(&pod) } else { yaml::print(&pod) }, found)
    };
    let (pods, found): (Vec<String>, Vec<Findings>) = parallel::map(&replicas, create).into_iter().unzip();
    session.findings.extend(found.into_iter().flatten());
    session.proceed()?;
    if templates.is_empty() {
        session.note_no_workloads(std::slice::from_ref(inputs))?;
    }
    session.findings.extend(inject::run_findings(splitting.as_ref().unwrap_or(engine)));
    Ok(pods)
}
