# shellcheck shell=bash
# What the parts of scripts/test-clients share. Each part is a script in this folder.
set -euo pipefail
shopt -s inherit_errexit

: "${REPO:?run this through scripts/test-clients}"
HERE=$REPO/tests/clients
TOOLS=${HARNESSLINT_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/harnesslint-tools}
TARGET=$(realpath -m "${CARGO_TARGET_DIR:-$REPO/target}")
WORK=$(mktemp -d)

fail() {
  echo "error: $*" >&2
  exit 1
}

ok() { echo "ok - $*"; }

# need PROGRAM ADVICE
need() { command -v "$1" >/dev/null || fail "$1 is not on PATH. $2"; }

# once FOLDER COMMAND...: runs the command that fills the folder, unless it has finished before.
once() (
  mkdir -p "$TOOLS"
  exec 9>"$TOOLS/.lock"
  flock 9
  [[ -e $1/.complete ]] && return
  echo "Installing $1" >&2
  rm -rf "$1"
  "${@:2}" >&2
  touch "$1/.complete"
)

conda_create() {
  need micromamba "It installs the editors from conda-forge; see mamba.readthedocs.io."
  micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@"
}

# conda_tool NAME VERSION: prints the folder in which it is installed.
conda_tool() {
  once "$TOOLS/$1-$2" conda_create "$TOOLS/$1-$2" "$1=$2"
  echo "$TOOLS/$1-$2"
}

venv_create() {
  need python3 "Install Python 3 with its venv module."
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet "${@:2}"
}

# python_tool NAME VERSION: prints the program's path.
python_tool() {
  once "$TOOLS/$1-$2" venv_create "$TOOLS/$1-$2" "$1==$2"
  echo "$TOOLS/$1-$2/bin/$1"
}

# npm_tool NAME VERSION: prints the program's path.
npm_tool() {
  need npm "Install Node.js 20 or later."
  once "$TOOLS/$1-$2" npm install --silent --ignore-scripts --prefix "$TOOLS/$1-$2" "$1@$2"
  echo "$TOOLS/$1-$2/node_modules/.bin/$1"
}

# Puts a development build in $WORK/bin, and that on PATH.
use_built_binary() {
  need cargo "Install Rust."
  cargo build --quiet --locked --manifest-path "$REPO/Cargo.toml" --target-dir "$TARGET"
  install -D "$TARGET/debug/harnesslint" "$WORK/bin/harnesslint"
  PATH=$WORK/bin:$PATH
}

# The route is under test, not the speed: release builds are unoptimised and share their work.
use_quick_release_builds() {
  need cargo "Install Rust."
  export CARGO_TARGET_DIR=$TARGET/clients/builds CARGO_PROFILE_RELEASE_OPT_LEVEL=0 \
    CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16 CARGO_TERM_QUIET=true
  # Each run builds from new folders, and Cargo would keep every result.
  cargo clean --release --package harnesslint --manifest-path "$REPO/Cargo.toml"
}

# new_repository FOLDER: commits the folder's files, whatever the user's git settings are.
new_repository() {
  git -C "$1" init --quiet --initial-branch=main
  git -C "$1" config user.name test
  git -C "$1" config user.email test@example.invalid
  git -C "$1" config commit.gpgsign false
  git -C "$1" add --all
  git -C "$1" commit --quiet --no-verify --message "Start"
}

# snapshot FOLDER: the working tree as a repository, so that uncommitted work is tested too.
snapshot() {
  mkdir "$1"
  git -C "$REPO" ls-files -z --cached --others --exclude-standard |
    tar -C "$REPO" --null --files-from=- --ignore-failed-read -c | tar -C "$1" -x
  new_repository "$1"
}

# Goes to a new copy of the sample project.
enter_project() {
  cd "$(mktemp -d -p "$WORK")"
  cp -R "$HERE/project/." .
}

# doc_block PAGE LANGUAGE N: the page's Nth code block in that language, so that tests run the docs.
doc_block() {
  awk -v fence="\`\`\`$2" -v wanted="$3" '
    $0 == "```" { inside = 0 }
    inside { print; found = 1 }
    $0 == fence && ++seen == wanted { inside = 1 }
    END { exit !found }' "$REPO/docs/$1" || fail "docs/$1 has no $2 block number $3"
}

# expect STATUS COMMAND...: runs the command and leaves what it printed in $OUTPUT.
expect() {
  local status=0
  OUTPUT=$("${@:2}" 2>&1) || status=$?
  ((status == $1)) || fail "'${*:2}' exited with $status, not $1:"$'\n'"$OUTPUT"
}

# printed COUNT TEXT: this many lines of $OUTPUT hold the text.
printed() {
  [[ $(grep -cF -- "$2" <<<"$OUTPUT") == "$1" ]] || fail "expected '$2' $1 time(s) in:"$'\n'"$OUTPUT"
}
