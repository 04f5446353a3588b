//! Where a script trusts the network: it runs a download unseen, or turns off the checks of TLS.

use std::ops::Range;

use super::Shell;
use crate::syntax::shell::{Command, Pipeline};

const DOWNLOADERS: [&str; 2] = ["curl", "wget"];
const SHELLS: [&str; 6] = ["sh", "bash", "zsh", "dash", "ash", "ksh"];
/// They run their input unless they are given a program.
const INTERPRETERS: [&str; 5] = ["python", "python3", "perl", "ruby", "node"];
/// Words that turn off TLS checks wherever they stand, in lower case and without quotes.
const SWITCHES: [&str; 13] = [
    "--no-check-certificate",
    "--no-verify-ssl",
    "--insecure-skip-tls-verify",
    "--insecure-skip-tls-verify=true",
    "--skip-tls-verify",
    "--tls-verify=false",
    "--trusted-host",
    "--strict-ssl=false",
    "http.sslverify=false",
    "git_ssl_no_verify=true",
    "git_ssl_no_verify=1",
    "node_tls_reject_unauthorized=0",
    "pythonhttpsverify=0",
];

#[derive(Debug)]
pub struct Download {
    pub kind: DownloadKind,
    /// The downloader's name, or the switch.
    pub range: Range<usize>,
}

#[derive(Debug)]
pub enum DownloadKind {
    /// The name of what runs it.
    RunBy(Range<usize>),
    WithoutTlsChecks,
}

impl Shell {
    pub fn unverified_downloads(&self) -> Vec<Download> {
        let pipelines = self.program.pipelines().unwrap_or_default();
        let commands = pipelines.iter().flat_map(|it| &it.commands);
        let switches = commands.filter_map(|command| self.tls_switch(command));
        let switches =
            switches.map(|range| Download { kind: DownloadKind::WithoutTlsChecks, range });
        let runs = pipelines.iter().enumerate().filter_map(|(index, pipeline)| {
            let is_download = |it: &Command| DOWNLOADERS.contains(&self.program.name_of(it));
            let at = pipeline.commands.iter().position(is_download)?;
            let piped = pipeline.commands[at + 1..].iter().find(|it| self.runs_input(it));
            let runner = piped.or_else(|| self.substituting(pipeline, &pipelines[..index]))?;
            let kind = DownloadKind::RunBy(runner.words[0].clone());
            Some(Download { kind, range: pipeline.commands[at].words[0].clone() })
        });
        runs.chain(switches).collect()
    }

    fn runs_input(&self, command: &Command) -> bool {
        let name = self.program.name_of(command);
        let first = command.arguments().first().map(|word| self.word(word));
        let is_option = |word: &str| word.starts_with('-') && !word.ends_with('c');
        SHELLS.contains(&name) && first.is_none_or(|it| is_option(it) || it == "/dev/stdin")
            || INTERPRETERS.contains(&name) && first.is_none_or(|it| it == "-")
    }

    /// The command whose program a substitution is, as in `sh -c "$(curl URL)"`.
    fn substituting<'p>(&self, inner: &Pipeline, earlier: &'p [Pipeline]) -> Option<&'p Command> {
        let start = inner.substitution?;
        let command = earlier.last()?.commands.last()?;
        let name = self.program.name_of(command);
        let program = command.arguments().iter().find(|word| !self.word(word).starts_with('-'))?;
        let runs = SHELLS.contains(&name) || matches!(name, "eval" | "source" | ".");
        (runs && (program.start..=program.start + 1).contains(&start)).then_some(command)
    }

    fn tls_switch(&self, command: &Command) -> Option<Range<usize>> {
        let name = self.program.name_of(command);
        if matches!(name, "echo" | "printf") {
            return None;
        }
        let words: Vec<_> = command.assignments.iter().chain(&command.words).collect();
        let plain = |at: usize| {
            let word = words.get(at).map_or("", |word| self.text(word));
            word.replace(['"', '\''], "")
        };
        let is_switch = |&at: &usize| {
            let word = plain(at);
            // Among flags that take no value, as in `-fsSLk`.
            let has_k = word.strip_prefix('-').is_some_and(|flags| {
                flags.chars().find(|flag| !"fsSLvOiIgq46#".contains(*flag)) == Some('k')
            });
            match &*word.to_ascii_lowercase() {
                "http.sslverify" | "strict-ssl" => plain(at + 1) == "false",
                word => {
                    SWITCHES.contains(&word) || name == "curl" && (has_k || word == "--insecure")
                }
            }
        };
        (0..words.len()).find(is_switch).map(|at| words[at].clone())
    }
}
