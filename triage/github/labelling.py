from triage.github.authorship import Authorship as Labelling

__all__ = ["Labelling"]
