name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  pip:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make test
      - run: make lint
      - run: make test-slow
      - run: make test-browser # the runner's image has Chromium
      - run: make test-temporal CONDA="$CONDA/bin/conda"

  conda:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: make test-conda CONDA="$CONDA/bin/conda"
