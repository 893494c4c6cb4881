//! `args` and `command`, item by item. An override would replace all of them, and so miss a flag that the policy gains.

use std::collections::HashMap;

use similar::DiffOp;

use super::{ABSENT, Forms, Node, Template, names};
use crate::sequence_diff;
use crate::value::{Path, Value};

/// What tells an argument from the others in its list.
#[derive(Clone, Copy, Debug)]
enum Key<'a> {
    /// Up to its `=`.
    Flag(&'a str),
    /// What follows this flag.
    ValueOf(&'a str),
    Positional,
}

fn keys(list: &Value) -> Vec<Key<'_>> {
    let mut keys = Vec::new();
    for argument in list.items().iter().map(Value::str) {
        keys.push(match keys.last() {
            _ if argument.starts_with('-') => Key::Flag(argument.split_inclusive('=').next().unwrap_or(argument)),
            Some(Key::Flag(flag)) if !flag.ends_with('=') => Key::ValueOf(flag),
            _ => Key::Positional,
        });
    }
    keys
}

fn differences(old: &[Key], new: &[Key]) -> Vec<DiffOp> {
    let texts = [old, new].map(|keys| Vec::from_iter(keys.iter().map(|key| format!("{key:?}"))));
    let [old, new] = texts.each_ref().map(|texts| Vec::from_iter(texts.iter().map(String::as_str)));
    sequence_diff::shortest(&old, &new)
}

/// One sample's arguments beside the usual ones.
struct Aligned<'a> {
    /// For each usual argument.
    usual: Forms<'a>,
    /// The others that stand before each usual one, and last those that follow them all.
    extra: Vec<Vec<Value>>,
}

impl Aligned<'_> {
    fn of<'a>(list: &'a Value, usual: &[Key]) -> Aligned<'a> {
        let mut aligned = Aligned { usual: vec![&ABSENT; usual.len()], extra: vec![Vec::new(); usual.len() + 1] };
        let mut matches = HashMap::new();
        for operation in differences(usual, &keys(list)) {
            if let DiffOp::Equal { old_index, new_index, len } = operation {
                matches.extend((0..len).map(|step| (new_index + step, old_index + step)));
            }
        }
        let mut gap = 0;
        for (index, item) in list.items().iter().enumerate() {
            match matches.get(&index) {
                Some(&position) => (aligned.usual[position], gap) = (item, position + 1),
                None => aligned.extra[gap].push(item.clone()),
            }
        }
        aligned
    }
}

impl Template {
    pub(super) fn arguments(&mut self, forms: &Forms, model: usize, path: &Path) -> Node {
        let field = names::last_key(path);
        let of_model = keys(forms[model]);
        let beside_model: Vec<Aligned> = forms.iter().map(|form| Aligned::of(form, &of_model)).collect();
        let column = |rows: &'_ [Aligned<'_>], position: usize| {
            Vec::from_iter(rows.iter().map(|row| row.usual[position].clone()))
        };
        let is_usual =
            |index: &usize| self.votes(&column(&beside_model, *index).iter().collect()) * 2 > self.votes(forms);
        let indices: Vec<usize> = (0..of_model.len()).filter(is_usual).collect();
        let usual: Vec<Key> = indices.iter().map(|index| of_model[*index]).collect();
        let rows: Vec<Aligned> = forms.iter().map(|form| Aligned::of(form, &usual)).collect();

        // A sample without the list has it overridden.
        let lists = |of: &dyn Fn(&Aligned) -> Vec<Value>| {
            let list = |(row, form): (&Aligned, &&Value)| if form.is_null() { Value::Null } else { of(row).into() };
            Vec::from_iter(rows.iter().zip(forms).map(list))
        };
        let has_extra = |gap: usize| rows.iter().any(|row| !row.extra[gap].is_empty());
        let lacking = |at: usize| {
            Vec::from_iter(rows.iter().zip(forms).map(|(row, form)| row.usual[at].is_null() && !form.is_null()))
        };
        let mut nodes = Vec::new();
        let mut position = 0;
        loop {
            if has_extra(position) {
                let name = names::camel_case(&format!("extra-{field}"));
                nodes.push(self.value(&name, lists(&|row| row.extra[position].clone())));
            }
            let Some(key) = usual.get(position) else { return Node::List(nodes) };
            let name = match key {
                Key::Flag(flag) | Key::ValueOf(flag) if *flag != "-c" => names::camel_case(flag),
                Key::ValueOf(_) => "script".into(),
                Key::Flag(_) | Key::Positional => field.trim_end_matches('s').into(),
            };
            let mut end = position + 1;
            if lacking(position).contains(&true) {
                // A flag comes and goes with its value.
                if matches!(usual.get(end), Some(Key::ValueOf(_))) && !has_extra(end) {
                    end += 1;
                }
                let present = |row: &Aligned| {
                    row.usual[position..end].iter().filter(|it| !it.is_null()).map(|it| (*it).clone()).collect()
                };
                nodes.push(self.value(&format!("{name}Args"), lists(&present)));
            } else {
                let items: Forms = rows.iter().map(|row| row.usual[position]).collect();
                let path = path.clone().index(indices[position]);
                nodes.push(self.named_scalar(&items, self.commonest(&items), &path, &name));
            }
            position = end;
        }
    }
}
