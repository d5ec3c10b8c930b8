#!/usr/bin/env bash
# Lints and type-checks the Neovim plugin, then drives it against a built server.
set -euo pipefail

tdls=$(realpath -e "${1:?usage: $0 TDLS}")
cd "$(dirname "$0")/../editors/nvim"
# shellcheck source=.ci/conda.sh
source ../../.ci/conda.sh

tools=$(conda_prefix nvim=0.12.2 lua-language-server=3.17.1 selene=0.29.0 stylua=2.5.2)
oldest=$(conda_prefix nvim=0.11)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$tools/bin/stylua" --check .
"$tools/bin/selene" --quiet .
VIMRUNTIME=$tools/share/nvim/runtime "$tools/bin/lua-language-server" --check . \
  --checklevel Information --logpath "$scratch/log" --metapath "$scratch/meta" | tr '\r' '\n' |
  grep -v -e '^ *$' -e '^[>=]'

# Side by side, since each spends most of its time waiting.
sessions=()
for prefix in "$oldest" "$tools"; do
  state=$(mktemp -d "$scratch/session.XXXXXX")
  "$prefix/bin/nvim" --version | sed -n 1p >"$state/output"
  XDG_STATE_HOME=$state "$prefix/bin/nvim" --clean --headless -n -l test/run.lua "$tdls" \
    >>"$state/output" 2>&1 &
  sessions+=($!)
done
status=0
for session in "${sessions[@]}"; do
  wait "$session" || status=$?
done
cat "$scratch"/session.*/output
exit "$status"
