//! Which revision of a set a new Pod gets.

use std::fmt;
use std::sync::Arc;

use tiny_sort::stable;

use super::{History, Partition, Revision, SidecarSet};
use crate::diagnostic::{Code, Diagnostic};
use crate::kube::IntOrPercent;
use crate::value::Value;

const PARTITION: &str = "spec.updateStrategy.partition";

/// What one draw decides for.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Pod,
    /// All the replicas of a workload together.
    Template,
}

/// Why a revision was chosen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    Unpinned,
    Pinned,
    UpdatePaused,
    OutsideSelector,
    NoPercentage,
    /// The older revision if the draw is below the percentage.
    Drawn {
        draw: f64,
        percent: f64,
    },
    /// The older revision for the Pods with the lowest draws.
    Quota {
        draw: f64,
        is_held: bool,
    },
    NoOlderRevision,
}

/// A set with its revisions resolved.
#[derive(Clone)]
pub struct Chooser {
    pub set: SidecarSet,
    pub latest: Arc<Revision>,
    /// The pinned revision, or for `execUpdateStrategy` without a pin, the previous one.
    pub older: Option<Result<Arc<Revision>, Diagnostic>>,
    /// The highest draw that a partition which counts Pods holds back.
    last_held_draw: Option<f64>,
}

impl Chooser {
    pub fn new(set: SidecarSet, history: &History, last_held_draw: Option<f64>) -> Chooser {
        let older = match &set.pin {
            None => history.previous(&set).filter(|_| set.execs_update_strategy).map(Ok),
            Some(_) => Some(history.pinned(&set)),
        };
        Chooser { latest: history.latest(&set), older, last_held_draw, set }
    }

    /// Whether a Pod's revision depends on the other Pods of the run.
    pub fn has_quota(&self) -> bool {
        self.set.execs_update_strategy && self.older.is_some() && self.set.update.partition.is_set()
    }

    /// The highest draw that the partition holds back, given what every matched Pod got while it held none.
    pub fn last_held_draw(&self, choices: &[Choice]) -> Option<f64> {
        let draw = |choice: &Choice| if let Choice::Quota { draw, .. } = choice { Some(*draw) } else { None };
        let mut draws: Vec<f64> = choices.iter().filter_map(draw).collect();
        stable::sort_by(&mut draws, f64::total_cmp);
        draws.truncate(self.set.update.held_pods(choices.len(), self.set.dialect));
        draws.last().copied()
    }

    /// Follows `getSuitableRevisionSidecarSet`, and for `execUpdateStrategy` its proposal.
    pub fn choose(
        &self,
        labels: &Value,
        unit: Unit,
        draw: impl Fn() -> f64,
    ) -> Result<(&Arc<Revision>, Choice), Diagnostic> {
        let is_selected = self.set.update.selector.as_ref().is_none_or(|selector| selector.matches(labels));
        self.choose_for(is_selected, unit, draw)
    }

    fn choose_for(
        &self,
        is_selected: bool,
        unit: Unit,
        draw: impl Fn() -> f64,
    ) -> Result<(&Arc<Revision>, Choice), Diagnostic> {
        let execs = self.set.execs_update_strategy;
        let older = match &self.older {
            None => return Ok((&self.latest, if execs { Choice::NoOlderRevision } else { Choice::Unpinned })),
            Some(older) => older.as_ref().map_err(Clone::clone)?,
        };
        let choice = if !execs && !self.set.is_partial() {
            Choice::Pinned
        } else if !execs && self.set.update.is_paused {
            Choice::UpdatePaused
        } else if !is_selected {
            Choice::OutsideSelector
        } else if execs && unit == Unit::Pod && self.has_quota() {
            let draw = draw();
            Choice::Quota { draw, is_held: self.last_held_draw.is_some_and(|last| draw <= last) }
        } else {
            self.by_percentage(draw)?
        };
        Ok((if choice.takes_older() { older } else { &self.latest }, choice))
    }

