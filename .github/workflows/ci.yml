name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions: {}

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ matrix.python }}
      - run: bash .ci/run

  release:
    needs: checks
    # Neither a pull request nor a fork's copy of main releases anything.
    if: github.event_name == 'push' && github.ref == 'refs/heads/main' && !github.event.repository.fork
    permissions:
      contents: write # to push the tags
    uses: ./.github/workflows/release.yml # zizmor: ignore[self-repository] act and actionlint know only this form
