//! Brings two Pods that a cluster would store alike to one form. It shares no code with the product.

use serde_json::{Map, Value, json};

const REVISIONS: &str = "poddecoration.kusionstack.io/revisions";

/// Fields whose false, 0 or {} differs from their absence.
const POINTERS: &str = "allowPrivilegeEscalation automountServiceAccountToken defaultMode emptyDir enableServiceLinks fsGroup mode \
    optional privileged readOnlyRootFilesystem runAsGroup runAsNonRoot runAsUser terminationGracePeriodSeconds tolerationSeconds";

pub fn pod(pod: &Value) -> Value {
    let mut metadata = pod["metadata"].clone();
    if let Some(annotations) = metadata["annotations"].as_object_mut() {
        let mut revisions: Vec<Value> = annotations
            .remove(REVISIONS)
            .map_or(Vec::new(), |text| serde_json::from_str(text.as_str().unwrap()).unwrap());
        revisions.sort_by_key(|revision| revision["name"].to_string());
        annotations.extend((!revisions.is_empty()).then(|| (REVISIONS.into(), revisions.into())));
    }
    if let Some(owners) = metadata["ownerReferences"].as_array_mut() {
        owners.retain(|owner| owner["kind"] != "PodDecoration");
    }
    normal(&json!({"metadata": metadata, "spec": pod["spec"]}), "")
}

fn thousandths(quantity: &Value) -> Value {
    let text = quantity.as_str().map_or(quantity.to_string(), String::from);
    let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P"]
        .into_iter()
        .zip(-3..)
        .map(|(unit, power)| (unit, 1000f64.powi(power)));
    let binary = ["Ki", "Mi", "Gi", "Ti", "Pi"].into_iter().zip(1..).map(|(unit, power)| (unit, 1024f64.powi(power)));
    let amount = binary
        .chain(decimal)
        .find_map(|(unit, factor)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * factor))
        .unwrap();
    ((amount * 1000.0 - 1e-6).ceil() as i64).into()
}

fn defaults(value: &Value, field: &str) -> Value {
    let image = value["image"].as_str().unwrap_or("").rsplit('/').next().unwrap();
    match field {
        "containers" | "initContainers" => json!({
            "terminationMessagePath": "/dev/termination-log",
            "terminationMessagePolicy": "File",
            "imagePullPolicy": if image.ends_with(":latest") || !(image.is_empty() || image.contains(':')) { "Always" } else { "IfNotPresent" },
        }),
        _ if field.ends_with("Probe") => {
            json!({"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3})
        }
        "httpGet" => json!({"path": "/", "scheme": "HTTP"}),
        "ports" => json!({"protocol": "TCP"}),
        "fieldRef" => json!({"apiVersion": "v1"}),
        "serviceAccountToken" => json!({"expirationSeconds": 3600}),
        "secret" | "configMap" | "downwardAPI" | "projected" => json!({"defaultMode": 420}),
        "volumes" => json!({"emptyDir": {}}),
        _ => Value::Null,
    }
}

fn normal(value: &Value, field: &str) -> Value {
    match (value, field) {
        (Value::Array(items), _) => items.iter().map(|item| normal(item, field)).collect(),
        (_, "labels" | "annotations" | "nodeSelector" | "matchLabels") => value.clone(),
        (_, "sizeLimit" | "divisor") => thousandths(value),
        (Value::Object(amounts), "limits" | "requests") => {
            amounts.iter().map(|(name, amount)| (name.clone(), thousandths(amount))).collect()
        }
        (Value::Object(entries), _) => {
            let (defaults, zeros) = (defaults(value, field), [json!(""), json!(0), json!(false), json!([]), json!({})]);
            let counts = |(key, child): &(String, Value)| {
                !child.is_null()
                    && defaults[key] != *child
                    && (!zeros.contains(child) || POINTERS.split(' ').any(|pointer| pointer == key))
            };
            entries
                .iter()
                .map(|(key, child)| (key.clone(), normal(child, key)))
                .filter(counts)
                .collect::<Map<_, _>>()
                .into()
        }
        _ => value.clone(),
    }
}
