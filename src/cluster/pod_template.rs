//! Comparing Pod templates as a cluster stores them.

use tiny_sort::stable;

use crate::kube::schema::{self, KubeVersion};
use crate::kube::{Gate, Gates, Quantity, defaults, image, labels, pod};
use crate::manifest::Kind;
use crate::value::{Difference, Path, Step, Value, differences, object};

/// Two templates, defaulted, and where they differ.
pub struct Comparison {
    pub old: Value,
    pub new: Value,
    pub differences: Vec<Difference>,
}

/// Which defaults a kind's templates get.
#[derive(Clone, Copy)]
pub struct Defaulting {
    /// Kruise's workloads default a regular container's pull policy to Always, whatever its tag.
    always_pulls: bool,
    is_off: bool,
    is_job: bool,
    /// Whether the template's own name is stored, so that a new one makes a new revision.
    keeps_name: bool,
}

impl Defaulting {
    pub fn of(kind: Kind, gates: &Gates) -> Defaulting {
        let is_kruise = kind.info().has_kruise_defaults;
        Defaulting {
            always_pulls: is_kruise,
            is_off: is_kruise && gates.is_on(Gate::TemplateNoDefaults),
            is_job: kind == Kind::Job,
            keeps_name: !matches!(kind, Kind::Pod | Kind::Rollout | Kind::Custom),
        }
    }

    /// Sets the pull policy that Kruise would, where it is Kruise that fills in the defaults.
    pub fn fill_pull_policy(self, pod_spec: &mut Value) {
        if self.is_off || !self.always_pulls {
            return;
        }
        for container in pod_spec.each_mut("containers").iter_mut().filter(|c| c["imagePullPolicy"].is_zero()) {
            container.set("imagePullPolicy", "Always");
        }
    }

    /// For a template that is stored as written.
    pub const NONE: Defaulting = Defaulting { always_pulls: false, is_off: true, is_job: false, keeps_name: true };
}

impl Comparison {
    pub fn of(old: &Value, new: &Value, defaulting: Defaulting) -> Comparison {
        let stored_old = stored(old, defaulting);
        let stored_new = stored(new, defaulting);
        let mut differences = differences(&stored_old, &stored_new);
        // A default that flips with the image is part of that change, not another.
        differences.retain(|Difference { path, .. }| {
            path.0.last() != Some(&Step::Key("imagePullPolicy".into())) || path.read(old) != path.read(new)
        });
        // What changes in the spec says more than the bookkeeping that comes with it.
        stable::sort_by_key(&mut differences, |difference| is_metadata(&difference.path));
        Comparison { old: stored_old, new: stored_new, differences }
    }

    pub fn is_same(&self) -> bool {
        self.differences.is_empty()
    }

    pub fn fields_where(&self, counts: impl Fn(&Difference) -> bool) -> Vec<String> {
        self.differences
            .iter()
            .filter(|difference| counts(difference))
            .map(|difference| difference.path.to_string())
            .collect()
    }
}

/// The paths at which two values differ, each after `prefix`.
pub fn field_names(old: &Value, new: &Value, prefix: &str) -> Vec<String> {
    differences(old, new).iter().map(|difference| format!("{prefix}{}", difference.path)).collect()
}

pub fn is_metadata(path: &Path) -> bool {
    path.0.first() == Some(&Step::Key("metadata".into()))
}

/// For a path into a container of `list`: the container's name, and the keys from there.
pub fn in_container<'a>(path: &'a Path, list: &str) -> Option<(&'a str, Vec<&'a str>)> {
    let [Step::Key(spec), Step::Key(found), Step::Named(name), rest @ ..] = path.0.as_slice() else { return None };
    let keys = rest.iter().map(|step| if let Step::Key(key) = step { key.as_str() } else { "" });
    (spec == "spec" && found == list).then(|| (name.as_str(), keys.collect()))
}