    fn by_percentage(&self, draw: impl Fn() -> f64) -> Result<Choice, Diagnostic> {
        let refuse =
            |message: &str, hint: &str| Err(self.set.error(Code::InjectionRefused, message).at(PARTITION).hint(hint));
        match &self.set.update.partition {
            Partition::Valid(IntOrPercent::Percent(percent)) => {
                Ok(Choice::Drawn { draw: draw(), percent: *percent as f64 })
            }
            // Injection reads fractions too, which admission lets through under NotUpdate (`selectRevisionRandomly`).
            Partition::Malformed(Value::Str(text)) => match text
                .strip_suffix('%')
                .and_then(|number| number.parse().ok())
            {
                Some(percent) => Ok(Choice::Drawn { draw: draw(), percent }),
                None => refuse("Kruise refuses every Pod, as this partition is no percentage", "write it like `30%`"),
            },
            count if self.set.execs_update_strategy && count.is_set() => refuse(
                "a partition that counts Pods cannot be applied to a template, whose replicas all agree",
                "write it as a percentage, or use `podgraft pods`",
            ),
            _ => Ok(Choice::NoPercentage),
        }
    }

    /// What Pods created from now on get, in words.
    pub fn describe(&self) -> String {
        let latest = &self.latest.name;
        let older = match &self.older {
            _ if self.set.is_paused => return "no sidecar, as injection is paused".into(),
            None => return format!("{latest}, the latest revision"),
            Some(Err(_)) => return "nothing: they are refused, as the pin does not resolve".into(),
            Some(Ok(older)) => &older.name,
        };
        let outside = self
            .set
            .update
            .selector
            .as_ref()
            .map_or(String::new(), |_| format!("; {older} outside the update selector"));
        match self.choose_for(true, Unit::Pod, || 0.0) {
            Ok((_, Choice::Drawn { percent, .. })) => {
                format!("the pinned {older} with a chance of {}%, else {latest}{outside}", percent.clamp(0.0, 100.0))
            }
            Ok((_, Choice::Quota { .. })) => {
                format!("{older} up to the partition {}, else {latest}{outside}", self.set.update.partition)
            }
            Ok((_, choice)) if choice.takes_older() => format!("the pinned {older}, not {latest}"),
            Ok(_) => format!("{latest}{outside}"),
            Err(refusal) => format!("nothing: {}", refusal.message),
        }
    }
}

impl Choice {
    pub fn takes_older(self) -> bool {
        match self {
            Choice::Pinned | Choice::UpdatePaused | Choice::OutsideSelector => true,
            Choice::Unpinned | Choice::NoPercentage | Choice::NoOlderRevision => false,
            Choice::Drawn { draw, percent } => draw < percent / 100.0,
            Choice::Quota { is_held, .. } => is_held,
        }
    }

    pub fn draw(self) -> Option<f64> {
        match self {
            Choice::Drawn { draw, .. } | Choice::Quota { draw, .. } => Some(draw),
            _ => None,
        }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (which, not) = if self.takes_older() { ("older", "") } else { ("latest", "not ") };
        match self {
            Choice::Unpinned => f.write_str("the latest, as nothing is pinned"),
            Choice::Pinned => f.write_str("pinned by injectionStrategy.revision"),
            Choice::UpdatePaused => f.write_str("the pinned one, as the update strategy is paused"),
            Choice::OutsideSelector => f.write_str("the older one, as updateStrategy.selector misses this Pod"),
            Choice::NoPercentage => f.write_str("the latest, as no percentage partition holds it back"),
            Choice::NoOlderRevision => f.write_str("the latest, as no older revision is known"),
            Choice::Drawn { draw, percent } => {
                write!(f, "the {which} one, as its draw {draw:.4} is {not}below the partition {percent}%")
            }
            Choice::Quota { draw, .. } => {
                write!(f, "the {which} one, as its draw {draw:.4} is {not}among the lowest, which fill the partition")
            }
        }
    }
}
