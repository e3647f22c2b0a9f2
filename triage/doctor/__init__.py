"""`doctor`: what a repository lacks for triage to run."""
