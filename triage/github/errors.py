"""GitHub's failures, by what the caller should do about them."""

from triage.support.errors import TriageError


class NoRepository(TriageError):
    """The repository itself is missing, renamed or hidden from the token."""


class GitHubError(TriageError):
    """Base of every failed request."""


class Unavailable(GitHubError):
    """A server error, time-out or lost connection. A write may or may not have taken effect."""


class OutOfBudget(GitHubError):
    """A rate limit or the run's time is used up. The request had no effect."""


class Delayed(GitHubError):
    """A write met a rate limit, which has now been waited out. What was read before it is stale."""


class Refused(GitHubError):
    """GitHub understood the request and did not carry it out."""


class Denied(Refused):
    """The token is invalid or lacks a permission, so every such request will fail."""


class NotFound(Refused):
    """It does not exist, or the token cannot see it."""


class Gone(Refused):
    """It was deleted, or it answers with a redirect because it was transferred or renamed."""
