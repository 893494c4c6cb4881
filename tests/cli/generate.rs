//! Manifests, policies and YAML styles, made from a sequence of choices so that proptest can shrink them.

use serde_json::{Map, Value, json};

/// Strings that need care in YAML.
const AWKWARD: [&str; 26] = [
    "plain",
    "on",
    "No",
    "0644",
    "1e3",
    "1_000",
    "~",
    "",
    " lead",
    "a: b",
    "a #b",
    "- a",
    "[a]",
    "{a}",
    "*a",
    "it's",
    "\"q\"",
    "a,b",
    "a?",
    "2001-12-14",
    "22:22",
    "<<",
    "two\nlines\n",
    "tab\there",
    "é€😀",
    "end\n\n",
];

pub struct Choices<'a>(pub &'a [u8]);

impl Choices<'_> {
    /// Below `count`; 0 once the choices run out.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.split_off_first().map_or(0, |byte| usize::from(*byte) % count)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    fn several(&mut self, most: usize, mut make: impl FnMut(&mut Self, usize) -> Value) -> Value {
        (0..self.below(most + 1)).map(|index| make(self, index)).collect()
    }

    fn env(&mut self) -> Value {
        self.several(3, |c, _| json!({"name": c.pick(&["A", "B", "C"]), "value": c.pick(&AWKWARD)}))
    }

    fn container(&mut self, name: &str, volume: &str) -> Value {
        let mut container = json!({"name": name, "image": self.pick(&["app:1", "registry.example.com/a/b:2"])});
        let optional = [
            ("args", self.several(2, |c, _| c.pick(&AWKWARD).into())),
            ("env", self.env()),
            ("volumeMounts", json!([{"name": volume, "mountPath": self.pick(&["/a", "/b"])}])),
            ("resources", json!({"limits": {"cpu": self.pick(&["1", "500m"])}})),
        ];
        for (key, value) in optional {
            if self.one_in(2) {
                container[key] = value;
            }
        }
        container
    }

    /// Adds `value` under `key`, or an empty stand-in, or nothing.
    fn maybe(&mut self, parent: &mut Value, key: &str, value: Value) {
        match self.below(5) {
            0 | 1 => {}
            2 => parent[key] = self.pick(&[Value::Null, if value.is_array() { json!([]) } else { json!({}) }]),
            _ => parent[key] = value,
        }
    }

    fn workload(&mut self, name: &str) -> Value {
        let containers: Value =
            ["app", "helper", "third"][..=self.below(3)].iter().map(|name| self.container(name, "data")).collect();
        let mut spec = json!({"containers": containers, "volumes": [{"name": "data", "emptyDir": {}}]});
        let init = json!([self.container("setup", "data")]);
        self.maybe(&mut spec, "initContainers", init);
        self.maybe(
            &mut spec,
            "tolerations",
            json!([{"key": "spot", "operator": "Exists"}, {"key": "spot", "effect": "NoExecute"}]),
        );
        self.maybe(&mut spec, "imagePullSecrets", json!([{"name": "a"}, {"name": "b"}, {"name": "a"}]));
        self.maybe(&mut spec, "affinity", json!({"podAffinity": {}}));
        let mut metadata = json!({"labels": {"app": "web"}});
        let ordered = self.pick(&["Ordered", "no"]);
        self.maybe(
            &mut metadata,
            "annotations",
            json!({"note": "{\"a\": 1}", "apps.kruise.io/container-launch-priority": ordered}),
        );
        if self.one_in(3) {
            metadata["name"] = name.into();
            return json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec});
        }
        let mut own = json!({"name": name, "labels": {"app": "web"}});
        self.maybe(&mut own, "annotations", metadata["annotations"].clone());
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": own, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"metadata": metadata, "spec": spec}}})
    }

    /// One workload, or a List of two that may be alike.
    pub fn manifest(&mut self) -> Value {
        let first = self.workload("web");
        let mut twin = first.clone();
        twin["metadata"]["name"] = "twin".into();
        match self.below(6) {
            4 => json!({"apiVersion": "v1", "kind": "List", "items": [first, twin]}),
            5 => json!({"apiVersion": "v1", "kind": "List", "items": [first, self.workload("other")]}),
            _ => first,
        }
    }

    /// A SidecarSet and a PodDecoration, as a JSON stream.
    pub fn policies(&mut self, name: &str) -> String {
        let selector = json!({"matchLabels": {"app": "web"}});
        let sidecar_name = self.pick(&["proxy", "proxy", "helper"]);
        let mut sidecar = self.container(sidecar_name, "own");
        sidecar["podInjectPolicy"] = self.pick(&["BeforeAppContainer", "AfterAppContainer"]).into();
        self.maybe(&mut sidecar, "shareVolumePolicy", json!({"type": "enabled"}));
        self.maybe(&mut sidecar, "transferEnv", json!([{"sourceContainerName": "app", "envName": "B"}]));
        self.maybe(
            &mut sidecar,
            "upgradeStrategy",
            json!({"upgradeType": "HotUpgrade", "hotUpgradeEmptyImage": "empty"}),
        );
        let mut set = json!({"selector": selector, "containers": [sidecar], "volumes": [{"name": "own", "configMap": {"name": "c"}}]});
        let (init, patch) =
            (json!([self.container("prepare", "own")]), self.pick(&["Retain", "Overwrite", "MergePatchJson"]));
        self.maybe(&mut set, "initContainers", init);
        self.maybe(&mut set, "imagePullSecrets", json!([{"name": "b"}, {"name": "c"}]));
        self.maybe(
            &mut set,
            "patchPodMetadata",
            json!([{"patchPolicy": patch, "annotations": {"note": "{\"b\": 2}"}}]),
        );

        let mut template = json!({});
        let primary = json!([{"targetPolicy": self.pick(&["All", "First", "Last"]), "image": self.pick(&[json!("new:1"), Value::Null]), "env": self.env()}]);
        let (added, note) = (json!([self.container("agent", "data")]), self.pick(&AWKWARD));
        self.maybe(&mut template, "primaryContainers", primary);
        self.maybe(&mut template, "containers", added);
        self.maybe(
            &mut template,
            "metadata",
            json!([{"patchPolicy": "Overwrite", "labels": {"on": "on"}, "annotations": {"text": note}}]),
        );
        self.maybe(&mut template, "volumes", json!([{"name": "data", "secret": {"secretName": "s"}}]));
        self.maybe(&mut template, "tolerations", json!([{"key": "spot", "value": "a"}, {"operator": "Exists"}]));
        self.maybe(
            &mut template,
            "affinity",
            json!({"nodeSelectorTerms": [{"matchExpressions": [{"key": "a", "operator": "Exists"}]}]}),
        );
        let set = json!({"apiVersion": "apps.kruise.io/v1beta1", "kind": "SidecarSet", "metadata": {"name": name}, "spec": set});
        let decoration = json!({"apiVersion": "apps.kusionstack.io/v1alpha1", "kind": "PodDecoration", "metadata": {"name": name}, "spec": {"selector": selector, "template": template}});
        format!("{set}{decoration}")
    }

    /// `value` as YAML in a random style.
    pub fn styled(&mut self, value: &Value) -> String {
        let (indent, list_indent, is_crlf, is_unended) =
            (self.pick(&[2, 4, 3]), self.pick(&[0, 2, 4]), self.one_in(4), self.one_in(4));
        let mut printer = Printer {
            out: self.pick(&["", "---\n", "# header\n"]).into(),
            anchors: Vec::new(),
            indent,
            list_indent,
            choices: self,
        };
        printer.entries(value.as_object().unwrap(), 0, false);
        let mut text = printer.out;
        // The last line break belongs to a block scalar that ends the text.
        if is_unended && !text.contains('|') {
            text.pop();
        }
        if is_crlf { text.replace('\n', "\r\n") } else { text }
    }
}

