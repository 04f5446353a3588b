//! Keeps the output that the README shows equal to what its command prints.
//! `UPDATE_DOCS=1 cargo test --test readme` rewrites it.

use std::process::Command;
use std::{env, fs};

const OPENING: &str = "```console\n$ cargo run --quiet -- ";

#[test]
fn the_readme_shows_real_output() {
    let readme = fs::read_to_string("README.md").unwrap().replace("\r\n", "\n");
    let (before, block) = readme.split_once(OPENING).expect("the README shows a command");
    let (arguments, rest) = block.split_once('\n').unwrap();
    let (shown, after) = rest.split_once("```").unwrap();

    let mut command = Command::new(env!("CARGO_BIN_EXE_harnesslint"));
    let output = command.args(arguments.split(' ')).env("NO_COLOR", "1").output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(1), "{printed}");

    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write("README.md", format!("{before}{OPENING}{arguments}\n{printed}```{after}"))
            .unwrap();
    } else {
        assert_eq!(shown, printed, "run `UPDATE_DOCS=1 cargo test --test readme`");
    }
}
