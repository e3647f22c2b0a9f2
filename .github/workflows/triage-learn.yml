# Relearns from the repository's history, and hands the model to the other workflows through the Actions cache.
# Off until the repository variable TRIAGE_LEARN is `true`.
name: Relearn the triage model

on:
  schedule:
    - cron: "41 3 * * 0" # relearn
    - cron: "41 3 * * 2,4,6" # only fetch the caches, since GitHub drops one that is unused for seven days
  workflow_dispatch:

permissions: {}

jobs:
  learn:
    if: vars.TRIAGE_LEARN == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      issues: read
    concurrency:
      group: triage-learn
      cancel-in-progress: false
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Fetch the history so far
        uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/triage-history.jsonl.gz
          key: triage-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: triage-history-
      - name: Fetch the current model
        uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/triage-model.npz
          key: triage-model-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: triage-model-
      - name: Fetch the sentence encoder
        id: encoder
        if: vars.TRIAGE_CONFIG_DIR != ''
        uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/triage-cache
          key: triage-encoder-
          restore-keys: triage-encoder-
      - id: triage
        uses: ./ # zizmor: ignore[self-repository] act and actionlint know only this form
        if: github.event.schedule != '41 3 * * 2,4,6'
        with:
          command: learn
          config-dir: ${{ vars.TRIAGE_CONFIG_DIR }}
          history-path: ${{ runner.temp }}/triage-history.jsonl.gz
          model-path: ${{ runner.temp }}/triage-model.npz
      - name: Keep the history, even if learning failed
        if: always() && steps.triage.outcome != 'skipped'
        uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/triage-history.jsonl.gz
          key: triage-history-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Hand the model to the other workflows
        if: steps.triage.outcome == 'success'
        uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/triage-model.npz
          key: triage-model-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Keep a newly downloaded sentence encoder
        if: steps.triage.outputs.encoder-key != '' && steps.triage.outputs.encoder-key != steps.encoder.outputs.cache-matched-key
        uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/triage-cache
          key: ${{ steps.triage.outputs.encoder-key }}
