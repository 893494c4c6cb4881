//! A container's mounts and devices.

use std::collections::{HashMap, HashSet};

use super::{Checker, has_backstep};
use crate::kube::schema::KubeVersion;
use crate::value::{At, Value};

/// A Pod's volumes by name, and whether each is a claim.
pub(super) struct Volumes<'a>(HashMap<&'a str, bool>);

impl<'a> Volumes<'a> {
    /// A controller's claim takes the place of a volume of its name.
    pub fn of(spec: &'a Value, claims: &[&'a str]) -> Volumes<'a> {
        let is_claim = |volume: &Value| volume.has("persistentVolumeClaim") || volume.has("ephemeral");
        let own = spec["volumes"].items().iter().map(|volume| (volume.name(), is_claim(volume)));
        Volumes(own.chain(claims.iter().map(|claim| (*claim, true))).collect())
    }
}

impl Checker<'_> {
    /// The rules that need no other part of the Pod.
    pub fn mount(&mut self, mount: &Value, at: At) {
        self.required(mount, at, &["name", "mountPath"]);
        self.relative_path(mount, at, "subPath");
        self.relative_path(mount, at, "subPathExpr");
        if !mount["subPath"].is_zero() && !mount["subPathExpr"].is_zero() {
            self.fault(at.key("subPathExpr"), "`subPath` and `subPathExpr` cannot both be given");
        }
    }

    fn volume_exists(&mut self, name: &str, at: At, volumes: &Volumes) {
        if !name.is_empty() && !volumes.0.contains_key(name) {
            let place = if self.kube_version == KubeVersion::Current {
                "the Pod has none"
            } else {
                "add it to the set's `spec.volumes`"
            };
            self.fault_in_pod(at.key("name"), format!("this needs a volume named `{name}`: {place}"));
        }
    }

    pub(super) fn mounts(&mut self, container: &Value, at: At, volumes: &Volumes) {
        let list = at.key("volumeMounts");
        let mut paths = HashSet::new();
        for (index, mount) in container["volumeMounts"].items().iter().enumerate() {
            let at = list.index(index);
            let path = mount["mountPath"].str();
            self.mount(mount, at);
            self.volume_exists(mount.name(), at, volumes);
            if !path.is_empty() && !paths.insert(path) {
                self.fault(at.key("mountPath"), format!("more than one volume is mounted at `{path}`"));
            }
            self.one_of(mount, at, "mountPropagation", &["None", "HostToContainer", "Bidirectional"]);
            self.one_of(mount, at, "recursiveReadOnly", &["Disabled", "IfPossible", "Enabled"]);
            let propagation = mount["mountPropagation"].str_or("None");
            if propagation == "Bidirectional" && !container["securityContext"]["privileged"].is_true() {
                self.fault(at.key("mountPropagation"), "only a privileged container may mount with `Bidirectional`");
            }
            let is_recursive = matches!(mount["recursiveReadOnly"].str(), "IfPossible" | "Enabled");
            if is_recursive && (!mount["readOnly"].is_true() || propagation != "None") {
                self.fault(at.key("recursiveReadOnly"), "this needs `readOnly: true` and no mount propagation");
            }
        }
    }

    pub(super) fn devices(&mut self, container: &Value, at: At, volumes: &Volumes, spec: &Value) {
        let devices = container["volumeDevices"].items();
        if devices.is_empty() {
            return;
        }
        let list = at.key("volumeDevices");
        if spec["hostUsers"] == false.into() {
            self.fault(list, "a Pod with `hostUsers: false` cannot have `volumeDevices`");
        }
        let mounts = container["volumeMounts"].items();
        let mut names: HashSet<&str> = mounts.iter().map(Value::name).collect();
        let mut paths: HashSet<&str> = mounts.iter().map(|mount| mount["mountPath"].str()).collect();
        for (index, device) in devices.iter().enumerate() {
            let at = list.index(index);
            let name = device.name();
            let path = device["devicePath"].str();
            self.required(device, at, &["name", "devicePath"]);
            self.volume_exists(name, at, volumes);
            if volumes.0.get(name) == Some(&false) {
                self.fault(at.key("name"), format!("volume `{name}` must be a claim to be used as a device"));
            }
            if !names.insert(name) {
                self.fault(at.key("name"), format!("volume `{name}` is already a device or mount of this container"));
            }
            if !paths.insert(path) {
                let message = format!("`{path}` is already a device or mount path of this container");
                self.fault(at.key("devicePath"), message);
            }
            if has_backstep(path) {
                self.fault(at.key("devicePath"), "`devicePath` must not contain `..`");
            }
        }
    }
}
