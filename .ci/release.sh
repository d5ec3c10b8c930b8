#!/usr/bin/env bash
# Builds the release archive and the VSIX for this machine's platform.
set -euo pipefail

usage="usage: $0 [--server TDLS] [--out FOLDER]
  --server TDLS   Pack this program, rather than build one.
  --out FOLDER    Where the packages go; target/dist by default.
CARGO_BUILD_TARGET may name another target of the same platform, such as that of musl."

checkout=$(cd "$(dirname "$0")/.." && pwd)
out=$checkout/target/dist
server=
while (($# > 0)); do
  case $1 in
    --server) server=${2:?$usage} ;;
    --out) out=${2:?$usage} ;;
    -h | --help) echo "$usage" && exit ;;
    *) echo "$usage" >&2 && exit 2 ;;
  esac
  shift 2
done

# Node's names for platforms are those of VSIX targets.
platform=$(node -p 'process.platform + "-" + process.arch')
program=tdls
[[ $platform != win32-* ]] || program=tdls.exe

stage=$(mktemp -d)
trap 'rm -rf "$stage" "$checkout/editors/vscode/server"' EXIT
mkdir -p "$out"
out=$(cd "$out" && pwd)

if [[ -z $server ]]; then
  (cd "$checkout" && cargo build --release --locked --package tdls --target-dir target)
  server=$checkout/target/${CARGO_BUILD_TARGET:+$CARGO_BUILD_TARGET/}release/$program
fi
version=$("$server" --version)
version=${version#tdls }
name=tdls-$version-$platform
folder=$stage/$name
mkdir -p "$folder"/{bin,completions,nvim}
cp "$server" "$folder/bin/$program"

if [[ $platform == linux-* ]]; then
  glibc=$(objdump -p "$server" | sed -n 's/.* GLIBC_\([0-9.]*\)$/\1/p' | sort -V | tail -n 1)
  needs=${glibc:+glibc $glibc or later}
  echo "The program needs ${needs:-no C library}." >&2
fi

cd "$checkout"
for pair in bash:tdls.bash zsh:_tdls fish:tdls.fish; do
  "$folder/bin/$program" completions "${pair%:*}" >"$folder/completions/${pair#*:}"
done
cp -R editors/nvim/{doc,ftplugin,lsp,lua,plugin,syntax} "$folder/nvim"
cp -R ./*.md docs examples "$folder"
# The example's samples name their winners, so a wrong answer fails.
(cd "$folder" && "bin/$program" select examples/toy/Toy.td --brief >/dev/null)
tar -czf "$out/$name.tar.gz" -C "$stage" "$name"

cd editors/vscode
if [[ $(node -p 'require("./package.json").version') != "$version" ]]; then
  echo "error: the version in editors/vscode/package.json is not the server's, $version" >&2
  exit 1
fi
[[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci
npm run --silent build
mkdir -p server
cp "$folder/bin/$program" server
npx --no vsce package --no-dependencies --allow-missing-repository --skip-license \
  --target "$platform" --out "$out/$name.vsix" >&2

printf '%s\n' "$out/$name.tar.gz" "$out/$name.vsix"
