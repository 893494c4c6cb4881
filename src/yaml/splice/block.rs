//! Edits of block collections, which are made of whole lines.

use super::align::{Addition, Alignment};
use super::{Slot, Splicer};
use crate::value::{Entry, Value};
use crate::yaml::lines;
use crate::yaml::tree::{Form, Node, Pair, Shape};

/// Where a member is written.
#[derive(Clone, Copy)]
pub struct Row {
    /// Of the key or dash.
    pub start: usize,
    pub indicator_end: usize,
    pub end: usize,
}

/// Nothing for a mapping with explicit `?` keys.
pub fn rows(text: &str, node: Node) -> Option<Vec<Row>> {
    let mut rows = Vec::with_capacity(node.children().len());
    if node.value.is_map() {
        for [key, value] in node.tree.keys_and_values(node.mark) {
            let indicator_end = lines::after_colon(text, key.end())?;
            rows.push(Row { start: key.start(), indicator_end, end: value.end().max(indicator_end) });
        }
        return Some(rows);
    }
    let mut end = node.mark.start();
    for item in node.children() {
        let start = lines::next_dash(text, end)?;
        end = item.end().max(start + 1);
        rows.push(Row { start, indicator_end: start + 1, end });
    }
    Some(rows)
}

impl<'a> Splicer<'a> {
    /// Most mappings on the way to a change keep their keys, and need no alignment. Gives nothing, and edits nothing,
    /// for any other node.
    pub(super) fn only_values(&mut self, node: Node<'a>, wanted: &'a Value) -> Option<()> {
        let text = self.text;
        let stays = |(pair, (name, _)): (Pair, &Entry)| {
            let has_colon = text.as_bytes().get(pair.key.end()) == Some(&b':');
            has_colon && matches!(pair.key.shape, Shape::Scalar(_)) && pair.name == name
        };
        let entries = wanted.entries();
        let is_alike = node.mark.shape == Shape::Map(Form::Block) && node.pairs().len() == entries.len();
        if !is_alike || !node.pairs().zip(entries).all(stays) {
            return None;
        }
        let column = lines::column(text, node.children().first()?.start());
        for (pair, (_, wanted)) in node.pairs().zip(entries) {
            self.node(pair.node, wanted, Slot::Key { column, indicator_end: pair.key.end() + 1 });
        }
        Some(())
    }

    /// Gives nothing, and edits nothing, if the collection has to be written anew.
    pub(super) fn block(&mut self, node: Node<'a>, alignment: &Alignment<'a>) -> Option<()> {
        let text = self.text;
        let rows = rows(text, node)?;
        let first = rows.first()?.start;
        let column = lines::column(text, first);
        // In `- a: 1` the first row shares its line with a dash, so nothing can go above it, and if it goes the next
        // row must move up.
        let shares_line = lines::margin(text, first).is_none();
        let first_kept = alignment.members.iter().position(|member| member.wanted.is_some())?;
        let first_gap = if shares_line { first_kept + 1 } else { 0 };
        if node.value.is_list() && alignment.additions.first().is_some_and(|addition| addition.gap < first_gap) {
            return None;
        }
        if shares_line {
            self.edit(first..rows[first_kept].start, String::new());
        } else if !alignment.added_at(0).is_empty() {
            let line = lines::before_leading_comments(text, first - column, column);
            self.add_rows(line, alignment.added_at(0), column);
        }

        for (position, (member, row)) in alignment.members.iter().zip(&rows).enumerate() {
            let indicator_end = row.indicator_end;
            let mut end_of_cut = None;
            match (member.wanted, member.key) {
                (Some(wanted), Some(_)) => {
                    self.key(member);
                    self.node(member.node, wanted, Slot::Key { column, indicator_end });
                }
                (Some(wanted), None) => self.node(member.node, wanted, Slot::Dash { column, indicator_end }),
                (None, key) => {
                    self.forget_member(member);
                    match key {
                        Some(_) => self.note_removed_items(member.node),
                        None => self.note_removed(member.node, *row),
                    }
                    if position >= first_gap {
                        let mut after = lines::next(text, row.end);
                        // A block scalar above would take in the blank lines and indented comment that are left.
                        if self.style.is_cautious {
                            after = lines::past_blanks(text, after);
                        }
                        self.edit(self.first_line(*row)..after, String::new());
                        end_of_cut = Some(after);
                    }
                }
            }
            let gaps = if position + 1 == first_gap { 0 } else { (position + 1).max(first_gap) }..=position + 1;
            for additions in gaps.map(|gap| alignment.added_at(gap)).filter(|additions| !additions.is_empty()) {
                let after = end_of_cut.unwrap_or_else(|| lines::next(text, row.end));
                self.add_rows(lines::past_inner_comments(text, after, column), additions, column);
            }
        }
        Some(())
    }

    /// Where a row's lines start. One that moves takes the comments above it along.
    fn first_line(&self, row: Row) -> usize {
        let line = lines::start(self.text, row.start);
        let moves = self.moved_dashes.contains(&row.start);
        if moves { lines::before_leading_comments(self.text, line, row.start - line) } else { line }
    }

    fn add_rows(&mut self, line: usize, additions: &[Addition<'a>], column: usize) {
        for &Addition { key, value, .. } in additions {
            let text = self.emit(|emitter| match key {
                Some(key) => emitter.entry(key, value, column),
                None => emitter.item(value, column),
            });
            self.inserted.extend(if key.is_some() { value.items() } else { std::slice::from_ref(value) });
            self.edit(line..line, text);
        }
    }
}
