//! Links, pipes, permissions, signals and full disks.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::process::{Pid, Signal, kill_process};

use crate::pipelines::{clean, late_queue};
use crate::repo::{BINARY, Repo, Run};

fn chmod(repo: &Repo, path: &str, mode: u32) {
    fs::set_permissions(repo.path(path), Permissions::from_mode(mode)).unwrap();
}

/// Permissions do not bind root, so root runs a copy of the binary as `nobody`.
fn run_unprivileged(repo: &Repo, arguments: &str) -> Run {
    let mut command = repo.command(BINARY);
    if fs::metadata(repo.path("")).unwrap().uid() == 0 {
        chmod(repo, "", 0o755);
        // Copied by another process: a file that this one holds open for writing cannot be run.
        assert!(repo.command("cp").args([BINARY, "binary"]).status().unwrap().success());
        command = repo.command(repo.path("binary"));
        command.uid(65534).gid(65534);
    }
    command.args(arguments.split(' ')).output().unwrap().into()
}

#[test]
fn link_loops_dead_links_and_named_pipes_do_not_stop_a_run() {
    let repo = Repo::new().with("x/a.yaml", late_queue("a"));
    assert!(repo.command("mkfifo").arg("pipe.yaml").status().unwrap().success());
    let links = [("..", "x/up"), ("self.yaml", "self.yaml"), ("gone", "dead.yaml")];
    for (destination, link) in links.into_iter().chain([("pipe.yaml", "to-pipe.yaml")]) {
        symlink(destination, repo.path(link)).unwrap();
    }
    for paths in ["", "x/a.yaml"] {
        assert_eq!(repo.findings(paths), ["x/a.yaml queue-after-plan"]);
    }
    let run = repo.run("check --format json pipe.yaml self.yaml x");
    run.ends(2, "cannot read pipe.yaml: it is not a regular file").ends(2, "cannot read self.yaml");
    assert_eq!(run.findings(), ["x/a.yaml queue-after-plan"]);
}

#[test]
fn a_named_pipe_in_place_of_the_configuration_does_not_hang() {
    let repo = Repo::new().with("a.yaml", late_queue("a"));
    assert!(repo.command("mkfifo").arg(".harnesslint.yaml").status().unwrap().success());
    repo.run("check").ends(2, "cannot read the configuration: it is not a regular file");
}

#[test]
fn files_that_vanish_do_not_stop_a_run() {
    let repo = Repo::new().with("a.yaml", late_queue("a")).with("here/b.yaml", clean("b"));
    let is_done = AtomicBool::new(false);
    let runs = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                fs::rename(repo.path("here"), repo.path("there")).unwrap();
                fs::rename(repo.path("there"), repo.path("here")).unwrap();
            }
        });
        let check = || repo.command(BINARY).args(["check", "--format=json"]).output();
        let runs: Vec<_> = (0..20).map(|_| check()).collect();
        is_done.store(true, Ordering::Relaxed);
        runs
    });
    for run in runs.into_iter().map(|output| Run::from(output.unwrap())) {
        assert_eq!(run.ends(1, "").findings(), ["a.yaml queue-after-plan"]);
        assert!(!run.stderr.contains("cannot"), "{}", run.stderr);
    }
}

#[test]
fn a_file_and_a_link_to_it_are_one_file() {
    let repo = Repo::new().with("real/a.yaml", late_queue("a"));
    symlink("real/a.yaml", repo.path("link.yaml")).unwrap();
    symlink("real", repo.path("folder")).unwrap();
    assert_eq!(repo.findings(""), ["real/a.yaml queue-after-plan"]);
    assert_eq!(repo.findings("link.yaml"), ["link.yaml queue-after-plan"]);
    assert_eq!(repo.findings("link.yaml folder real/a.yaml").len(), 1);
}

