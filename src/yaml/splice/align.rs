//! Which members of a collection stay, go and come.

use crate::value::Value;
use crate::yaml::tree::{self, Mark, Node, Pair, Shape};

pub struct Member<'a> {
    pub(super) key: Option<(&'a str, &'a Mark)>,
    pub node: Node<'a>,
    /// Nothing if the member goes.
    pub wanted: Option<&'a Value>,
}

pub struct Addition<'a> {
    /// How many written members come before it.
    pub gap: usize,
    pub key: Option<&'a str>,
    pub value: &'a Value,
}

pub struct Alignment<'a> {
    pub members: Vec<Member<'a>>,
    /// In order of their gaps.
    pub additions: Vec<Addition<'a>>,
}

impl<'a> Alignment<'a> {
    /// Nothing if the node has to be written anew.
    pub fn of(node: Node<'a>, wanted: &'a Value) -> Option<Alignment<'a>> {
        let alignment = match (node.mark.shape, wanted) {
            (Shape::List(_), Value::List(wanted)) => align_list(node, wanted),
            (Shape::Map(_), Value::Map(_)) => align_map(node, wanted)?,
            _ => return None,
        };
        alignment.members.iter().any(|member| member.wanted.is_some()).then_some(alignment)
    }

    pub fn added_at(&self, gap: usize) -> &[Addition<'a>] {
        let from = self.additions.partition_point(|addition| addition.gap < gap);
        &self.additions[from..self.additions.partition_point(|addition| addition.gap <= gap)]
    }
}

/// Items correspond by position if that keeps every `name`, and otherwise by `name` or equality.
fn align_list<'a>(list: Node<'a>, wanted: &'a [Value]) -> Alignment<'a> {
    let items = list.value.items();
    let mut members: Vec<Member> = list.items().map(|node| Member { key: None, node, wanted: None }).collect();
    let mut additions = Vec::new();
    let by_position = items.len() == wanted.len() && items.iter().zip(wanted).all(|(a, b)| a.name() == b.name());
    let mut next = 0;
    for (position, value) in wanted.iter().enumerate() {
        if is_renamed(&items[next..], &wanted[position..]) {
            members[next].wanted = Some(value);
            next += 1;
            continue;
        }
        let corresponds = |item: &Value| match value.name() {
            "" => by_position || item == value,
            name => item.name() == name,
        };
        match items[next..].iter().position(corresponds) {
            Some(skipped) => {
                members[next + skipped].wanted = Some(value);
                next += skipped + 1;
            }
            None => additions.push(Addition { gap: next, key: None, value }),
        }
    }
    Alignment { members, additions }
}

/// Whether the first item only hands its name to a new item after it, or takes that name back. Joining text to a
/// variable with `valueFrom` does so, and the variable keeps its comments.
fn is_renamed(items: &[Value], wanted: &[Value]) -> bool {
    let (Some(old), Some(new)) = (items.first(), wanted.first()) else { return false };
    let has_name_of = |heir: &Value, item: &Value| heir.name() == item.name() && !heir.has("valueFrom");
    old.has("valueFrom")
        && old["valueFrom"] == new["valueFrom"]
        && old.name() != new.name()
        && (wanted.get(1).is_some_and(|heir| has_name_of(heir, old))
            || items.get(1).is_some_and(|heir| has_name_of(heir, new)))
}

fn align_map<'a>(node: Node<'a>, wanted: &'a Value) -> Option<Alignment<'a>> {
    let present = node.value.lookup();
    let lookup = wanted.lookup();
    // For each present key, the member that gives it its value: the last to write it, or none if that is `<<`.
    let mut sources: Vec<Option<usize>> = vec![None; node.value.entries().len()];
    let mut has_merge = false;
    for (position, pair) in node.pairs().enumerate() {
        if pair.key.shape != Shape::MergeKey {
            sources[present.position(pair.name)?] = Some(position);
            continue;
        }
        has_merge = true;
        for (name, _) in tree::merged(pair.node.value).iter().flat_map(Value::entries) {
            lookup.get(name)?;
            sources[present.position(name)?] = None;
        }
    }
    let source = |name: &str| sources[present.position(name)?];
    let wanted_of = |position: usize, pair: Pair<'a>| match lookup.get(pair.name) {
        _ if pair.key.shape == Shape::MergeKey => Some(pair.node.value),
        Some(_) if source(pair.name) != Some(position) => Some(pair.node.value),
        wanted => wanted,
    };
    let member = |(position, pair): (usize, Pair<'a>)| Member {
        key: Some((pair.name, pair.key)),
        node: pair.node,
        wanted: wanted_of(position, pair),
    };
    let members = node.pairs().enumerate().map(member).collect();

    let mut additions = Vec::new();
    // Only a key after `<<` overrides it.
    let mut gap = if has_merge { node.pairs().len() } else { 0 };
    for (key, value) in wanted.entries() {
        match source(key) {
            Some(position) => gap = gap.max(position + 1),
            None if present.get(key) == Some(value) => {}
            None => additions.push(Addition { gap, key: Some(key), value }),
        }
    }
    Some(Alignment { members, additions })
}
