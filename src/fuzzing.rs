//! What the fuzz targets in `tests/fuzz` check. Each function panics when a property does not hold.

use crate::expression::Expansion;
use crate::expression::find::{self, Piece};
use crate::expression::{Declared, Tree};
use crate::kube::Quantity;
use crate::record::{self, Layer, Record};
use crate::sidecarset::expression::{self, Operand};
use crate::value::At;
use crate::value::{Value, object};
use crate::yaml::{self, Document, Syntax, spelling_diff};

/// Any bytes are read or refused. What is read prints as itself, and both YAML readers agree on it.
pub fn tree(bytes: &[u8]) {
    let Ok((text, _)) = yaml::decode(bytes.to_vec()) else { return };
    for chunk in yaml::split(&text).unwrap_or_default() {
        let body = &text[chunk.body];
        assert_ne!(yaml::readers_agree(body), Some(false), "the fast path misreads this");
        assert_ne!(yaml::readers_agree(&body.replace('\n', "\r\n")), Some(false), "the fast path misreads its CRLF");
        let Ok(document) = Document::parse(body, chunk.syntax) else { continue };
        let printed = yaml::print(document.value());
        let again =
            Document::parse(printed.as_str(), Syntax::Yaml).unwrap_or_else(|error| panic!("{error} in:\n{printed}"));
        assert!(again.value().is_identical(document.value()), "printed as:\n{printed}");
    }
}

/// Two mappings, cut at a `---` line.
fn two_documents(text: &str) -> Option<(Document<'_>, Document<'_>)> {
    let chunks = yaml::split(text).ok()?;
    let mut documents = chunks.iter().map(|chunk| Document::parse(&text[chunk.body.clone()], chunk.syntax).ok());
    let is_usable = |document: &Document| document.value().is_map() && document.ignored_text().is_none();
    documents.next()?.filter(is_usable).zip(documents.next()?.filter(is_usable))
}

/// The first document can be edited to hold the second's value, and then be given its own text back.
pub fn splice(text: &str) {
    let Some((original, target)) = two_documents(text) else { return };
    let edited = original.edit(target.value()).expect("editing");
    assert!(edited.value() == target.value());
    let plain = edited.edit(original.value()).expect("editing back");
    let hunks = spelling_diff::between(plain.text(), original.text());
    assert_eq!(spelling_diff::apply(plain.text(), &spelling_diff::place(plain.text(), &hunks)), original.text());
}

/// A quantity's canonical and stored forms both mean what it does, and the former is a fixed point.
pub fn quantity(text: &str) {
    let Some(quantity) = Quantity::parse(text) else { return };
    let canonical = quantity.to_string();
    let again = Quantity::parse(&canonical).expect("the canonical form parses");
    assert_eq!((again.nanos, again.to_string()), (quantity.nanos, canonical));
    let stored = Quantity::stored(&text.into()).expect("a valid quantity is stored");
    assert_eq!(Quantity::parse(&stored).map(|stored| stored.nanos), Some(quantity.nanos));
    assert!(Quantity::stored_resource(&text.into()).is_some());
}

/// An expression gives an error or a quantity that is not negative, and parentheses around it change nothing.
pub fn expression(text: &str) {
    let (variable, text) = text.split_once(';').unwrap_or(("250m", text));
    let value = Quantity::parse(variable).map_or(Operand::Number(1.0), Operand::Quantity);
    let evaluate = |text: &str| {
        expression::evaluate(text, expression::variable_at_injection(text), value)
            .map(|result| result.quantity().to_string())
    };
    let Ok(result) = evaluate(text) else { return };
    assert!(Quantity::parse(&result).is_some_and(|quantity| quantity.nanos >= 0), "{result}");
    let wrapped = evaluate(&format!("({text})"));
    assert!(wrapped == Ok(result) || wrapped == Err(expression::Error::TooDeep));
}

/// A string's pieces make up the string again. Its expressions give an error or a result, and the same each time.
pub fn interpolation(text: &str) {
    if let Ok(pieces) = find::pieces(text) {
        let written = pieces.iter().map(|piece| match piece {
            Piece::Text(text) => (*text).to_owned(),
            Piece::Expression { source, .. } => ["${{", source, "}}"].concat(),
        });
        assert_eq!(written.collect::<String>(), text);
    }
    let values = object! { "a" => 1, "b" => vec!["x".into(), text.into()], "c" => object! { "d" => true, "e" => "" } };
    let mut faults = Vec::new();
    let tree = Tree::compile(&text.into(), "any", At::Root, Declared::Values(&values), &mut faults);
    let app = object! { "image" => "a/b:1" };
    let variables = object! { "values" => values.clone(), "pod" => values, "app" => app };
    let expand =
        || Expansion::new(&variables).expand(&tree, At::Root).map(|it| it.to_string()).map_err(|it| it.problem);
    assert!(!faults.is_empty() || expand() == expand());
}

/// Any annotation is read or refused, and any that is read can be undone. The record of any change undoes it.
pub fn record(text: &str) {
    let spec = object! { "containers" => vec![object! { "name" => "a" }], "initContainers" => vec![object! { "name" => "b" }] };
    let sealed = Value::from_json(text).map(|layers| record::seal(&layers.to_string())).unwrap_or_default();
    for annotation in [text, &sealed] {
        let mut pod = object! { "spec" => spec.clone() };
        Record::path().write(&mut pod, annotation.into());
        if let Ok(mut record) = Record::read(&pod) {
            while let Some(owner) = record.layers.last().map(|layer| layer.owner.clone()) {
                pod = record.undo(&pod, &owner).expect("the top layer comes off").value;
            }
        }
    }

    let Some((before, after)) = two_documents(text) else { return };
    let [before, after] = [before, after].map(|document| object! { "spec" => document.value().clone() });
    let injected = Record::default().stamped(&after, &Layer::between(&before, &after, &[], "owner", Vec::new()));
    // A record nests deeper than the values in it, so the deepest ones are refused when injecting.
    let Ok(mut record) = Record::read(&injected) else { return assert!(text.len() > 50) };
    let undone = record.undo(&injected, "owner").expect("the layer comes off").value;
    assert!(undone == before, "undone as {undone}");
}

/// The seeds, and the inputs that once broke something, also run without the fuzzer.
#[cfg(test)]
mod tests {
    #[test]
    fn every_seed_holds() {
        type Check = fn(&str);
        let targets: [(&str, Check); 6] = [
            ("interpolation", super::interpolation),
            ("tree", |text| super::tree(text.as_bytes())),
            ("splice", super::splice),
            ("quantity", super::quantity),
            ("expression", super::expression),
            ("record", super::record),
        ];
        for (target, check) in targets {
            for seed in std::fs::read_dir(format!("{}/tests/fuzz/seeds/{target}", env!("CARGO_MANIFEST_DIR"))).unwrap()
            {
                check(&std::fs::read_to_string(seed.unwrap().path()).unwrap());
            }
        }
    }

    #[test]
    fn the_fast_path_takes_ordinary_manifests() {
        let deployment = &include_str!("../benches/peers/deployment.yaml")[4..];
        for text in [deployment, include_str!("../tests/fuzz/seeds/tree/block-scalars.yaml")] {
            assert_eq!(crate::yaml::readers_agree(text), Some(true));
            assert_eq!(crate::yaml::readers_agree(&text.replace('\n', "\r\n")), Some(true));
        }
    }
}
