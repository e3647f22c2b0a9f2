"""The GitHub Action: inputs in, outputs and a job summary out."""
