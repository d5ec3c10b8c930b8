#!/usr/bin/env bash
# Lints and type-checks the VS Code extension, and builds the release packages around a built
# server. Then it uses both outside the checkout: the archive's program on its example, and the
# VSIX in code-server and Chromium.
set -euo pipefail

tdls=$(realpath -e "${1:?usage: $0 TDLS}")
cd "$(dirname "$0")/../editors/vscode"
# shellcheck source=.ci/conda.sh
source ../../.ci/conda.sh

if ! command -v chromium >/dev/null; then
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
fi
code_server=$(conda_prefix code-server=4.114.0)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

../../.ci/release.sh --server "$tdls" --out "$scratch"
npm run --silent check
npm test --silent

mkdir "$scratch/archive"
tar -xzf "$scratch"/*.tar.gz -C "$scratch/archive" --strip-components 1
# The example's samples name their winners, so a wrong answer fails.
(cd "$scratch/archive" && bin/tdls select examples/toy/Toy.td --brief) | grep MAC
diff -r -x test -x '.*' -x '*.toml' -x '*.yml' ../nvim "$scratch/archive/nvim"

PATH=$code_server/bin:$PATH TDLS_VSIX=$(echo "$scratch"/*.vsix) npm run --silent test:editor
