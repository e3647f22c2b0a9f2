"""The report stage: outputs, job summary and terminal."""
