//! Recognises a list item that goes in one place and comes in another, so that it keeps its text and comments.

use super::block::{self, Row};
use super::{Slot, Splicer};
use crate::value::Value;
use crate::yaml::emit::Moved;
use crate::yaml::lines;
use crate::yaml::tree::{Form, Mark, Node, Shape, Tree};

pub struct Removed<'a> {
    node: Node<'a>,
    row: Row,
}

impl<'a> Splicer<'a> {
    pub(super) fn note_removed(&mut self, node: Node<'a>, row: Row) {
        // Text with anchors or aliases means something else in another place.
        if !node.value.name().is_empty() && !node.mark.has_alias && !defines_anchor(node.tree, node.mark) {
            self.removed.push(Removed { node, row });
        }
    }

    pub(super) fn note_removed_items(&mut self, list: Node<'a>) {
        if list.mark.shape == Shape::List(Form::Block) {
            for (item, row) in list.items().zip(block::rows(self.text, list).unwrap_or_default()) {
                self.note_removed(item, row);
            }
        }
    }
}

fn defines_anchor(tree: &Tree, mark: &Mark) -> bool {
    mark.has_anchor || tree.children(mark).iter().any(|child| defines_anchor(tree, child))
}

/// The moves among a finished splicer's edits, and the dashes they come from.
pub fn find<'a>(splicer: &Splicer<'a>) -> (Vec<Moved<'a>>, Vec<usize>) {
    let mut left: Vec<&Removed> = splicer.removed.iter().filter(|_| !splicer.style.is_cautious).collect();
    let find_source = |&item: &&'a Value| {
        let is_source = |removed: &&Removed| {
            let old = removed.node.value;
            old.name() == item.name() && old.entries().iter().filter(|(k, v)| item.get(k) == Some(v)).count() > 1
        };
        let source = left.iter().position(is_source)?;
        let removed = left.remove(source);
        Some((Moved { item, text: carry(splicer, removed, item)? }, removed.row.start))
    };
    splicer.inserted.iter().filter_map(find_source).unzip()
}

/// The removed item's lines, edited to hold `item` and shifted to column 0.
fn carry<'a>(outer: &Splicer<'a>, removed: &Removed<'a>, item: &'a Value) -> Option<String> {
    let text = outer.text;
    let row = removed.row;
    let column = lines::margin(text, row.start)?.len();
    let start = lines::before_leading_comments(text, row.start - column, column);
    let mut splicer = Splicer::new(text, outer.style, &[], &[]);
    splicer.node(removed.node, item, Slot::Dash { column, indicator_end: row.indicator_end });
    let edited = splicer.apply(start..lines::next(text, row.end))?.replace(outer.style.newline, "\n");
    let shifted =
        edited.split_inclusive('\n').map(|line| &line[line.bytes().take(column).take_while(|b| *b == b' ').count()..]);
    Some(shifted.collect())
}
