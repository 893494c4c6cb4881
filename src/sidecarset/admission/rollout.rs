//! The pin and the update strategy.

use super::{Cluster, invalid, selector};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::kube::schema::KubeVersion;
use crate::kube::validate::Checker;
use crate::kube::{Dialect, IntOrPercent, pod};
use crate::sidecarset::{SidecarSet, strategy};
use crate::value::{At, Path, Value};

const PIN: &str = "spec.injectionStrategy.revision";

pub fn check(set: &SidecarSet, cluster: &Cluster, findings: &mut Findings) {
    if !set.pin().is_null() {
        pin(set, cluster, findings);
    }
    update_strategy(set, cluster.dialect, findings);
    canary_settings(set, cluster, findings);
}

fn pin(set: &SidecarSet, cluster: &Cluster, findings: &mut Findings) {
    let pin = set.pin();
    if !matches!(pin["policy"].str(), "" | "Always" | "Partial") {
        findings.push(invalid(Path::dotted(PIN).key("policy"), "`policy` must be Always or Partial"));
    }
    if set.execs_update_strategy && pin["policy"].str() == "Partial" {
        let message = "`execUpdateStrategy` and `policy: Partial` both choose a new Pod's revision";
        findings.push(invalid(Path::dotted(PIN).key("policy"), message).hint("keep one of the two"));
    }
    if !pin.has("revisionName") && !pin.has("customVersion") {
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

fn update_strategy(set: &SidecarSet, dialect: Dialect, findings: &mut Findings) {
    let (spec, update) = (At::Root.key("spec"), set.update_strategy());
    let at = spec.key("updateStrategy");
    let mut checker = Checker::for_policy(KubeVersion::V1_32, findings);
    checker.expect_one_of(
        update,
        at,
        "type",
        &["RollingUpdate", "NotUpdate"],
        "Kruise rolls it out without checking the strategy",
    );
    let counted: &[&str] = match (set.is_rolling(), set.execs_update_strategy) {
        (true, _) => &["partition", "maxUnavailable"],
        (false, true) => &["partition"],
        (false, false) => &[],
    };
    for field in counted.iter().filter(|field| update.has(field) && IntOrPercent::parse(&update[field]).is_none()) {
        checker.fault(at.key(field), format!("`{field}` {}", IntOrPercent::EXPECTED));
    }
    if !set.is_rolling() {
        return;
    }
    strategy::check_order(update, at, &mut checker);
    selector(&update["selector"], "spec.updateStrategy.selector", findings);
    if set.spec()["initContainers"].items().iter().any(pod::is_native_sidecar) {
        let message = "Kruise refuses a native sidecar under RollingUpdate, as it cannot update one in place";
        let finding = dialect.harmless_refusal(Code::NativeRollingUpdate, message);
        findings.push(finding.at(at).hint("set `updateStrategy: {type: NotUpdate}`"));
    }
    if update.has("selector") && !matches!(update["partition"], Value::Null | Value::Int(0)) {
        let finding =
            dialect.harmless_refusal(Code::SelectorWithPartition, "Kruise refuses an update selector with a partition");
        findings.push(finding.at(at.key("partition")).hint("keep one of the two"));
    }
}

/// Settings that look like a gradual rollout to new Pods, and are none.
fn canary_settings(set: &SidecarSet, cluster: &Cluster, findings: &mut Findings) {
    let (update, is_pinned) = (set.update_strategy(), !set.pin().is_null());
    let is_partial = set.pin()["policy"].str() == "Partial";
    let holds_back = IntOrPercent::parse(&update["partition"]).is_some_and(|amount| amount.partition_of(100) > 0);
    let (field, message, hint) = if set.execs_update_strategy {
        if is_pinned || !(holds_back || update.has("selector")) || cluster.history.previous(set).is_some() {
            return;
        }
        ("partition", "no older revision is known, so every new Pod gets the latest", "supply one with --history")
    } else if is_partial && update["paused"].is_true() {
        let message =
            "while the update strategy is paused, Partial gives every new Pod the pinned revision, canaries included";
        ("paused", message, "to hold a canary where it is, leave the partition as it is and do not pause")
    } else if is_partial && holds_back && update["partition"].int().is_some() {
        (
            "partition",
            "Partial ignores a whole-number partition, so every new Pod gets the latest revision",
            "write it like `90%`",
        )
    } else if holds_back && !is_pinned {
        let message =
            "without a pin, the partition holds back running Pods only; every new Pod gets the latest revision";
        ("partition", message, "pin the old revision under `injectionStrategy.revision` with `policy: Partial`")
    } else {
        return;
    };
    findings.push(
        Diagnostic::warning(Code::IneffectiveCanary, message)
            .at(Path::dotted("spec.updateStrategy").key(field))
            .hint(hint),
    );
}
