"""Turns the Markdown and HTML inside a paragraph into the words that GitHub shows."""


def without_comments(text: str) -> str:
    """Remove HTML comments, in which issue templates keep their instructions."""
    first, *rest = text.split("<!--")
    return first + "".join(piece.partition("-->")[2] if "-->" in piece else piece for piece in rest)
