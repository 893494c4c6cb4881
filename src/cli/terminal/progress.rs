//! A spinner for work that lasts.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

const SILENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Appears on a terminal after a second, and is erased when dropped.
#[derive(Default)]
pub struct Progress(Option<(Sender<&'static str>, JoinHandle<()>)>);

impl Progress {
    pub fn start(is_quiet: bool) -> Progress {
        if is_quiet || !std::io::stderr().is_terminal() {
            return Progress(None);
        }
        let (sender, receiver) = mpsc::channel();
        let spin = move || {
            let started = Instant::now();
            let mut phase = "";
            let mut bar = None;
            loop {
                match receiver.recv_timeout(TICK) {
                    Ok(next) => phase = next,
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                if started.elapsed() > SILENCE && !phase.is_empty() {
                    let bar = bar
                        .get_or_insert_with(|| ProgressBar::new_spinner().with_style(ProgressStyle::default_spinner()));
                    bar.set_message(format!("{phase}… {} s", started.elapsed().as_secs()));
                    bar.tick();
                }
            }
            if let Some(bar) = bar {
                bar.finish_and_clear();
            }
        };
        Progress(thread::Builder::new().spawn(spin).ok().map(|thread| (sender, thread)))
    }

    /// Says what is being done now. An empty phase shows nothing.
    pub fn phase(&self, phase: &'static str) {
        if let Some((sender, _)) = &self.0 {
            let _ = sender.send(phase);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}
