# Off until the repository variable TRIAGE_ENABLED is `true`.
name: Triage by hand

on:
  workflow_dispatch:
    inputs:
      issue-numbers:
        description: Issue numbers, separated by commas. Leave empty to sweep.
        type: string
      dry-run:
        description: Only report what would be done.
        type: boolean
        default: true
      release-context:
        description: The latest released minor version, such as 2.13.
        type: string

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
      group: triage-${{ inputs.issue-numbers || 'sweep' }}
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
        if: vars.TRIAGE_CONFIG_DIR != ''
        uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/triage-cache
          key: triage-encoder-
          restore-keys: triage-encoder-
      - uses: ./ # zizmor: ignore[self-repository] act and actionlint know only this form
        with:
          issue-number: ${{ inputs.issue-numbers }}
          dry-run: ${{ inputs.dry-run }}
          release-context: ${{ inputs.release-context || vars.TRIAGE_RELEASE_CONTEXT }}
          config-dir: ${{ vars.TRIAGE_CONFIG_DIR }}
          model-path: ${{ vars.TRIAGE_LEARN == 'true' && format('{0}/triage-model.npz', runner.temp) || '' }}
          openai-api-key: ${{ secrets.OPENAI_API_KEY }}
