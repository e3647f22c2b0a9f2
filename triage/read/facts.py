"""Everything that code can read exactly from an issue, each piece when first asked for."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from triage.config.playbook import Playbook
from triage.issue import Issue
from triage.read.links import Download, find_downloads
from triage.read.parts import Parts, read_parts
from triage.testnames import Checkout, DecodedTest, find_tests

_MOST_ANSWERS = 5  # the reporter's latest comments, which are also read one by one


@dataclass(frozen=True)
class Facts:
    issue: Issue
    playbook: Playbook
    checkout: Checkout | None = None

    def about(self, issue: Issue) -> Self:
        """The same facts for a later view of the issue, whose words have not changed. Nothing is read again."""
        facts = replace(self, issue=issue)
        vars(facts).update(vars(self) | vars(facts))
        return facts

    @cached_property
    def parts(self) -> Parts:
        """The body and the reporter's later comments, sorted into prose, code, output and environment."""
        return self._read(self.issue.title, "\n\n### Comment\n".join([self.issue.body, *self._additions]))

    @cached_property
    def answers(self) -> tuple[Parts, ...]:
        """The latest comments that add to the report, each by itself."""
        return tuple(self._read("", text) for text in self._additions[-_MOST_ANSWERS:])

    @cached_property
    def downloads(self) -> tuple[Download, ...]:
        return find_downloads(self.issue.body, self.playbook.downloads)

    @cached_property
    def tests(self) -> tuple[DecodedTest, ...]:
        return find_tests(self.issue.title, self.issue.body, self.checkout) if self.playbook.tests else ()

    @property
    def _additions(self) -> list[str]:
        issue = self.issue
        others_count = issue.history.wait is not None  # anyone may answer our request
        people = (comment for comment in issue.comments if not (comment.by_bot or comment.by_maintainer))
        return [comment.body for comment in people if others_count or comment.author == issue.author]

    def _read(self, title: str, text: str) -> Parts:
        return read_parts(title, text, self.playbook.project.environment_markers)
