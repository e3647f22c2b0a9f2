"""`export`: a repository's history, as a file to learn from."""
