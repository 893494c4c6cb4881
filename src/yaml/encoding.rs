//! Bytes to text and back.

use std::borrow::Cow;

/// How a file was stored. All but plain UTF-8 start with a byte order mark.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8Bom,
    Utf16Le,
    Utf16Be,
}

#[derive(Debug)]
pub struct Undecodable {
    /// The text before the fault.
    pub readable: String,
    pub message: &'static str,
}

/// The text without its byte order mark.
pub fn decode(mut bytes: Vec<u8>) -> Result<(String, Encoding), Undecodable> {
    let (mut text, encoding) = match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => (utf16(rest, u16::from_le_bytes)?, Encoding::Utf16Le),
        [0xfe, 0xff, rest @ ..] => (utf16(rest, u16::from_be_bytes)?, Encoding::Utf16Be),
        [0xef, 0xbb, 0xbf, ..] => {
            bytes.drain(..3);
            (utf8(bytes)?, Encoding::Utf8Bom)
        }
        _ => (utf8(bytes)?, Encoding::Utf8),
    };
    if let Some(offset) = memchr::memchr(0, text.as_bytes()) {
        text.truncate(offset);
        let message = "found a NUL byte: this is binary data, UTF-32, or UTF-16 without a byte order mark";
        return Err(Undecodable { readable: text, message });
    }
    Ok((text, encoding))
}

fn utf8(bytes: Vec<u8>) -> Result<String, Undecodable> {
    String::from_utf8(bytes).map_err(|error| {
        let readable = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]).into_owned();
        Undecodable { readable, message: "this text is not valid UTF-8" }
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Undecodable> {
    let (pairs, odd) = bytes.as_chunks();
    let mut readable = String::with_capacity(pairs.len());
    let mut characters = char::decode_utf16(pairs.iter().copied().map(unit));
    let is_whole = characters.all(|character| character.map(|c| readable.push(c)).is_ok()) && odd.is_empty();
    if is_whole { Ok(readable) } else { Err(Undecodable { readable, message: "this text is not valid UTF-16" }) }
}

impl Encoding {
    pub fn byte_order_mark(self) -> &'static [u8] {
        match self {
            Encoding::Utf8 => &[],
            Encoding::Utf8Bom => &[0xef, 0xbb, 0xbf],
            Encoding::Utf16Le => &[0xff, 0xfe],
            Encoding::Utf16Be => &[0xfe, 0xff],
        }
    }

    /// Without the byte order mark.
    pub fn encode(self, text: &str) -> Cow<'_, [u8]> {
        match self {
            Encoding::Utf8 | Encoding::Utf8Bom => text.as_bytes().into(),
            Encoding::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}
