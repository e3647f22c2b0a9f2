# Move this file to .github/workflows/triage.yml, and put the action's owner in place of OWNER.
name: Triage

on:
  issues:
    types: [opened, edited, reopened]
  issue_comment: # an answer to the bot's request, or an appeal against its close
    types: [created, deleted]
  schedule:
    - cron: "17 5 * * *" # sweep up what was missed, follow up unanswered requests, and relearn once a week
  workflow_dispatch: # relearn now

permissions: {}

env:
  CONFIG_DIR: ".github/triage"

jobs:
  triage:
    # An event that can lead to nothing starts no job, since it would take the place of a run that is waiting.
    if: >-
      github.event_name == 'schedule'
      || github.event.issue && !github.event.issue.pull_request && !github.event.issue.locked && (
        github.event.action == 'created' && github.event.sender.login == github.event.issue.user.login
          && github.event.sender.type != 'Bot'
        || github.event.issue.state == 'open' && (
          github.event.action == 'opened' || github.event.action == 'reopened'
          || github.event.sender.type != 'Bot' && (
            github.event.action == 'edited'
            || github.event.action == 'deleted' && startsWith(github.event.comment.body, '<!-- issue-triage-action ')
            || github.event.action == 'created'
              && !contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR"]'), github.event.comment.author_association)
          )
        )
      )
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
      - name: Fetch the relearned model
        uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/triage-model.npz
          key: triage-model-${{ github.run_id }}
          restore-keys: triage-model-
      - name: Fetch the sentence encoder
        uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/triage-cache
          key: triage-encoder-
          restore-keys: triage-encoder-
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
    # It starts daily, to make up for a failed run and to keep using its caches, which GitHub drops after seven idle days.
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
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
        uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/triage-cache
          key: triage-encoder-
          restore-keys: triage-encoder-
      - id: triage
        uses: OWNER/issue-triage-action@v1
        if: >-
          github.event_name != 'schedule'
          || !startsWith(steps.model.outputs.cache-matched-key, format('triage-model-{0}-', steps.week.outputs.week))
        with:
          command: learn
          config-dir: ${{ env.CONFIG_DIR }}
          history-path: ${{ runner.temp }}/triage-history.jsonl.gz
          model-path: ${{ runner.temp }}/triage-model.npz
      - name: Keep the history, even if learning failed
        if: always() && steps.triage.outcome != 'skipped'
        uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/triage-history.jsonl.gz
          key: triage-history-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Hand the model to the triage job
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
