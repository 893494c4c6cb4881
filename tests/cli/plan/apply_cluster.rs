//! The plan against `kubectl apply --dry-run=server`, for an edit to each field of four kinds.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::cluster::Namespace;
use crate::sandbox::{Sandbox, documents, items};

/// Each line is the kinds, then two specs to lay over the kind's plain one. Both directions are tried.
const EDITS: &str = "
Deployment StatefulSet | {replicas: 3} | {}
Deployment StatefulSet | {replicas: 3} | {replicas: 2}
Deployment StatefulSet | {replicas: 2} | {replicas: -1}
Deployment StatefulSet DaemonSet | {} | {minReadySeconds: 5, revisionHistoryLimit: 3}
Deployment StatefulSet DaemonSet | {} | {selector: {matchLabels: {tier: a}}}
Deployment StatefulSet DaemonSet | {} | {template: {spec: {restartPolicy: Never}}}
Deployment StatefulSet DaemonSet Job | {} | {template: {spec: {containers: [{name: app, image: 'app:2'}]}}}
Deployment Job | {} | {template: {metadata: {annotations: {a: b}}}}
Deployment Job | {} | {template: {spec: {dnsPolicy: ClusterFirst, securityContext: {}, terminationGracePeriodSeconds: 30}}}
Deployment | {} | {paused: true}
Deployment | {} | {progressDeadlineSeconds: 100}
Deployment | {} | {minReadySeconds: 700}
Deployment | {} | {strategy: {type: Recreate}}
Deployment | {} | {strategy: {type: recreate}}
Deployment | {strategy: {rollingUpdate: {maxSurge: 0}}} | {strategy: {rollingUpdate: {maxUnavailable: 0}}}
Deployment | {} | {strategy: {rollingUpdate: {maxUnavailable: 101%}}}
Deployment | {} | {template: {spec: {serviceAccountName: robot}}}
Deployment | {} | {template: {spec: {nodeSelecter: {a: b}}}}
Deployment | {template: {spec: {nodeSelector: {a: b}}}} | {template: {spec: {nodeSelector: {a: b, c: d}}}}
Deployment | {template: {spec: {volumes: [{name: v}]}}} | {template: {spec: {volumes: [{name: v, configMap: {name: c}}]}}}
Deployment | {} | {template: {spec: {containers: [{name: app, image: 'app:1', env: [{name: A, value: a}]}]}}}
Deployment | {} | {template: {spec: {containers: [{name: app, image: 'app:1', imagePullPolicy: Always}]}}}
Deployment | {template: {spec: {containers: [{name: app, image: a, resources: {limits: {cpu: 0.5, memory: 1024Mi}}}]}}} | {template: {spec: {containers: [{name: app, image: a, resources: {limits: {cpu: 500m, memory: 1Gi}}}]}}}
Deployment | {template: {spec: {containers: [{name: app, image: a, resources: {limits: {memory: 1073741824}}}]}}} | {template: {spec: {containers: [{name: app, image: a, resources: {limits: {memory: 1Gi}}}]}}}
StatefulSet | {} | {serviceName: other}
StatefulSet | {} | {podManagementPolicy: Parallel}
StatefulSet | {} | {podManagementPolicy: OrderedReady}
StatefulSet | {} | {ordinals: {start: 3}}
StatefulSet | {} | {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Delete}}
StatefulSet | {} | {updateStrategy: {rollingUpdate: {partition: 1, maxUnavailable: 2}}}
StatefulSet | {} | {updateStrategy: {rollingUpdate: {paused: true}}}
StatefulSet | {volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]} | {volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}]}
StatefulSet | {volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]} | {volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], volumeMode: Filesystem, resources: {requests: {storage: 1024Mi}}}}]}
StatefulSet DaemonSet | {} | {updateStrategy: {type: OnDelete}}
DaemonSet | {} | {updateStrategy: {rollingUpdate: {maxSurge: 1}}}
DaemonSet | {} | {updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}
Job | {parallelism: 2, completions: 4} | {parallelism: 1, completions: 4}
Job | {} | {completions: 2}
Job | {} | {parallelism: 2}
Job | {completionMode: Indexed, parallelism: 2, completions: 2} | {completionMode: Indexed, parallelism: 3, completions: 3}
Job | {completions: 2} | {completionMode: Indexed, completions: 2}
Job | {} | {suspend: true}
Job | {suspend: true} | {suspend: true, template: {spec: {nodeSelector: {a: b}}}}
Job | {} | {activeDeadlineSeconds: 9000, backoffLimit: 9, ttlSecondsAfterFinished: 9, podReplacementPolicy: Failed}
Job | {} | {managedBy: example.com/queue}
Job | {} | {manualSelector: true, selector: {matchLabels: {tier: a}}}
Job | {} | {podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}
Job | {completionMode: Indexed, completions: 2} | {completionMode: Indexed, completions: 2, backoffLimitPerIndex: 1, maxFailedIndexes: 1}
Job | {completionMode: Indexed, completions: 2} | {completionMode: Indexed, completions: 2, successPolicy: {rules: [{succeededCount: 1}]}}
";

