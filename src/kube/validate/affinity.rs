//! Affinity to nodes and to other Pods.

use super::Checker;
use crate::kube::{Selector, names};
use crate::value::{At, Value};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

impl Checker<'_> {
    pub(super) fn affinity(&mut self, affinity: &Value, at: At) {
        self.node_affinity(&affinity["nodeAffinity"], at.key("nodeAffinity"));
        for field in ["podAffinity", "podAntiAffinity"] {
            let at = at.key(field);
            for (index, term) in affinity[field][REQUIRED].items().iter().enumerate() {
                self.pod_term(term, at.key(REQUIRED).index(index));
            }
            let preferred = at.key(PREFERRED);
            for (index, weighted) in affinity[field][PREFERRED].items().iter().enumerate() {
                let at = preferred.index(index);
                self.weight(weighted, at);
                self.pod_term(&weighted["podAffinityTerm"], at.key("podAffinityTerm"));
            }
        }
    }

    fn weight(&mut self, weighted: &Value, at: At) {
        if self.required(weighted, at, &["weight"]) {
            self.in_range(weighted, at, "weight", 1..=100);
        }
    }

    fn node_affinity(&mut self, affinity: &Value, at: At) {
        let required = at.key(REQUIRED);
        if affinity.has(REQUIRED) {
            self.required(&affinity[REQUIRED], required, &["nodeSelectorTerms"]);
        }
        for (index, term) in affinity[REQUIRED]["nodeSelectorTerms"].items().iter().enumerate() {
            self.node_term(term, required.key("nodeSelectorTerms").index(index), true);
        }
        let preferred = at.key(PREFERRED);
        for (index, weighted) in affinity[PREFERRED].items().iter().enumerate() {
            let at = preferred.index(index);
            self.weight(weighted, at);
            self.node_term(&weighted["preference"], at.key("preference"), false);
        }
    }

    fn node_term(&mut self, term: &Value, at: At, is_required: bool) {
        let list = at.key("matchExpressions");
        for (index, expression) in term["matchExpressions"].items().iter().enumerate() {
            let at = list.index(index);
            let key = expression["key"].str();
            let values = expression["values"].items();
            if !names::is_label_key(key) {
                self.fault(at.key("key"), format!("`{key}` is not a valid label key: {}", names::QUALIFIED));
            }
            match expression["operator"].str() {
                "In" | "NotIn" if values.is_empty() => self.fault(at, "In and NotIn need at least one value"),
                "Exists" | "DoesNotExist" if !values.is_empty() => {
                    self.fault(at, "Exists and DoesNotExist take no values")
                }
                "Gt" | "Lt" if values.len() != 1 => self.fault(at, "Gt and Lt take one value"),
                "In" | "NotIn" | "Exists" | "DoesNotExist" | "Gt" | "Lt" => {}
                _ => self.fault(at.key("operator"), "the operator must be In, NotIn, Exists, DoesNotExist, Gt or Lt"),
            }
            // A preference may name a value that no label can have.
            for value in values.iter().filter(|value| is_required && !names::is_label_value(value.str())) {
                self.fault(at.key("values"), format!("{value} is not a valid label value: {}", names::LABEL_VALUE));
            }
        }
        for (index, field) in term["matchFields"].items().iter().enumerate() {
            let names_one_node = matches!(field["values"].items(), [node] if names::is_dns_subdomain(node.str()));
            let is_equality = matches!(field["operator"].str(), "In" | "NotIn");
            if field["key"].str() != "metadata.name" || !is_equality || !names_one_node {
                let message = "`matchFields` takes only `metadata.name`, with In or NotIn and one node's name";
                self.fault(at.key("matchFields").index(index), message);
            }
        }
    }

    fn pod_term(&mut self, term: &Value, at: At) {
        if self.required(term, at, &["topologyKey"]) && !names::is_label_key(term["topologyKey"].str()) {
            self.fault(at.key("topologyKey"), format!("this is not a valid label key: {}", names::QUALIFIED));
        }
        for field in ["labelSelector", "namespaceSelector"] {
            for (_, message) in Selector::faults(&term[field]) {
                self.fault(at.key(field), message);
            }
        }
        for namespace in term["namespaces"].items().iter().filter(|namespace| !names::is_dns_label(namespace.str())) {
            self.fault(at.key("namespaces"), format!("{namespace} is not a valid namespace: {}", names::DNS_LABEL));
        }
        for field in ["matchLabelKeys", "mismatchLabelKeys"].into_iter().filter(|field| term[field].has_children()) {
            if !term.has("labelSelector") {
                self.fault(at.key(field), format!("`{field}` needs a `labelSelector`"));
            }
            for key in term[field].items().iter().filter(|key| !names::is_label_key(key.str())) {
                self.fault(at.key(field), format!("{key} is not a valid label key: {}", names::QUALIFIED));
            }
        }
    }
}
