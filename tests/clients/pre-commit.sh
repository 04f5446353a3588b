# shellcheck shell=bash
# Commits to a scratch repository through real pre-commit, set up as docs/pre-commit.md says.
source "$REPO/tests/clients/common.sh"
pre_commit=$(python_tool pre-commit 4.7.0)
export PRE_COMMIT_HOME=$WORK/cache GIT_CONFIG_GLOBAL=/dev/null

source=$WORK/source
snapshot "$source"

# start HOOK: a repository whose pipelines are right, with that hook installed.
start() {
  enter_project
  for file in "$HERE"/fixed/*.fixed; do cp "$file" ".harness/$(basename "$file" .fixed)"; done
  doc_block pre-commit.md yaml 1 | sed -e "s|HARNESSLINT_GIT_URL|$source|" \
    -e "s|COMMIT_OR_TAG|$(git -C "$source" rev-parse HEAD)|" \
    -e "s|id: harnesslint\$|id: $1|" >.pre-commit-config.yaml
  new_repository .
  expect 0 "$pre_commit" install
}
break_file() { cp "$HERE/project/.harness/$1" .harness; }
commit() { git add --all && git commit --message Change; }

test_checking_hook() {
  start "$1"
  break_file network.yaml
  expect 1 commit
  printed 1 "error[queue-after-plan]"
  cmp .harness/network.yaml "$HERE/project/.harness/network.yaml"
  ok "$1 refuses a bad commit and writes nothing"

  git reset --quiet --hard
  echo "# Reviewed." >>.harness/network.yaml
  expect 0 commit
  printed 1 Passed
  ok "$1 passes a good commit"

  echo "{{- /* Changed. */}}" >>chart/templates/service.yaml
  expect 0 commit
  printed 1 Passed
  git diff --exit-code
  ok "$1 leaves a Helm template alone"

  # Enough files that pre-commit would share them among processes, if it were allowed to.
  for n in {1..20}; do echo "n: $n" >"other-$n.yaml"; done
  break_file upgrade.yaml
  expect 1 commit
  printed 1 "error[queue-key-mismatch]"
  printed 1 "--> .harness/upgrade.yaml"
  ok "$1 reports, once, a key that disagrees with an unchanged file"

  git reset --quiet --hard
  {
    printf 'resource "harness_platform_pipeline" "a" {\n  yaml = <<EOT\n'
    cat "$HERE/project/.harness/network.yaml"
    printf 'EOT\n}\n'
  } >main.tf
  expect 1 commit
  printed 1 "--> main.tf"
  ok "$1 checks a pipeline inside Terraform"

  git reset --quiet --hard
  mkdir legacy
  cp "$HERE/project/.harness/network.yaml" legacy
  expect 1 commit
  echo "exclude: [legacy/**]" >.harnesslint.yaml
  expect 0 commit
  ok "$1 honours the configuration's excludes"
}

(
  use_built_binary
  test_checking_hook harnesslint-system

  start harnesslint-system
  doc_block pre-commit.md yaml 2 >.pre-commit-config.yaml
  break_file network.yaml
  expect 1 commit
  printed 1 "error[queue-after-plan]"
  ok "the local hook refuses a bad commit"
)

use_quick_release_builds
test_checking_hook harnesslint
compgen -G "$PRE_COMMIT_HOME/repo*/rustenv-*/bin/harnesslint" >/dev/null || fail "it built nothing"

start harnesslint-fix
break_file network.yaml
echo "# Reviewed." >>.harness/network.yaml
expect 1 commit
printed 1 "files were modified by this hook"
cmp .harness/network.yaml <(cat "$HERE/fixed/network.yaml.fixed" && echo "# Reviewed.")
expect 0 commit
ok "harnesslint-fix corrects the file, and the next commit passes"
