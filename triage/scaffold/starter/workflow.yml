# .github/workflows/triage.yml
name: Triage
on:
  issues: { types: [opened, edited, labeled, reopened] }
  issue_comment: { types: [created, deleted] }
permissions: {}
jobs:
  triage:
    # Pull requests, bots' changes and the labels that come with an issue start no job.
    if: >-
      !github.event.issue.pull_request && (github.event.sender.type != 'Bot' || github.event.action == 'opened')
      && (github.event.action != 'labeled' || github.event.sender.login != github.event.issue.user.login
        || contains(github.event.issue.labels.*.name, 'bot-triaged')
        || github.event.issue.updated_at != github.event.issue.created_at
          && contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR"]'), github.event.issue.author_association))
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions: { contents: read, issues: write, pull-requests: read }
    concurrency: triage-${{ github.event.issue.number }}
    steps:
      - uses: PUBLISHER/issue-triage-action@v1
        with:
          config-dir: auto
          queue: true
