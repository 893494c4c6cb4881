//! The Pod Security Standards, as the admission plugin `PodSecurity` enforces them.

use std::fmt;

use k8s_openapi::api::core::v1::{PodSecurityContext, SELinuxOptions, SecurityContext};

use super::pod;
use crate::value::{Path, Value};

const LEVEL_LABEL: &str = "pod-security.kubernetes.io/enforce";
const VERSION_LABEL: &str = "pod-security.kubernetes.io/enforce-version";

/// The minor version of Kubernetes that `latest` stands for: the one that these rules are tested against.
const LATEST: u32 = 34;

/// The capabilities that a container runtime grants anyway, less NET_RAW.
const BASELINE_CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];
const RESTRICTED_VOLUMES: [&str; 9] = [
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
];

/// Each with the minor version that first allows it.
const SAFE_SYSCTLS: [(&str, u32); 14] = [
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_wmem", 32),
    ("net.ipv4.tcp_notsent_lowat", 37),
    ("net.ipv4.tcp_slow_start_after_idle", 37),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Baseline,
    Restricted,
}

/// A level as of one version of Kubernetes.
#[derive(Clone, Copy)]
pub struct Standard {
    level: Level,
    minor: u32,
}

/// A container, a volume or the Pod itself, and what must change in it.
pub struct Violation {
    pub path: Path,
    pub culprit: String,
    pub remedies: Vec<String>,
}

impl Standard {
    /// What a Namespace with these labels enforces; `default` where they do not say. `None` is privileged.
    pub fn enforced(labels: &Value, default: Option<Level>) -> Option<Standard> {
        let level = match labels.get(LEVEL_LABEL).map(Value::str) {
            None => default?,
            Some("privileged") => return None,
            Some("baseline") => Level::Baseline,
            // The plugin reads a level that it does not know as the strictest.
            Some(_) => Level::Restricted,
        };
        let minor = labels[VERSION_LABEL].str().strip_prefix("v1.").and_then(|minor| minor.parse().ok());
        Some(Standard { level, minor: minor.unwrap_or(LATEST) })
    }

    pub fn violations(self, pod: &Value) -> Vec<Violation> {
        let spec = &pod["spec"];
        let judge = Judge { standard: self, pod, shared: spec["securityContext"].decode().unwrap_or_default() };
        let mut violations =
            vec![Violation { path: "spec".into(), culprit: "the Pod".into(), remedies: judge.pod_remedies() }];
        for list in pod::CONTAINER_LISTS {
            for container in spec[list].items() {
                violations.push(Violation {
                    path: Path::dotted("spec").key(list).named(container.name()),
                    culprit: format!("the container `{}`", container.name()),
                    remedies: judge.container_remedies(container),
                });
            }
        }
        for volume in spec["volumes"].items() {
            violations.push(Violation {
                path: Path::dotted("spec.volumes").named(volume.name()),
                culprit: format!("the volume `{}`", volume.name()),
                remedies: judge.volume_remedies(volume),
            });
        }
        violations.retain(|violation| !violation.remedies.is_empty());
        violations
    }
}

impl fmt::Display for Standard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.level {
            Level::Baseline => "baseline",
            Level::Restricted => "restricted",
        })
    }
}

/// Whether the kubelet would refuse to start a container, as it is told both to run as root and not to.
pub fn is_root_under_non_root(container: &Value, spec: &Value) -> bool {
    let setting = |field: &str| match &container["securityContext"][field] {
        Value::Null => &spec["securityContext"][field],
        own => own,
    };
    setting("runAsNonRoot").is_true() && setting("runAsUser").int() == Some(0)
}

struct Judge<'a> {
    standard: Standard,
    pod: &'a Value,
    /// The Pod's security context, which its containers inherit.
    shared: PodSecurityContext,
}

/// The changes that a container or Pod needs.
#[derive(Default)]
struct Remedies(Vec<String>);

impl Remedies {
    fn remove_if(&mut self, is_needed: bool, field: &str) {
        if is_needed {
            self.0.push(format!("remove `{field}`"));
        }
    }

