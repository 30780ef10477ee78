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
