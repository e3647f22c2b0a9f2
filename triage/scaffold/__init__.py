"""`triage init`: writes a configuration folder for another repository."""
