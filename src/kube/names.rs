//! The syntax of names, and how controllers make them.

use std::fmt::Write;

pub const DNS_LABEL: &str =
    "use at most 63 lower-case letters, digits and `-`, starting and ending with a letter or digit";
pub const QUALIFIED: &str = "use an optional `dns.prefix/`, then at most 63 letters, digits, `-`, `_` and `.`, starting and ending with a letter or digit";
pub const LABEL_VALUE: &str =
    "use at most 63 letters, digits, `-`, `_` and `.`, starting and ending with a letter or digit";

fn is_word(bytes: &[u8], is_edge: fn(&u8) -> bool, is_inner: fn(&u8) -> bool) -> bool {
    bytes.first().is_some_and(is_edge)
        && bytes.last().is_some_and(is_edge)
        && bytes.iter().all(|byte| is_edge(byte) || is_inner(byte))
}

fn is_dns_part(bytes: &[u8]) -> bool {
    is_word(bytes, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit(), |byte| *byte == b'-')
}

pub fn is_dns_label(text: &str) -> bool {
    text.len() <= 63 && is_dns_part(text.as_bytes())
}

pub fn is_dns_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.as_bytes().split(|byte| *byte == b'.').all(is_dns_part)
}

pub fn is_label_value(text: &str) -> bool {
    let is_inner = |byte: &u8| matches!(byte, b'-' | b'_' | b'.');
    text.is_empty() || (text.len() <= 63 && is_word(text.as_bytes(), u8::is_ascii_alphanumeric, is_inner))
}

pub fn is_label_key(text: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && is_label_value(name);
    match text.bytes().position(|byte| byte == b'/') {
        Some(slash) => is_dns_subdomain(&text[..slash]) && is_name(&text[slash + 1..]),
        None => is_name(text),
    }
}

pub fn is_annotation_key(text: &str) -> bool {
    is_label_key(text) || is_label_key(&text.to_ascii_lowercase())
}

pub fn is_port_name(text: &str) -> bool {
    text.len() <= 15 && is_dns_label(text) && !text.contains("--") && text.contains(|c: char| c.is_ascii_lowercase())
}

/// The rule for variable names before Kubernetes 1.34.
pub fn is_strict_env_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
}

pub fn is_config_key(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    (1..=253).contains(&text.len()) && text.bytes().all(is_allowed) && text != "." && !text.starts_with("..")
}

/// Each character replaced by one from an alphabet that spells no words.
pub fn safe_encode(text: &str) -> String {
    const ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
    text.bytes().map(|byte| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()])).collect()
}

/// The suffix of a revision's name: 32-bit FNV-1 of its data and the collision count.
pub fn revision_hash(data: &str, collisions: i64) -> String {
    let count = collisions.to_string();
    let hash =
        data.bytes().chain(count.bytes()).fold(0x811c_9dc5_u32, |h, b| h.wrapping_mul(0x0100_0193) ^ u32::from(b));
    safe_encode(&hash.to_string())
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut out, byte| {
        let _ = write!(out, "{byte:02x}");
        out
    })
}
