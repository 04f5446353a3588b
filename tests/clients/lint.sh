# shellcheck shell=bash
# Static checks of the scripts, the workflows and the extension.
source "$REPO/tests/clients/common.sh"
cd "$REPO"

PATH=$(conda_tool shellcheck 0.11.0)/bin:$PATH
shellcheck --external-sources scripts/test-clients tests/clients/*.sh
ok shellcheck

"$(conda_tool actionlint 1.7.12)/bin/actionlint" .github/workflows/*.yml
ok actionlint

need npm "Install Node.js 20 or later."
cd editors/vscode
if grep -n '"resolved"' package-lock.json; then fail "the lock file names a registry"; fi
npm ci --ignore-scripts --loglevel=error
npm run --silent check
ok "tsc, eslint and prettier"
