//! The plan for a pull-request comment.

use std::io::{self, Write};

use super::outline::{self, Section};
use crate::diagnostic::printable;
use crate::plan::UpdatePlan;

/// GitHub refuses a comment above 65,536 characters.
const MOST_BYTES: usize = 50_000;
const WARNINGS_SHOWN: usize = 10;

pub fn write(plan: &UpdatePlan, out: &mut dyn Write) -> io::Result<()> {
    let mut page = Vec::new();
    writeln!(page, "### {}\n", outline::summary(plan))?;
    for warning in plan.warnings.iter().take(WARNINGS_SHOWN) {
        let others = if warning.count > 1 { format!(" and {} more", warning.count - 1) } else { String::new() };
        let object = warning.object.as_ref().map_or(String::new(), |object| format!("{}{others}: ", escape(object)));
        writeln!(page, "> **Warning** (`{}`) {object}{}\n", warning.code, escape(&warning.message))?;
    }
    if plan.warnings.len() > WARNINGS_SHOWN {
        writeln!(page, "> {} more warnings are left out.\n", plan.warnings.len() - WARNINGS_SHOWN)?;
    }
    let (sections, more) = outline::sections(plan);
    timeline(&sections, &mut page)?;
    for (shown, next) in sections.iter().enumerate() {
        if page.len() > MOST_BYTES {
            writeln!(page, "{} rollouts are left out to fit a comment.\n", sections.len() - shown)?;
            break;
        }
        section(next, &mut page)?;
    }
    more.iter().chain(&plan.assumptions).try_for_each(|text| writeln!(page, "{}\n", escape(text)))?;
    out.write_all(page.strip_suffix(b"\n").unwrap_or(&page))
}

fn section(section: &Section, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "#### {}\n", escape(&section.title))?;
    let facts = |out: &mut dyn Write, facts: &[(&str, String)]| {
        facts.iter().try_for_each(|(label, text)| writeln!(out, "- **{label}:** {}", escape(text)))?;
        if facts.is_empty() { Ok(()) } else { writeln!(out) }
    };
    facts(out, &section.before)?;
    if !section.rows.is_empty() {
        writeln!(out, "| When | What | Pods |\n|---|---|---|")?;
        section
            .rows
            .iter()
            .try_for_each(|row| writeln!(out, "| {} | {} | {} |", row.label, row.what, escape(&row.who)))?;
        writeln!(out)?;
    }
    facts(out, &section.after)
}

fn timeline(sections: &[Section], out: &mut dyn Write) -> io::Result<()> {
    let mut drawn = sections.iter().filter(|section| !section.rows.is_empty()).take(4).peekable();
    if drawn.peek().is_none() {
        return Ok(());
    }
    writeln!(out, "```mermaid\ntimeline")?;
    for section in drawn {
        // Mermaid has no reliable escaping, so only characters that mean nothing to it get through.
        let subject = section.title.rsplit_once(": ").map_or("", |(subject, _)| subject).chars().take(80);
        let name: String =
            subject.map(|c| if c.is_ascii_alphanumeric() || " ./-".contains(c) { c } else { '_' }).collect();
        writeln!(out, "    section {name}")?;
        section.rows.iter().try_for_each(|row| writeln!(out, "        {} : {}", row.label, row.what))?;
        if section.after.iter().any(|(label, _)| *label == "STALLS") {
            writeln!(out, "        then : stalls")?;
        }
    }
    writeln!(out, "```\n")
}

/// Keeps text from becoming markup, a link, a mention or an emoji.
fn escape(text: &str) -> String {
    let mut out = String::new();
    let text = printable(text);
    for (at, character) in text.char_indices().take(600) {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        match character {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '!' => out.extend(['\\', character]),
            // A zero-width space stops GitHub from recognising what follows.
            '@' | '#' => out.extend([character, '\u{200b}']),
            ':' if after.starts_with("//") || before.ends_with(' ') => out.push_str(":\u{200b}"),
            '.' if before.ends_with("www") => out.push_str("\u{200b}."),
            _ => out.push(character),
        }
    }
    out
}
