# Every Monday: what needs a person, how the bot did, and what to change. It changes nothing.
# Off until the repository variable TRIAGE_ENABLED is `true`.
name: Triage digest

on:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:
    inputs:
      days:
        description: The period that the figures cover, in days
        default: "30"

permissions: {}

jobs:
  digest:
    if: vars.TRIAGE_ENABLED == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      issues: read
      pull-requests: read # a linked pull request shows that work on an issue is planned
    concurrency:
      group: triage-digest
      cancel-in-progress: false
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Fetch the relearned model
        if: vars.TRIAGE_LEARN == 'true'
        uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/triage-model.npz
          key: triage-model-${{ github.run_id }}
          restore-keys: triage-model-
      - id: triage
        uses: ./ # zizmor: ignore[self-repository] act and actionlint know only this form
        with:
          command: digest
          days: ${{ inputs.days }}
          config-dir: ${{ vars.TRIAGE_CONFIG_DIR }}
          model-path: ${{ vars.TRIAGE_LEARN == 'true' && format('{0}/triage-model.npz', runner.temp) || '' }}
      - name: Keep the page
        if: always() && steps.triage.outputs.report-path != ''
        continue-on-error: true # Enterprise Server does not take this action's uploads
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: triage-digest-${{ github.run_attempt }}
          path: ${{ steps.triage.outputs.report-path }}
