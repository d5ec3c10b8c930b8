#!/usr/bin/env bash
# Lints the workflows and the VS Code extension, and builds the release packages around a built
# server. Then it uses both outside the checkout: the archive's program on its example, and the
# VSIX in code-server and Chromium.
set -euo pipefail

tdls=$(realpath -e "${1:?usage: $0 TDLS}")
cd "$(dirname "$0")/../editors/vscode"
# shellcheck source=.ci/conda.sh
source ../../.ci/conda.sh

# CHROMIUM may name another program of its family.
if [[ -z ${CHROMIUM:-} ]] && ! command -v chromium >/dev/null; then
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
fi
CHROMIUM=$(command -v "${CHROMIUM:-chromium}")
export CHROMIUM
code_server=$(conda_prefix code-server=4.114.0)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$(conda_prefix actionlint=1.7.12)/bin/actionlint" ../../.github/workflows/*.yml
../../.ci/release.sh --server "$tdls" --out "$scratch"
npm test --silent

mkdir "$scratch/archive"
tar -xzf "$scratch"/*.tar.gz -C "$scratch/archive" --strip-components 1
(cd "$scratch/archive" && bin/tdls select examples/toy/Toy.td --brief) | grep MAC
diff -r -x test -x '.*' -x '*.toml' -x '*.yml' ../nvim "$scratch/archive/nvim"

# The lints use the time that the editor spends waiting.
npm run --silent check >"$scratch/lints" 2>&1 &
lints=$!
status=0
session() {
  PATH=$code_server/bin:$PATH TDLS_VSIX=$(echo "$scratch"/*.vsix) npm run --silent test:editor
}
# On a loaded machine, a browser can lose a key. A fault of ours fails both times.
session || { echo "warning: the session failed, and is run once more" >&2 && session; } || status=$?
wait "$lints" || status=$?
cat "$scratch/lints"
exit "$status"
