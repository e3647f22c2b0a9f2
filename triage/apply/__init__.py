"""The apply stage: the only code that writes to GitHub."""
