//! `podgraft revision`.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::Serialize;
use tiny_sort::stable;

use crate::cli::args::Revision;
use crate::cli::files::tidy;
use crate::cli::files::write::Change;
use crate::cli::input::Fallback;
use crate::cli::kustomize::overlays::Overlays;
use crate::cli::output::Output;
use crate::cli::session::{Session, Stop};
use crate::diagnostic::{Code, Diagnostic, counted, printable};
use crate::kube::names;
use crate::policy::{Policies, PolicyKind, PolicyName, Role};
use crate::value::{Text, Value};
use crate::{rewrite, yaml};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    kind: PolicyKind,
    name: Text,
    revision_name: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    hash: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hash_without_image: Option<Text>,
    /// The environments that have this revision, if others have another of the same policy.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    kustomizations: Vec<String>,
    /// The number and name of the policy's newest revision in the history.
    #[serde(skip)]
    newest_stored: Option<(i64, Text)>,
    /// As `--save` stores it, but for its number.
    #[serde(skip)]
    stored: Value,
}

pub fn run(flags: &Revision, session: &mut Session) -> Result<Output, Stop> {
    session.files.optional.extend(flags.save.as_deref().map(tidy));
    let input = session.input(Fallback::NothingBesidePolicies)?;
    let deployments = session.read_input(&input, &[], Overlays::None)?;
    let given = session.side_policies();
    // Each overlay may make another revision of a policy that is among its resources.
    let mut environments = session.each_deployment(&deployments, &given, |session, inputs, mut policies| {
        policies.gather(&inputs.sources, Role::Input, &session.settings.options, &mut session.findings);
        rewrite::each_document(&inputs.sources, &mut session.findings, |_, _| Ok(()));
        Ok((inputs.kustomization(), policies))
    })?;
    session.proceed()?;
    environments.retain(|(_, policies)| !policies.is_empty());
    if environments.is_empty() {
        return Err(session.fail(Diagnostic::error(Code::NoInput, "the input holds no SidecarSet or PodDecoration")));
    }

    let rows = join(&environments);
    let mut output = Output::report(&rows, flags.output, |rows| table(rows));
    if let Some(directory) = &flags.save {
        let present: HashSet<&Text> = rows.iter().map(|row| &row.revision_name).collect();
        let changes = rows.iter().map(|row| save(row, &present, directory)).collect::<Result<Vec<Change>, _>>();
        output.files = session.check(changes)?.into_iter().filter(Change::is_needed).collect();
        output.summary = Some(format!("saved {}", counted(output.files.len(), "revision")));
    }
    Ok(output)
}

/// One row for each revision, however many environments have it.
fn join(environments: &[(Option<&Path>, Policies)]) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    let mut of_policy: HashMap<(PolicyKind, Text), Vec<usize>> = HashMap::new();
    for (directory, policies) in environments {
        let earlier = rows.len();
        for row in rows_of(policies) {
            let known = of_policy.entry((row.kind, row.name.clone())).or_default();
            let same = known.iter().copied().find(|at| *at < earlier && rows[*at].revision_name == row.revision_name);
            let position = same.unwrap_or(rows.len());
            if same.is_none() {
                known.push(position);
                rows.push(row);
            }
            rows[position].kustomizations.extend(directory.map(|directory| directory.display().to_string()));
        }
    }
    for position in of_policy.values().filter(|positions| positions.len() == 1 || environments.len() == 1).flatten() {
        rows[*position].kustomizations.clear();
    }
    stable::sort_by_key(&mut rows, |row| row.kind != PolicyKind::SidecarSet);
    rows
}

fn rows_of(policies: &Policies) -> Vec<Row> {
    let newest = |kind, name: &Text| policies.newest_stored.get(&PolicyName { kind, name: name.clone() }).cloned();
    let sets = policies.sets.iter().map(|set| {
        let latest = policies.history.latest(set);
        Row {
            kind: PolicyKind::SidecarSet,
            name: set.name.clone(),
            revision_name: latest.name.clone(),
            hash: Some(latest.hash.clone()),
            hash_without_image: Some(latest.hash_without_image.clone()),
            kustomizations: Vec::new(),
            stored: latest.to_stored(),
            newest_stored: newest(PolicyKind::SidecarSet, &set.name),
        }
    });
    let decorations = policies.decorations.iter().map(|decoration| Row {
        kind: PolicyKind::PodDecoration,
        name: decoration.name.clone(),
        revision_name: decoration.update_revision.name.clone(),
        hash: None,
        hash_without_image: None,
        kustomizations: Vec::new(),
        stored: decoration.update_revision.to_stored(),
        newest_stored: newest(PolicyKind::PodDecoration, &decoration.name),
    });
    sets.chain(decorations).collect()
}

/// The present revision becomes the newest, as it does in a cluster.
fn save(row: &Row, present: &HashSet<&Text>, directory: &Path) -> Result<Change, Diagnostic> {
    if row.name.is_empty() || !names::is_dns_subdomain(&row.revision_name) {
        return Err(Diagnostic::error(
            Code::InvalidPolicy,
            format!("a {} named `{}` cannot be saved; give it a valid name", row.kind.as_str(), row.name),
        ));
    }
    let newest = row.newest_stored.as_ref();
    let mut stored = row.stored.clone();
    stored
        .set("revision", newest.map_or(1, |(number, name)| number.saturating_add(i64::from(!present.contains(name)))));
    Change::write(&directory.join(format!("{}.yaml", row.revision_name)), yaml::print(&stored).into())
}

fn table(rows: &[Row]) -> String {
    let width = rows.iter().map(|row| row.name.len()).max().unwrap_or(0).clamp("NAME".len(), 253);
    let line =
        |kind: &str, name: &str, revision: &str| printable(&format!("{kind:<13}  {name:<width$}  {revision}")) + "\n";
    rows.iter().fold(line("KIND", "NAME", "REVISION"), |table, row| {
        let place =
            if row.kustomizations.is_empty() { "".into() } else { format!(" in {}", row.kustomizations.join(", ")) };
        table + &line(row.kind.as_str(), &row.name, &format!("{}{place}", row.revision_name))
    })
}
