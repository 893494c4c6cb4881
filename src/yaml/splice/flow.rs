//! Edits of flow collections and JSON, whose members stand between commas.

use super::align::{Addition, Alignment, Member};
use super::{Slot, Splicer};
use crate::yaml::lines;
use crate::yaml::tree::Node;

impl<'a> Splicer<'a> {
    /// Gives nothing, and edits nothing, if the collection has to be written anew.
    pub(super) fn flow(&mut self, node: Node<'a>, alignment: &Alignment<'a>) -> Option<()> {
        let text = self.text;
        let members = &alignment.members;
        let start = |member: &Member| member.key.map_or(member.node.mark, |(_, key)| key).start();
        // `[a: b]` holds a mapping without braces, and `{a}` a key without a value.
        let has_brackets =
            node.mark.end() > members.last()?.node.mark.end() && node.mark.start() < start(members.first()?);
        if !has_brackets || members.iter().any(|member| ends_without_value(member.node)) {
            return None;
        }
        let last_kept = members.iter().rposition(|member| member.wanted.is_some())?;
        let margin = lines::margin(text, start(members.first()?));
        let separator = match (margin, self.style.json) {
            (Some(margin), _) => format!(",\n{margin}"),
            (None, Some(json)) if !json.is_spaced => ",".into(),
            (None, _) => ", ".into(),
        };
        let write = |splicer: &Self, added: &Addition| splicer.emit(|e| e.flow_member(added.key, added.value, margin));

        for (position, member) in members.iter().enumerate() {
            if position <= last_kept {
                for addition in alignment.added_at(position) {
                    self.edit(start(member)..start(member), write(self, addition) + &separator);
                }
            }
            let Some(wanted) = member.wanted else {
                self.forget_member(member);
                let range = if position < last_kept {
                    start(member)..start(&members[position + 1])
                } else {
                    members[position - 1].node.mark.end()..member.node.mark.end()
                };
                self.edit(range, String::new());
                continue;
            };
            self.key(member);
            self.node(member.node, wanted, Slot::Flow { margin: lines::margin(text, start(member)) });
        }
        let end = members[last_kept].node.mark.end();
        for addition in alignment.additions.iter().filter(|addition| addition.gap > last_kept) {
            self.edit(end..end, separator.clone() + &write(self, addition));
        }
        Some(())
    }
}

/// A comma cannot be put right after a colon.
fn ends_without_value(node: Node) -> bool {
    let end = node.mark.end();
    node.mark.bytes.is_empty() || node.children().last().is_some_and(|last| last.span() == (end..end))
}
