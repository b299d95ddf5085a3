name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          # The API is compared with that of an earlier release.
          fetch-depth: 0
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            ~/.cache/bandolier
          key: ci-${{ hashFiles('Cargo.lock') }}
      - run: .ci/run
