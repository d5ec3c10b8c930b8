# A tag such as v1.2.3 makes a draft release, with an archive and a VSIX for each platform.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml

  package:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup update --no-self-update stable && rustup default stable
      - name: Check the tag
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./editors/vscode/package.json").version')"
      - name: Link with musl, so that the program needs no C library
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq musl-tools
          target=$(uname -m)-unknown-linux-musl
          rustup target add "$target"
          echo "CARGO_BUILD_TARGET=$target" >>"$GITHUB_ENV"
          echo "TARGET_CC=musl-gcc" >>"$GITHUB_ENV"
      - name: Link the C runtime into the program
        if: runner.os == 'Windows'
        run: echo "RUSTFLAGS=-C target-feature=+crt-static" >>"$GITHUB_ENV"
      - run: .ci/release.sh --out packages
      - uses: actions/upload-artifact@v5
        with:
          name: packages-${{ matrix.os }}
          path: packages
          if-no-files-found: error

  publish:
    needs: [test, package]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          pattern: packages-*
          merge-multiple: true
      - run: |
          sha256sum tdls-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes tdls-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
