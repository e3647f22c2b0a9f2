"""The read stage: exact facts from an issue's text."""
