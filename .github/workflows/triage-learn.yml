# Relearns from the repository's history, and hands the model to the other workflows through the Actions cache.
# It runs daily and learns once a week. So it makes up for a run that failed or was dropped, and it keeps using its
# cache entries, which GitHub drops after seven idle days.
# Off until the repository variable TRIAGE_LEARN is `true`.
name: Relearn the triage model

on:
  schedule:
    - cron: "41 3 * * *"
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
      - id: week
        run: echo "week=$(date -u +%G-%V)" >> "$GITHUB_OUTPUT"
      - name: Fetch the history so far
        uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/triage-history.jsonl.gz
          key: triage-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: triage-history-
      - name: Fetch the current model
        id: model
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
        if: >-
          github.event_name != 'schedule'
          || !startsWith(steps.model.outputs.cache-matched-key, format('triage-model-{0}-', steps.week.outputs.week))
        with:
          command: learn
          config-dir: ${{ vars.TRIAGE_CONFIG_DIR }}
          history-path: ${{ runner.temp }}/triage-history.jsonl.gz
          model-path: ${{ runner.temp }}/triage-model.npz
          openai-api-key: ${{ secrets.OPENAI_API_KEY }}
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
          key: triage-model-${{ steps.week.outputs.week }}-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Keep a newly downloaded sentence encoder
        if: steps.triage.outputs.encoder-key != '' && steps.triage.outputs.encoder-key != steps.encoder.outputs.cache-matched-key
        uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/triage-cache
          key: ${{ steps.triage.outputs.encoder-key }}
