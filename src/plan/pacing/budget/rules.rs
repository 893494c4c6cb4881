//! Reads the budgets. Both kinds come down to a floor of healthy Pods, and to which updates count against it.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Deserialize;
use serde::de::IgnoredAny;
use tiny_sort::stable;

use crate::cluster::pod::{Pod, PodName};
use crate::cluster::pod_template::{self, Comparison, Defaulting};
use crate::cluster::workload_ref;
use crate::diagnostic::{Diagnostic, Findings};
use crate::kube::{Gate, IntOrPercent, Rounding, Selector, placeholder, pod};
use crate::manifest::{Id, Kind, Object};
use crate::plan::output::outcome::Unknown;
use crate::plan::output::types::{Method, UnknownCode, UpdateDetails};
use crate::plan::state::ClusterState;
use crate::plan::state::related::{RelatedObject, Role};
use crate::plan::state::workload::{PodGroup, Workload};
use crate::plan::workloads::shared::spec::refusal;
use crate::plan::workloads::unknowns;
use crate::value::{At, Path, Text, Value};

const SERVICE_AVAILABLE: &str = "podopslifecycle.kusionstack.io/service-available";

pub struct Budget {
    pub id: Id,
    scope: Scope,
    pub rule: Rule,
    /// How many of its Pods must stay healthy.
    pub floor: usize,
    /// By how much the floor sinks if Pods are deleted for good.
    pub slack: usize,
    pub healthy: usize,
    pub unhealthy: Vec<PodName>,
    /// The templates that change at once under it, by workload and name.
    pub rivals: Vec<(Id, Text)>,
    /// Why its effect is not known, if it is not.
    pub unknown: Option<Unknown>,
}

enum Scope {
    /// As `Kind/name`.
    Workload(String),
    Labels(Selector),
}

pub enum Rule {
    Unavailable {
        operations: Vec<Operation>,
        ignored: Option<Selector>,
    },
    Transition(RuleScope),
    /// A PodTransitionRule that waits for a label or a webhook.
    Outside(RuleScope),
}

