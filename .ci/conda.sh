# shellcheck shell=bash

# Installs these packages of conda-forge, unless that was done before, and prints their prefix.
conda_prefix() {
  local prefix
  prefix=$HOME/.cache/tdls-ci/$(echo "$*" | cksum | cut -d ' ' -f 1)
  if [[ ! -e $prefix/.complete ]]; then
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge "$@" >&2 ||
      return
    touch "$prefix/.complete"
  fi
  echo "$prefix"
}
