# A tag such as v1.2.3 makes a draft release. Nothing is public until a person publishes that draft,
# and nothing goes to a registry. Run by hand, this only builds the packages.
name: Release

on:
  push:
    tags: ['v[0-9]*']
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: '1.95'
  PLAN_LS_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      # Or the program would need the Visual C++ runtime, which a new Windows lacks.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: astral-sh/setup-uv@v7
        with:
          enable-cache: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: cargo xtask dist
        # Under bash, Windows would find Git's tar, which writes no zip files.
        shell: pwsh
      - name: Install the packages
        run: |
          uv tool install target/dist/*.whl
          npm install --global ./target/dist/*.tgz
          plan-ls --version
      - name: Check the tag against the version
        if: github.ref_type == 'tag'
        run: test "$(plan-ls --version)" = "plan-ls ${GITHUB_REF_NAME#v}"
      - name: Plan and build with the installed program
        run: PLAN_LS_BIN="$(uv tool dir --bin)/plan-ls" cargo test --locked -p plan-ls-tests --test stories -- flow terminal
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/dist/*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum -- plan* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- *
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