/// Which of a PodTransitionRule's Pods one of its rules holds back.
pub struct RuleScope {
    name: Text,
    filter: Selector,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Operation {
    Delete,
    Update,
    Evict,
    Resize,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct UnavailableSpec {
    selector: Value,
    max_unavailable: Option<IntOrPercent>,
    min_available: Option<IntOrPercent>,
    protect_operations: Vec<Operation>,
    protect_total_replicas: Option<u32>,
    ignored_pod_selector: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TransitionSpec {
    selector: Value,
    rules: Vec<TransitionRule>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TransitionRule {
    name: Text,
    disabled: bool,
    stage: Option<Text>,
    conditions: Vec<Text>,
    filter: Filter,
    available_policy: Option<AvailablePolicy>,
    label_check: Option<IgnoredAny>,
    webhook: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Filter {
    label_selector: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AvailablePolicy {
    max_unavailable_value: Option<IntOrPercent>,
    min_available_value: Option<IntOrPercent>,
}

/// The budgets in force after the change, by namespace.
#[derive(Default)]
pub struct Budgets {
    by_namespace: HashMap<Text, Vec<Budget>>,
}

/// The workloads of one namespace, by `Kind/name`.
type Workloads<'a> = HashMap<String, &'a Workload>;

impl Budgets {
    pub fn new(state: &ClusterState, findings: &mut Findings) -> Budgets {
        let mut namespaces: BTreeMap<&Text, (Vec<&RelatedObject>, Workloads)> = BTreeMap::new();
        for role in [Role::UnavailableBudget, Role::TransitionRule] {
            for related in state.related.with_role(role) {
                namespaces.entry(&related.id.namespace).or_default().0.push(related);
            }
        }
        for (id, workload) in &state.workloads {
            if let Some((_, workloads)) = namespaces.get_mut(&id.namespace) {
                workloads.insert(format!("{}/{}", id.kind, id.name), workload);
            }
        }
        let mut budgets = Budgets::default();
        for (namespace, (related_objects, workloads)) in namespaces {
            let mut found = Vec::new();
            for related in related_objects {
                let Some(object) = &related.new else { continue };
                match (Reader { state, related, object, workloads: &workloads }).read() {
                    Ok(read) => found.extend(read),
                    Err(refusal) => findings.push(refusal.about(&object.subject)),
                }
            }
            budgets.by_namespace.insert(namespace.clone(), found);
        }
        budgets
    }

    pub fn is_empty(&self) -> bool {
        self.by_namespace.is_empty()
    }

    pub fn in_namespace(&self, namespace: &str) -> &[Budget] {
        self.by_namespace.get(namespace).map_or(&[], Vec::as_slice)
    }

    /// The budgets that a Pod answers to: every PodTransitionRule if it is a CollaSet's, and one PodUnavailableBudget
    /// (`GetPubForPod`). `named` is the one that its annotation names.
    pub fn over(
        &self,
        namespace: &str,
        workload: &str,
        labels: &Value,
        named: &str,
        is_in_collaset: bool,
    ) -> Vec<&Budget> {
        let covering = self.in_namespace(namespace).iter().filter(|budget| budget.scope.covers(workload, labels));
        let (unavailable, mut found): (Vec<&Budget>, Vec<&Budget>) =
            covering.partition(|budget| matches!(budget.rule, Rule::Unavailable { .. }));
        if !is_in_collaset {
            found.clear();
        }
        found.extend(unavailable.iter().find(|budget| budget.id.name == named).or(unavailable.first()));
        found
    }
}

impl Scope {
    fn covers(&self, workload: &str, labels: &Value) -> bool {
        match self {
            Scope::Workload(target) => target == workload,
            Scope::Labels(selector) => selector.matches(labels),
        }
    }
}

impl Rule {
    pub fn is_healthy(&self, pod: &Pod) -> bool {
        match self {
            Rule::Unavailable { .. } => {
                let is_marked =
                    pod.labels.entries().iter().any(|(key, _)| key.starts_with("unavailable-pod.kruise.io/"));
                pod.is_ready() && !is_marked && !pod.is_between_images()
            }
            Rule::Transition(_) | Rule::Outside(_) => {
                pod.is_ready() && (pod.is_assumed() || pod.labels.has(SERVICE_AVAILABLE))
            }
        }
    }

    /// Whether this update of a healthy Pod needs an allowance (`PodUnavailableBudgetValidatePod`).
    pub fn charges(&self, pod: &Pod, details: &UpdateDetails, state: &ClusterState) -> bool {
        let (operations, ignored) = match self {
            Rule::Transition(RuleScope { name, filter }) | Rule::Outside(RuleScope { name, filter }) => {
                return filter.matches(&pod.labels) && !pod.contents.skipped_rules.contains(name);
            }
            Rule::Unavailable { operations, ignored } => (operations, ignored),
        };
        if pod.contents.is_unprotected || ignored.as_ref().is_some_and(|ignored| ignored.matches(&pod.labels)) {
            return false;
        }
        let asks_update = state.is_on(Gate::BudgetOnUpdate);
        // A CloneSet asks for itself before any update, even one of metadata alone (`realControl.Update`).
        let is_in_cloneset =
            pod.is_controlled_by(Kind::CloneSet) || (pod.is_assumed() && pod.is_controlled_by(Kind::UnitedDeployment));
        let asks_itself = asks_update && is_in_cloneset;
        let mut containers = details.steps.iter().flat_map(|step| &step.containers);
        match details.method {
            Method::Recreate | Method::Delete => {
                (state.is_on(Gate::BudgetOnDelete) && operations.contains(&Operation::Delete))
                    || (asks_itself && details.method == Method::Recreate && operations.contains(&Operation::Update))
            }
            Method::InPlace | Method::HotUpgrade if details.steps.is_empty() => {
                asks_itself && operations.contains(&Operation::Update)
            }
            Method::InPlace | Method::HotUpgrade => {
                let is_resize =
                    state.is_on(Gate::BudgetOnResize) && containers.all(|c| c.from == c.to && c.also == ["resources"]);
                asks_update && operations.contains(if is_resize { &Operation::Resize } else { &Operation::Update })
            }
        }
    }
}

struct Reader<'a> {
    state: &'a ClusterState<'a>,
    related: &'a RelatedObject,
    object: &'a Object,
    workloads: &'a Workloads<'a>,
}

impl Reader<'_> {
    fn read(&self) -> Result<Vec<Budget>, Diagnostic> {
        let mut placeholders = Vec::new();
        let spec = placeholder::strip(&self.object.value["spec"], At::Root.key("spec"), &mut placeholders);
        let invalid = |error: crate::value::DecodeError| refusal(Path::dotted("spec").join(&error.path), error.message);
        let mut budgets = if self.related.role == Role::UnavailableBudget {
            vec![self.unavailable_budget(spec.decode().map_err(invalid)?, !placeholders.is_empty())?]
        } else {
            self.transition_rules(spec.decode().map_err(invalid)?)
        };
        if let Some(path) = placeholders.first() {
            let what = format!("`{path}` of {} is only filled in later", self.related.id);
            for budget in &mut budgets {
                budget.unknown =
                    Some(Unknown { what: what.clone(), code: UnknownCode::Placeholder, ..unknowns::placeholder(path) });
            }
        }
        Ok(budgets)
    }

    fn unavailable_budget(&self, spec: UnavailableSpec, has_placeholders: bool) -> Result<Budget, Diagnostic> {
        let written = &self.object.value["spec"];
        let scope = match (workload_ref::target(written, ""), Selector::of(&spec.selector)) {
            (Some(target), None) => Scope::Workload(format!("{}/{}", target.kind, target.name)),
            (None, Some(selector)) => Scope::Labels(selector),
            _ => return Err(refusal("spec", "a PodUnavailableBudget needs either `selector` or `targetRef`")),
        };
        for field in ["selector", "targetRef"] {
            let differs = |old: &Object| {
                pod_template::without_zeros(&old.value["spec"][field]) != pod_template::without_zeros(&written[field])
            };
            if self.related.old.as_ref().is_some_and(differs) {
                return Err(refusal(
                    Path::dotted("spec").key(field),
                    format!("a PodUnavailableBudget's `{field}` cannot change"),
                ));
            }
        }
        let annotations = pod::annotations(&self.object.value);
        let mut operations = spec.protect_operations;
        if operations.is_empty() {
            let listed = annotations["kruise.io/pub-protect-operations"].str_or("DELETE,UPDATE,EVICT").split(',');
            operations = listed.filter_map(|name| Value::from(name.trim()).decode().ok()).collect();
        }
        let mut budget =
            self.budget(scope, Rule::Unavailable { operations, ignored: Selector::of(&spec.ignored_pod_selector) });
        let stated =
            spec.protect_total_replicas.or(annotations["pub.kruise.io/protect-total-replicas"].str().parse().ok());
        let total = stated.map_or_else(|| self.wanted_pods(&budget.scope, |_| true).0, |total| total as usize);
        budget.floor = match (spec.max_unavailable, spec.min_available) {
            (Some(most), None) => total.saturating_sub(most.of(total, Rounding::Up)),
            (None, Some(least)) => least.of(total, Rounding::Up),
            _ if has_placeholders => 0,
            _ => return Err(refusal("spec", "a PodUnavailableBudget needs either `maxUnavailable` or `minAvailable`")),
        };
        Ok(budget)
    }

    fn transition_rules(&self, spec: TransitionSpec) -> Vec<Budget> {
        let Some(selector) = Selector::of(&spec.selector) else { return Vec::new() };
        let mut budgets = Vec::new();
        // Kuperator registers no condition, so no Pod meets one.
        for rule in spec.rules.iter().filter(|rule| !rule.disabled && rule.conditions.is_empty()) {
            let filter = Selector::of(&rule.filter.label_selector).unwrap_or_default();
            let held = RuleScope { name: rule.name.clone(), filter };
            let stage = rule.stage.as_deref().unwrap_or("PreCheck");
            let scope = Scope::Labels(selector.clone());
            // By PostCheck a Pod has been updated, and one that is unavailable passes `availablePolicy`.
            if let (Some(policy), "PreCheck") = (&rule.available_policy, stage) {
                let mut budget = self.budget(scope, Rule::Transition(held));
                let targets = budget.healthy + budget.unhealthy.len();
                // Replicas that are yet to be created count as unavailable (`considerOwnerReplicas`).
                let (_, missing) = self.wanted_pods(&budget.scope, |kind| kind == Kind::CollaSet);
                let most = policy.max_unavailable_value.map_or(targets, |most| most.of(targets, Rounding::Up));
                let least = policy.min_available_value.map_or(0, |least| least.of(targets, Rounding::Down));
                budget.floor = (targets + missing).saturating_sub(most).max(least);
                budget.slack = budget.floor - least;
                budgets.push(budget);
            } else if (rule.label_check.is_some() || rule.webhook.is_some())
                && matches!(stage, "PreCheck" | "PostCheck")
            {
                budgets.push(self.budget(scope, Rule::Outside(held)));
            }
        }
        budgets
    }

    fn members<'s>(&'s self, scope: &'s Scope) -> impl Iterator<Item = &'s Pod> {
        let pods = self.state.pods_in(&self.related.id.namespace).iter();
        pods.filter(|pod| scope.covers(pod.name.workload.as_deref().unwrap_or(""), &pod.labels))
    }

    /// The names of the members' workloads, each once.
    fn owners<'s>(&'s self, scope: &'s Scope) -> Vec<&'s str> {
        let owners: HashSet<&str> = self.members(scope).filter_map(|pod| pod.name.workload.as_deref()).collect();
        let mut owners = Vec::from_iter(owners);
        stable::sort(&mut owners);
        owners
    }

    /// The replicas of the members' workloads after the change, and how many of those do not exist yet.
    fn wanted_pods(&self, scope: &Scope, counts: fn(Kind) -> bool) -> (usize, usize) {
        let mut wanted = 0;
        let mut missing = 0;
        for owner in self.owners(scope) {
            let running = self.state.size_of(&self.related.id.namespace, owner);
            let replicas = match self.workloads.get(owner) {
                // Kruise finds no scale for these (`GetExpectedScaleForPods`).
                Some(workload)
                    if workload.kind.is_per_node() || workload.kind.is_one_off() || !counts(workload.kind) =>
                {
                    0
                }
                Some(workload) => {
                    workload.groups.iter().filter_map(|group| group.new.as_ref()).map(|new| new.replicas).sum()
                }
                None => running,
            };
            wanted += replicas;
            missing += replicas.saturating_sub(running);
        }
        (wanted, missing)
    }

    fn budget(&self, scope: Scope, rule: Rule) -> Budget {
        let (healthy, unhealthy): (Vec<&Pod>, Vec<&Pod>) = self.members(&scope).partition(|pod| rule.is_healthy(pod));
        let mut rivals = Vec::new();
        for workload in self.owners(&scope).into_iter().filter_map(|owner| self.workloads.get(owner)) {
            let rolling = workload.groups.iter().filter(|group| workload.is_touched && self.is_rolling(group));
            rivals.extend(rolling.map(|group| (workload.id.clone(), group.name.clone())));
        }
        let healthy = healthy.len();
        let unhealthy = unhealthy.into_iter().map(|pod| pod.name.clone()).collect();
        Budget {
            id: self.related.id.clone(),
            scope,
            rule,
            floor: 0,
            slack: 0,
            healthy,
            unhealthy,
            rivals,
            unknown: None,
        }
    }

    fn is_rolling(&self, group: &PodGroup) -> bool {
        let (Some(old), Some(new)) = (&group.old, &group.new) else { return false };
        !Comparison::of(&old.template, &new.template, Defaulting::of(new.kind, &self.state.options().gates)).is_same()
    }
}
