//! What the budgets leave to one rollout, wave by wave.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use tiny_sort::stable;

use super::Budgets;
use super::rules::{Budget, Rule};
use crate::cluster::pod::Pod;
use crate::diagnostic::counted;
use crate::kube::pod;
use crate::manifest::Kind;
use crate::plan::output::outcome::Unknown;
use crate::plan::output::types::{Method, PodUpdate, Rollout, Stall, UnknownCode, UpdateDetails, WaveCertainty};
use crate::plan::state::ClusterState;
use crate::plan::state::workload::{PodGroup, Workload};

/// One budget, as this rollout has drawn on it.
struct BudgetStatus<'a> {
    budget: &'a Budget,
    /// Healthy Pods above the floor; negative if there are too few.
    spare: isize,
    at_first: isize,
    /// Pods that will be healthy once this wave ends.
    recovering: isize,
    slack: usize,
    /// Whether the Pods that the rollout creates count towards it.
    gains_created: bool,
    is_asked: bool,
    has_refused: bool,
}

pub struct DisruptionsAllowed<'a> {
    state: &'a ClusterState<'a>,
    budgets: &'a Budgets,
    statuses: Vec<BudgetStatus<'a>>,
    /// The status that refused the last request, if that was refused.
    refused_by: Option<usize>,
}

/// A Pod that is due, and how it changes.
pub type Due<'p> = (&'p Pod, Arc<UpdateDetails>);

impl<'a> DisruptionsAllowed<'a> {
    pub fn for_policy(state: &'a ClusterState<'a>, budgets: &'a Budgets) -> DisruptionsAllowed<'a> {
        DisruptionsAllowed { state, budgets, statuses: Vec::new(), refused_by: None }
    }

    pub fn for_group(
        state: &'a ClusterState<'a>,
        budgets: &'a Budgets,
        workload: &Workload,
        group: &PodGroup,
    ) -> DisruptionsAllowed<'a> {
        let mut allowance = DisruptionsAllowed::for_policy(state, budgets);
        let Some(new) = group.new.as_ref().filter(|_| !budgets.in_namespace(&workload.id.namespace).is_empty()) else {
            return allowance;
        };
        let label = format!("{}/{}", workload.id.kind, workload.id.name);
        for budget in
            budgets.over(&workload.id.namespace, &label, pod::labels(&new.sample), "", workload.kind == Kind::CollaSet)
        {
            let position = allowance.status(budget);
            let status = &mut allowance.statuses[position];
            status.gains_created = true;
            // Rivals race for the allowance. Each is given an even share, and at least one Pod.
            if let Some(place) = budget.rivals.iter().position(|(id, name)| *id == workload.id && *name == group.name) {
                let rivals = budget.rivals.len() as isize;
                if status.spare > 0 {
                    status.spare = ((status.spare + rivals - 1 - place as isize) / rivals).max(1);
                }
            }
        }
        allowance
    }

    fn status(&mut self, budget: &'a Budget) -> usize {
        if let Some(position) = self.statuses.iter().position(|status| std::ptr::eq(status.budget, budget)) {
            return position;
        }
        let spare = budget.healthy as isize - budget.floor as isize;
        self.statuses.push(BudgetStatus {
            budget,
            spare,
            at_first: spare,
            recovering: 0,
            slack: budget.slack,
            gains_created: false,
            is_asked: false,
            has_refused: false,
        });
        self.statuses.len() - 1
    }

    /// The statuses of a Pod's budgets, each with whether this update needs an allowance from it.
    fn statuses_of(&mut self, pod: &Pod, details: &UpdateDetails) -> Vec<(usize, bool)> {
        if self.budgets.is_empty() {
            return Vec::new();
        }
        let workload = pod.name.workload.as_deref().unwrap_or("");
        let mut found = Vec::new();
        let is_in_collaset = pod.is_controlled_by(Kind::CollaSet);
        for budget in
            self.budgets.over(&pod.name.namespace, workload, &pod.labels, &pod.contents.budget, is_in_collaset)
        {
            let position = self.status(budget);
            let is_asked = budget.rule.charges(pod, details, self.state);
            self.statuses[position].is_asked |= is_asked;
            found.push((position, is_asked && budget.floor > 0 && budget.rule.is_healthy(pod)));
        }
        found
    }

