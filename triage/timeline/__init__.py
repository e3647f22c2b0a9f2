"""What an issue's timeline means: which acts are ours, what state they leave it in, and what maintainers ordered.

Nothing here sends a request. Runs, the export and the digest all read timelines through this layer.
"""