/// What another writer does to each kind after the first apply.
fn other_writer(kind: &str) -> Value {
    let variable = json!({"spec": {"containers": [{"name": "app", "env": [{"name": "OTHER", "value": "x"}]}]}});
    match kind {
        "Job" => json!({"spec": {"parallelism": 3}}),
        "DaemonSet" => json!({"spec": {"template": variable}}),
        _ => json!({"spec": {"replicas": 4, "template": variable}}),
    }
}

fn lay_over(base: &mut Value, top: &Value) {
    match top.as_object() {
        Some(fields) => {
            for (key, value) in fields {
                lay_over(&mut base[key], value);
            }
            if base.is_null() {
                *base = json!({});
            }
        }
        None => *base = top.clone(),
    }
}

fn manifest(kind: &str, name: &str, spec: &str) -> Value {
    let template = json!({"metadata": {"labels": {"app": name, "tier": "a"}}, "spec": {"containers": [{"name": "app", "image": "app:1"}]}});
    let mut object =
        json!({"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name}, "spec": {"template": template}});
    if kind == "Job" {
        object["apiVersion"] = "batch/v1".into();
        object["spec"]["template"]["spec"]["restartPolicy"] = "Never".into();
    } else {
        object["spec"]["selector"] = json!({"matchLabels": {"app": name}});
    }
    lay_over(&mut object["spec"], &documents(spec)[0]);
    object
}

struct Case {
    about: String,
    has_other_writer: bool,
    old: Value,
    new: Value,
}

fn cases() -> BTreeMap<String, Case> {
    let mut cases = BTreeMap::new();
    for line in EDITS.trim().lines() {
        let [kinds, a, b] = line.split(" | ").collect::<Vec<_>>()[..] else { panic!("{line}") };
        for kind in kinds.split(' ') {
            for (old, new, has_other_writer) in [(a, b, false), (a, b, true), (b, a, false), (b, a, true)] {
                let name = format!("case-{}", cases.len());
                let about =
                    format!("{kind} {old} → {new}{}", if has_other_writer { ", after another writer" } else { "" });
                let [old, new] = [old, new].map(|spec| manifest(kind, &name, spec));
                cases.insert(name, Case { about, has_other_writer, old, new });
            }
        }
    }
    cases
}

fn stream<'a>(objects: impl IntoIterator<Item = &'a Value>) -> String {
    objects.into_iter().map(|object| format!("{object}\n")).collect()
}

fn by_name(list: &Value) -> BTreeMap<String, Value> {
    items(&list["items"])
        .iter()
        .map(|object| (object["metadata"]["name"].as_str().unwrap().into(), object.clone()))
        .collect()
}

#[derive(Debug, PartialEq)]
enum Verdict {
    Refused,
    Applied { rolls: bool, more_pods: i64 },
}

fn wanted_pods(object: &Value) -> i64 {
    let spec = &object["spec"];
    match spec["parallelism"].as_i64() {
        _ if spec["suspend"] == true => 0,
        Some(parallelism) => parallelism.min(spec["completions"].as_i64().unwrap_or(i64::MAX)),
        None => spec["replicas"].as_i64().unwrap_or(0),
    }
}

fn planned(live: &Value, new: &Value) -> Verdict {
    // Without a status, Pods are assumed from the spec.
    let mut live = live.clone();
    live.as_object_mut().unwrap().remove("status");
    let namespace = live["metadata"]["namespace"].as_str().unwrap();
    let sandbox = Sandbox::with(&[("live.json", &live.to_string()), ("new.json", &new.to_string())]);
    let run = sandbox.run(&format!("plan --from live.json new.json -n {namespace} -o json"));
    if run.status == 2 {
        return Verdict::Refused;
    }
    let plan = run.json();
    let count = |name: &str| plan["summary"][name].as_i64().unwrap();
    let is_in_template =
        |field: &Value| ["spec.", "metadata."].iter().any(|root| field.as_str().unwrap().starts_with(root));
    match count("mustReplace") {
        0 => Verdict::Applied {
            rolls: items(&plan["rollouts"][0]["fields"]).iter().any(is_in_template),
            more_pods: count("created") - count("recreate") - count("delete"),
        },
        _ => Verdict::Refused,
    }
}

fn assert_plans_agree(name: &str, apply: &str) {
    const KINDS: &str = "deployments,statefulsets,daemonsets,jobs";
    let namespace = Namespace::new(name);
    let mut cases = cases();
    // kubectl goes on past an object that is refused. Such a start is no case.
    namespace.kubectl(&format!("{apply} -f -"), &stream(cases.values().map(|case| &case.old)));
    let created = by_name(&namespace.kubectl(&format!("get {KINDS} -o json"), "").json());
    cases.retain(|name, _| created.contains_key(name));
    for kind in ["Deployment", "StatefulSet", "DaemonSet", "Job"] {
        let written = cases.values().filter(|case| case.has_other_writer && case.old["kind"] == kind);
        namespace.kubectl(&format!("patch -f - -p {}", other_writer(kind)), &stream(written.map(|case| &case.old)));
    }
    let live = by_name(&namespace.kubectl(&format!("get {KINDS} -o json --show-managed-fields"), "").json());

    let dry_run = |format: &str, objects: String| {
        namespace.kubectl(&format!("{apply} --dry-run=server -o {format} -f -"), &objects)
    };
    let names = dry_run("name", stream(cases.values().map(|case| &case.new))).stdout;
    let accepted = names.lines().map(|line| &cases[line.rsplit('/').next().unwrap()].new);
    let applied = by_name(&dry_run("json", stream(accepted)).json());
    namespace.kubectl(&format!("delete {KINDS} --all --wait=false"), "").ok();

    let mut disagreements = Vec::new();
    for (name, case) in &cases {
        let real = applied.get(name).map_or(Verdict::Refused, |after| Verdict::Applied {
            rolls: after["spec"]["template"] != live[name]["spec"]["template"],
            more_pods: wanted_pods(after) - wanted_pods(&live[name]),
        });
        let planned = planned(&live[name], &case.new);
        if planned != real {
            disagreements.push(format!("{}: planned {planned:?}, real {real:?}", case.about));
        }
    }
    println!("{} cases, {} refused", cases.len(), cases.len() - applied.len());
    assert!(cases.len() > 200 && applied.len() > 100 && cases.len() - applied.len() > 40);
    assert!(
        disagreements.is_empty(),
        "{} of {} disagree:\n{}",
        disagreements.len(),
        cases.len(),
        disagreements.join("\n")
    );
}

#[test]
#[ignore = "needs a control plane"]
fn plans_agree_with_client_side_apply() {
    assert_plans_agree("client-side", "apply");
}

#[test]
#[ignore = "needs a control plane"]
fn plans_agree_with_server_side_apply() {
    assert_plans_agree("server-side", "apply --server-side --force-conflicts");
}
