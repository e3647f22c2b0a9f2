# .github/workflows/triage-schedule.yml
name: Learn and sweep
on:
  schedule:
    - cron: "17 */6 * * *"
  workflow_dispatch:
permissions: {}
jobs:
  triage:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions: { contents: read, issues: write, pull-requests: read }
    concurrency: triage-sweep
    steps:
      - uses: PUBLISHER/issue-triage-action@v1
        with:
          config-dir: auto
          queue: true
