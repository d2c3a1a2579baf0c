# A tag such as v1.2.3 publishes the archives and the checksums that action.yml installs from.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

concurrency:
  group: release-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  build:
    name: Build for ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    permissions:
      contents: read # the source
    strategy:
      matrix:
        # A platform is a runner's RUNNER_OS and RUNNER_ARCH, in lower case. The older Ubuntu has the older glibc.
        include:
          - { platform: linux-x64, runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu, binary: diffproof }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu, binary: diffproof }
          - { platform: macos-arm64, runner: macos-latest, target: aarch64-apple-darwin, binary: diffproof }
          - { platform: macos-x64, runner: macos-15-intel, target: x86_64-apple-darwin, binary: diffproof }
          - { platform: windows-x64, runner: windows-latest, target: x86_64-pc-windows-msvc, binary: diffproof.exe }
    env:
      PLATFORM: ${{ matrix.platform }}
      TARGET: ${{ matrix.target }}
      BINARY: ${{ matrix.binary }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Build
        run: cargo build --release --locked --target "$TARGET"
      - name: Check that the binary runs, and is the tag's version
        run: test "$("target/$TARGET/release/$BINARY" --version)" = "diffproof ${GITHUB_REF_NAME#v}"
      - name: Pack
        run: |
          mkdir dist
          cp LICENSE "target/$TARGET/release/"
          tar -czf "dist/diffproof-$GITHUB_REF_NAME-$PLATFORM.tar.gz" -C "target/$TARGET/release" "$BINARY" LICENSE
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: release-${{ matrix.platform }}
          path: dist
          if-no-files-found: error

  publish:
    name: Publish
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write # the release
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: release-*
          merge-multiple: true
      - name: Write the checksums
        run: sha256sum diffproof-*.tar.gz >SHA256SUMS
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes diffproof-*.tar.gz SHA256SUMS
