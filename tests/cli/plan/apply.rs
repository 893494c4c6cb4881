//! What applying leaves of a live object, and how many Pods it then wants.

use serde_json::json;

use super::helpers::*;
use crate::fixtures::*;
use crate::revisions::version;
use crate::sandbox::{Sandbox, assert_has, pipe};

#[test]
fn a_dropped_field_returns_to_its_default_and_another_writers_stays() {
    let five = deployment("replicas: 5", APP);
    let unsaid = deployment("", APP);
    assert_eq!(totals(&planned(&live(&five, &five), &unsaid, "")), [0, 0, 4, 0]);
    assert_eq!(planned(&live(&five, &unsaid), &unsaid, "")["rollouts"], json!([]));

    let with_variable = deployment("", "containers: [{name: app, image: 'app:1', env: [{name: A, value: a}]}]");
    assert_eq!(planned(&live(&with_variable, &unsaid), &unsaid, "")["rollouts"], json!([]));
    assert_eq!(
        rollout(&live(&with_variable, &with_variable), &unsaid, "")["fields"],
        json!(["spec.containers[name=app].env[name=A]"])
    );
}

#[test]
fn managed_fields_say_who_wrote_what() {
    let owned_by = |manager: &str| {
        edited(&deployment("replicas: 5", APP), |_, object| {
            let operation = if manager == "kubectl" { "Apply" } else { "Update" };
            object["metadata"]["uid"] = "1".into();
            object["metadata"]["managedFields"] = json!([
                {"manager": manager, "operation": operation, "fieldsV1": {"f:spec": {"f:replicas": {}}}},
                {"manager": "kubectl", "operation": "Apply", "fieldsV1": {"f:spec": {"f:paused": {}}}},
            ]);
        })
    };
    assert_eq!(totals(&planned(&owned_by("kubectl"), &deployment("", APP), "")), [0, 0, 4, 0]);
    let scaled = owned_by("scaler").replace("f:paused", "f:minReadySeconds");
    assert_eq!(totals(&planned(&scaled, &deployment("", APP), "")), [0; 4]);
    assert_has(&plan(&scaled, &deployment("replicas: 2", APP), "").exits(0).stderr, "spec.replicas (scaler)");
}

#[test]
fn a_list_in_a_custom_resource_is_replaced_whole() {
    let cloneset = |pod| workload("apps.kruise.io/v1alpha1 CloneSet", "", pod);
    let patched = cloneset("containers: [{name: app, image: 'app:1', env: [{name: A, value: a}]}]");
    assert_eq!(rollout(&live(&patched, &cloneset(APP)), &cloneset(APP), "")["method"], "recreate");
}

#[test]
fn a_partition_that_another_writer_set_holds_in_either_version() {
    let manifest = workload("apps.kruise.io/v1alpha1 CloneSet", "replicas: 4", APP);
    let dumped = workload(
        "apps.kruise.io/v1beta1 CloneSet",
        "replicas: 4, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 3}}",
        APP,
    );
    assert_eq!(reasons(&rollout(&live(&dumped, &manifest), &upgraded(&manifest), "")), ["partition"; 3]);

    let paused = live(&version(1, "updateStrategy: {paused: true}"), &version(1, ""));
    assert_eq!(reasons(&rollout(&(deployment("", APP) + &paused), &version(2, ""), "")), ["paused"]);
}

#[test]
fn a_running_bare_pod_is_compared_with_what_was_last_applied() {
    let manifest = pod("name: a", APP);
    let admitted = running(&pod("name: a", &format!("{APP}, priority: 5, hostPID: true")), |_| true);
    assert_eq!(planned(&live(&admitted, &manifest), &manifest, "")["rollouts"], json!([]));
    let applied = pod("name: a", &format!("{APP}, hostPID: true"));
    assert_eq!(rollout(&live(&admitted, &applied), &manifest, "")["mustReplace"], true);
}

#[test]
fn an_autoscaler_gives_the_count() {
    let target = "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}";
    let hpa = |status: &str| {
        named(
            "autoscaling/v2 HorizontalPodAutoscaler",
            "web",
            &format!("spec: {{{target}, minReplicas: 6, maxReplicas: 30}}, status: {{{status}}}"),
        )
    };
    let keda = named("keda.sh/v1alpha1 ScaledObject", "web", "spec: {scaleTargetRef: {name: web}, minReplicaCount: 3}");
    let manifest = deployment("", APP);
    let recreated = |autoscaler: &str| totals(&planned(&(manifest.clone() + autoscaler), &upgraded(&manifest), ""))[1];
    assert_eq!([recreated(&hpa("")), recreated(&hpa("currentReplicas: 9")), recreated(&keda)], [6, 9, 3]);

    let raised = hpa("").replace("minReplicas: 6", "minReplicas: 8");
    assert_eq!(totals(&planned(&(manifest.clone() + &hpa("")), &raised, "")), [0, 0, 0, 2]);
    let six = deployment("replicas: 6", APP);
    assert_eq!(totals(&planned(&(live(&six, &six) + &hpa("")), &manifest, "")), [0, 0, 5, 0]);
    assert_eq!(plan(&(six + &hpa("")), &manifest, "").exits(0).warnings(), ["rollout-quirk"]);
}

