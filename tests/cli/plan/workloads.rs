//! Plans for a change of workload, controller by controller.

use serde_json::{Value, json};

use crate::fixtures::*;
use crate::sandbox::{assert_has, each, items};

/// The rollout from `app:1` to `app:2`, with these Pods not ready.
#[track_caller]
fn upgrade(manifest: &str, unready: &[usize], flags: &str) -> Value {
    let pods = if unready.is_empty() { String::new() } else { running(manifest, |number| !unready.contains(&number)) };
    rollout(&(manifest.to_owned() + &pods), &manifest.replace("app:1", "app:2"), flags)
}

fn stateful(spec: &str) -> String {
    workload("apps/v1 StatefulSet", &format!("replicas: 4, {spec}"), APP)
}

/// A DaemonSet of `kind` with its Pods on five nodes.
fn daemons(kind: &str, rolling: &str, pod_spec: &str, unready: &[usize]) -> Value {
    let manifest = workload(kind, &format!("updateStrategy: {{rollingUpdate: {{{rolling}}}}}"), APP);
    let pods = running(&deployment("replicas: 5", &format!("{APP}, {pod_spec}")), |number| !unready.contains(&number));
    rollout(&(manifest.clone() + &pods), &manifest.replace("app:1", "app:2"), "")
}

#[test]
fn a_deployment_has_known_sizes_and_unknown_members() {
    let rolling = upgrade(&deployment("replicas: 10", APP), &[], "");
    assert_eq!(sizes(&rolling), [(5, 2), (5, 5), (0, 3)]);
    assert_eq!(each(&rolling["waves"], "known"), ["size"; 3]);
    assert_eq!(
        rolling["limits"],
        json!([{"name": "maxSurge", "setting": "25%", "pods": 3}, {"name": "maxUnavailable", "setting": "25%", "pods": 2}])
    );
    assert_eq!(rolling["waves"][0]["pods"][0]["fields"], json!(["spec.containers[name=app].image"]));
    assert_eq!(
        sizes(&upgrade(&deployment("replicas: 2, strategy: {rollingUpdate: {maxSurge: 0}}", APP), &[], "")),
        [(1, 1), (1, 1)]
    );
    assert_eq!(sizes(&upgrade(&deployment("replicas: 3, strategy: {type: Recreate}", APP), &[], "")), [(3, 3)]);
    assert_eq!(each(&upgrade(&deployment("replicas: 2, paused: true", APP), &[], "")["held"], "reason"), ["paused"; 2]);
}

#[test]
fn spelling_out_defaults_changes_nothing() {
    let stored = "containers: [{name: app, image: 'app:1', imagePullPolicy: IfNotPresent, resources: {limits: {cpu: 500m}}, ports: [{containerPort: 80, protocol: TCP}]}], \
                  dnsPolicy: ClusterFirst, securityContext: {}, serviceAccount: a, serviceAccountName: a, terminationGracePeriodSeconds: 30";
    let written = "serviceAccountName: a, containers: [{name: app, image: 'app:1', resources: {limits: {cpu: 0.5}}, ports: [{containerPort: 80}]}]";
    assert_eq!(
        plan(&deployment("", stored), &deployment("", written), "--fail-on change").clean(),
        "cluster model: nothing changes\n\nNo Pod status was given for 1 Pod: they are assumed from the manifests, healthy and up to date.\n"
    );
}

#[test]
fn scaling_adds_or_deletes_without_recreating() {
    for kind in [
        "apps/v1 Deployment",
        "apps.kruise.io/v1alpha1 CloneSet",
        "apps.kusionstack.io/v1alpha1 CollaSet",
        "apps/v1 ReplicaSet",
    ] {
        let [two, five] = [2, 5].map(|count| workload(kind, &format!("replicas: {count}"), APP));
        assert_eq!(sizes(&rollout(&two, &five, "")), [(3, 0)], "{kind}");
        let shrunk = rollout(&five, &two, "--fail-on recreate");
        assert_eq!((sizes(&shrunk), &shrunk["method"]), (vec![(0, 3)], &json!("delete")), "{kind}");
    }
}

