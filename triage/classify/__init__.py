"""The classify stage: from an issue to an `Assessment`."""
