//! podgraft's own labels and annotations: which there are and where each is read. Any other is a mistake.

use crate::diagnostic::{Code, Diagnostic, Findings, did_you_mean, nearest};
use crate::kube::{pod, schema};
use crate::manifest::{OPT_OUT, Object, Template};
use crate::value::{Path, Step, Value};

const DOMAIN: &str = "podgraft.dev";
pub const OVERRIDE: &str = "podgraft.dev/override";
pub const OVERRIDABLE: &str = "podgraft.dev/overridable";
/// On a policy, `first` leaves `kubectl` with the first container even if that is the policy's, as it was when pasted.
pub const DEFAULT_CONTAINER_RULE: &str = "podgraft.dev/default-container";
/// Any name may follow these two.
const VALUES: &str = "values.podgraft.dev";
const OPT_IN: &str = "sidecar.podgraft.dev";
/// The names under [`DOMAIN`] that podgraft writes itself.
const GENERATED: [&str; 7] = ["record", "generated", "baked", "track", "canary-for", "split", "local-config"];

/// What a `metadata` belongs to.
#[derive(Clone, Copy, PartialEq)]
enum Holder {
    /// Also a Pod template or a Pod.
    Workload,
    /// It stands between a CronJob and its Pod template.
    JobTemplate,
    Namespace,
    Policy,
    /// kustomize and Helm put common labels and annotations on every object, so no key is out of place here.
    Other,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Label,
    Annotation,
}

/// Whether a policy's selector mentions a label. Such a label means what its user wants.
pub type IsSelected<'a> = &'a dyn Fn(&str) -> bool;

pub fn check_policy(policy: &Object, findings: &mut Findings) {
    check(policy, &Path::default(), Holder::Policy, &|_| false, findings);
}

pub fn check_namespace(namespace: &Object, is_selected: IsSelected, findings: &mut Findings) {
    check(namespace, &Path::default(), Holder::Namespace, is_selected, findings);
}

/// For any object but a policy or a Namespace.
pub fn check_object(object: &Object, templates: &[Template], is_selected: IsSelected, findings: &mut Findings) {
    let holder = if templates.is_empty() { Holder::Other } else { Holder::Workload };
    check(object, &Path::default(), holder, is_selected, findings);
    for Template { path, .. } in templates.iter().filter(|template| !template.path.is_root()) {
        check(object, path, Holder::Workload, is_selected, findings);
        if let Some(depth) = path.0.iter().position(|step| matches!(step, Step::Key(key) if key == "jobTemplate")) {
            check(object, &path.prefix(depth + 1), Holder::JobTemplate, is_selected, findings);
        }
    }
    for (key, _) in pod::labels(&object.value).entries().iter().filter(|(key, _)| prefix_of(key) == OPT_IN) {
        if holder == Holder::Workload && !templates.iter().any(|template| pod::labels(template.value).has(key)) {
            let finding = misplaced(key, "among a workload's own labels", "move it to the Pod template's labels");
            findings.push(finding.at(Path::dotted("metadata.labels").key(key)).about(&object.subject));
        }
    }
}

/// Checks the `metadata` of what stands at `path`.
fn check(object: &Object, path: &Path, holder: Holder, is_selected: IsSelected, findings: &mut Findings) {
    let metadata = &path.read(&object.value)["metadata"];
    for (map, form) in [("labels", Form::Label), ("annotations", Form::Annotation)] {
        for (key, value) in metadata[map].entries() {
            if value.is_null() || !is_meant_for_podgraft(key) || (form == Form::Label && is_selected(key)) {
                continue;
            }
            let place = || path.clone().key("metadata").key(map).key(key);
            findings.extend(mistake(key, value, form, holder).map(|found| found.at(place()).about(&object.subject)));
        }
    }
}

fn prefix_of(key: &str) -> &str {
    key.split_once('/').map_or(key, |(prefix, _)| prefix)
}

/// Whether a key has one of podgraft's prefixes, or a misspelling of one.
fn is_meant_for_podgraft(key: &str) -> bool {
    // Nearly every key is ruled out by this.
    if !key.contains("odg") {
        return false;
    }
    let Some((prefix, _)) = key.split_once('/') else { return key.starts_with(DOMAIN) };
    let is_near = |known: &&str| strsim::damerau_levenshtein(prefix, known) <= 2;
    prefix.ends_with(".podgraft.dev")
        || matches!(prefix, "podgraft" | "podgraft.io" | "podgraft.com")
        || [DOMAIN, VALUES, OPT_IN].iter().any(is_near)
}

