"""Related issues and likely duplicates: gather candidates, compare each with the issue, and weigh the evidence."""

from triage.model.duplicates.finder import Finder

__all__ = ["Finder"]
