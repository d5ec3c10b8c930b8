name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: "0"

jobs:
  rust:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      # Tests compare output with files, byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup update --no-self-update stable && rustup default stable
      - run: cargo test --locked --workspace

  # The lints, the editors, and all else that needs nothing beside the checkout.
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: rustup update --no-self-update stable && rustup default stable
      - run: .ci/run
        env:
          # Ubuntu's Chromium is a snap, which cannot read the tests' folders.
          CHROMIUM: /usr/bin/google-chrome
