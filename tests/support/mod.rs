//! Starts programs for the integration tests, cut off from the user's own settings.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

/// With no global git settings or ignore file, and no variable that changes the output.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    let absent = Path::new(env!("CARGO_TARGET_TMPDIR")).join("absent");
    for name in ["HOME", "USERPROFILE", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"]
    {
        command.env(name, &absent);
    }
    for name in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "HARNESSLINT_DEBUG"] {
        command.env_remove(name);
    }
    command
}
