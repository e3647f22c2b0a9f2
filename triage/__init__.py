"""First-line triage of GitHub issues: a classifier describes the issue, plain code decides what to do."""