pub fn is_image(path: &Path, list: &str) -> bool {
    in_container(path, list).is_some_and(|(_, keys)| keys == ["image"])
}

/// A value without what Go's encoder leaves out or fills in: nulls, zeros and empty collections.
pub fn without_zeros(value: &Value) -> Value {
    let pruned = match value {
        Value::List(items) => items.iter().map(without_zeros).collect(),
        Value::Map(entries) => {
            let children = entries.iter().map(|(key, child)| (key.clone(), without_zeros(child)));
            children.filter(|(_, child)| !child.is_null()).collect()
        }
        scalar => scalar.clone(),
    };
    if pruned.is_zero() { Value::Null } else { pruned }
}

/// `volumeClaimTemplates` in a form in which two spellings are equal.
pub fn stored_claims(claims: &Value) -> Value {
    let stored = |claim: &Value| {
        let mut spec = schema::encode(&claim["spec"], "PersistentVolumeClaimSpec", KubeVersion::Current);
        spec.set("volumeMode", claim["spec"]["volumeMode"].str_or("Filesystem"));
        // The API server compares amounts, not their spelling.
        for bound in ["requests", "limits"] {
            for (_, amount) in spec.at("resources").at(bound).entries_mut().make_mut() {
                *amount = Quantity::of(amount).map_or(amount.clone(), |exact| exact.thousandths().to_string().into());
            }
        }
        object! { "metadata" => claim["metadata"].clone(), "spec" => spec }
    };
    without_zeros(&claims.items().iter().map(stored).collect())
}

fn stored(template: &Value, defaulting: Defaulting) -> Value {
    let mut metadata = object! {};
    for key in ["labels", "annotations", "finalizers"] {
        metadata.set(key, template["metadata"][key].clone());
    }
    if defaulting.is_job {
        let is_generated = |key: &str| labels::JOB_NAMES.contains(&key) || key.ends_with("controller-uid");
        metadata.at("labels").entries_mut().retain(|(key, _)| !is_generated(key));
    }
    for key in ["name", "generateName", "namespace"].into_iter().filter(|_| defaulting.keeps_name) {
        metadata.set(key, template["metadata"][key].clone());
    }
    metadata.entries_mut().retain(|(_, value)| !value.is_zero());

    let mut spec = template["spec"].clone();
    if !defaulting.is_off {
        fill_defaults(&mut spec, defaulting);
    }
    let types = [
        ("containers", "[]Container"),
        ("initContainers", "[]Container"),
        ("volumes", "[]Volume"),
        ("affinity", "Affinity"),
        ("tolerations", "[]Toleration"),
        ("resources", "ResourceRequirements"),
        ("overhead", "map:Quantity"),
        ("imagePullSecrets", "[]LocalObjectReference"),
    ];
    for (field, kind) in types {
        if let Some(value) = spec.get_mut(field).filter(|value| !value.is_null()) {
            *value = schema::encode(value, kind, KubeVersion::Current);
        }
    }
    for field in ["securityContext", "dnsConfig", "hostAliases", "topologySpreadConstraints"] {
        if let Some(value) = spec.get_mut(field) {
            drop_absent(value);
        }
    }
    spec.entries_mut().retain(|(key, value)| match value {
        Value::Bool(false) => !matches!(key.as_str(), "hostNetwork" | "hostPID" | "hostIPC"),
        Value::Int(_) => true,
        _ => !value.is_zero() || key == "affinity" && value.is_map(),
    });
    object! { "metadata" => metadata, "spec" => spec }
}

/// Removes nulls and empty lists, for the types that the schema's table lacks.
fn drop_absent(value: &mut Value) {
    if value.is_map() {
        value.entries_mut().retain(|(_, child)| !(child.is_null() || (child.is_list() && child.is_zero())));
        for (_, child) in value.entries_mut().make_mut() {
            drop_absent(child);
        }
    } else if value.is_list() {
        for item in value.items_mut().make_mut() {
            drop_absent(item);
        }
    }
}

