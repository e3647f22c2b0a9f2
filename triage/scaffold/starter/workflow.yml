# .github/workflows/triage.yml
name: Triage
on:
  issues:
    types: [opened, edited, labeled, reopened]
  issue_comment:
    types: [created, deleted]
permissions: {}
jobs:
  triage:
    if: >-
      !github.event.issue.pull_request
      && (github.event.sender.type != 'Bot' || github.event.action == 'opened')
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions: { contents: read, issues: write, pull-requests: read }
    concurrency: triage-${{ github.event.issue.number }}
    steps:
      - uses: PUBLISHER/issue-triage-action@v1
        with:
          config-dir: auto
