"""A repository's own rules, which run after the playbook's steps."""

from triage.decide.case import Case
from triage.decide.draft import Draft


def apply_rules(case: Case, draft: Draft) -> Draft:
    return draft
