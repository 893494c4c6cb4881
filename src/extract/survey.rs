//! Finds the workloads, and the copies of the sidecar in them.

use std::collections::{BTreeSet, HashMap};

use super::{Environment, Origin, Request};
use crate::diagnostic::{self, Code, Diagnostic, Findings, did_you_mean, some_of};
use crate::inject::{self, Engine};
use crate::kube::pod::{self, CONTAINER_LISTS};
use crate::manifest::{Kind, OPT_OUT, Object, Template, opts_out};
use crate::policy::{CountPartitions, Policies};
use crate::value::{Path, Text, Value};
use crate::{policy, record, rewrite};

/// The API server gives every Pod a volume whose name starts so, and mounts it in each container.
const TOKEN_VOLUME: &str = "kube-api-access-";

pub struct Survey<'a> {
    pub(super) request: &'a Request<'a>,
    /// Those without a copy are among them, as the policy must leave them alone.
    pub(super) workloads: Vec<Workload<'a>>,
}

pub struct Workload<'a> {
    pub source: usize,
    pub object: Object,
    /// At most one for each template.
    pub copies: Vec<Pasted>,
    /// What each environment that has it makes of it.
    pub deployments: Vec<(&'a Environment, &'a Object)>,
}

/// One copy of the sidecar.
pub struct Pasted {
    pub template: Path,
    pub list: &'static str,
    pub container: Value,
}

impl Pasted {
    pub fn list_path(&self) -> Path {
        self.template.clone().key("spec").key(self.list)
    }

    pub fn path(&self) -> Path {
        self.list_path().named(self.container.name())
    }
}

impl Workload<'_> {
    pub fn origin(&self) -> Origin {
        (self.source, self.object.id.clone())
    }

    /// An error at its copy.
    pub fn refusal(&self, message: String, hint: &str) -> Diagnostic {
        let path = self.copies.first().map(Pasted::path).unwrap_or_default();
        Diagnostic::error(Code::NotExtractable, message).at(path).hint(hint).about(&self.object.subject)
    }
}

impl<'a> Survey<'a> {
    /// `None` if there are errors.
    pub fn of(request: &'a Request<'a>, findings: &mut Findings) -> Option<Survey<'a>> {
        let mut survey = Survey { request, workloads: workloads(request, findings) };
        survey.find_deployments();
        if !diagnostic::has_errors(findings) {
            findings.extend(survey.obstacle());
        }
        (!diagnostic::has_errors(findings)).then_some(survey)
    }

    /// Each with its position among all workloads.
    pub(super) fn with_copies(&self) -> impl Iterator<Item = (usize, &Workload<'a>)> {
        self.workloads.iter().enumerate().filter(|(_, workload)| !workload.copies.is_empty())
    }

    /// An error at the copy in the workload that `fault` is about, or else at the first one.
    pub fn refusal(&self, fault: &Diagnostic) -> Diagnostic {
        let label = fault.subject.as_ref().map_or("", |subject| &subject.label);
        let copies = || self.with_copies().map(|(_, workload)| workload);
        let is_meant = |workload: &&Workload| workload.deployments.iter().any(|(_, it)| it.subject.label == label);
        let message = format!("`inject` would refuse the result with {}: {}", fault.code.name(), fault.message);
        let hint = "mend the copy, or leave this file out with --exclude";
        copies().find(is_meant).or_else(|| copies().next()).map_or(fault.clone(), |it| it.refusal(message, hint))
    }

    fn find_deployments(&mut self) {
        let mut deployments: HashMap<&Origin, Vec<(&Environment, &Object)>> = HashMap::new();
        for environment in self.request.environments {
            for deployed in &environment.objects {
                if let Some(origin) = &deployed.origin {
                    deployments.entry(origin).or_default().push((environment, &deployed.object));
                }
            }
        }
        for workload in &mut self.workloads {
            workload.deployments = deployments.remove(&workload.origin()).unwrap_or_default();
        }
    }

    /// What no policy could give back.
    fn obstacle(&self) -> Option<Diagnostic> {
        let name = self.request.container;
        let Some((_, first)) = self.with_copies().next() else { return Some(self.not_found()) };
        let list = first.copies[0].list;
        for (_, workload) in self.with_copies() {
            for copy in &workload.copies {
                if copy.list != list {
                    let message =
                        format!("`{name}` is under `{}` here, and under `{list}` in {}", copy.list, first.object.id);
                    let hint =
                        "a SidecarSet has it in one of the two; move it, or extract from each group of files apart";
                    return Some(workload.refusal(message, hint));
                }
                let is_shut_out = |object: &Object| {
                    let has_opted_out = opts_out(&object.value) || opts_out(copy.template.read(&object.value));
                    has_opted_out && !copy.path().read(&object.value).is_null()
                };
                if let Some((environment, _)) = workload.deployments.iter().find(|(_, object)| is_shut_out(object)) {
                    let place = environment.overlay.as_ref().map_or(String::new(), |(name, _)| format!(" in {name}"));
                    let message = format!(
                        "this workload has `{OPT_OUT}: \"false\"`{place}, so no policy could give it `{name}` back"
                    );
                    return Some(
                        workload.refusal(message, "remove the opt-out, or leave this file out with --exclude"),
                    );
                }
                if list == "containers" && copy.list_path().read(&workload.object.value).items().len() == 1 {
                    let message = format!("`{name}` is this workload's only container");
                    return Some(workload.refusal(message, "leave this file out with --exclude"));
                }
            }
        }
        None
    }

    fn not_found(&self) -> Diagnostic {
        let Request { container: name, is_named, options, .. } = self.request;
        let named = self.workloads.iter().filter(|workload| is_named[workload.source]);
        let templates = named.flat_map(|workload| workload.object.templates(&options.kinds));
        let containers = templates.flat_map(|template| pod::all_containers(template.value));
        let names: BTreeSet<&str> = containers.map(Value::name).filter(|other| other != name).collect();
        let hint = match did_you_mean(name, names.iter().copied()) {
            Some(hint) => hint,
            None if names.is_empty() => "the input holds no workload".into(),
            None => {
                let names = some_of(&Vec::from_iter(names), 8);
                format!("there are {names}; one that only a patch adds cannot be extracted")
            }
        };
        Diagnostic::error(Code::Usage, format!("no workload has a container of its own named `{name}`")).hint(hint)
    }
}

