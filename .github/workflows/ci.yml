name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    # As root in Debian, make test can install PostgreSQL and Chromium. The tests of
    # sandboxes and full disks make namespaces, which an ordinary container may not.
    container:
      image: golang:1.26-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: apt-get update -q && apt-get install -q -y --no-install-recommends bzip2
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      # The manual's examples need a newer bash than the system's. Tests that need Linux are in *_linux_test.go.
      - run: go test -skip '^TestTheManuals' ./...
        env:
          TMPDIR: ${{ runner.temp }} # the usual one lies behind a symbolic link

  windows:
    runs-on: windows-2025
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false # tests compare files byte for byte
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: go vet ./...
      - run: grep '^\./' .github/windows-packages.txt | xargs go test
