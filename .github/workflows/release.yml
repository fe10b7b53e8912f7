name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - run: rustup default 1.95
      - run: cargo test --locked

      - name: Build the program
        run: |
          cargo install --locked --path crates/isascope --root staged --no-track
          mkdir dist
          staged/bin/isascope man -o staged/isascope.1
          for shell in bash zsh fish powershell; do
            staged/bin/isascope completions "$shell" -o "staged/isascope.$shell"
          done
          cp README.md LICENSE-* THIRD-PARTY.md staged
          tar -czf "dist/isascope-$RUNNER_OS-$RUNNER_ARCH.tar.gz" -C staged .

      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --release --locked --out dist
          manylinux: "2_28"
          rust-toolchain: "1.95"
      - name: Test the wheel
        run: |
          pip install dist/*.whl pytest polars pandas pyarrow
          # Triton, Chromium and a cluster are left to CI.
          pytest python/tests --ignore python/tests/test_docs.py -k 'not triton and not chromium and not cluster'

      - name: Build the source distribution
        if: matrix.os == 'ubuntu-24.04'
        run: pipx run maturin sdist --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
