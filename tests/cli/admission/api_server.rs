//! Generated apps, sidecars and namespaces, judged by podgraft and by a real API server.

use std::collections::{BTreeMap, HashSet};

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::fixtures::document;
use crate::sandbox::{Run, Sandbox, documents, items};

const PAIRINGS: usize = 2400;

/// A namespace's Pod Security labels, its quota and its LimitRange's items.
const NAMESPACES: &[(&str, &str, &str)] = &[
    ("", "", ""),
    ("", "", ""),
    ("", "", ""),
    ("", "", ""),
    ("", "", ""),
    ("privileged", "", ""),
    ("baseline", "", ""),
    ("baseline", "", ""),
    ("baseline v1.30", "", ""),
    ("baseline v1.18", "", ""),
    ("restricted", "", ""),
    ("restricted", "", ""),
    ("restricted v1.24", "", ""),
    ("restricted v1.21", "", ""),
    ("restricted v1.7", "", ""),
    ("", "hard: {requests.cpu: '10'}", ""),
    ("", "hard: {memory: 200Mi, limits.cpu: '1'}", ""),
    ("", "hard: {requests.example.com/gpu: '1', limits.ephemeral-storage: 1Gi, hugepages-2Mi: 2Mi}", ""),
    ("", "hard: {limits.memory: 10Gi}, scopes: [NotBestEffort]", ""),
    ("", "hard: {cpu: '10'}, scopes: [Terminating]", ""),
    ("", "hard: {pods: '0'}, scopes: [NotBestEffort]", ""),
    (
        "",
        "hard: {pods: '0'}, scopeSelector: {matchExpressions: [{scopeName: CrossNamespacePodAffinity, operator: Exists}]}",
        "",
    ),
    (
        "",
        "hard: {cpu: '10'}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: NotIn, values: [x]}]}",
        "",
    ),
    ("", "hard: {requests.cpu: 500m, limits.memory: 1Gi}", "{type: Container, default: {cpu: 300m, memory: 128Mi}}"),
    ("", "", "{type: Container, max: {cpu: 500m, memory: 256Mi}}"),
    ("", "", "{type: Container, min: {cpu: 50m, memory: 32Mi}}"),
    ("", "", "{type: Container, default: {cpu: 150m}, defaultRequest: {cpu: 100m}}"),
    ("", "", "{type: Container, maxLimitRequestRatio: {cpu: '2'}}"),
    ("", "", "{type: Pod, max: {cpu: 600m, memory: 300Mi}}"),
    ("", "", "{type: Pod, min: {cpu: 50m}, maxLimitRequestRatio: {memory: 1500m}}"),
    ("restricted", "hard: {cpu: '1'}", "{type: Container, defaultRequest: {cpu: 600m}}"),
];

const RESTRICTED: &str = "securityContext: {allowPrivilegeEscalation: false, runAsNonRoot: true, \
    capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}";
const SIZED: &str = "resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {cpu: 200m, memory: 64Mi}}";

/// Laid over the Pod's spec.
const POD_TRAITS: &[&str] = &[
    "hostNetwork: true",
    "hostNetwork: true",
    "hostUsers: false",
    "os: {name: windows}",
    "os: {name: linux}",
    "restartPolicy: Never",
    "restartPolicy: OnFailure, activeDeadlineSeconds: 60",
    "terminationGracePeriodSeconds: 5",
    "resources: {limits: {cpu: 500m, memory: 256Mi}}",
    "resources: {requests: {cpu: 250m}}",
    "resources: {requests: {memory: 100Mi}, limits: {memory: 2Gi}}",
    "securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}",
    "securityContext: {sysctls: [{name: net.ipv4.tcp_rmem, value: '1 2 3'}]}",
    "hostNetwork: true, securityContext: {windowsOptions: {hostProcess: true}}",
    "securityContext: {windowsOptions: {hostProcess: false}}",
    "resourceClaims: [{name: gpu, resourceClaimName: gpu}]",
    "initContainers: [{name: setup, image: i, resources: {limits: {cpu: 200m, memory: 64Mi}}}]",
];