#[test]
fn a_statefulset_goes_down_the_ordinals_to_its_partition() {
    let partitioned = upgrade(&stateful("updateStrategy: {rollingUpdate: {partition: 1}}"), &[], "");
    assert_eq!(
        (waves(&partitioned), each(&partitioned["held"], "name")),
        (vec!["web-3".into(), "web-2".into(), "web-1".into()], vec!["web-0"])
    );
    assert_eq!(upgrade(&stateful(""), &[0], "")["stall"]["blockedBy"], json!(["default/web-0"]));
    assert_eq!(waves(&upgrade(&stateful("podManagementPolicy: Parallel"), &[0], "")).len(), 4);
    assert_eq!(
        each(&upgrade(&stateful("updateStrategy: {type: OnDelete}"), &[], "")["held"], "reason"),
        ["not-update"; 4]
    );
    let two = stateful("podManagementPolicy: Parallel, updateStrategy: {rollingUpdate: {maxUnavailable: 2}}");
    assert_eq!(waves(&upgrade(&two, &[], "")).len(), 4);
    assert_eq!(
        waves(&upgrade(&two, &[], "--feature-gates MaxUnavailableStatefulSet=true")),
        ["web-3 web-2", "web-1 web-0"]
    );
}

#[test]
fn an_advanced_statefulset_counts_every_unavailable_pod() {
    let advanced = |rolling: &str| {
        let spec =
            format!("replicas: 5, podManagementPolicy: Parallel, updateStrategy: {{rollingUpdate: {{{rolling}}}}}");
        workload(
            "apps.kruise.io/v1beta1 StatefulSet",
            &spec,
            &format!("{APP}, readinessGates: [{{conditionType: InPlaceUpdateReady}}]"),
        )
    };
    assert_eq!(waves(&upgrade(&advanced("maxUnavailable: 50%"), &[3], "")), ["web-4 web-3", "web-2 web-1", "web-0"]);
    assert_eq!(waves(&upgrade(&advanced("maxUnavailable: 2"), &[0], "")), ["web-4", "web-3", "web-2", "web-1 web-0"]);
    assert_eq!(upgrade(&advanced("podUpdatePolicy: InPlaceIfPossible"), &[], "")["method"], "in-place");
    let priority = "weightPriority: [{weight: 9, matchSelector: {matchLabels: {apps.kubernetes.io/pod-index: '0'}}}]";
    assert_eq!(
        waves(&upgrade(
            &advanced(&format!("partition: 3, unorderedUpdate: {{priorityStrategy: {{{priority}}}}}")),
            &[],
            ""
        )),
        ["web-0", "web-4"]
    );
    assert_eq!(each(&upgrade(&advanced("paused: true"), &[], "")["held"], "reason"), ["paused"; 5]);
}

#[test]
fn a_daemonset_without_pods_says_that_the_nodes_are_unknown() {
    let manifest = workload("apps/v1 DaemonSet", "", APP);
    let unknown = upgrade(&manifest, &[], "");
    assert_eq!(
        [&unknown["podCount"], &unknown["method"], &unknown["waves"]],
        [&Value::Null, &json!("recreate"), &json!([])]
    );
    plan(&manifest, &manifest.replace("app:1", "app:2"), "--fail-on recreate").exits(1);
}

#[test]
fn daemonsets_replace_unavailable_pods_at_once() {
    assert_eq!(sizes(&daemons("apps/v1 DaemonSet", "maxUnavailable: 30%", "", &[])), [(2, 2), (2, 2), (1, 1)]);
    assert_eq!(waves(&daemons("apps/v1 DaemonSet", "", "", &[2, 4]))[0], "web-2 web-4");
    let advanced = "apps.kruise.io/v1alpha1 DaemonSet";
    assert_eq!(sizes(&daemons(advanced, "", "", &[2, 4]))[0], (3, 3));
    assert_eq!(each(&daemons(advanced, "partition: 50%", "", &[])["held"], "name"), ["web-1", "web-0"]);
    let methods = ["readinessGates: [{conditionType: InPlaceUpdateReady}]", ""]
        .map(|gate| daemons(advanced, "rollingUpdateType: InPlaceIfPossible", gate, &[])["method"].take());
    assert_eq!(methods, ["in-place", "recreate"]);
}