    fn set_if(&mut self, is_needed: bool, setting: &str) {
        if is_needed {
            self.0.push(format!("set `{setting}`"));
        }
    }
}

fn is_confined(profile_type: &str) -> bool {
    matches!(profile_type, "RuntimeDefault" | "Localhost")
}

impl Judge<'_> {
    fn since(&self, minor: u32) -> bool {
        self.standard.minor >= minor
    }

    fn restricts_since(&self, minor: u32) -> bool {
        self.standard.level == Level::Restricted && self.since(minor)
    }

    /// From 1.25, Windows Pods are spared the controls that only Linux has.
    fn restricts_linux_since(&self, minor: u32) -> bool {
        self.restricts_since(minor) && !(self.since(25) && self.pod["spec"]["os"].name() == "windows")
    }

    /// From 1.35, root in a user namespace does not count as root.
    fn has_user_namespace(&self) -> bool {
        self.since(35) && self.pod["spec"]["hostUsers"] == false.into()
    }

    fn forbids_root_since(&self, minor: u32) -> bool {
        self.restricts_since(minor) && !self.has_user_namespace()
    }

    fn is_custom_selinux(&self, options: &SELinuxOptions) -> bool {
        let is_set = |field: &Option<String>| field.as_ref().is_some_and(|text| !text.is_empty());
        let is_known_type = match options.type_.as_deref().unwrap_or("") {
            "" | "container_t" | "container_init_t" | "container_kvm_t" => true,
            "container_engine_t" => self.since(31),
            _ => false,
        };
        !is_known_type || is_set(&options.user) || is_set(&options.role)
    }

    fn pod_remedies(&self) -> Vec<String> {
        let context = &self.shared;
        let mut remedies = Remedies::default();
        for field in ["hostNetwork", "hostPID", "hostIPC"] {
            remedies.remove_if(self.pod["spec"][field].is_true(), field);
        }
        let is_host_process =
            context.windows_options.as_ref().is_some_and(|options| options.host_process == Some(true));
        remedies.remove_if(is_host_process, "securityContext.windowsOptions.hostProcess");
        let is_custom = context.se_linux_options.as_ref().is_some_and(|options| self.is_custom_selinux(options));
        remedies.remove_if(is_custom, "securityContext.seLinuxOptions");
        let is_unconfined = context.app_armor_profile.as_ref().is_some_and(|profile| !is_confined(&profile.type_));
        remedies.remove_if(is_unconfined, "securityContext.appArmorProfile");
        let is_unconfined = context.seccomp_profile.as_ref().is_some_and(|profile| !is_confined(&profile.type_));
        remedies.remove_if(is_unconfined && self.since(19), "securityContext.seccompProfile");
        for sysctl in context.sysctls.iter().flatten() {
            let is_safe = SAFE_SYSCTLS.iter().any(|(name, minor)| *name == sysctl.name && self.since(*minor));
            remedies.remove_if(!is_safe, &sysctl.name);
        }
        let may_be_root = context.run_as_non_root == Some(false);
        remedies.set_if(may_be_root && self.forbids_root_since(0), "securityContext.runAsNonRoot: true");
        remedies.remove_if(context.run_as_user == Some(0) && self.forbids_root_since(23), "securityContext.runAsUser");
        for (key, profile) in pod::annotations(self.pod).entries() {
            remedies.remove_if(self.is_unconfining_annotation(key, profile.str()), key);
        }
        remedies.0
    }

    fn is_unconfining_annotation(&self, key: &str, profile: &str) -> bool {
        let is_confining = profile == "runtime/default" || profile.starts_with("localhost/");
        if key.starts_with(pod::APP_ARMOR_ANNOTATION) {
            return !is_confining && !profile.is_empty();
        }
        let is_seccomp = key == pod::POD_SECCOMP_ANNOTATION || key.starts_with(pod::SECCOMP_ANNOTATION);
        is_seccomp && !self.since(19) && !is_confining && profile != "docker/default"
    }

    fn container_remedies(&self, container: &Value) -> Vec<String> {
        let context: SecurityContext = container["securityContext"].decode().unwrap_or_default();
        let mut remedies = Remedies::default();
        self.check_baseline(container, &context, &mut remedies);
        self.check_capabilities(&context, &mut remedies);

        let may_escalate = context.allow_privilege_escalation != Some(false);
        remedies
            .set_if(may_escalate && self.restricts_linux_since(8), "securityContext.allowPrivilegeEscalation: false");
        let may_be_root = context.run_as_non_root.or(self.shared.run_as_non_root) != Some(true);
        remedies.set_if(may_be_root && self.forbids_root_since(0), "securityContext.runAsNonRoot: true");
        remedies.remove_if(context.run_as_user == Some(0) && self.forbids_root_since(23), "securityContext.runAsUser");
        let needs_seccomp = match &context.seccomp_profile {
            Some(profile) => !is_confined(&profile.type_) && self.since(19),
            None => self.shared.seccomp_profile.is_none() && self.restricts_linux_since(19),
        };
        // The restricted control replaces the baseline one, and then spares a Windows Pod altogether.
        let is_spared = self.restricts_since(19) && !self.restricts_linux_since(19);
        remedies.set_if(needs_seccomp && !is_spared, "securityContext.seccompProfile.type: RuntimeDefault");
        remedies.0
    }

    fn check_baseline(&self, container: &Value, context: &SecurityContext, remedies: &mut Remedies) {
        remedies.remove_if(context.privileged == Some(true), "securityContext.privileged");
        let is_host_process =
            context.windows_options.as_ref().is_some_and(|options| options.host_process == Some(true));
        remedies.remove_if(is_host_process, "securityContext.windowsOptions.hostProcess");
        let is_custom = context.se_linux_options.as_ref().is_some_and(|options| self.is_custom_selinux(options));
        remedies.remove_if(is_custom, "securityContext.seLinuxOptions");
        let is_unconfined = context.app_armor_profile.as_ref().is_some_and(|profile| !is_confined(&profile.type_));
        remedies.remove_if(is_unconfined, "securityContext.appArmorProfile");
        let is_unmasked = context.proc_mount.as_ref().is_some_and(|mount| mount != "Default");
        let may_unmask = self.standard.level == Level::Baseline && self.has_user_namespace();
        remedies.remove_if(is_unmasked && !may_unmask, "securityContext.procMount");
        remedies.remove_if(container["ports"].items().iter().any(|port| !port["hostPort"].is_zero()), "ports.hostPort");

        let probes = ["livenessProbe", "readinessProbe", "startupProbe"].map(|field| (field, &container[field]));
        let hooks = ["postStart", "preStop"].map(|field| (field, &container["lifecycle"][field]));
        for (field, handler) in probes.into_iter().chain(hooks) {
            for action in ["httpGet", "tcpSocket"].into_iter().filter(|action| !handler[action]["host"].is_zero()) {
                remedies.remove_if(self.since(34), &format!("{field}.{action}.host"));
            }
        }
    }

    fn check_capabilities(&self, context: &SecurityContext, remedies: &mut Remedies) {
        let capabilities = context.capabilities.clone().unwrap_or_default();
        let is_restricted = self.restricts_linux_since(22);
        let allowed: &[&str] = if is_restricted { &["NET_BIND_SERVICE"] } else { &BASELINE_CAPABILITIES };
        for added in capabilities.add.iter().flatten().filter(|added| !allowed.contains(&added.as_str())) {
            remedies.0.push(format!("remove {added} from `securityContext.capabilities.add`"));
        }
        let drops_all = capabilities.drop.iter().flatten().any(|dropped| dropped == "ALL");
        remedies.set_if(is_restricted && !drops_all, "securityContext.capabilities.drop: [ALL]");
    }

    fn volume_remedies(&self, volume: &Value) -> Vec<String> {
        let is_forbidden = |source: &str| match self.standard.level {
            Level::Baseline => source == "hostPath",
            Level::Restricted => source != "name" && !RESTRICTED_VOLUMES.contains(&source),
        };
        let sources = volume.entries().iter().filter(|(source, settings)| is_forbidden(source) && !settings.is_null());
        sources.map(|(source, _)| format!("use another source than `{source}`")).collect()
    }
}
