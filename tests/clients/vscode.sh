# shellcheck shell=bash
# Installs the VSIX in code-server and runs editors/vscode/test against it in Chromium.
source "$REPO/tests/clients/common.sh"

find_chromium() { command -v "${CHROMIUM:-chromium}"; }
if ! find_chromium >/dev/null && [[ -z ${CHROMIUM:-} && $EUID == 0 ]] && command -v apt-get; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes chromium >/dev/null
fi
CHROMIUM=$(find_chromium) || fail "Install Chromium, or set CHROMIUM to a Chromium or Chrome."

need npm "Install Node.js 20 or later."
editor=$(conda_tool code-server 4.114.0)
use_built_binary

export CHROMIUM CODE_SERVER=$editor/share/code-server/out/node/entry.js \
  HARNESSLINT=$WORK/bin/harnesslint VSIX=$WORK/harnesslint.vsix SCREENSHOTS=$TARGET/clients/screenshots
rm -rf "$SCREENSHOTS"
cd "$REPO/editors/vscode"
npm run --silent package -- --server "$HARNESSLINT" --out "$VSIX"

# code-server needs the Node.js that comes with it, which also runs TypeScript as it is.
"$editor/bin/node" --disable-warning=MODULE_TYPELESS_PACKAGE_JSON \
  --test --test-concurrency=1 --test-reporter=spec test/*.test.ts
