//! A plan as JSON. One for a large cluster has millions of lines.

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::plan::UpdatePlan;
use crate::value::json;

pub fn write(plan: &UpdatePlan, out: &mut dyn Write) -> io::Result<()> {
    // serde_json writes each token by itself.
    let mut out = BufWriter::new(TerminalSafe(out));
    plan.serialize(&mut Serializer::with_formatter(&mut out, Indented { line_break: b"\n".into(), is_empty: true }))?;
    writeln!(out)?;
    out.flush()
}

/// The layout of serde_json's `PrettyFormatter`, which would write each level of each indentation by itself.
struct Indented {
    /// With the indentation of the next line.
    line_break: Vec<u8>,
    /// Whether the innermost list or object has had no member yet.
    is_empty: bool,
}

impl Indented {
    const UNIT: &[u8] = b"  ";

    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.line_break.extend(Indented::UNIT);
        self.is_empty = true;
        out.write_all(bracket)
    }

    fn start_member<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        self.is_empty = false;
        if !is_first {
            out.write_all(b",")?;
        }
        out.write_all(&self.line_break)
    }

    fn close<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.line_break.truncate(self.line_break.len() - Indented::UNIT.len());
        if !self.is_empty {
            out.write_all(&self.line_break)?;
        }
        self.is_empty = false;
        out.write_all(bracket)
    }
}

impl Formatter for Indented {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"[")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        self.start_member(out, is_first)
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"{")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        self.start_member(out, is_first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"}")
    }
}

/// Escapes the control characters that JSON allows raw. Neither serde_json nor the buffer splits a character between writes.
struct TerminalSafe<'a>(&'a mut dyn Write);

impl Write for TerminalSafe<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.is_ascii() && !bytes.contains(&0x7f) {
            return self.0.write_all(bytes).map(|()| bytes.len());
        }
        for character in String::from_utf8_lossy(bytes).chars() {
            // The line breaks of the layout stay, and serde_json has escaped those in strings.
            if character != '\n' && json::is_unprintable(character) {
                write!(self.0, "\\u{:04x}", character as u32)?
            } else {
                write!(self.0, "{character}")?
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layout_is_that_of_serde_json() {
        let data = serde_json::json!({"a": [], "b": {}, "c": [[], [{}], {"d": [1, null]}], "e": {"f": {}}});
        let mut out = Vec::new();
        let formatter = Indented { line_break: b"\n".into(), is_empty: true };
        data.serialize(&mut Serializer::with_formatter(&mut out, formatter)).unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), serde_json::to_string_pretty(&data).unwrap());
    }
}
