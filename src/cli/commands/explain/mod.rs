//! `podgraft explain`. It prints the reasons that the engine gives, and knows no rule itself.
//!
//! Every policy has a verdict on every workload, which can be too many to hold. So a first pass only looks for faults,
//! and a second makes the reasons while they are printed.

mod report;

use std::io::{self, Write};

use crate::cli::args::Explain;
use crate::cli::files::Inputs;
use crate::cli::input::Fallback;
use crate::cli::kustomize::overlays::Overlays;
use crate::cli::output::Output;
use crate::cli::session::{Session, Stop};
use crate::diagnostic::{Code, Diagnostic, Findings, did_you_mean, some_of};
use crate::inject::{self, Engine};
use crate::manifest::{Id, Kind, Object};
use crate::options::{Options, Purpose};
use crate::parallel;
use crate::policy::{self, CountPartitions, Policies};
use crate::rewrite;
use crate::value::{Text, object};
use report::{Explanation, Printer};

/// How many verdicts are made at a time.
const BATCH: usize = 16 << 10;

/// What the second pass needs of one deployment.
struct Checked {
    kustomization: Option<String>,
    policies: Policies,
    options: Options,
    partitions: CountPartitions,
    wanted: Vec<Object>,
    /// Of all its workloads.
    names: Vec<Text>,
}

pub fn run(flags: &Explain, session: &mut Session) -> Result<Output, Stop> {
    let input = session.input(Fallback::Stdin)?;
    let deployments = session.read_input(&input, &[], Overlays::Anywhere)?;
    let given = session.side_policies();
    let checked =
        session.each_deployment(&deployments, &given, |session, inputs, given| check(flags, inputs, given, session))?;
    if checked.iter().all(|deployment| deployment.wanted.is_empty()) {
        let names: Vec<Text> = checked.iter().flat_map(|deployment| &deployment.names).cloned().collect();
        match &flags.workload {
            Some(wanted) if !names.is_empty() => return Err(session.fail(not_found(wanted, &names))),
            _ => session.note_no_workloads(&deployments)?,
        }
    }
    let mut printer = Printer::new(flags.output, session.colours_stdout());
    let output = Output::printing(move |out| {
        for deployment in checked {
            print(deployment, &mut printer, out)?;
        }
        printer.finish(out)
    });
    Ok(Output { shows_notes: true, ..output })
}

fn check(flags: &Explain, inputs: &Inputs, given: Policies, session: &mut Session) -> Result<Checked, Stop> {
    let policies = session.admit(given, inputs)?;
    // Without policies, an injected workload is explained as it stands.
    let purpose = if policies.is_empty() { Purpose::Inject } else { Purpose::Inspect };
    let options = session.settings.options.with_purpose(purpose);
    let is_input = |object: &&Object| !policy::is_consumed(object, &options);
    let partitions = inject::resolve_count_partitions(&policies, &options, |engine| {
        let reports = rewrite::each_document(&inputs.sources, &mut Findings::new(), |parsed, findings| {
            let explained =
                parsed.objects.iter().filter(is_input).flat_map(|object| inject::explain(engine, object, findings));
            Ok(Vec::from_iter(explained.map(|explained| explained.report)))
        });
        reports.into_iter().flatten().flatten().collect()
    });

    let engine = &Engine::new(&policies, &options, &partitions);
    let found = rewrite::each_document(&inputs.sources, &mut session.findings, |parsed, findings| {
        let mut names = Vec::new();
        let mut wanted = Vec::new();
        for object in parsed.objects.iter().filter(is_input) {
            let id = object.id.resolved(&options.namespace);
            let is_wanted = flags.workload.as_deref().is_none_or(|wanted| is_named(&id, wanted));
            if is_wanted && !inject::explain(engine, object, findings).is_empty() {
                wanted.push(without_bulk(object));
            }
            names.extend(Kind::of(&id, &options.kinds).map(|_| id.name));
        }
        Ok((names, wanted))
    });
    session.proceed()?;
    if policies.is_empty() {
        let finding = Diagnostic::warning(Code::NoPolicy, "no SidecarSet or PodDecoration was given");
        session.findings.push(finding.hint("give policies with -p"));
    }
    let (names, wanted): (Vec<_>, Vec<_>) = found.into_iter().flatten().unzip();
    Ok(Checked {
        kustomization: inputs.kustomization().map(|directory| directory.display().to_string()),
        wanted: wanted.into_iter().flatten().collect(),
        names: names.into_iter().flatten().collect(),
        policies,
        options,
        partitions,
    })
}

/// Most of an object in a cluster's dump is what no policy looks at.
fn without_bulk(object: &Object) -> Object {
    let mut value = object.value.clone();
    if value["metadata"].has("managedFields") {
        value.at("metadata").remove("managedFields");
    }
    if value.has("status") {
        value.set("status", object! { "phase" => object.value["status"]["phase"].clone() });
    }
    object.with_value(value)
}

fn print(checked: Checked, printer: &mut Printer, out: &mut dyn Write) -> io::Result<()> {
    let Checked { kustomization, policies, options, partitions, wanted, .. } = checked;
    let engine = &Engine::new(&policies, &options, &partitions).explaining();
    let per_object = policies.sets.len() + policies.decorations.len() + 16;
    for batch in wanted.chunks(BATCH.div_ceil(per_object)) {
        let texts_of = |object: &Object| {
            let explained = inject::explain(engine, object, &mut Findings::new());
            let entries =
                explained.iter().map(|unit| Explanation::of(object, unit, kustomization.as_deref(), &options));
            Vec::from_iter(entries.map(|entry| printer.text_of(&entry)))
        };
        for text in parallel::map(batch, texts_of).into_iter().flatten() {
            printer.write(&text, out)?;
        }
    }
    Ok(())
}

fn is_named(id: &Id, wanted: &str) -> bool {
    let is_kind = |kind: &str| kind.eq_ignore_ascii_case(&id.kind);
    match wanted.split('/').collect::<Vec<_>>()[..] {
        [name] => id.name == name,
        [scope, name] => id.name == name && (is_kind(scope) || id.namespace == scope),
        [kind, namespace, name] => id.name == name && is_kind(kind) && id.namespace == namespace,
        _ => false,
    }
}

fn not_found(wanted: &str, names: &[Text]) -> Diagnostic {
    let hint = did_you_mean(wanted.rsplit('/').next().unwrap_or(wanted), names.iter().map(Text::as_str))
        .unwrap_or_else(|| format!("there are {}", some_of(names, 8)));
    Diagnostic::error(Code::Usage, format!("no workload is `{wanted}`")).hint(hint)
}
