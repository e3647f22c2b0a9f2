"""The `triage` command, one module a subcommand."""
