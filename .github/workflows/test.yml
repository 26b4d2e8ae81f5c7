name: test

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", targets: test }
          - { python: "3.11", targets: test-site }
          - { python: "3.12", targets: test }
          - { python: "3.13", targets: test }
          - { python: "3.14", targets: test }
          - { python: "3.15", targets: test }
          - { python: "3.11", targets: test-oldest }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make ${{ matrix.targets }}