    /// Asks to make one update in this wave, and says whether it may be made.
    pub fn take(&mut self, pod: &Pod, details: &UpdateDetails) -> bool {
        let statuses = self.statuses_of(pod, details);
        self.refused_by = statuses
            .iter()
            .find(|(position, is_charged)| *is_charged && self.statuses[*position].spare <= 0)
            .map(|(position, _)| *position);
        if let Some(position) = self.refused_by {
            self.statuses[position].has_refused = true;
            return false;
        }
        for (position, is_charged) in statuses {
            let status = &mut self.statuses[position];
            let was_healthy = status.budget.rule.is_healthy(pod);
            let goes_down = was_healthy && (is_charged || details.method >= Method::Delete);
            status.spare -= isize::from(goes_down);
            let comes_back = match details.method {
                Method::InPlace | Method::HotUpgrade => goes_down || !was_healthy,
                Method::Recreate => !status.gains_created,
                Method::Delete => status.slack > 0,
            };
            status.recovering += isize::from(comes_back);
            status.slack -= usize::from(comes_back && details.method == Method::Delete);
        }
        true
    }

    /// Ends a wave: what it updated, and the Pods that it created, become healthy.
    pub fn settle(&mut self, created: usize) {
        for status in &mut self.statuses {
            status.spare +=
                std::mem::take(&mut status.recovering) + if status.gains_created { created as isize } else { 0 };
        }
    }

    /// The waves of a controller that starts everything at once and retries what is refused. `created` Pods come
    /// first, beside the replacements.
    pub fn pace(&mut self, due: &[Due], mut created: usize, known: WaveCertainty, rollout: &mut Rollout) {
        // Pods under the same budgets are refused alike, so each wave stops at the first refusal among them.
        let mut queues: BTreeMap<Vec<usize>, VecDeque<usize>> = BTreeMap::new();
        for (place, (pod, details)) in due.iter().enumerate() {
            let charged = self.statuses_of(pod, details).into_iter().filter(|(_, is_charged)| *is_charged);
            queues.entry(charged.map(|(position, _)| position).collect()).or_default().push_back(place);
        }
        loop {
            let mut taken = Vec::new();
            for queue in queues.values_mut() {
                while let Some(place) = queue.pop_front_if(|place| self.take(due[*place].0, &due[*place].1)) {
                    taken.push(place);
                }
            }
            queues.retain(|_, queue| !queue.is_empty());
            if taken.is_empty() && created == 0 {
                break;
            }
            stable::sort(&mut taken);
            let updates: Vec<PodUpdate> = taken.iter().map(|&place| due[place].0.update(&due[place].1)).collect();
            created += updates.iter().filter(|update| update.details.method == Method::Recreate).count();
            // Which Pods get the allowance is chance.
            let is_split = self.statuses.iter().any(|status| status.has_refused);
            rollout.wave(created, if is_split { known.max(WaveCertainty::Size) } else { known }, updates);
            self.settle(std::mem::take(&mut created));
        }
        rollout.stall(queues.values().flatten().map(|&place| due[place].0), []);
    }

    /// Tells in the rollout what the budgets did to it, and gives what is not known about them.
    pub fn explain(&self, rollout: &mut Rollout) -> Vec<Unknown> {
        if let (Some(stall), Some(position)) = (&mut rollout.stall, self.refused_by) {
            let Budget { id, floor, unhealthy, .. } = self.statuses[position].budget;
            let reason = format!("{id} keeps {} healthy, and has none to spare", counted(*floor, "Pod"));
            *stall = Stall::new(reason, unhealthy.iter().map(ToString::to_string).collect());
        }
        let mut unknowns = Vec::new();
        for BudgetStatus { budget, at_first, has_refused, .. } in self.statuses.iter().filter(|status| status.is_asked)
        {
            let id = &budget.id;
            unknowns.extend(budget.unknown.clone());
            if matches!(budget.rule, Rule::Outside(_)) {
                rollout
                    .note(format!("{id} makes each Pod wait for a label or a webhook, which is taken to let it pass."));
            } else if *has_refused && *at_first > 0 {
                rollout.note(format!("{id} lets {} be down at a time.", counted(at_first.unsigned_abs(), "Pod")));
            }
            if *has_refused && budget.rivals.len() > 1 {
                rollout.note(format!(
                    "{} share {id}. Which gets its allowance is a race; each is shown with an even share.",
                    counted(budget.rivals.len(), "rollout")
                ));
                if (1..budget.rivals.len() as isize).contains(at_first) {
                    let what = format!(
                        "{id} allows fewer Pods at a time than there are rollouts under it, so they take turns"
                    );
                    unknowns.push(Unknown::new(UnknownCode::Race, what, "expect more waves than are shown"));
                }
            }
        }
        unknowns
    }
}