#[test]
fn a_fix_follows_a_link_and_keeps_permissions() {
    let repo = Repo::new().with("real/a.yaml", late_queue("a"));
    chmod(&repo, "real/a.yaml", 0o754);
    symlink("real/a.yaml", repo.path("link.yaml")).unwrap();
    repo.run("check --fix link.yaml").ends(0, "Fixed 1");
    assert!(repo.path("link.yaml").is_symlink());
    assert_eq!(repo.read("real/a.yaml"), clean("a"));
    assert_eq!(fs::metadata(repo.path("real/a.yaml")).unwrap().mode() & 0o7777, 0o754);
    assert_eq!(fs::read_dir(repo.path("real")).unwrap().count(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_fix_keeps_extended_attributes_and_access_lists_and_adds_none() {
    const ACCESS: &str = "system.posix_acl_access";
    // Version 2, then the tag, permissions and id of the owner, `user`, the group, mask and others.
    let list = |user: u32| {
        let entries = [(1u16, 6u16, !0), (2, 6, user), (4, 4, !0), (16, 6, !0), (32, 4, !0)];
        let bytes = entries.map(|(tag, allowed, id)| {
            [&tag.to_le_bytes()[..], &allowed.to_le_bytes(), &id.to_le_bytes()].concat()
        });
        [vec![2, 0, 0, 0], bytes.concat()].concat()
    };
    let repo = Repo::new().with("x/a.yaml", late_queue("a")).with("x/b.yaml", late_queue("b"));
    let (a, b) = (repo.path("x/a.yaml"), repo.path("x/b.yaml"));
    xattr::set(&a, "user.team", b"network").unwrap();
    xattr::set(&a, ACCESS, &list(1234)).unwrap();
    xattr::set(repo.path("x"), "system.posix_acl_default", &list(4321)).unwrap();

    repo.run("check --fix").ends(0, "Fixed 2");

    assert_eq!(xattr::get(&a, "user.team").unwrap().unwrap(), b"network");
    assert_eq!(xattr::get(&a, ACCESS).unwrap(), Some(list(1234)));
    assert_eq!(xattr::get(&b, ACCESS).unwrap(), None);
}

#[test]
fn the_other_name_of_a_hard_link_keeps_the_old_text() {
    let repo = Repo::new().with("a.yaml", late_queue("a"));
    fs::hard_link(repo.path("a.yaml"), repo.path("copy")).unwrap();
    repo.run("check --fix").ends(0, "Fixed 1");
    assert_eq!([repo.read("a.yaml"), repo.read("copy")], [clean("a"), late_queue("a")]);
}

#[test]
fn a_signal_while_saving_leaves_whole_files_and_no_temporary_one() {
    let names: Vec<_> = (0..100).map(|n| format!("w{n}")).collect();
    // False if the run ended before the signal could reach it.
    let interrupt = |signal: Signal| {
        let add =
            |repo: Repo, name: &String| repo.with(&format!("x/{name}.yaml"), late_queue(name));
        let repo = names.iter().fold(Repo::new(), add);
        let has_temporary = || {
            let mut entries = fs::read_dir(repo.path("x")).unwrap().flatten();
            entries.any(|entry| entry.path().extension() == Some("tmp".as_ref()))
        };
        let mut command = repo.command(BINARY);
        let mut run = command.args(["check", "--fix", "-q"]).stdout(Stdio::null()).spawn().unwrap();
        while run.try_wait().unwrap().is_none() {
            if has_temporary() {
                kill_process(Pid::from_child(&run), signal).unwrap();
                break;
            }
        }
        let status = run.wait().unwrap();
        assert!(!has_temporary());
        for name in &names {
            assert!(
                [late_queue(name), clean(name)].contains(&repo.read(&format!("x/{name}.yaml")))
            );
        }
        status.signal() == Some(signal.as_raw())
    };
    for signal in [Signal::INT, Signal::TERM] {
        assert_eq!((0..100).filter(|_| interrupt(signal)).take(3).count(), 3, "{signal:?}");
    }
}

#[test]
fn a_read_only_file_is_left_whole_and_its_finding_remains() {
    let repo = Repo::new().with("a.yaml", late_queue("a")).with("b.yaml", late_queue("b"));
    chmod(&repo, "a.yaml", 0o444);
    let run = repo.run("check --fix --format json");
    run.ends(2, "cannot fix a.yaml: it is read-only").ends(2, "Fixed 1 finding in 1 file");
    assert!(!run.stderr.contains("can correct"), "{}", run.stderr);
    assert_eq!(run.findings(), ["a.yaml queue-after-plan"]);
    assert_eq!([repo.read("a.yaml"), repo.read("b.yaml")], [late_queue("a"), clean("b")]);
}

#[test]
fn a_write_that_fails_or_is_killed_halfway_leaves_the_old_file() {
    let text = late_queue("a") + &"# padding\n".repeat(1000);
    let repo = Repo::new().with("x/a.yaml", &text);
    // Past the size limit a write fails if the signal is ignored, and otherwise kills the process.
    let limited = |prelude: &str| {
        let script = format!("{prelude}; ulimit -c 0; ulimit -f 2; exec \"$0\" check --fix");
        Run::from(repo.command("sh").args(["-c", &script, BINARY]).output().unwrap())
    };
    limited("trap '' XFSZ").ends(2, "cannot fix x/a.yaml: File too large; it is unchanged");
    assert_eq!(fs::read_dir(repo.path("x")).unwrap().count(), 1);
    assert_eq!(repo.read("x/a.yaml"), text);

    assert_ne!(limited("true").code, 0);
    assert_eq!(repo.read("x/a.yaml"), text);
    assert_eq!(repo.findings(""), ["x/a.yaml queue-after-plan"]);
}

#[test]
fn what_cannot_be_read_is_named_and_the_rest_is_checked() {
    let repo = (Repo::new().with("a.yaml", late_queue("a")).with("locked/b.yaml", clean("b")))
        .with("c.yaml", clean("c"));
    chmod(&repo, "locked", 0o000);
    run_unprivileged(&repo, "check").ends(1, "warning: cannot read locked: ");
    run_unprivileged(&repo, "check locked").ends(2, "error: cannot read locked: ");

    chmod(&repo, "c.yaml", 0o000);
    let run = run_unprivileged(&repo, "check --format json");
    assert_eq!(run.ends(2, "cannot read c.yaml: ").findings(), ["a.yaml queue-after-plan"]);
    assert!(!run_unprivileged(&repo, "check a.yaml").ends(1, "").stderr.contains("cannot"));
    chmod(&repo, "locked", 0o755);
}

#[test]
#[cfg(target_os = "linux")]
fn a_report_that_cannot_be_written_is_a_failure() {
    let repo = Repo::new().with("a.yaml", late_queue("a"));
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let run = Run::from(repo.command(BINARY).arg("check").stdout(full).output().unwrap());
    run.ends(2, "cannot write to standard output: No space left on device");
}

#[test]
fn control_characters_in_paths_and_files_are_never_printed_raw() {
    let nasty = "\x1b[2J\x07\u{9b}\u{202e}";
    let text = late_queue("a").replace("café", nasty).replace("Queue", &format!("Queue # {nasty}"));
    let repo = Repo::new().with(&format!("a\n::error::{nasty}.yaml"), text);
    let formats = ["full", "concise", "json", "sarif", "github", "junit", "gitlab", "markdown"];
    for flags in formats.map(|it| format!("--format {it}")).into_iter().chain(["--diff".into()]) {
        let run = repo.run(&format!("check {flags} . gone{nasty}"));
        let printed = run.ends(2, "gone").stdout.clone() + &run.stderr;
        assert!(run.stdout.contains(".yaml"), "{flags}");
        assert!(!printed.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{flags}: {printed:?}");
        assert!(!printed.contains("\n::error::"), "{flags}");
    }
}
