# shellcheck shell=bash
# Runs neovim/*.lua in headless Neovim, set up in both of the ways that docs/neovim.md gives.
source "$REPO/tests/clients/common.sh"
use_built_binary
YAML_SERVER=$(npm_tool yaml-language-server 2.0.0)
export YAML_SERVER XDG_CONFIG_HOME=$WORK/config XDG_DATA_HOME=$WORK/data XDG_STATE_HOME=$WORK/state \
  XDG_CACHE_HOME=$WORK/cache FIXED=$HERE/fixed

doc_block neovim.md lua 1 | sed "s|/path/to/harnesslint|$REPO|" >"$WORK/runtime-path.lua"
doc_block neovim.md lua 2 >"$WORK/pasted.lua"
doc_block neovim.md lua 3 >"$WORK/completion.lua"
doc_block neovim.md lua 4 >"$WORK/fix-on-save.lua"

# run VERSION SET-UP TEST, in the current folder
run() {
  local nvim
  nvim=$(conda_tool nvim "$1")/bin/nvim
  INIT=$WORK/$2.lua EXTRAS=$WORK LUA_PATH="$HERE/neovim/?.lua;;" \
    "$nvim" --clean --headless -n --cmd "set shortmess+=F" -l "$HERE/neovim/$3.lua" >"$WORK/log" 2>&1 ||
    fail "$3 in Neovim $1 with the $2 set-up:"$'\n'"$(cat "$WORK/log")"
  ok "$3 (Neovim $1, $2)"
}

for version in 0.11.7 0.12.2; do
  for test in crlf_and_emoji across_files navigation editing writing fix_on_save terraform; do
    enter_project
    new_repository .
    run "$version" runtime-path "$test"
  done
  # With no git repository, too.
  enter_project
  run "$version" pasted across_files
done
