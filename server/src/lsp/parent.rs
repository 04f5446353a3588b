//! Notices the client's death when some other process keeps its end of standard input open.

use std::sync::mpsc::Sender;
use std::time::Duration;
use std::{io, thread};

use super::transport::Ending;

const INTERVAL: Duration = Duration::from_secs(1);

pub(super) fn watch(process_id: u32, ended: Sender<Ending>) -> io::Result<()> {
    // From inside a container the client cannot be seen, though it is alive.
    if is_visible(process_id) {
        thread::Builder::new().name("parent".into()).spawn(move || {
            while is_visible(process_id) {
                thread::sleep(INTERVAL);
            }
            ended.send(Ending::Abrupt)
        })?;
    }
    Ok(())
}

#[cfg(unix)]
fn is_visible(process_id: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    let pid = i32::try_from(process_id).ok().and_then(Pid::from_raw);
    pid.is_some_and(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

#[cfg(not(unix))]
fn is_visible(_: u32) -> bool {
    false
}
