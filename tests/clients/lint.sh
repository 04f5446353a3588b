# shellcheck shell=bash
# Static checks of the scripts, the workflows and the extension's lock file.
source "$REPO/tests/clients/common.sh"
cd "$REPO"

PATH=$(conda_tool shellcheck 0.11.0)/bin:$PATH
shellcheck --external-sources .ci/run scripts/check scripts/test-clients tests/clients/*.sh
ok shellcheck

"$(conda_tool actionlint 1.7.12)/bin/actionlint" .github/workflows/*.yml
ok actionlint

if grep -n '"resolved"' editors/vscode/package-lock.json; then fail "the lock file names a registry"; fi
ok "the lock file"