/// Laid over the app's container or the sidecar.
const CONTAINER_TRAITS: &[&str] = &[
    "ports: [{containerPort: 80}]",
    "ports: [{containerPort: 80}]",
    "ports: [{containerPort: 80, protocol: UDP}]",
    "ports: [{containerPort: 80, hostPort: 80}]",
    "ports: [{containerPort: 81, hostPort: 80}]",
    "ports: [{containerPort: 80, hostPort: 80, hostIP: 10.0.0.1}]",
    "ports: [{containerPort: 90, name: a}, {containerPort: 90, name: b}]",
    "resources: {claims: [{name: gpu}]}",
    "resources: {claims: [{name: gpu}, {name: gpu, request: a}]}",
    "resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]",
    "resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]",
    "securityContext: null",
    "securityContext: {privileged: true, allowPrivilegeEscalation: null}",
    "securityContext: {privileged: false}",
    "securityContext: {allowPrivilegeEscalation: true}",
    "securityContext: {runAsUser: 0}",
    "securityContext: {runAsUser: 1000, readOnlyRootFilesystem: true}",
    "securityContext: {runAsNonRoot: false}",
    "securityContext: {runAsNonRoot: null, seccompProfile: null}",
    "securityContext: {capabilities: {add: [NET_ADMIN]}}",
    "securityContext: {capabilities: {add: [CHOWN]}}",
    "securityContext: {capabilities: {add: [NET_BIND_SERVICE]}}",
    "securityContext: {capabilities: {drop: [all]}}",
    "securityContext: {procMount: Unmasked}",
    "securityContext: {seccompProfile: {type: Unconfined}}",
    "securityContext: {seccompProfile: {type: Localhost, localhostProfile: p.json}}",
    "securityContext: {seccompProfile: {type: Localhost, localhostProfile: ../p.json}}",
    "securityContext: {appArmorProfile: {type: Unconfined}}",
    "securityContext: {appArmorProfile: {type: Localhost, localhostProfile: ' p'}}",
    "securityContext: {appArmorProfile: {type: RuntimeDefault}}",
    "securityContext: {seLinuxOptions: {type: spc_t}}",
    "securityContext: {seLinuxOptions: {type: container_engine_t}}",
    "securityContext: {seLinuxOptions: {level: s0, user: u}}",
    "securityContext: {windowsOptions: {hostProcess: true}}",
    "securityContext: {windowsOptions: {hostProcess: false}}",
    "securityContext: {windowsOptions: {runAsUserName: 'NT AUTHORITY\\SYSTEM'}}",
    "securityContext: {windowsOptions: {runAsUserName: 'a\\b\\c'}}",
    "securityContext: {windowsOptions: {gmsaCredentialSpecName: A_B}}",
    "livenessProbe: {tcpSocket: {port: 80, host: example.com}}",
    "readinessProbe: {httpGet: {port: http}}",
    "lifecycle: {preStop: {sleep: {seconds: 20}}}",
    "lifecycle: {postStart: {httpGet: {port: 80, host: example.com}}}",
    "envFrom: [{configMapRef: {name: config-}}]",
    "env: [{name: '1 st', value: a}]",
    "env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: K}}}]",
    "restartPolicy: Never",
    "volumeMounts: [{name: v, mountPath: /v}]",
    "volumeMounts: [{name: v, mountPath: /v}]",
    "volumeMounts: [{name: v, mountPath: /v, mountPropagation: Bidirectional}]",
    "volumeDevices: [{name: v, devicePath: /dev/v}]",
];

/// Laid over either, more often where the namespace looks at them.
const RESOURCES: &[&str] = &[
    "resources: null",
    "resources: {requests: {cpu: 200m}, limits: null}",
    "resources: {requests: {cpu: 10m, memory: 16Mi}}",
    "resources: {requests: null, limits: {cpu: 450m, memory: 200Mi}}",
    "resources: {limits: {cpu: '1', memory: 1Gi}}",
    "resources: {requests: {cpu: '0'}}",
    "resources: {limits: {example.com/gpu: 1}}",
    "resources: {limits: {ephemeral-storage: 700Mi}}",
    "resources: {limits: {hugepages-2Mi: 2Mi, memory: 64Mi}}",
    "resources: {limits: {hugepages-2Mi: 3Mi, memory: 64Mi}}",
];

/// The source of the policy's volume `v`.
const VOLUMES: &[&str] = &[
    "emptyDir: {}",
    "hostPath: {path: /var/log}",
    "nfs: {server: s, path: /p}",
    "persistentVolumeClaim: {claimName: c}",
    "persistentVolumeClaim: {claimName: c}",
    "configMap: {name: c, items: [{key: k, path: ..data}]}",
    "csi: {driver: Secrets.Example.com}",
    "csi: {driver: a_b}",
    "image: {reference: 'data:1'}",
    "projected: {sources: [{serviceAccountToken: {path: token}}]}",
    "ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}",
    "ephemeral: {volumeClaimTemplate: {spec: {accessModes: [Once], resources: {requests: {storage: 1Gi}}}}}",
];

