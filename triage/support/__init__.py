"""What every stage may need, and that knows nothing of issues."""
