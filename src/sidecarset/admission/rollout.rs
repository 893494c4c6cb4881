//! The pin and the update strategy.

use super::{Cluster, invalid, selector};
use crate::diagnostic::{Code, Diagnostic, Findings, some_of};
use crate::kube::schema::KubeVersion;
use crate::kube::validate::Checker;
use crate::kube::{Dialect, IntOrPercent, KruiseFeature, pod};
use crate::sidecarset::{Pin, PinPolicy, SidecarSet, UpdateType, strategy};
use crate::value::{At, Path};

const PIN: &str = "spec.injectionStrategy.revision";

pub fn check(set: &SidecarSet, cluster: &Cluster, findings: &mut Findings) {
    if let Some(pin) = &set.pin {
        check_pin(set, pin, cluster, findings);
        check_pinned_version(set, cluster, findings);
    }
    update_strategy(set, cluster.dialect, findings);
    canary_settings(set, cluster, findings);
}

fn check_pin(set: &SidecarSet, pin: &Pin, cluster: &Cluster, findings: &mut Findings) {
    if pin.policy != PinPolicy::Always && !cluster.dialect.has(KruiseFeature::PartialPin) {
        let message = format!("{} knows no `policy` but Always", cluster.dialect.kruise_name());
        findings.push(
            invalid(Path::dotted(PIN).key("policy"), message)
                .hint("remove it, so that every new Pod gets the pinned revision"),
        );
    } else if pin.policy == PinPolicy::Unknown {
        findings.push(invalid(Path::dotted(PIN).key("policy"), "`policy` must be Always or Partial"));
    }
    if set.execs_update_strategy && pin.policy == PinPolicy::Partial {
        let message = "`execUpdateStrategy` and `policy: Partial` both choose a new Pod's revision";
        findings.push(invalid(Path::dotted(PIN).key("policy"), message).hint("keep one of the two"));
    }
    if pin.target.is_none() {
        return findings.push(invalid(PIN, "a pin needs a `revisionName` or a `customVersion`"));
    }
    match (cluster.history.had_pin(set), cluster.history.pinned(set)) {
        (true, Ok(_)) => {}
        (false, Err(unresolved)) => findings.push(unresolved),
        (false, Ok(_)) => {
            let message = "Kruise refuses a set that pins its own revision before that revision is stored";
            let finding = cluster.dialect.harmless_refusal(Code::SelfPin, message);
            findings.push(
                finding.at(PIN).hint("apply it without the pin first, or supply the stored revision with --history"),
            );
        }
        (true, Err(_)) => {
            let message =
                "changing only the version relabels the pinned revision, so Kruise will refuse every matching Pod";
            findings.push(Diagnostic::warning(Code::IneffectiveCanary, message).at(PIN).hint("pin by revisionName"));
        }
    }
}

fn check_pinned_version(set: &SidecarSet, cluster: &Cluster, findings: &mut Findings) {
    let namesakes = cluster.history.namesakes_of_pin(set);
    if let [_, .., newest] = namesakes.as_slice() {
        let names: Vec<&str> = namesakes.iter().map(|revision| revision.name.as_str()).collect();
        let message = format!(
            "the pinned version `{}` names different revisions ({}), and new Pods get the newest, {}",
            newest.version,
            some_of(&names, 4),
            newest.name
        );
        let finding = Diagnostic::warning(Code::AmbiguousVersion, message).at(Path::dotted(PIN).key("customVersion"));
        findings.push(finding.hint("give each change a version of its own, or pin by revisionName"));
    }
}

/// Kruise checks a strategy only under RollingUpdate (`validateSidecarSetUpdateStrategy`).
fn update_strategy(set: &SidecarSet, dialect: Dialect, findings: &mut Findings) {
    let spec = At::Root.key("spec");
    let update = &set.spec()["updateStrategy"];
    let is_rolling = set.update.kind == UpdateType::RollingUpdate;
    let at = spec.key("updateStrategy");
    let mut checker = Checker::for_policy(KubeVersion::V1_32, findings);
    checker.expect_one_of(
        update,
        at,
        "type",
        &["RollingUpdate", "NotUpdate"],
        "Kruise rolls it out without checking the strategy",
    );
    let counted: &[&str] = match (is_rolling, set.execs_update_strategy) {
        (true, _) => &["partition", "maxUnavailable"],
        (false, true) => &["partition"],
        (false, false) => &[],
    };
    for field in counted.iter().filter(|field| update.has(field) && IntOrPercent::parse(&update[field]).is_none()) {
        checker.fault(at.key(field), format!("`{field}` {}", IntOrPercent::EXPECTED));
    }
    if !is_rolling {
        return;
    }
    strategy::check_order(update, at, &mut checker);
    selector(&update["selector"], "spec.updateStrategy.selector", findings);
    if set.spec()["initContainers"].items().iter().any(pod::is_native_sidecar) {
        let message = "Kruise refuses a native sidecar under RollingUpdate, as it cannot update one in place";
        let finding = dialect.harmless_refusal(Code::NativeRollingUpdate, message);
        findings.push(finding.at(at).hint("set `updateStrategy: {type: NotUpdate}`"));
    }
    if set.update.selector.is_some()
        && set.update.partition.is_set()
        && dialect.has(KruiseFeature::SelectorExcludesPartition)
    {
        let finding =
            dialect.harmless_refusal(Code::SelectorWithPartition, "Kruise refuses an update selector with a partition");
        findings.push(finding.at(at.key("partition")).hint("keep one of the two"));
    }
}

/// Settings that look like a gradual rollout to new Pods, and are none.
fn canary_settings(set: &SidecarSet, cluster: &Cluster, findings: &mut Findings) {
    let update = &set.update;
    let is_pinned = set.pin.is_some();
    let is_partial = set.is_partial() && cluster.dialect.has(KruiseFeature::PartialPin);
    let holds_back = !update.partition.amount().is_zero();
    let (field, message, hint) = if set.execs_update_strategy {
        if is_pinned || !(holds_back || update.selector.is_some()) || cluster.history.previous(set).is_some() {
            return;
        }
        ("partition", "no older revision is known, so every new Pod gets the latest", "supply one with --history")
    } else if is_partial && update.is_paused {
        let message =
            "while the update strategy is paused, Partial gives every new Pod the pinned revision, canaries included";
        ("paused", message, "to hold a canary where it is, leave the partition as it is and do not pause")
    } else if is_partial && holds_back && matches!(update.partition.amount(), IntOrPercent::Count(_)) {
        (
            "partition",
            "Partial ignores a whole-number partition, so every new Pod gets the latest revision",
            "write it like `90%`",
        )
    } else if holds_back && !is_pinned {
        let message =
            "without a pin, the partition holds back running Pods only; every new Pod gets the latest revision";
        let hint = if cluster.dialect.has(KruiseFeature::PartialPin) {
            "pin the old revision under `injectionStrategy.revision` with `policy: Partial`"
        } else {
            "pin the old revision under `injectionStrategy.revision`, so that new Pods keep it"
        };
        ("partition", message, hint)
    } else {
        return;
    };
    findings.push(
        Diagnostic::warning(Code::IneffectiveCanary, message)
            .at(Path::dotted("spec.updateStrategy").key(field))
            .hint(hint),
    );
}
