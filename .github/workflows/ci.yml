name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - uses: actions/cache@v5
        with:
          path: ~/.cache/sidetrace
          key: tools-${{ runner.os }}-${{ hashFiles('Cargo.lock', 'scripts/tools.js', '.ci/run') }}
      - run: .ci/run
