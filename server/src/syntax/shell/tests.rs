use std::io::Write;
use std::process::{Command, Stdio};

use super::*;

/// Each has a construct that a simple reader would trip over.
const VALID: &[&str] = &[
    "if a; then b; elif c; then d; else e; fi\n",
    "for ((i = 0; i < 3; i++)); do echo $((i << 1)); done\nfor ((;;)) do break; done\n",
    "for x\ndo echo done; done > out 2>&1\nfor y in a b; do :; done\n",
    "x=$(case $1 in a) echo ')';; (b | c) echo b;; esac)\n",
    "(case $1 in a) b;; esac)\ncase $1 in\n  fi | done) ;;\n  *) echo esac\nesac\n",
    "cat <<EOF | grep \"it's\" &&\nit's $(date\nEOF\n  echo ok\n",
    "x=$(cat <<-'END'\n\t\" ) `\n\tEND\n)\ncat <<A <<B\na\nA\nb\nB\n",
    "[[ $line =~ ^(#|$)|a\\ b && ( -n $x || ! $y == z* ) ]] && echo ${#line} a#b # it's\n",
    "f() { echo }; }\nfunction g {\n  local -a all=(\n    a # b)\n    fi\n  )\n}\nnone=()\n",
    "echo \"${x//'\"'/}\" $'it\\'s' \"$(echo \"a)\")\" `echo \\`date\\`` $$\n",
    "while read -r a; do :; done < <(ls) 3>&-\n! time -p ls |\n  wc &\n",
    "if ((x > 1)) then echo é; fi\necho $((cd /; ls) | wc) \\\n  more\n{ a; } 2>/dev/null\n",
    "select x in a b; do break; done\n",
];

fn marked(script: &str) -> (usize, &str, SyntaxErrorKind) {
    let error = Program::new(script).error().cloned().expect(script);
    (script[..error.range.start].matches('\n').count() + 1, &script[error.range], error.kind)
}

/// Whether `bash -n` takes it without a word.
pub fn bash_accepts(script: &str) -> bool {
    let mut bash = Command::new("bash");
    bash.args(["-O", "extglob", "-n"]).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut bash = bash.spawn().expect("bash");
    // Bash stops reading at an error.
    bash.stdin.take().unwrap().write_all(script.as_bytes()).ok();
    let output = bash.wait_with_output().unwrap();
    output.status.success() && output.stderr.is_empty()
}

#[test]
fn valid_scripts_have_no_error() {
    for script in VALID {
        assert_eq!(Program::new(script).error(), None, "{script}");
    }
}

#[test]
fn an_error_marks_what_is_left_open() {
    use SyntaxErrorKind::*;
    for (script, expected) in [
        ("a\nif b; then\n  c\n", (2, "if", Unclosed("fi"))),
        ("if a; then\n  if b; then\n    c\nfi\n", (2, "if", Unclosed("fi"))),
        ("if [ a ] then\n  b\nfi\n", (1, "if", Unclosed("then"))),
        ("for x in a; do\n  if b; then c\ndone\n", (2, "if", Unclosed("fi"))),
        ("for x in a b do\n  c\ndone\n", (1, "for", Unclosed("do"))),
        ("case a in\n  b) c;;\necho d\n", (1, "case", Unclosed("esac"))),
        ("f() {\n  a }\n", (1, "{", Unclosed("}"))),
        ("echo \"a\necho \"b\"\necho \"c\"\n", (1, "\"", Unclosed("\""))),
        ("echo é\necho it's\n", (2, "'", Unclosed("'"))),
        ("a=$(date\nb\n", (1, "$(", Unclosed(")"))),
        ("a=$(if b; then c)\n", (1, "if", Unclosed("fi"))),
        ("echo ${a\n", (1, "${", Unclosed("}"))),
        ("if [[ -z $a]]; then b; fi\n", (1, "[[", Unclosed("]]"))),
        ("cat <<EOF\n  a\n  EOF\nb\n", (1, "EOF", UnclosedHeredoc { near_miss: Some(16..19) })),
        ("a\nfi\n", (2, "fi", Unexpected)),
        ("a\n  && b\n", (2, "&&", Unexpected)),
        ("echo a (b)\n", (1, "(", Unexpected)),
        ("if a; then\n  # b\nfi\n", (1, "then", Incomplete)),
        ("a |\n", (1, "|", Incomplete)),
        ("echo <name>\n", (1, ">", Incomplete)),
    ] {
        assert_eq!(marked(script), expected, "{script}");
    }
}

/// Takes out, repeats or adds a piece of a script.
fn mutate(script: &str, random: &mut fastrand::Rng) -> String {
    const PIECES: [&str; 20] = [
        "'", "\"", "`", "(", ")", "$(", "${", "}", " { ", ";", "\n", " fi ", " done", "|", "&&",
        "\\", " # ", " <<E ", ">", " ",
    ];
    let mut parts: Vec<_> = script.split_inclusive(|it: char| !it.is_alphanumeric()).collect();
    let at = random.usize(..parts.len());
    match random.u8(..4) {
        0 | 1 => drop(parts.remove(at)),
        2 => parts.insert(at, parts[at]),
        _ => parts.insert(at, PIECES[random.usize(..PIECES.len())]),
    }
    parts.concat()
}

