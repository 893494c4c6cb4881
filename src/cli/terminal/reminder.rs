//! A line on stderr for a wait that may never end, which would otherwise look like a hang in a CI log.

use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(5);

/// Runs `wait`, and prints `message` if that lasts.
pub fn remind_if_slow<T>(message: Option<&'static str>, wait: impl FnOnce() -> T) -> T {
    // Dropping the sender on return ends the thread.
    let (_sender, receiver) = mpsc::channel::<()>();
    if let Some(message) = message {
        let _ = thread::Builder::new().spawn(move || {
            if receiver.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                let _ = writeln!(io::stderr(), "podgraft: {message}");
            }
        });
    }
    wait()
}
