# Move this file to .github/workflows/triage.yml, and put the action's owner in place of OWNER.
name: Triage

on:
  issues:
    types: [opened, edited]
  schedule:
    - cron: "17 5 * * *" # sweep up what was missed
    - cron: "41 3 * * 0" # relearn
  workflow_dispatch: # relearn now

permissions: {}

env:
  CONFIG_DIR: $folder

jobs:
  triage:
    if: github.event.schedule == '17 5 * * *' || github.event_name == 'issues'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      issues: write
    concurrency:
      group: triage-${{ github.event.issue.number || 'sweep' }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          sparse-checkout: ${{ env.CONFIG_DIR }}
      - uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/triage-model.npz
          key: triage-model-${{ github.run_id }}
          restore-keys: triage-model-
      - id: triage
        uses: OWNER/issue-triage-action@v1
        with:
          config-dir: ${{ env.CONFIG_DIR }}
          model-path: ${{ runner.temp }}/triage-model.npz
      - name: Keep the run record, for undo
        if: always() && steps.triage.outputs.record-path != ''
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: triage-record-${{ github.run_attempt }}
          path: ${{ steps.triage.outputs.record-path }}
          if-no-files-found: ignore

  learn:
    if: github.event.schedule == '41 3 * * 0' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      issues: read
    concurrency:
      group: triage-learn
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          sparse-checkout: ${{ env.CONFIG_DIR }}
      - uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/triage-history.jsonl.gz
          key: triage-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: triage-history-
      - uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/triage-model.npz
          key: triage-model-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: triage-model-
      - uses: OWNER/issue-triage-action@v1
        with:
          command: learn
          config-dir: ${{ env.CONFIG_DIR }}
          history-path: ${{ runner.temp }}/triage-history.jsonl.gz
          model-path: ${{ runner.temp }}/triage-model.npz