fn workloads<'a>(request: &Request, findings: &mut Findings) -> Vec<Workload<'a>> {
    let Request { sources, options, container, .. } = *request;
    // Injecting nothing tells a workload from a stray patch, and from one that is encrypted.
    let no_policies = Policies::default();
    let engine = Engine::new(&no_policies, options, &CountPartitions::default());
    let positions: HashMap<&str, usize> = sources.iter().map(|source| source.file.name.as_str()).zip(0..).collect();
    let mut found = Findings::new();
    let workloads = rewrite::each_document(sources, &mut found, |parsed, findings| {
        let mut workloads = Vec::new();
        for object in parsed.objects.iter().filter(|object| !policy::is_consumed(object, options)) {
            let Some(&source) = positions.get(object.subject.file.name.as_str()) else { continue };
            if inject::workload(&engine, object, findings).is_none() {
                continue;
            }
            // A container that a policy injected is not a pasted one.
            let own = object.with_value(record::without_injections(&object.value).unwrap_or(object.value.clone()));
            let templates = if request.is_named[source] { own.templates(&options.kinds) } else { Vec::new() };
            let copies = templates.iter().filter_map(|template| copy_in(template, container)).collect();
            workloads.push(Workload { source, object: object.clone(), copies, deployments: Vec::new() });
        }
        Ok(workloads)
    });
    findings.extend(found.into_iter().filter(|finding| finding.is_error() || finding.code == Code::Encrypted));
    workloads.into_iter().flatten().flatten().collect()
}

fn copy_in(template: &Template, name: &str) -> Option<Pasted> {
    let spec = &template.value["spec"];
    let (list, container) = CONTAINER_LISTS.into_iter().find_map(|list| Some((list, spec[list].named(name)?)))?;
    let mut container = container.clone();
    if template.kind == Kind::Pod {
        drop_token_mount(&mut container);
    }
    Some(Pasted { template: template.path.clone(), list, container })
}

/// Each Pod gets its own token mount under a new name, so that one fits no other.
pub fn drop_token_mount(container: &mut Value) {
    remove_named(container, "volumeMounts", |name| name.starts_with(TOKEN_VOLUME));
}

/// The list goes with its last item.
pub fn remove_named(holder: &mut Value, list: &str, goes: impl Fn(&str) -> bool) {
    if holder[list].items().iter().any(|item| goes(item.name())) {
        holder.at(list).items_mut().retain(|item| !goes(item.name()));
        if holder[list].items().is_empty() {
            holder.remove(list);
        }
    }
}

pub fn names(list: &Value) -> Vec<Text> {
    list.items().iter().map(|item| item.name().into()).collect()
}
