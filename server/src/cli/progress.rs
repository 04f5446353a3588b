//! A progress bar that shows only on a terminal, and only once a run has proved long.

use std::io::IsTerminal;
use std::sync::Once;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const SHOW_AFTER: Duration = Duration::from_millis(500);

pub struct Progress {
    bar: Option<ProgressBar>,
    started: Instant,
    reveal: Once,
}

impl Progress {
    pub fn new(wanted: bool) -> Progress {
        let bar = (wanted && std::io::stderr().is_terminal()).then(|| {
            let style = ProgressStyle::with_template("{msg:8} [{bar:30}] {pos}/{len} files");
            let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
            ProgressBar::hidden().with_style(style.progress_chars("=> "))
        });
        Progress { bar, started: Instant::now(), reveal: Once::new() }
    }

    pub fn begin(&self, activity: &'static str, files: usize) {
        if let Some(bar) = &self.bar {
            bar.set_position(0);
            bar.set_length(files as u64);
            bar.set_message(activity);
        }
    }

    pub fn advance(&self) {
        let Some(bar) = &self.bar else { return };
        if self.started.elapsed() > SHOW_AFTER {
            self.reveal.call_once(|| bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
        bar.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}
