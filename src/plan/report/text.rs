//! The plan for a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::outline::{self, Row};
use crate::diagnostic::printable;
use crate::plan::types::{Method, UpdatePlan};

const BAR_WIDTH: usize = 16;
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub fn write(plan: &UpdatePlan, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}", outline::summary(plan))?;
    let (sections, more) = outline::sections(plan);
    for section in sections {
        writeln!(out, "\n{BOLD}{}{BOLD:#}", printable(&section.title))?;
        section.before.iter().try_for_each(|(label, text)| line(out, label, text))?;
        waves(out, &section.rows)?;
        section.after.iter().try_for_each(|(label, text)| line(out, label, text))?;
    }
    more.iter().chain(&plan.assumptions).try_for_each(|text| writeln!(out, "\n{}", printable(text)))
}

fn line(out: &mut dyn Write, label: &str, text: &str) -> io::Result<()> {
    let style = if label == "STALLS" { AnsiColor::Red.on_default().bold() } else { DIM };
    writeln!(out, "  {style}{label:<12}{style:#} {}", printable(text))
}

fn waves(out: &mut dyn Write, rows: &[Row]) -> io::Result<()> {
    let largest = rows.iter().map(|row| row.size).max().unwrap_or(0);
    let (bar_width, what_width) = (largest.min(BAR_WIDTH), rows.iter().map(|row| row.what.len()).max().unwrap_or(0));
    for Row { label, size, method, what, who } in rows {
        let colour = match method {
            Some(Method::Recreate | Method::Delete) => AnsiColor::Yellow,
            _ => AnsiColor::Green,
        };
        let (style, bar) = (colour.on_default(), "█".repeat((size * bar_width).div_ceil(largest.max(1))));
        let text = format!("  {label:<12} {style}{bar:<bar_width$}{style:#} {what:<what_width$}  {}", printable(who));
        writeln!(out, "{}", text.trim_end())?;
    }
    Ok(())
}
