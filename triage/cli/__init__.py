"""The `triage` command. `main.py` says which module holds each subcommand."""