#[test]
fn a_job_follows_parallelism_and_suspend_and_refuses_the_rest() {
    let job = |spec: &str, pod: &str| {
        workload("batch/v1 Job", &format!("selector: null, {spec}"), &format!("restartPolicy: Never, {APP}, {pod}"))
    };
    let two = job("parallelism: 2, completions: 5", "");
    assert_eq!(totals(&planned(&two, &job("parallelism: 9, completions: 5", ""), "")), [0, 0, 0, 3]);
    assert_eq!(totals(&planned(&two, &job("parallelism: 2, completions: 5, suspend: true", ""), "")), [0, 0, 2, 0]);
    assert_eq!(rollout(&two, &job("parallelism: 2, completions: 6", ""), "")["mustReplace"], true);

    let placed = |old: &str| rollout(old, &job("", "nodeSelector: {pool: a}"), "")["mustReplace"].take();
    assert_eq!([placed(&job("suspend: true", "")), placed(&job("", ""))], [false, true]);
}

#[test]
fn quantities_and_defaults_of_the_pod_itself_are_no_change() {
    let with = |more: &str| deployment("", &format!("{APP}, {more}"));
    let stored = with(
        "resources: {limits: {cpu: '1', memory: 1Gi}}, volumes: [{name: v, image: {reference: 'a:1', pullPolicy: IfNotPresent}}]",
    );
    let written = with(
        "resources: {limits: {cpu: 1, memory: 1024Mi}}, volumes: [{name: v, image: {reference: 'a:1'}}], securityContext: {sysctls: []}",
    );
    plan(&stored, &written, "--fail-on change").ok();
}

#[test]
fn a_strategy_that_the_cluster_would_not_read_is_refused_at_its_place() {
    let cases = [
        ("apps/v1 Deployment", "strategy: {type: recreate}", "spec.strategy.type"),
        ("apps/v1 Deployment", "replicas: '3'", "`replicas` must be a whole number"),
        ("apps/v1 Deployment", "stratgy: {}", "no field `stratgy`"),
        ("apps/v1 StatefulSet", "updateStrategy: {rollingUpdate: {paused: true}}", "no field `paused`"),
        ("apps/v1 DaemonSet", "updateStrategy: {type: Rolling}", "spec.updateStrategy.type"),
        ("apps.kruise.io/v1alpha1 CloneSet", "updateStrategy: {type: InPlaceNever}", "InPlaceNever"),
        (
            "apps.kruise.io/v1beta1 CloneSet",
            "updateStrategy: {partition: 1}",
            "stand in `spec.updateStrategy.rollingUpdate`",
        ),
        ("apps.kruise.io/v1beta1 StatefulSet", "updateStrategy: {rollingUpdate: {partition: 50%}}", "partition"),
        ("apps.kusionstack.io/v1alpha1 CollaSet", "updateStrategy: {podUpgradePolicy: ReCreate}", "podUpgradePolicy"),
        (
            "apps.kusionstack.io/v1alpha1 CollaSet",
            "scaleStrategy: {podToDelete: [a], podToExclude: [a]}",
            "more than one",
        ),
        ("argoproj.io/v1alpha1 Rollout", "strategy: {canary: {steps: [{setWeight: 101}]}}", "from 0 to 100"),
    ];
    for (kind, spec, message) in cases {
        assert_has(&plan(&workload(kind, "", APP), &workload(kind, spec, APP), "").refused("change-refused"), message);
    }
    let tolerated = deployment("stratgy: {}", APP);
    assert_eq!(plan(&tolerated, &upgraded(&tolerated), "").exits(0).warnings(), ["change-refused"]);
}

#[test]
fn an_image_that_openshift_fills_in_is_no_change() {
    let config = |image: &str| {
        workload("apps.openshift.io/v1 DeploymentConfig", "selector: {app: web}", &APP.replace("app:1", image))
    };
    plan(&config("registry/app:1"), &config(" "), "--fail-on change").ok();
}

#[test]
fn a_record_on_an_old_replicaset_does_not_choose_the_model() {
    let replica_set = edited(&pipe("inject", deployment("replicas: 0", APP) + &mesh()).ok(), |_, object| {
        object["kind"] = "ReplicaSet".into();
        object["metadata"]["ownerReferences"] =
            json!([{"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "controller": true}]);
    });
    assert_eq!(planned(&(deployment("", APP) + &replica_set), &deployment("", APP), "")["model"], "cluster");
}

#[test]
fn one_name_twice_is_refused_unless_the_two_are_equal() {
    let manifest = deployment("", APP);
    let sandbox = Sandbox::with(&[("a.yaml", &manifest), ("same.yaml", &manifest), ("b.yaml", &upgraded(&manifest))]);
    sandbox.run("plan --from a.yaml a.yaml same.yaml").ok();
    assert_has(&sandbox.run("plan --from a.yaml a.yaml b.yaml").refused("duplicate-object"), "the first is in a.yaml");
    sandbox.run("plan --from a.yaml --from b.yaml a.yaml").refused("duplicate-object");
}
