name: Release

# A tag such as v0.1.0 gives a draft release. A manual run only builds the artifacts.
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
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag, the crate and the extension agree on the version
        run: |
          version=$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[0].version')
          test "$(jq -r .version editors/vscode/package.json)" = "$version"
          test "$GITHUB_REF_TYPE" != tag || test "$GITHUB_REF_NAME" = "v$version"
      - run: cargo test --locked

  build:
    needs: test
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2022 }
    env:
      PLATFORM: ${{ matrix.platform }}
      BINARY: ${{ matrix.platform == 'win32-x64' && 'harnesslint.exe' || 'harnesslint' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      # On Linux, Zig links against an old glibc, so the binary runs on older systems.
      - name: Build the wheel
        run: |
          python -m pip install 'maturin[zig]>=1.9,<2'
          options=(--release --locked --out wheels)
          if [ "$RUNNER_OS" = Linux ]; then
            options+=(--zig --compatibility manylinux_2_28)
          fi
          maturin build "${options[@]}"
      - name: Take the binary from the wheel, so that all three artifacts hold the same one
        run: |
          mkdir dist package
          cp wheels/*.whl dist
          python -m zipfile -e wheels/*.whl unpacked
          cp unpacked/*.data/scripts/"$BINARY" LICENSE README.md package
          chmod +x "package/$BINARY"
      - name: Check that it finds the mistakes in the examples
        run: |
          status=0
          "package/$BINARY" check examples > findings.txt || status=$?
          test "$status" = 1
          grep queue-after-plan findings.txt
      - name: Build the archive
        working-directory: package
        run: |
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile -c "../dist/harnesslint-$PLATFORM.zip" ./*
          else
            tar -czf "../dist/harnesslint-$PLATFORM.tar.gz" -- *
          fi
      - name: Build the VSIX
        run: npm --prefix editors/vscode run package -- --server "package/$BINARY" --target "$PLATFORM"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.platform }}
          path: dist
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum harnesslint-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes harnesslint-* SHA256SUMS