/// What the API server fills into the sources of volumes, beyond what Kruise does for sidecars too.
const VOLUME_DEFAULTS: [(&str, &str, &str); 9] = [
    ("iscsi", "iscsiInterface", "default"),
    ("rbd", "pool", "rbd"),
    ("rbd", "user", "admin"),
    ("rbd", "keyring", "/etc/ceph/keyring"),
    ("azureDisk", "cachingMode", "ReadWrite"),
    ("azureDisk", "fsType", "ext4"),
    ("azureDisk", "kind", "Shared"),
    ("scaleIO", "storageMode", "ThinProvisioned"),
    ("scaleIO", "fsType", "xfs"),
];

fn fill_volume_defaults(volume: &mut Value) {
    let fill = |value: &mut Value, default: &str| *value = value.str_or(default).into();
    for (source, field, default) in VOLUME_DEFAULTS {
        if let Some(source) = volume.get_mut(source).filter(|source| source.is_map()) {
            fill(source.at(field), default);
        }
    }
    if volume.has("azureDisk") && !volume["azureDisk"].has("readOnly") {
        volume.at("azureDisk").set("readOnly", false);
    }
    if volume.has("ephemeral") {
        fill(volume.at("ephemeral").at("volumeClaimTemplate").at("spec").at("volumeMode"), "Filesystem");
    }
    if volume.has("image") {
        let policy = image::default_pull_policy(volume["image"]["reference"].str());
        fill(volume.at("image").at("pullPolicy"), policy);
    }
}

fn fill_defaults(spec: &mut Value, defaulting: Defaulting) {
    defaulting.fill_pull_policy(spec);
    for list in pod::CONTAINER_LISTS {
        for container in spec.each_mut(list) {
            defaults::round_resources(container);
            for probe in ["livenessProbe", "readinessProbe", "startupProbe"] {
                let grpc = container.get_mut(probe).and_then(|probe| probe.get_mut("grpc"));
                if let Some(grpc) = grpc.filter(|grpc| grpc.is_map() && !grpc.has("service")) {
                    grpc.set("service", "");
                }
            }
        }
    }
    if spec.has("resources") {
        defaults::round_resources(spec);
    }
    for volume in spec.each_mut("volumes") {
        fill_volume_defaults(volume);
    }
    defaults::fill(spec, "spec", &[]);
    let account = spec.remove("serviceAccount").unwrap_or_default();
    let fields = [
        ("dnsPolicy", "ClusterFirst"),
        ("restartPolicy", "Always"),
        ("schedulerName", "default-scheduler"),
        ("serviceAccountName", account.str()),
    ];
    for (field, default) in fields {
        let value = spec.at(field);
        *value = value.str_or(default).into();
    }
    if !spec.has("terminationGracePeriodSeconds") {
        spec.set("terminationGracePeriodSeconds", 30);
    }
}

#[derive(PartialEq)]
pub enum QosClass {
    BestEffort,
    Burstable,
    Guaranteed,
}

pub fn qos_class(template: &Value) -> QosClass {
    let containers = || pod::containers(template).iter().chain(pod::init_containers(template));
    let amount = |c: &Value, bound: &str, resource: &str| {
        Quantity::of(&c["resources"][bound][resource]).map_or(0, |q| q.nanos.max(0))
    };
    let total = |bound: &str, resource: &str| {
        containers().fold(0, |sum: i128, c| sum.saturating_add(amount(c, bound, resource)))
    };
    let is_guaranteed = |resource: &&str| {
        containers().all(|c| amount(c, "limits", resource) > 0)
            && total("requests", resource) == total("limits", resource)
    };
    let resources = ["cpu", "memory"];
    if !resources.iter().any(|r| total("requests", r) > 0 || total("limits", r) > 0) {
        QosClass::BestEffort
    } else if resources.iter().all(is_guaranteed) {
        QosClass::Guaranteed
    } else {
        QosClass::Burstable
    }
}
