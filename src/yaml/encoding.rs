//! Bytes to text and back.

use std::borrow::Cow;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use crate::limits;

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
    let (codec, mark) = encoding_rs::Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
    let encoding = match mark {
        _ if codec == UTF_16LE => Encoding::Utf16Le,
        _ if codec == UTF_16BE => Encoding::Utf16Be,
        0 => Encoding::Utf8,
        _ => Encoding::Utf8Bom,
    };
    bytes.drain(..mark);
    let mut text = match codec.decode_without_bom_handling_and_without_replacement(&bytes) {
        Some(Cow::Owned(converted)) => converted,
        // The bytes are the text already, and a dump is too large to copy.
        Some(Cow::Borrowed(_)) => String::from_utf8(bytes).unwrap_or_default(),
        None => {
            let lossy = codec.decode_without_bom_handling(&bytes[..bytes.len().min(limits::DOCUMENT_BYTES)]).0;
            let readable = lossy.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().into();
            let message = if codec == UTF_8 { "this text is not valid UTF-8" } else { "this text is not valid UTF-16" };
            return Err(Undecodable { readable, message });
        }
    };
    if let Some(offset) = memchr::memchr(0, text.as_bytes()) {
        text.truncate(offset);
        let message = "found a NUL byte: this is binary data, UTF-32, or UTF-16 without a byte order mark";
        return Err(Undecodable { readable: text, message });
    }
    Ok((text, encoding))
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
