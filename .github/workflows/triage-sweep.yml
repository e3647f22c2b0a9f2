# Catches what the issue runs missed, and follows up unanswered requests.
# Off until the repository variable TRIAGE_ENABLED is `true`.
name: Sweep untriaged issues

on:
  schedule:
    - cron: "23 * * * *"

permissions: {}

jobs:
  triage:
    if: vars.TRIAGE_ENABLED == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      issues: write # to label, comment, edit and close
      pull-requests: read # a linked pull request keeps a silent issue open
    concurrency:
      group: triage-sweep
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
        with:
          release-context: ${{ vars.TRIAGE_RELEASE_CONTEXT }}
          config-dir: ${{ vars.TRIAGE_CONFIG_DIR }}
          model-path: ${{ vars.TRIAGE_LEARN == 'true' && format('{0}/triage-model.npz', runner.temp) || '' }}
          openai-api-key: ${{ secrets.OPENAI_API_KEY }}
      - name: Keep a newly downloaded sentence encoder
        if: steps.triage.outputs.encoder-key != '' && steps.triage.outputs.encoder-key != steps.encoder.outputs.cache-matched-key
        uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/triage-cache
          key: ${{ steps.triage.outputs.encoder-key }}