#[test]
fn an_advanced_daemonsets_selector_needs_the_nodes() {
    let plan_with = |nodes: &str, partition: usize| {
        let rolling = format!("selector: {{matchLabels: {{pool: p0}}}}, partition: {partition}, maxUnavailable: 5");
        let manifest = workload(
            "apps.kruise.io/v1alpha1 DaemonSet",
            &format!("updateStrategy: {{rollingUpdate: {{{rolling}}}}}"),
            APP,
        );
        let pods = running(&deployment("replicas: 5", APP), |_| true);
        rollout(&(manifest.clone() + &pods + nodes), &manifest.replace("app:1", "app:2"), "")
    };
    let node = |n| object("v1", "Node", &format!("name: node-{n}, labels: {{pool: p{}}}", n % 2), &json!({}));
    let nodes: String = (0..5).map(node).collect();
    assert_eq!(waves(&plan_with(&nodes, 2)), ["web-4 web-2 web-0"]);
    let partitioned = plan_with(&nodes, 3);
    assert_eq!(waves(&partitioned), ["web-4 web-2"]);
    assert_eq!(each(&partitioned["held"], "reason"), ["selector", "selector", "partition"]);
    assert_eq!(each(&plan_with("", 0)["waves"], "known"), ["total"]);
}

#[test]
fn a_collaset_changes_all_that_may_change_together() {
    let partitioned = upgrade(
        &collaset("replicas: 3, updateStrategy: {rollingUpdate: {byPartition: {partition: 1}}}", APP),
        &[1],
        "",
    );
    assert_eq!((waves(&partitioned), &partitioned["method"]), (vec!["web-1 web-2".to_owned()], &json!("in-place")));
    assert_eq!(
        each(&upgrade(&collaset("updateStrategy: {rollingUpdate: {byLabel: {}}}", APP), &[], "")["held"], "reason"),
        ["selector"]
    );
    assert_eq!(
        upgrade(&collaset("updateStrategy: {podUpgradePolicy: Replace}", APP), &[], "")["waves"][0]["startsFirst"],
        true
    );
}

#[test]
fn kinds_whose_pace_is_not_modelled_give_a_method_and_a_count() {
    let config =
        upgrade(&workload("apps.openshift.io/v1 DeploymentConfig", "replicas: 3, selector: {app: web}", APP), &[], "");
    assert_eq!(
        [&config["method"], &config["podCount"], &config["waves"][0]["known"]],
        [&json!("recreate"), &json!(3), &json!("total")]
    );
}

#[test]
fn jobs_and_bare_pods_must_be_replaced_and_cronjobs_wait() {
    let bare = pod("name: a", APP);
    let in_place = upgrade(&bare, &[], "--fail-on replace");
    assert_eq!((&in_place["method"], items(&in_place["waves"][0]["pods"][0]["steps"]).len()), (&json!("in-place"), 1));
    for (old, new) in
        [(job(APP), job(APP).replace("app:1", "app:2")), (bare, pod("name: a", &format!("{APP}, hostPID: true")))]
    {
        assert_eq!(plan(&old, &new, "--fail-on replace").exits(1).warnings(), ["must-replace"]);
    }
    let cron = workload("batch/v1 CronJob", &format!("jobTemplate: {{spec: {{template: {{spec: {{{APP}}}}}}}}}"), "");
    let waiting = upgrade(&cron, &[], "--fail-on recreate,replace");
    assert_has(&waiting["notes"].to_string(), "next run");
}

#[test]
fn changes_that_the_cluster_refuses_are_errors() {
    let cases = [
        (
            deployment("", APP),
            deployment("selector: {matchExpressions: [{key: app, operator: Exists}]}", APP),
            "selector cannot change",
        ),
        (
            deployment("", APP),
            deployment("strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}}", APP),
            "cannot both be 0",
        ),
        (deployment("", APP), deployment("strategy: {rollingUpdate: {maxSurge: lots}}", APP), "whole number"),
        (stateful(""), stateful("podManagementPolicy: Parallel"), "cannot change"),
    ];
    for (old, new, message) in cases {
        assert_has(&plan(&old, &new, "").refused("change-refused"), message);
    }
}

#[test]
fn a_workload_that_a_dump_of_pods_leaves_out_is_assumed_only_if_it_says_it_has_some() {
    let others = running(&pod("name: other", APP).replace("app: web", "app: other"), |_| true);
    let live = deployment("replicas: 2", APP).replacen("metadata:\n", "metadata:\n  resourceVersion: '1'\n", 1);
    let count = |status: &str| {
        rollout(&format!("{others}{live}status: {{{status}}}\n"), &deployment("", &APP.replace("app:1", "app:2")), "")["podCount"].take()
    };
    assert_eq!([count("readyReplicas: 2"), count("replicas: 0")], [2, 0]);
}
