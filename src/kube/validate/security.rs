//! A container's security context, and what the Pod's operating system allows in it.

use super::Checker;
use crate::kube::{names, pod};
use crate::value::{At, Value};

const LINUX_ONLY: [&str; 10] = [
    "allowPrivilegeEscalation",
    "appArmorProfile",
    "capabilities",
    "privileged",
    "procMount",
    "readOnlyRootFilesystem",
    "runAsGroup",
    "runAsUser",
    "seLinuxOptions",
    "seccompProfile",
];

impl Checker<'_> {
    /// `at` is the container's security context.
    pub(super) fn security(&mut self, container: &Value, at: At, spec: &Value) {
        let context = &container["securityContext"];
        if context.is_null() {
            return;
        }
        self.in_range(context, at, "runAsUser", 0..=i32::MAX.into());
        self.in_range(context, at, "runAsGroup", 0..=i32::MAX.into());
        self.one_of(context, at, "procMount", &["Default", "Unmasked"]);
        if context["procMount"].str() == "Unmasked" && spec["hostUsers"] != false.into() {
            self.fault_in_pod(at.key("procMount"), "`procMount: Unmasked` needs a Pod with `hostUsers: false`");
        }
        let is_admin = context["capabilities"]["add"].items().iter().any(|name| name.str() == "CAP_SYS_ADMIN");
        if context["allowPrivilegeEscalation"] == false.into() && (context["privileged"].is_true() || is_admin) {
            self.fault(at, "`allowPrivilegeEscalation: false` cannot go with `privileged` or CAP_SYS_ADMIN");
        }
        for field in ["seccompProfile", "appArmorProfile"].into_iter().filter(|field| context.has(field)) {
            self.profile(field, &context[field], at.key(field));
        }
        self.windows_options(&context["windowsOptions"], at.key("windowsOptions"));

        // `validateWindows` and `validateLinux` refuse even a field that is set to false.
        let os = spec["os"].name();
        let foreign: &[&str] = match os {
            "windows" => &LINUX_ONLY,
            "linux" => &["windowsOptions"],
            _ => &[],
        };
        for field in foreign.iter().filter(|field| context.has(field)) {
            let message =
                format!("`{}` sets `securityContext.{field}`, which a Pod for {os} cannot have", container.name());
            self.fault(at.key(field), message);
        }
    }

    fn profile(&mut self, field: &str, profile: &Value, at: At) {
        self.required(profile, at, &["type"]);
        self.one_of(profile, at, "type", &["Localhost", "RuntimeDefault", "Unconfined"]);
        let name = profile["localhostProfile"].str();
        if (profile["type"].str() == "Localhost") != profile.has("localhostProfile") {
            self.fault(at.key("localhostProfile"), "`localhostProfile` goes with `type: Localhost`, and only with it");
        } else if field == "seccompProfile" {
            self.relative_path(profile, at, "localhostProfile");
        } else if profile.has("localhostProfile") && (name.trim() != name || !(1..=4095).contains(&name.len())) {
            let message = "`localhostProfile` must hold 1 to 4095 characters, with no white space around them";
            self.fault(at.key("localhostProfile"), message);
        }
    }

    fn windows_options(&mut self, options: &Value, at: At) {
        if options["gmsaCredentialSpecName"].as_str().is_some_and(|name| !names::is_dns_subdomain(name)) {
            let message = "`gmsaCredentialSpecName` holds only lower-case letters, digits, `-` and `.`";
            self.fault(at.key("gmsaCredentialSpecName"), message);
        }
        if options["gmsaCredentialSpec"].as_str().is_some_and(|spec| !(1..=64 << 10).contains(&spec.len())) {
            self.fault(at.key("gmsaCredentialSpec"), "`gmsaCredentialSpec` must hold something, and at most 64 KiB");
        }
        if options["runAsUserName"].as_str().is_some_and(|account| !is_windows_account(account)) {
            self.fault(
                at.key("runAsUserName"),
                "`runAsUserName` must be a Windows account, as `USER` or `DOMAIN\\USER`",
            );
        }
    }

    /// Either every container of a Pod is a Windows host process, or none is (`validateWindowsHostProcessPod`).
    pub(super) fn host_processes(&mut self, spec: &Value, at: At) {
        let setting = |holder: &Value| holder["securityContext"]["windowsOptions"]["hostProcess"].clone();
        let shared = setting(spec);
        let containers = || pod::CONTAINER_LISTS.iter().flat_map(|list| spec[list].items());
        if shared.is_null() && !containers().any(|container| setting(container).is_true()) {
            return;
        }
        let has_host_process = shared.is_true() || containers().any(|container| setting(container).is_true());
        for field in pod::CONTAINER_LISTS {
            let list = at.key(field);
            for (index, container) in spec[field].items().iter().enumerate() {
                let own = setting(container);
                let is_host_process = if own.is_null() { shared.is_true() } else { own.is_true() };
                let problem = if !shared.is_null() && !own.is_null() && own != shared {
                    "must agree with the Pod's"
                } else if has_host_process && !is_host_process {
                    "must be true, as the Pod has another host process"
                } else if is_host_process && !spec["hostNetwork"].is_true() {
                    "needs a Pod with `hostNetwork: true`"
                } else {
                    continue;
                };
                let message =
                    format!("`securityContext.windowsOptions.hostProcess` of `{}` {problem}", container.name());
                self.fault_in_pod(self.item(&list, index, container).key("securityContext"), message);
            }
        }
    }
}

fn is_windows_account(account: &str) -> bool {
    let (domain, user) = account.split_once('\\').unwrap_or(("", account));
    let is_net_bios = domain.chars().count() <= 15
        && !domain.starts_with('.')
        && !domain.contains(['/', ':', '*', '?', '"', '<', '>', '|']);
    let is_dns = domain.len() < 256 && domain.split('.').all(|label| names::is_dns_label(&label.to_ascii_lowercase()));
    let is_forbidden = |character: char| "\"/\\:;|=,+*?<>@[]".contains(character);
    (is_net_bios || is_dns)
        && user.len() <= 104
        && !user.trim_matches(['.', ' ']).is_empty()
        && !user.contains(is_forbidden)
        && !account.contains(|character: char| character.is_ascii_control())
}