/// Laid over a PodDecoration's template.
const DECORATION_TRAITS: &[&str] = &[
    "metadata: [{patchPolicy: Overwrite, annotations: {container.apparmor.security.beta.kubernetes.io/side: unconfined}}]",
    "metadata: [{patchPolicy: Overwrite, annotations: {container.apparmor.security.beta.kubernetes.io/app: runtime/default}}]",
    "metadata: [{patchPolicy: Overwrite, annotations: {container.apparmor.security.beta.kubernetes.io/none: runtime/default}}]",
    "metadata: [{patchPolicy: Overwrite, annotations: {container.seccomp.security.alpha.kubernetes.io/app: unconfined}}]",
    "metadata: [{patchPolicy: Overwrite, annotations: {seccomp.security.alpha.kubernetes.io/pod: other}}]",
    "metadata: [{patchPolicy: Overwrite, annotations: {controller.kubernetes.io/pod-deletion-cost: '-5'}}]",
    "metadata: [{patchPolicy: Overwrite, annotations: {controller.kubernetes.io/pod-deletion-cost: '05'}}]",
    "affinity: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In}]}]}",
    "affinity: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Gt, values: ['1']}]}]}",
    "affinity: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: ['b c']}]}]}",
    "affinity: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [a, b]}]}]}",
    "affinity: {overrideAffinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 101, preference: {}}]}}}",
    "affinity: {overrideAffinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: ''}]}}}",
    "affinity: {overrideAffinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, namespaces: [b]}]}}}",
    "primaryContainers: [{targetPolicy: All, volumeMounts: [{name: v, mountPath: /v}]}]",
    "primaryContainers: [{targetPolicy: All, volumeMounts: [{name: none, mountPath: /n}]}]",
    "tolerations: [{key: k, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]",
];

struct Dice(ChaCha8Rng);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    /// Lays up to `most` of the traits over `base`.
    fn vary(&mut self, base: &mut Value, traits: &[&str], most: usize) {
        for _ in 0..self.below(most + 1) {
            overlay(base, &fields(traits[self.below(traits.len())]));
        }
    }
}

fn fields(text: &str) -> Value {
    documents(&format!("{{{text}}}")).remove(0)
}

/// A null removes a field.
fn overlay(base: &mut Value, patch: &Value) {
    let Some(entries) = patch.as_object() else { return *base = patch.clone() };
    if !base.is_object() {
        *base = json!({});
    }
    for (key, change) in entries {
        if change.is_null() {
            base.as_object_mut().unwrap().remove(key);
        } else {
            overlay(&mut base[key], change);
        }
    }
}

/// The Namespace and its guards. A quota has the status that its controller would give it.
fn namespace(number: usize) -> String {
    let (security, quota, range) = NAMESPACES[number];
    let name = format!("guarded-{number}");
    let keys = ["pod-security.kubernetes.io/enforce", "pod-security.kubernetes.io/enforce-version"];
    let labels: BTreeMap<_, _> = keys.into_iter().zip(security.split_whitespace()).collect();
    let mut text =
        document(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}}));
    let guard = |kind: &str, spec: Value| {
        document(
            &json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": "guard", "namespace": name}, "spec": spec}),
        )
    };
    if !quota.is_empty() {
        text += &guard("ResourceQuota", fields(quota));
    }
    if !range.is_empty() {
        text += &guard("LimitRange", fields(&format!("limits: [{range}]")));
    }
    text
}

/// A Pod, and a policy for it, that mostly suit their namespace.
fn pairing(dice: &mut Dice, name: &str, number: usize) -> (Value, Value) {
    let (security, quota, range) = NAMESPACES[number];
    let mut container = |name: &str, most: usize| {
        let mut container = json!({"name": name, "image": "i"});
        if security.starts_with("restricted") {
            overlay(&mut container, &fields(RESTRICTED));
        }
        if dice.below(5) < if quota.is_empty() && range.is_empty() { 1 } else { 4 } {
            overlay(&mut container, &fields(SIZED));
        }
        let is_metered = !quota.is_empty() || !range.is_empty();
        dice.vary(&mut container, RESOURCES, if is_metered { most } else { most / 2 });
        dice.vary(&mut container, CONTAINER_TRAITS, if is_metered { most / 2 } else { most });
        container
    };
    let app = container("app", 1);
    let mut sidecar = container("side", 2);
    let mut spec = json!({"serviceAccountName": "default", "containers": [app]});
    dice.vary(&mut spec, POD_TRAITS, 2);
    let metadata = json!({"name": name, "namespace": format!("guarded-{number}"), "labels": {"app": "web"}});

    let list = ["containers", "containers", "initContainers"][dice.below(3)];
    if list == "initContainers" && dice.below(2) == 0 {
        sidecar["restartPolicy"] = "Always".into();
    }
    let mut volume = fields(VOLUMES[dice.below(VOLUMES.len())]);
    volume["name"] = "v".into();
    let selector = json!({"matchLabels": {"app": "web"}});
    let policy = if dice.below(2) == 0 {
        let spec = json!({"selector": selector, list: [sidecar], "volumes": [volume], "updateStrategy": {"type": "NotUpdate"}});
        json!({"apiVersion": "apps.kruise.io/v1beta1", "kind": "SidecarSet", "metadata": {"name": "p"}, "spec": spec})
    } else {
        let mut template = json!({list: [sidecar]});
        if dice.below(3) > 0 {
            template["volumes"] = json!([volume]);
        }
        dice.vary(&mut template, DECORATION_TRAITS, 1);
        let metadata = json!({"name": "p", "namespace": metadata["namespace"]});
        let spec = json!({"selector": selector, "template": template});
        json!({"apiVersion": "apps.kusionstack.io/v1alpha1", "kind": "PodDecoration", "metadata": metadata, "spec": spec})
    };
    (json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}), policy)
}

