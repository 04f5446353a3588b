//! Puts off Ctrl-C and SIGTERM while files are saved, so that no temporary file is left behind.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// Runs `work`, which can ask whether it should stop. If a signal came, it then ends the process.
pub fn defer<T>(work: impl FnOnce(&(dyn Fn() -> bool + Sync)) -> T) -> io::Result<T> {
    let (received, is_done) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicBool::new(false)));
    for signal in [SIGINT, SIGTERM] {
        flag::register_usize(signal, received.clone(), signal as usize)?;
        flag::register_conditional_default(signal, is_done.clone())?;
    }
    let result = work(&|| received.load(Ordering::SeqCst) != 0);
    is_done.store(true, Ordering::SeqCst);
    match received.load(Ordering::SeqCst) {
        0 => Ok(result),
        signal => low_level::emulate_default_handler(signal as i32).map(|()| result),
    }
}
