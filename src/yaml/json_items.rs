//! Finds the items of a List in JSON. A dump is large, so all cores search it, each from a guess at where an item starts.
//! A guess counts only if the items before it end right there.

use std::ops::Range;

use memchr::memmem;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::parallel;

/// How far apart the guesses are.
const STRETCH_BYTES: usize = 4 << 20;

/// How much of the separator, and of the key, a guess must have.
const LOOK_BYTES: usize = 64;

/// Items that follow each other.
struct Run {
    start: usize,
    items: Vec<Range<usize>>,
    /// Where the next item starts, unless the list ends.
    next: Option<usize>,
}

/// The items of the top-level `items`. `None` if there are none, or if the text is not JSON up to their end.
pub fn find(text: &str) -> Option<Vec<Range<usize>>> {
    find_in_stretches(text, STRETCH_BYTES)
}

fn find_in_stretches(text: &str, stretch: usize) -> Option<Vec<Range<usize>>> {
    let start = first_item(text)?;
    let Run { mut items, mut next, .. } = run(text, start, start + 1)?;
    let Some(second) = next else { return Some(items) };

    let mut starts = guesses(text, items[0].end, second, stretch);
    starts.extend([text.len(); 2]);
    // A guess may fall inside something huge, so none reads further than the guess after next.
    let runs = parallel::map(starts.windows(3), |three| run(&text[..three[2]], three[0], three[1]));
    for (guessed, &limit) in runs.into_iter().zip(&starts[1..]) {
        let Some(start) = next.filter(|start| *start < limit) else { continue };
        let found = guessed.filter(|guessed| guessed.start == start).or_else(|| run(text, start, limit))?;
        items.extend(found.items);
        next = found.next;
    }
    next.is_none().then_some(items)
}

/// The second item's start, and later places that look like it: the same separator, then the same first key.
fn guesses(text: &str, end_of_first: usize, second: usize, stretch: usize) -> Vec<usize> {
    let bytes = text.as_bytes();
    let separator = (second - end_of_first).min(LOOK_BYTES);
    let key = bytes[second..].iter().take(LOOK_BYTES).position(|byte| *byte == b':').unwrap_or(0).max(1);
    let look = &bytes[second - separator..bytes.len().min(second + key)];
    let mut starts = vec![second];
    let mut from = second + stretch;
    while let Some(distance) = bytes.get(from..).and_then(|rest| memmem::find(rest, look)) {
        let start = from + distance + separator;
        starts.push(start);
        from = start + stretch;
    }
    starts
}

/// The items from `start` on that start before `limit`.
fn run(text: &str, start: usize, limit: usize) -> Option<Run> {
    let mut items = Vec::new();
    let mut at = start;
    while at < limit {
        let (IgnoredAny, end) = value_at(text, at)?;
        items.push(at..end);
        match after(text, end, ',') {
            Some(next) => at = next,
            None => return after(text, end, ']').map(|_| Run { start, items, next: None }),
        }
    }
    Some(Run { start, items, next: Some(at) })
}

fn first_item(text: &str) -> Option<usize> {
    memmem::find(text.as_bytes(), b"\"items\"")?;
    let mut at = after(text, 0, '{')?;
    loop {
        let (key, end): (String, usize) = value_at(text, at)?;
        let value = after(text, end, ':')?;
        if key == "items" {
            return after(text, value, '[');
        }
        let (IgnoredAny, end) = value_at(text, value)?;
        at = after(text, end, ',')?;
    }
}

/// The value that starts at `start`, and where it ends.
fn value_at<T: DeserializeOwned>(text: &str, start: usize) -> Option<(T, usize)> {
    let mut values = serde_json::Deserializer::from_str(text.get(start..)?).into_iter();
    let value = values.next()?.ok()?;
    Some((value, start + values.byte_offset()))
}

/// Where the token after `punctuation` starts, if that punctuation is the next token.
fn after(text: &str, offset: usize, punctuation: char) -> Option<usize> {
    const BLANKS: [char; 4] = [' ', '\t', '\n', '\r'];
    let rest = text[offset..].trim_start_matches(BLANKS).strip_prefix(punctuation)?;
    Some(text.len() - rest.trim_start_matches(BLANKS).len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_guess_changes_nothing() {
        // Nested lists and strings hold what stands between two items.
        let items = [
            r#"{"a":1}"#,
            r#"{"a":[{"a":2},{"a":3},{"a":[{"a":4},{"a":5}]}]}"#,
            r#"{"b":"é},{","a":6}"#,
            "7",
            r#"{"a":"},{\"a\":"}"#,
            r#"{"a":{"items":[{"a":8},{"a":9}]}}"#,
        ];
        let text = format!(r#"{{"x":{{"items":[0]}},"items":[{}],"y":[{{"a":0}},{{"a":0}}]}}"#, items.join(","));
        for stretch in 1..text.len() {
            let found = find_in_stretches(&text, stretch).unwrap();
            assert_eq!(Vec::from_iter(found.into_iter().map(|span| &text[span])), items, "{stretch}");
        }
    }

    #[test]
    fn a_fault_anywhere_among_the_items_is_seen() {
        let text = r#"{"items": [{"a":1}, {"a":2}, {"a":[{"a":3}, {"a":4}]}, {"a":5}]}"#;
        let end = text.rfind(']').unwrap();
        for stretch in 1..text.len() {
            for at in 0..=end {
                assert!(find_in_stretches(&text[..at], stretch).is_none(), "cut at {at}");
                let spoilt = format!("{}\u{1}{}", &text[..at], &text[at..]);
                assert!(find_in_stretches(&spoilt, stretch).is_none(), "spoilt at {at}");
            }
        }
    }
}