#[test]
#[cfg(target_os = "linux")]
fn what_is_reported_bash_refuses() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut reported = 0;
    for script in VALID.iter().cycle().take(600) {
        let script = mutate(script, &mut random);
        let program = Program::new(&script);
        program.pipelines();
        if let Some(error) = program.error() {
            reported += 1;
            assert!(!bash_accepts(&script), "{error:?} in:\n{script}");
        }
    }
    assert!(reported > 200, "{reported}");
}

#[test]
fn deep_nesting_is_not_read() {
    let openers = [
        "$(",
        "\"$(",
        "${a:-",
        "( ",
        "(",
        "$((",
        "{ ",
        "if ",
        "if a; then ",
        "while ",
        "f() { ",
        "case a in b) ",
        "time -p if ",
        "function f if ",
        "for a do ",
        "coproc ",
        "[[ ! ",
        "! ",
        "( ! ",
        "<(",
        "@(",
        "a[",
        "cat <<E\n$(",
        "`$(",
        "a=(",
        "a && ",
        "1>a if ",
    ];
    let read = move || {
        for (opener, end) in openers.iter().flat_map(|it| [(it, ""), (it, " a ]]")]) {
            for script in
                [opener.repeat(20_000) + end, format!("[[ {}{end}", opener.repeat(20_000))]
            {
                let program = Program::new(&script);
                program.pipelines();
                program.bashisms();
            }
        }
        let deepest = "if a; then ".repeat(MAX_DEPTH) + "b" + &"; fi".repeat(MAX_DEPTH);
        assert_eq!(Program::new(&deepest).pipelines().unwrap().len(), MAX_DEPTH + 1);
        assert_eq!(Program::new(&format!("{{ {deepest}")).verdict, Err(Rejection::Unreadable));
    };
    // The least that a thread of ours has.
    std::thread::Builder::new().stack_size(2 << 20).spawn(read).unwrap().join().unwrap();
}

#[test]
fn an_unchanged_script_is_not_parsed_again() {
    let script = "echo unchanged | wc\n";
    assert!(Arc::ptr_eq(&Program::parse(script), &Program::parse(script)));
}

#[test]
fn bashisms_are_found_outside_quotes_and_comments() {
    let names =
        |script| Vec::from_iter(Program::new(script).bashisms().into_iter().map(|it| it.name));
    assert_eq!(
        names("a=(b); [[ $a == b ]]; [ a == b ]; cat <<< \"${a/b/c}\" <(d); ((a++)); source f"),
        [
            "an array",
            "`[[`",
            "`==` in a test",
            "`<<<`",
            "`${name/old/new}`",
            "process substitution",
            "`(( ))`",
            "`source`"
        ]
    );
    let portable =
        "echo '[[' source == ${a:-b} ${a%/} $((1)) # ${a/b}\ncase a in source) ;; esac\n";
    assert_eq!(names(portable), [""; 0]);
}

#[test]
fn quoting_is_told_only_where_a_variable_stays_text() {
    let quoting = |script: &str| {
        let at = script.find("___").unwrap();
        Program::new(script).quoting_at(&(at..at + 3))
    };
    for script in [
        "echo ___",
        "a=___; echo \"$a\"; eval b",
        "echo ___ > a.txt; bash b.sh",
        "echo \"$(echo ___)\"",
        "python3 run.py ___",
        "[[ ___ == a ]]",
        "for a in b; do c ___; done",
        "n=___; echo $((m + 1)) ${m:-n}",
        "f() { echo \"$1\"; }; f ___",
    ] {
        assert_eq!(quoting(script), Some(Quoting::Bare), "{script}");
    }
    for script in ["echo \"a ___\"", "echo \"'___'\" | wc"] {
        assert_eq!(quoting(script), Some(Quoting::Double), "{script}");
    }
    assert_eq!(quoting("cat <<E\n'___'\nE\n"), Some(Quoting::Heredoc));
    assert_eq!(quoting("echo '___'"), Some(Quoting::WholeSingle(5..10)));
    for script in [
        "echo 'a ___'",
        "for a in b ___; do c; done",
        "a=(b ___)",
        "cat <<'E'\n___\nE\n",
        "# ___",
        "echo $((___))",
        "eval \"a ___\"",
        "___ a",
        "timeout 5 ssh host echo ___",
        "sudo bash -ec \"a ___\"",
        "echo \"___\" | sh",
        "python3 <<E\n___\nE\n",
        "[[ ___ -gt 1 ]]",
        "docker run a sh -c \"___\"",
        "echo ${a:-___}",
        "echo \\___",
        "a____=b",
        "echo ___ \"",
        "eval \"$(echo ___)\"",
        "CMD=\"echo ___\"; eval \"$CMD\"",
        "n=___; echo $((n + 1))",
        "n=___; if (( n > 1 )); then :; fi",
        "n=___; [[ n -gt 1 ]]",
        "n=___; echo ${a[n]}",
        "n=___; echo ${a:n}",
        "declare -i n=___",
        "f() { eval \"$1\"; }; f ___",
        "export CMD=___\nbash -c \"${CMD}\"",
        "echo \"export A=___\" >> env.sh; . ./env.sh",
        "cat > run.sh <<E\n___\nE\n./run.sh",
    ] {
        assert_eq!(quoting(script), None, "{script}");
    }
}
