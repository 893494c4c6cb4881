//! Probes and lifecycle hooks.

use super::Checker;
use crate::kube::schema::KubeVersion;
use crate::value::{At, Value};

const TIMINGS: [&str; 5] =
    ["initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"];
const GRACE: &str = "terminationGracePeriodSeconds";

impl Checker<'_> {
    pub(super) fn probes_and_hooks(&mut self, container: &Value, at: At, spec: &Value) {
        for field in
            ["livenessProbe", "readinessProbe", "startupProbe"].into_iter().filter(|field| container.has(field))
        {
            let probe = &container[field];
            let at = at.key(field);
            self.exactly_one(
                probe,
                at,
                |key| TIMINGS.contains(&key) || key == GRACE,
                "handler (exec, httpGet, tcpSocket or grpc)",
            );
            self.handler(probe, at);
            for timing in TIMINGS {
                self.in_range(probe, at, timing, 0..=i64::MAX);
            }
            self.in_range(probe, at, GRACE, 1..=i64::MAX);
            if field == "readinessProbe" && probe.has(GRACE) {
                self.fault(at.key(GRACE), "a readiness probe has no grace period");
            }
            if field != "readinessProbe" && probe["successThreshold"].int() > Some(1) {
                self.fault(at.key("successThreshold"), format!("`successThreshold` of a {field} must be 1"));
            }
        }
        let lifecycle = &container["lifecycle"];
        let at = at.key("lifecycle");
        for field in ["postStart", "preStop"].into_iter().filter(|field| lifecycle.has(field)) {
            let hook = &lifecycle[field];
            let at = at.key(field);
            self.exactly_one(hook, at, |_| false, "handler (exec, httpGet, tcpSocket or sleep)");
            self.handler(hook, at);
            let shortest = i64::from(self.kube_version < KubeVersion::Current);
            let sleep = at.key("sleep");
            self.in_range(&hook["sleep"], sleep, "seconds", shortest..=i64::MAX);
            let grace = spec[GRACE].int().unwrap_or(30);
            if hook["sleep"]["seconds"].int() > Some(grace) {
                let message = format!("a hook cannot sleep longer than the Pod's grace period of {grace} seconds");
                self.fault_in_pod(sleep.key("seconds"), message);
            }
        }
    }

    fn handler(&mut self, handler: &Value, at: At) {
        if handler.has("exec") {
            self.required(&handler["exec"], at.key("exec"), &["command"]);
        }
        for field in ["httpGet", "tcpSocket", "grpc"].into_iter().filter(|field| handler.has(field)) {
            let action = &handler[field];
            let at = at.key(field);
            if self.required(action, at, &["port"]) {
                self.in_range(action, at, "port", 1..=65535);
                if let Some(name) = action["port"].as_str() {
                    self.port_name(name, at.key("port"));
                }
            }
            self.one_of(action, at, "scheme", &["HTTP", "HTTPS"]);
            let is_token =
                |name: &str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
            if action["httpHeaders"].items().iter().any(|header| !is_token(header.name())) {
                self.fault(at.key("httpHeaders"), "a header name holds only letters, digits and `-`");
            }
        }
    }
}
