# shellcheck shell=bash
# Drives Helix in a terminal, with the lines from docs/neovim.md.
source "$REPO/tests/clients/common.sh"
use_built_binary
helix=$(conda_tool helix 25.07.1)
tmux=$(conda_tool tmux 3.6a)/bin/tmux
export XDG_CONFIG_HOME=$WORK/config XDG_CACHE_HOME=$WORK/cache LANG=C.UTF-8 SHELL=/bin/sh

terminal() { "$tmux" -f /dev/null -S "$WORK/socket" "$@"; }
shows() { grep -qF -- "$1" <<<"$(terminal capture-pane -p)"; }
await() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    ((SECONDS < deadline)) || fail "timed out on '$*':"$'\n'"$(terminal capture-pane -p)"
    sleep 0.1
  done
}

mkdir -p "$XDG_CONFIG_HOME/helix"
doc_block neovim.md toml 1 >"$XDG_CONFIG_HOME/helix/languages.toml"
enter_project
new_repository .

trap 'terminal kill-server' EXIT
terminal new-session -d -x 200 -y 60 "$helix/bin/hx" .harness/network.yaml
await shows "●"
terminal send-keys "]d"
await shows queue-after-plan
terminal send-keys Space a
await shows Move
terminal send-keys Enter
await shows "[+]"
terminal send-keys :w Enter
await cmp --silent .harness/network.yaml "$HERE/fixed/network.yaml.fixed"
ok "shows a finding and applies its fix"