struct Printer<'p, 'c> {
    choices: &'p mut Choices<'c>,
    out: String,
    anchors: Vec<Value>,
    indent: usize,
    list_indent: usize,
}

impl Printer<'_, '_> {
    fn end_line(&mut self) {
        self.out += self.choices.pick(&["\n", "\n", "\n", "\n", " # note, with: [marks]\n", "  \n"]);
    }

    fn start_line(&mut self, column: usize) {
        match self.choices.below(12) {
            10 => self.out += &format!("{:column$}# above\n", ""),
            11 if !self.out.ends_with("\n\n") && !self.out.contains("|+") => self.out += "\n",
            _ => {}
        }
        self.out += &" ".repeat(column);
    }

    fn entries(&mut self, entries: &Map<String, Value>, column: usize, mut follows_dash: bool) {
        // The second reader of the tests merges only what does not itself merge, so only flat mappings are used.
        let is_base = |base: &Value| {
            base.as_object().is_some_and(|base| {
                base.len() > 1 && base.keys().eq(entries.keys()) && base.values().all(Value::is_string)
            })
        };
        let base = self.anchors.iter().position(is_base).filter(|_| self.choices.one_in(2));
        let inherited = base.map_or(Value::Null, |anchor| self.anchors[anchor].clone());
        let merge = base.map(|anchor| ("<<".to_owned(), Err(anchor)));
        let own = entries
            .iter()
            .filter(|(key, value)| inherited.get(key) != Some(value))
            .map(|(key, value)| (key.clone(), Ok(value)));
        for (key, value) in merge.into_iter().chain(own) {
            if !std::mem::take(&mut follows_dash) {
                self.start_line(column);
            }
            self.out += &format!("{key}:");
            match value {
                Ok(value) => self.value(value, column, false),
                Err(anchor) => self.out += &format!(" *a{anchor}\n"),
            }
        }
    }

