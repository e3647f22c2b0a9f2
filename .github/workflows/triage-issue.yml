# Off until the repository variable TRIAGE_ENABLED is `true`.
name: Triage an issue

on:
  issues:
    types: [opened, edited, labeled, reopened]
  issue_comment: # zizmor: ignore[dangerous-triggers] only the default branch runs, and a comment is only data
    types: [created, deleted]

permissions: {}

jobs:
  triage:
    # An event that can lead to nothing starts no job: it would take the place of a run that is waiting.
    # On an open issue, these can: it is opened or reopened, or a person edits or labels it, deletes the bot's comment,
    # writes a command, or comments without being a member. On any issue, the reporter's comment or edit can.
    # A form's labels arrive as the reporter's, and the run for the opening sees them. So a reporter's label counts only
    # if it is plainly a later one: the bot has triaged the issue, or a member has changed it since opening it.
    if: >-
      vars.TRIAGE_ENABLED == 'true' && !github.event.issue.pull_request && !github.event.issue.locked && (
        github.event.sender.login == github.event.issue.user.login && github.event.sender.type != 'Bot'
          && (github.event.action == 'created' || github.event.action == 'edited')
        || github.event.issue.state == 'open' && (
          github.event.action == 'opened' || github.event.action == 'reopened'
          || github.event.sender.type != 'Bot' && (
            github.event.action == 'edited'
            || github.event.action == 'labeled'
              && (vars.TRIAGE_CONFIG_DIR != '' || github.event.label.name == (vars.TRIAGE_PRIORITY_LABEL || 'high priority'))
              && (
                github.event.sender.login != github.event.issue.user.login
                || contains(github.event.issue.labels.*.name, 'bot-triaged')
                || github.event.issue.updated_at != github.event.issue.created_at
                  && contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR"]'), github.event.issue.author_association)
              )
            || github.event.action == 'deleted' && contains(github.event.comment.body, '<!-- issue-triage-action ')
            || github.event.action == 'created' && (
              vars.TRIAGE_CONFIG_DIR != '' && contains(github.event.comment.body, '/')
              || !contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR"]'), github.event.comment.author_association)
            )
          )
        )
      )
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      issues: write # to label, comment, edit and close
      pull-requests: read # a linked pull request keeps a silent issue open
    # A group keeps one waiting run and cancels the rest, so each issue has its own.
    concurrency:
      group: triage-${{ github.event.issue.number }}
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
          release-context: ${{ vars.TRIAGE_RELEASE_CONTEXT }}
          config-dir: ${{ vars.TRIAGE_CONFIG_DIR }}
          model-path: ${{ vars.TRIAGE_LEARN == 'true' && format('{0}/triage-model.npz', runner.temp) || '' }}
          openai-api-key: ${{ secrets.OPENAI_API_KEY }}