struct Case {
    name: String,
    input: String,
    before: Value,
    after: Value,
    /// The code and message of each refusal that podgraft foresees.
    foreseen: Vec<(String, String)>,
}

/// `None` for a policy that its own controller would refuse.
fn judge(sandbox: &Sandbox, seed: usize) -> Option<Case> {
    let mut dice = Dice(ChaCha8Rng::seed_from_u64(seed as u64));
    let number = dice.below(NAMESPACES.len());
    let name = format!("case-{seed}");
    let (before, policy) = pairing(&mut dice, &name, number);
    let input = document(&before) + &document(&policy) + &namespace(number);
    let injected = sandbox.pipe("inject --no-verify -o json", &input);
    if injected.status != 0 {
        injected.refused("invalid-policy");
        return None;
    }
    let mut after = injected.json()["items"][0].clone();
    after["metadata"]["name"] = format!("{name}-injected").into();

    let found: Value = serde_json::from_str(&sandbox.pipe("validate -o json", &input).stdout).unwrap();
    let text = |finding: &Value, field: &str| finding[field].as_str().unwrap().to_owned();
    let mut foreseen =
        Vec::from_iter(items(&found).iter().map(|finding| (text(finding, "code"), text(finding, "message"))));
    foreseen.retain(|(code, message)| {
        ["invalid-result", "pod-security", "resource-quota", "limit-range"].contains(&code.as_str())
            && !message.starts_with("the kubelet")
    });
    Some(Case { name, input, before, after, foreseen })
}

#[test]
#[ignore = "needs a control plane"]
fn podgraft_foresees_the_api_servers_verdict_on_generated_pods() {
    assert!(std::env::var_os("PODGRAFT_TEST_CLUSTER").is_some(), "run this under .ci/with-cluster");
    let sandbox = Sandbox::new();
    let kubectl = |arguments: &str, stdin: &str| {
        Run::of(sandbox.command("kubectl").args(arguments.split_whitespace()), stdin.as_bytes())
    };
    kubectl("create -f -", &String::from_iter((0..NAMESPACES.len()).map(namespace))).ok();
    for (number, (_, quota, _)) in NAMESPACES.iter().enumerate().filter(|(_, guards)| !guards.1.is_empty()) {
        let hard = &fields(quota)["hard"];
        let used: BTreeMap<_, _> = hard.as_object().unwrap().keys().map(|key| (key, "0")).collect();
        let status = json!({"status": {"hard": hard, "used": used}});
        kubectl(&format!("-n guarded-{number} patch quota guard --subresource=status -p {status}"), "").ok();
    }

    let cases: Vec<Case> = (0..PAIRINGS).filter_map(|seed| judge(&sandbox, seed)).collect();
    let pods: String = cases.iter().flat_map(|case| [&case.before, &case.after]).map(document).collect();
    let answers = kubectl("create --dry-run=server --validate=false -o name -f -", &pods);
    let admitted: HashSet<&str> = answers.stdout.lines().filter_map(|line| line.strip_prefix("pod/")).collect();

    let mut tally: BTreeMap<&str, usize> = BTreeMap::new();
    let mut disagreements = Vec::new();
    for Case { name, input, foreseen, .. } in &cases {
        let is_admitted = admitted.contains(format!("{name}-injected").as_str());
        // Injection may add a fault to a Pod that had one already, and then either answer is right.
        if !is_admitted && !admitted.contains(name.as_str()) {
            continue;
        }
        *tally.entry(foreseen.first().map_or("admitted", |(code, _)| code)).or_default() += 1;
        if is_admitted != foreseen.is_empty() {
            let answer = answers.stderr.lines().find(|line| line.contains(&format!("\"{name}-injected\"")));
            disagreements.push(format!("{name}: podgraft {foreseen:?}, the server {answer:?}\n{input}"));
        }
    }
    println!("{tally:?}");
    assert!(disagreements.is_empty(), "{} disagreements:\n{}", disagreements.len(), disagreements.join("\n"));
    assert!(tally.values().sum::<usize>() >= 1000 && tally.len() == 5 && tally.values().all(|count| *count >= 20));
}