    fn value(&mut self, value: &Value, column: usize, follows_dash: bool) {
        if let Some(anchor) = self.anchors.iter().position(|known| known == value).filter(|_| !self.choices.one_in(3)) {
            self.out += &format!(" *a{anchor}");
            return self.end_line();
        }
        let anchor = (!value.is_null() && self.choices.one_in(5)).then(|| {
            self.anchors.push(json!({"unfinished": self.anchors.len()}));
            self.out += &format!(" &a{}", self.anchors.len() - 1);
            self.anchors.len() - 1
        });
        let (start, is_block) = (self.out.len(), !self.choices.one_in(5));
        match value {
            Value::Object(entries) if is_block && !entries.is_empty() => {
                let is_compact = follows_dash && anchor.is_none() && !self.choices.one_in(8);
                if is_compact {
                    self.out += " "
                } else {
                    self.end_line()
                }
                self.entries(entries, column + if follows_dash { 2 } else { self.indent }, is_compact);
            }
            Value::Array(items) if is_block && !items.is_empty() => {
                self.end_line();
                for item in items {
                    self.start_line(column + self.list_indent);
                    self.out += "-";
                    self.value(item, column + self.list_indent, true);
                }
            }
            Value::String(text) if is_block && text.ends_with('\n') => {
                self.out += if text.ends_with("\n\n") { " |+\n" } else { " |\n" };
                for line in text.lines() {
                    self.out += &if line.is_empty() { "\n".into() } else { format!("{:1$}{line}\n", "", column + 2) };
                }
            }
            Value::Null if is_block => self.end_line(),
            _ => {
                let text = self.flow(value, column + 2);
                self.out += &format!(" {text}");
                self.end_line();
            }
        }
        if let Some(anchor) = anchor
            && !self.out[start..].contains("<<:")
        {
            self.anchors[anchor] = value.clone();
        }
    }

    fn flow(&mut self, value: &Value, column: usize) -> String {
        let (members, brackets): (Vec<String>, _) = match value {
            Value::Object(entries) => (
                entries.iter().map(|(key, value)| format!("{key}: {}", self.flow(value, column + 2))).collect(),
                ["{", "}"],
            ),
            Value::Array(items) => (items.iter().map(|item| self.flow(item, column + 2)).collect(), ["[", "]"]),
            Value::String(text) => {
                let is_word = text.len() > 2
                    && text.starts_with(|c: char| c.is_ascii_alphabetic())
                    && text.chars().all(|c| c.is_ascii_alphanumeric() || "/.:".contains(c));
                return match self.choices.below(4) {
                    0 | 1 if is_word => text.clone(),
                    2 if !text.contains('\n') => format!("'{}'", text.replace('\'', "''")),
                    _ => value.to_string(),
                };
            }
            _ => return value.to_string(),
        };
        let margin = format!("\n{:column$}", "");
        let inside = match self.choices.below(6) {
            4 => format!(" {} ", members.join(" , ")),
            5 if !members.is_empty() => format!("{margin}{}, # last{margin}", members.join(&format!(",{margin}"))),
            _ => members.join(", "),
        };
        [brackets[0], &inside, brackets[1]].concat()
    }
}
