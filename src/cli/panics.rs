//! Turns a panic into a diagnostic like any other, so that nothing is written.

use std::any::Any;
use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use crate::diagnostic::{Code, Diagnostic};

/// Where each panic began, by its message: the YAML parser has panics that are expected, and caught on their thread.
static LOCATIONS: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

fn message(payload: &dyn Any) -> &str {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("unknown")
}

/// Replaces the panic hook by one that prints nothing.
pub fn listen() {
    panic::set_hook(Box::new(note_location));
}

fn note_location(panic: &panic::PanicHookInfo) {
    if let Some(location) = panic.location() {
        let mut locations = LOCATIONS.lock().unwrap_or_else(PoisonError::into_inner);
        locations.insert(message(panic.payload()).into(), location.to_string());
    }
}

pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let what = message(payload.as_ref());
        let locations = LOCATIONS.lock().unwrap_or_else(PoisonError::into_inner);
        let place = locations.get(what).map_or(String::new(), |location| format!(" at {location}"));
        Diagnostic::error(Code::Internal, format!("podgraft failed{place}: {what}"))
            .hint("please report this, with the input")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_keeps_its_location() {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            note_location(panic);
            usual(panic);
        }));
        let message = catch(|| panic!("out of reach")).unwrap_err().message;
        assert!(message.contains("panics.rs:") && message.ends_with(": out of reach"), "{message}");
    }
}
