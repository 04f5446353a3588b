# shellcheck shell=bash
# Installs by each route in docs/install.md, removes the source, and uses what was installed.
source "$REPO/tests/clients/common.sh"
use_quick_release_builds
need npm "Install Node.js 20 or later."
maturin=$(python_tool maturin 1.16.0)
source=$WORK/source
snapshot "$source"
cd "$source"

# Each route puts its binary in $WORK/ROUTE/bin.
cargo install --locked --path . --root "$WORK/path"

cargo install --locked --git "file://$source" harnesslint --root "$WORK/git"

cargo package --locked --no-verify --target-dir "$WORK/packaged"
tar -xzf "$WORK"/packaged/package/harnesslint-*.crate -C "$WORK/packaged"
cargo install --locked --path "$WORK"/packaged/harnesslint-* --root "$WORK/crate"

# By way of the source archive, which shows that it is complete.
"$maturin" build --release --sdist --out "$WORK/wheels"
venv_create "$WORK/wheel" --no-index "$WORK"/wheels/harnesslint-*.whl

npm --prefix editors/vscode run --silent package >/dev/null
python3 -m zipfile --extract dist/harnesslint-*.vsix "$WORK/unzipped"
install -D "$WORK/unzipped/extension/bin/harnesslint" "$WORK/vsix/bin/harnesslint"

cd "$WORK"
rm -rf "$source" "$WORK/packaged"

message() { printf 'Content-Length: %d\r\n\r\n%s' "${#1}" "$1"; }

for route in path git crate wheel vsix; do
  binary=$WORK/$route/bin/harnesslint
  enter_project
  # The catalogue of step types must be inside the binary.
  sed -i 's/type: ShellScript/type: ShelScript/' .harness/smoke.yaml
  expect 1 "$binary" check --format concise
  for rule in queue-after-plan stage-timeout-below-approval unsupported-approval-in-container-group unknown-type; do
    printed 1 "error[$rule]"
  done
  printed 2 "error[queue-key-mismatch]"
  expect 0 "$binary" check --fix .harness/network.yaml
  cmp .harness/network.yaml "$HERE/fixed/network.yaml.fixed"

  coproc SERVER { "$binary" server; }
  server=$SERVER_PID
  message '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}' >&"${SERVER[1]}"
  read -r -t 60 _ length <&"${SERVER[0]}"
  read -r -t 60 -N $((${length%$'\r'} + 2)) OUTPUT <&"${SERVER[0]}"
  kill "$server"
  wait "$server" || true
  printed 1 codeActionProvider
  ok "$route: checks, fixes and serves"
done
