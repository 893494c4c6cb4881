//! The changes to a workload that the API server or Kruise refuses, as far as they bear on a rollout.

use super::{cloneset, daemonset};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::kube::validate::Checker;
use crate::kube::{IntOrPercent, Rounding, pod, schema};
use crate::manifest::{Kind, Template};
use crate::plan::template::{self, Comparison, Defaulting};
use crate::render::Options;
use crate::sidecarset::strategy;
use crate::value::{At, Path, Value};

pub fn check(old: Option<&Template>, new: &Template, options: &Options, findings: &mut Findings) {
    let mut refusals = Refusals(findings);
    let spec = &new.workload.value["spec"];
    let (settings, at) = match new.kind {
        Kind::Deployment => (&spec["strategy"]["rollingUpdate"], "spec.strategy.rollingUpdate"),
        Kind::CloneSet if new.workload.version() == "v1alpha1" => (&spec["updateStrategy"], "spec.updateStrategy"),
        Kind::CloneSet | Kind::StatefulSet | Kind::AdvancedStatefulSet | Kind::DaemonSet | Kind::AdvancedDaemonSet => {
            (&spec["updateStrategy"]["rollingUpdate"], "spec.updateStrategy.rollingUpdate")
        }
        _ => (&Value::Null, ""),
    };
    let at = Path::dotted(at);
    for field in ["partition", "maxUnavailable", "maxSurge"]
        .into_iter()
        .filter(|f| settings.has(f) && IntOrPercent::parse(&settings[f]).is_none())
    {
        refusals.add(at.clone().key(field), format!("`{field}` {}", IntOrPercent::EXPECTED));
    }
    if spec.has("replicas") && spec["replicas"].int().is_none_or(|replicas| replicas < 0) {
        refusals.add("spec.replicas", "`replicas` must be a whole number from 0");
    }
    budget(new, settings, &at, &mut refusals);
    old.into_iter().for_each(|old| immutable(old, new, options, &mut refusals));

    let mut found = Findings::new();
    strategy::check_order(settings, At::Root, &mut Checker::for_policy(schema::KubeVersion::V1_32, &mut found));
    found.into_iter().for_each(|fault| refusals.add(at.join(&fault.path), fault.message));
}

struct Refusals<'a>(&'a mut Findings);

impl Refusals<'_> {
    fn add(&mut self, path: impl Into<Path>, why: impl std::fmt::Display) {
        self.0.push(Diagnostic::error(Code::ChangeRefused, format!("the cluster refuses this: {why}")).at(path));
    }
}

fn budget(new: &Template, settings: &Value, at: &Path, refusals: &mut Refusals) {
    let is_zero = |field: &str, by_default: bool| {
        IntOrPercent::parse(&settings[field]).map_or(by_default, |amount| amount.of(100, Rounding::Up) == 0)
    };
    let (no_gap, no_surge) = (is_zero("maxUnavailable", false), is_zero("maxSurge", new.kind != Kind::Deployment));
    let spec = &new.workload.value["spec"];
    let why = match new.kind {
        Kind::CloneSet if new.replicas() == 0 => return,
        Kind::CloneSet if no_gap && !no_surge && new.workload.version() != "v1alpha1" => {
            "v1beta1 allows no `maxUnavailable` of 0, even with `maxSurge`"
        }
        Kind::CloneSet if !no_surge && cloneset::policy(new) == "InPlaceOnly" => {
            "InPlaceOnly cannot go with `maxSurge`"
        }
        _ if no_gap && no_surge => "`maxUnavailable` and `maxSurge` cannot both be 0",
        Kind::DaemonSet | Kind::AdvancedDaemonSet
            if !no_surge && !is_zero("maxUnavailable", new.kind != Kind::DaemonSet) =>
        {
            "`maxSurge` needs `maxUnavailable: 0`"
        }
        Kind::AdvancedDaemonSet if !no_surge && daemonset::is_in_place(settings) => {
            "InPlaceIfPossible cannot go with `maxSurge`"
        }
        Kind::AdvancedStatefulSet
            if spec["podManagementPolicy"].str() != "Parallel"
                && (settings.has("unorderedUpdate")
                    || settings["maxUnavailable"] != 1.into() && settings.has("maxUnavailable")) =>
        {
            "`unorderedUpdate`, and any `maxUnavailable` but 1, need `podManagementPolicy: Parallel`"
        }
        Kind::AdvancedStatefulSet
            if settings["podUpdatePolicy"].str().starts_with("InPlace")
                && !pod::has_readiness_gate(new.value, pod::IN_PLACE_GATE) =>
        {
            "updating in place needs the readiness gate InPlaceUpdateReady in the template"
        }
        _ => return,
    };
    refusals.add(at.clone(), why);
}

fn immutable(old: &Template, new: &Template, options: &Options, refusals: &mut Refusals) {
    let (before, after) = (&old.workload.value["spec"], &new.workload.value["spec"]);
    let selector = |spec: &Value| schema::encode(&spec["selector"], "LabelSelector", schema::KubeVersion::Current);
    let is_stateful = matches!(new.kind, Kind::StatefulSet | Kind::AdvancedStatefulSet);
    let has_fixed_selector = is_stateful
        || matches!(
            new.kind,
            Kind::Deployment | Kind::ReplicaSet | Kind::DaemonSet | Kind::AdvancedDaemonSet | Kind::CloneSet
        );
    if has_fixed_selector && before.has("selector") && after.has("selector") && selector(before) != selector(after) {
        refusals.add("spec.selector", "a workload's selector cannot change");
    }
    for (field, default) in [("serviceName", ""), ("podManagementPolicy", "OrderedReady")] {
        if is_stateful && before[field].str_or(default) != after[field].str_or(default) {
            refusals.add(Path::dotted("spec").key(field), format!("a StatefulSet's `{field}` cannot change"));
        }
    }
    if new.kind == Kind::StatefulSet && old.claims() != new.claims() {
        refusals.add("spec.volumeClaimTemplates", "a StatefulSet's claim templates cannot change");
    }
    let policy = if new.kind == Kind::CloneSet {
        cloneset::policy(new)
    } else {
        after["updateStrategy"]["rollingUpdate"]["podUpdatePolicy"].str()
    };
    if policy == "InPlaceOnly" {
        let change = Comparison::of(old.value, new.value, Defaulting::of(new.kind, &options.gates));
        let fields =
            change.fields_where(|d| !template::is_metadata(&d.path) && !template::is_image(&d.path, "containers"));
        if !fields.is_empty() {
            refusals
                .add(new.path.clone(), format!("under InPlaceOnly only images may change, not {}", fields.join(", ")));
        }
    }
}
