# With `config-dir: auto`: lists the issues that a pull request's .github/triage would have triaged differently.
# It changes nothing. Off until the repository variable TRIAGE_ENABLED is `true`.
name: Preview a triage change

on:
  pull_request:
    paths: [".github/triage/**"]

permissions: {}

jobs:
  preview:
    if: vars.TRIAGE_ENABLED == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      issues: read
    concurrency:
      group: triage-preview-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: triage
        uses: ./ # zizmor: ignore[self-repository] act and actionlint know only this form
        with:
          command: evaluate
          config-dir: auto
      - name: Keep the page
        if: always() && steps.triage.outputs.report-path != ''
        continue-on-error: true # Enterprise Server does not take this action's uploads
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: triage-preview-${{ github.run_attempt }}
          path: ${{ steps.triage.outputs.report-path }}
