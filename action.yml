name: Playbook issue triage
description: Learns your repository's labels, and triages its issues by your rules or PyTorch's playbook. No API key needed.
branding:
  icon: tag
  color: orange

inputs:
  github-token:
    description: "The token that reads and writes issues."
    default: ${{ github.token }}
  release-context:
    description: "The latest release: `2.13`, `v2.13.1`, prose that names one, or `latest` to ask GitHub."
    default: "unknown"
  openai-api-key:
    description: "A key for OpenAI or a compatible server. Optional."
    default: ""
  openai-base-url:
    description: "The address of an OpenAI-compatible server."
    default: ""
  model:
    description: "The language model's name."
    default: ""
  classifier:
    description: "`auto`, `local` or `llm`."
    default: "auto"
  issue-number:
    description: "Numbers or URLs, separated by commas or spaces. Without it, the event's issue; with neither, a sweep."
    default: ""
  dry-run:
    description: "Report what would be done, and change nothing."
    default: "false"
  config-dir:
    description: "`auto`, or a configuration folder in the checkout. Without it, the bundled PyTorch one."
    default: ""
  transfer-token:
    description: "A token with write access to the transfer targets too. Without it, `github-token`."
    default: ""
  max-issues:
    description: "The most issues that one sweep changes."
    default: "100"
  max-age-days:
    description: "A sweep takes issues opened within this many days. `0` takes the whole backlog."
    default: "30"
  command:
    description: "`triage`, `learn`, `evaluate`, `doctor` or `digest`."
    default: "triage"
  model-path:
    description: "A model file to use instead of the configuration's."
    default: ""
  history-path:
    description: "Where `learn` and `evaluate` keep the exported history. Cache it."
    default: ""
  create-labels:
    description: "Let `doctor` create the configuration's missing labels."
    default: "false"
  name-duplicates:
    description: "Tell the reporter of likely duplicates, as `related.comment` does."
    default: "false"
  queue:
    description: "Keep one issue that lists what needs a person, and carry out the boxes that maintainers tick in it."
    default: "false"
  days:
    description: "How many days `digest` and the queue look back. `0` takes the whole open backlog."
    default: ""

outputs:
  outcome:
    description: "The issues' outcome when they share one, else `mixed`."
    value: ${{ steps.triage.outputs.outcome }}
  labels:
    description: "A JSON array of the labels added."
    value: ${{ steps.triage.outputs.labels }}
  plans:
    description: "A JSON array of the plans, as `triage plan --format json` prints them."
    value: ${{ steps.triage.outputs.plans }}
  record-path:
    description: "The run record, for `triage undo`. Empty in a dry run."
    value: ${{ steps.triage.outputs.record-path }}
  report-path:
    description: "The HTML page that `evaluate` or `digest` writes."
    value: ${{ steps.triage.outputs.report-path }}
  digest:
    description: "The digest as JSON."
    value: ${{ steps.triage.outputs.digest }}
  encoder-key:
    description: "A cache key for the sentence encoder's downloaded files. Empty when there are none."
    value: ${{ steps.triage.outputs.encoder-key }}

runs:
  using: composite
  steps:
    - name: Fetch what was derived and learned
      if: inputs.config-dir == 'auto'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/triage-auto
        key: triage-auto-model-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: triage-auto-model-

    # Fetching it on every scheduled run also keeps it, since GitHub drops an entry after seven idle days.
    - name: Fetch the history so far
      if: inputs.config-dir == 'auto' && !startsWith(github.event_name, 'issue')
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/triage-auto-history.jsonl.gz
        key: triage-auto-history-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: triage-auto-history-

    - name: Set up a private environment
      id: setup
      shell: bash
      env:
        WITH_OPENAI: ${{ inputs.classifier != 'local' && (inputs.openai-api-key != '' || inputs.openai-base-url != '') }}
        WITH_LEARN: >-
          ${{ contains(inputs.command, 'learn') || contains(inputs.command, 'evaluate')
          || inputs.config-dir == 'auto' && !startsWith(github.event_name, 'issue') }}
        WITH_PAGES: ${{ contains(inputs.command, 'digest') || contains(inputs.command, 'evaluate') }}
        IS_AUTO: ${{ inputs.config-dir == 'auto' }}
        CONFIG_DIR: ${{ inputs.config-dir }}
      run: |
        groups=(action)
        if [ "$WITH_OPENAI" = true ]; then groups+=(openai); fi
        if [ "$WITH_LEARN" = true ]; then groups+=(learn); fi
        if [ "$WITH_PAGES" = true ]; then groups+=(pages); fi
        bash "$GITHUB_ACTION_PATH/triage/action/setup.sh" "${groups[@]}"

    - name: Triage
      id: triage
      shell: bash
      # A composite action gets no INPUT_* variables unless they are mapped here.
      env:
        PRIVATE_PYTHON: ${{ steps.setup.outputs.python }}
        DOWNLOADS: ${{ inputs.config-dir == 'auto' && 'triage-auto/encoder' || 'triage-cache' }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_RELEASE_CONTEXT: ${{ inputs.release-context }}
        INPUT_OPENAI_API_KEY: ${{ inputs.openai-api-key }}
        INPUT_OPENAI_BASE_URL: ${{ inputs.openai-base-url }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_CLASSIFIER: ${{ inputs.classifier }}
        INPUT_ISSUE_NUMBER: ${{ inputs.issue-number }}
        INPUT_DRY_RUN: ${{ inputs.dry-run }}
        INPUT_CONFIG_DIR: ${{ inputs.config-dir }}
        INPUT_TRANSFER_TOKEN: ${{ inputs.transfer-token }}
        INPUT_MAX_ISSUES: ${{ inputs.max-issues }}
        INPUT_MAX_AGE_DAYS: ${{ inputs.max-age-days }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_MODEL_PATH: ${{ inputs.model-path }}
        INPUT_HISTORY_PATH: ${{ inputs.history-path }}
        INPUT_CREATE_LABELS: ${{ inputs.create-labels }}
        INPUT_NAME_DUPLICATES: ${{ inputs.name-duplicates }}
        INPUT_QUEUE: ${{ inputs.queue }}
        INPUT_DAYS: ${{ inputs.days }}
      # -E and -s keep the caller's PYTHONPATH and packages out; -B keeps bytecode out of the workspace.
      # -u writes the log line by line, so a run that is cancelled still shows what it did.
      run: |
        export HF_HUB_CACHE="${HF_HUB_CACHE:-$RUNNER_TEMP/$DOWNLOADS}"
        "$PRIVATE_PYTHON" -E -s -B -u -X utf8 "$GITHUB_ACTION_PATH/entrypoint.py"

    - name: Keep the history, even if learning failed
      if: always() && steps.triage.outputs.exported == 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/triage-auto-history.jsonl.gz
        key: triage-auto-history-${{ github.run_id }}-${{ github.run_attempt }}

    - name: Keep what was derived and learned, even if the sweep failed
      if: always() && steps.triage.outputs.learned == 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/triage-auto
        key: triage-auto-model-${{ github.run_id }}-${{ github.run_attempt }}

    - name: Offer the derived configuration
      if: always() && steps.triage.outputs.config-path != ''
      continue-on-error: true # Enterprise Server does not take this action's uploads
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: triage-configuration
        path: ${{ steps.triage.outputs.config-path }}
        overwrite: true

    - name: Keep the run record, for undo
      if: always() && steps.triage.outputs.record-path != ''
      continue-on-error: true
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: triage-record-${{ github.job }}-${{ github.run_attempt }}
        path: ${{ steps.triage.outputs.record-path }}