fn mistake(key: &str, value: &Value, form: Form, holder: Holder) -> Option<Diagnostic> {
    let (prefix, name) = key.split_once('/').unwrap_or((key, ""));
    let (only_form, holders, home): (Option<Form>, &[Holder], &str) = match (key, prefix) {
        (OPT_OUT, _) => (None, &[Holder::Workload], "the annotations of each workload or its Pod template"),
        (OVERRIDE, _) => {
            (Some(Form::Annotation), &[Holder::Workload], "the annotations of each workload or its Pod template")
        }
        (OVERRIDABLE | DEFAULT_CONTAINER_RULE, _) => {
            (Some(Form::Annotation), &[Holder::Policy], "the policy's annotations")
        }
        (_, VALUES) => (
            Some(Form::Annotation),
            &[Holder::Workload, Holder::Namespace],
            "the annotations of a workload, its Pod template or its Namespace",
        ),
        // A namespace selector may read it too, and common labels reach a policy.
        (_, OPT_IN) if form == Form::Label => return None,
        (_, OPT_IN) => (Some(Form::Label), &[], "the Pod template's labels"),
        (_, DOMAIN) if GENERATED.contains(&name) => return None,
        _ => return Some(unknown(key, prefix, name)),
    };
    let wrong_place = match holder {
        Holder::Other => return None,
        _ if form == Form::Label && only_form == Some(Form::Annotation) => "as a label",
        _ if form == Form::Annotation && only_form == Some(Form::Label) => "as an annotation",
        _ if holders.contains(&holder) => return wrong_value(key, value),
        Holder::Workload => "on a workload",
        Holder::JobTemplate => "on a `jobTemplate`",
        Holder::Namespace => "on a Namespace",
        Holder::Policy => "on a policy",
    };
    let mut hint = format!("move it to {home}");
    if key == OPT_OUT && holder == Holder::Namespace {
        hint += ", or leave the Namespace out with the policy's `namespaceSelector`";
    }
    Some(misplaced(key, wrong_place, &hint))
}

fn misplaced(key: &str, place: &str, hint: &str) -> Diagnostic {
    Diagnostic::warning(Code::IgnoredKey, format!("`{key}` does nothing {place}")).hint(hint)
}

fn unknown(key: &str, prefix: &str, name: &str) -> Diagnostic {
    let fixed = [OPT_OUT, OVERRIDE, OVERRIDABLE, DEFAULT_CONTAINER_RULE];
    let by_name = nearest(name, fixed.map(|known| &known[DOMAIN.len() + 1..])).map(|near| format!("{DOMAIN}/{near}"));
    let by_prefix = || {
        let near = nearest(prefix, [DOMAIN, VALUES, OPT_IN]).filter(|near| *near != DOMAIN)?;
        Some(format!("{near}/{name}"))
    };
    let hint =
        match by_name.or_else(by_prefix).or_else(|| nearest(key, fixed).filter(|_| name.is_empty()).map(Into::into)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("it reads `{OPT_OUT}`, `{OVERRIDE}`, `{OVERRIDABLE}` and `{VALUES}/POLICY.NAME`"),
        };
    Diagnostic::warning(Code::IgnoredKey, format!("podgraft does not know `{key}`, so it does nothing")).hint(hint)
}

fn wrong_value(key: &str, value: &Value) -> Option<Diagnostic> {
    let warn = |message: String, hint: String| Some(Diagnostic::warning(Code::UnknownValue, message).hint(hint));
    match (key, value.as_str()) {
        (OPT_OUT, Some("true" | "false")) | (DEFAULT_CONTAINER_RULE, Some("first")) => None,
        (DEFAULT_CONTAINER_RULE, _) => {
            warn(format!("`{key}: {value}` does nothing"), "its one value is `first`".into())
        }
        (OPT_OUT, None) if matches!(value, Value::Bool(_)) => {
            warn(format!("kubectl refuses `{OPT_OUT}: {value}`, which is a boolean"), format!("write \"{value}\""))
        }
        (OPT_OUT, _) => warn(
            format!("`{OPT_OUT}: {value}` does nothing, so policies apply as usual"),
            "the only value that opts out is \"false\"".into(),
        ),
        (OVERRIDABLE, Some(listed)) => {
            let fields = schema::field_names("Container");
            let stray = listed.split(',').map(str::trim).find(|name| !name.is_empty() && !fields.contains(name))?;
            let hint = did_you_mean(stray, fields)
                .unwrap_or_else(|| "list whole fields with commas between them, as in `resources,env`".into());
            warn(format!("`{OVERRIDABLE}` lists `{stray}`, which is no field of a container"), hint)
        }
        (OVERRIDABLE, None) => warn(
            format!("`{OVERRIDABLE}` is {}, so it limits nothing", value.type_name()),
            "write one string, as in `resources,env`".into(),
        ),
        _ => None,
    }
}

/// The warning for a template that asks for injection, and that no policy applies to.
pub fn vain_opt_in(template: &Template) -> Option<Diagnostic> {
    let says_yes =
        |holder: &Value| [pod::labels(holder), pod::annotations(holder)].iter().any(|map| map[OPT_OUT].str() == "true");
    (says_yes(template.value) || says_yes(&template.workload.value)).then(|| {
        Diagnostic::warning(
            Code::IgnoredKey,
            format!("`{OPT_OUT}: \"true\"` turns nothing on, and no policy applies here"),
        )
        .hint("a policy selects by the Pod template's labels; `podgraft explain` says what each one needs")
    })
}
