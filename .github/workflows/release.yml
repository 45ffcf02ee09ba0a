# Packs the npm package with the Node addon of every system. Publishing the tarball is left to a maintainer.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  addon:
    strategy:
      matrix:
        # The oldest Linux that is offered, since an addon loads only where the C library is as new as its builder's.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2022]
    runs-on: ${{ matrix.runner }}
    steps:
      # A kept library's index names its build by a hash of the sources, which must be the same on every system.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - run: node scripts/build-native.js
      - uses: actions/upload-artifact@v5
        with:
          name: addon-${{ matrix.runner }}
          path: build/native/*.node
          if-no-files-found: error

  package:
    needs: addon
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - uses: actions/download-artifact@v6
        with:
          pattern: addon-*
          merge-multiple: true
          path: build/native
      - run: npm pack
      - uses: actions/upload-artifact@v5
        with:
          name: package
          path: sidetrace-*.tgz
          if-no-files-found: error
