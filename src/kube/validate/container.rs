//! Containers, their ports, mounts and security settings.

use std::collections::HashSet;

use super::{Checker, has_backstep};
use crate::kube::schema::KubeVersion;
use crate::kube::{names, pod};
use crate::value::{At, Value};

impl Checker<'_> {
    /// The volumes and containers of a Pod's spec. `claims` are volumes that its controller adds.
    pub fn pod_spec(&mut self, spec: &Value, at: At, claims: &[&str]) {
        self.volumes(&spec["volumes"], at.key("volumes"));
        let (mut seen, mut host_ports) = (HashSet::new(), HashSet::new());
        for field in ["containers", "initContainers"] {
            let list = at.key(field);
            for (index, container) in spec[field].items().iter().enumerate() {
                let at = self.item(&list, index, container);
                let is_init = field == "initContainers";
                if is_init {
                    host_ports.clear();
                }
                self.unique_name(container, at, "container", &mut seen);
                self.basics(container, at);
                self.restart_policy(container, at, is_init);
                self.ports(container, at, &mut host_ports);
                self.env(&container["env"], at.key("env"));
                self.env_from(&container["envFrom"], at.key("envFrom"));
                self.mounts(container, at, spec, claims);
                self.devices(container, at, spec, claims);
                self.resources(&container["resources"], at.key("resources"), spec);
                self.probes_and_hooks(container, at, spec);
                self.security(&container["securityContext"], at.key("securityContext"), spec);
            }
        }
    }

    fn basics(&mut self, container: &Value, at: At) {
        self.required(container, at, &["image"]);
        if container["image"].str().trim() != container["image"].str() {
            self.fault(at.key("image"), "the image must not start or end with white space");
        }
        self.one_of(container, at, "imagePullPolicy", &["Always", "IfNotPresent", "Never"]);
        self.one_of(container, at, "terminationMessagePolicy", &["File", "FallbackToLogsOnError"]);
        let (list, policies) = (at.key("resizePolicy"), container["resizePolicy"].items());
        for (index, policy) in policies.iter().enumerate() {
            let at = list.index(index);
            self.required(policy, at, &["resourceName", "restartPolicy"]);
            self.one_of(policy, at, "resourceName", &["cpu", "memory"]);
            self.one_of(policy, at, "restartPolicy", &["NotRequired", "RestartContainer"]);
            if policies[..index].iter().any(|earlier| earlier["resourceName"] == policy["resourceName"]) {
                self.fault(at, "this resource already has a resize policy");
            }
        }
    }

    fn restart_policy(&mut self, container: &Value, at: At, is_init: bool) {
        let is_native = is_init && pod::is_native_sidecar(container);
        if container.has("restartPolicy") && !is_native && self.kube_version < KubeVersion::Current {
            self.fault(at.key("restartPolicy"), "`restartPolicy` may only be `Always`, and only on an init container");
        }
        if is_init && self.kube_version < KubeVersion::Current && container["resizePolicy"].has_children() {
            self.fault(at.key("resizePolicy"), "an init container cannot have a `resizePolicy`");
        }
        let only_for_running = ["lifecycle", "livenessProbe", "readinessProbe", "startupProbe"];
        for field in only_for_running.iter().filter(|field| is_init && !is_native && container.has(field)) {
            self.fault(
                at.key(field),
                format!("an init container may have `{field}` only with `restartPolicy: Always`"),
            );
        }
    }

    fn ports<'v>(&mut self, container: &'v Value, at: At, host_ports: &mut HashSet<(i64, &'v str, &'v str)>) {
        let (list, ports) = (at.key("ports"), container["ports"].items());
        for (index, port) in ports.iter().enumerate() {
            let at = list.index(index);
            if !port.name().is_empty() {
                self.port_name(port.name(), at.key("name"));
                if ports[..index].iter().any(|earlier| earlier.name() == port.name()) {
                    self.fault(at.key("name"), format!("there is more than one port named `{}`", port.name()));
                }
            }
            if self.required(port, at, &["containerPort"]) {
                self.in_range(port, at, "containerPort", 1..=65535);
            }
            self.in_range(port, at, "hostPort", 0..=65535);
            self.one_of(port, at, "protocol", &["TCP", "UDP", "SCTP"]);
            let host_port = port["hostPort"].int().unwrap_or(0);
            if host_port != 0 && !host_ports.insert((host_port, port["protocol"].str_or("TCP"), port["hostIP"].str())) {
                self.fault(at.key("hostPort"), format!("host port {host_port} is used more than once"));
            }
        }
    }

    pub(super) fn port_name(&mut self, name: &str, at: At) {
        if !names::is_port_name(name) {
            let rule = "use at most 15 lower-case letters, digits and single inner `-`, with at least one letter";
            self.fault(at, format!("`{name}` is not a valid port name: {rule}"));
        }
    }

    /// The rules that need no other part of the Pod.
    pub fn mount(&mut self, mount: &Value, at: At) {
        self.required(mount, at, &["name", "mountPath"]);
        self.relative_path(mount, at, "subPath");
        self.relative_path(mount, at, "subPathExpr");
        if !mount["subPath"].is_zero() && !mount["subPathExpr"].is_zero() {
            self.fault(at.key("subPathExpr"), "`subPath` and `subPathExpr` cannot both be given");
        }
    }

    fn volume_exists(&mut self, name: &str, at: At, spec: &Value, claims: &[&str]) {
        if !name.is_empty() && spec["volumes"].named(name).is_none() && !claims.contains(&name) {
            let place = if self.kube_version == KubeVersion::Current {
                "the Pod has none"
            } else {
                "add it to the set's `spec.volumes`"
            };
            self.fault(at.key("name"), format!("this needs a volume named `{name}`: {place}"));
        }
    }

    fn mounts(&mut self, container: &Value, at: At, spec: &Value, claims: &[&str]) {
        let (list, mounts) = (at.key("volumeMounts"), container["volumeMounts"].items());
        for (index, mount) in mounts.iter().enumerate() {
            let (at, path) = (list.index(index), mount["mountPath"].str());
            self.mount(mount, at);
            self.volume_exists(mount.name(), at, spec, claims);
            if !path.is_empty() && mounts[..index].iter().any(|earlier| earlier["mountPath"].str() == path) {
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

    fn devices(&mut self, container: &Value, at: At, spec: &Value, claims: &[&str]) {
        let (list, devices) = (at.key("volumeDevices"), container["volumeDevices"].items());
        for (index, device) in devices.iter().enumerate() {
            let (at, name, path) = (list.index(index), device.name(), device["devicePath"].str());
            self.required(device, at, &["name", "devicePath"]);
            self.volume_exists(name, at, spec, claims);
            if spec["volumes"].named(name).is_some_and(|v| !v.has("persistentVolumeClaim") && !v.has("ephemeral")) {
                self.fault(at.key("name"), format!("volume `{name}` must be a claim to be used as a device"));
            }
            let others = devices[..index].iter().chain(container["volumeMounts"].items());
            if others.clone().any(|other| other.name() == name) {
                self.fault(at.key("name"), format!("volume `{name}` is already a device or mount of this container"));
            }
            if others.clone().any(|other| other["devicePath"].str_or(other["mountPath"].str()) == path) {
                self.fault(
                    at.key("devicePath"),
                    format!("`{path}` is already a device or mount path of this container"),
                );
            }
            if has_backstep(path) {
                self.fault(at.key("devicePath"), "`devicePath` must not contain `..`");
            }
        }
    }

    fn security(&mut self, context: &Value, at: At, spec: &Value) {
        self.in_range(context, at, "runAsUser", 0..=i32::MAX.into());
        self.in_range(context, at, "runAsGroup", 0..=i32::MAX.into());
        self.one_of(context, at, "procMount", &["Default", "Unmasked"]);
        if context["procMount"].str() == "Unmasked" && spec["hostUsers"] != false.into() {
            self.fault(at.key("procMount"), "`procMount: Unmasked` needs a Pod with `hostUsers: false`");
        }
        let is_admin = context["capabilities"]["add"].items().iter().any(|name| name.str() == "CAP_SYS_ADMIN");
        if context["allowPrivilegeEscalation"] == false.into() && (context["privileged"].is_true() || is_admin) {
            self.fault(at, "`allowPrivilegeEscalation: false` cannot go with `privileged` or CAP_SYS_ADMIN");
        }
        for field in ["seccompProfile", "appArmorProfile"].into_iter().filter(|field| context.has(field)) {
            let (profile, at) = (&context[field], at.key(field));
            self.required(profile, at, &["type"]);
            self.one_of(profile, at, "type", &["Localhost", "RuntimeDefault", "Unconfined"]);
            if (profile["type"].str() == "Localhost") != profile.has("localhostProfile") {
                self.fault(
                    at.key("localhostProfile"),
                    "`localhostProfile` goes with `type: Localhost`, and only with it",
                );
            }
        }
    }
}
