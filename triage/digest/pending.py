"""Which issues need a person now, why, and in what order."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from triage.assessment import Severity
from triage.config.labels import matches
from triage.decide import Duty, owed
from triage.decide.waiting import may_close_for_silence
from triage.digest.contents import Need, PendingIssue, RelatedIssue
from triage.digest.handling import Handling
from triage.github.lookups import Lookups
from triage.github.snapshot import Did
from triage.issue import History, Issue, Related, is_bot
from triage.pipeline import Verdict
from triage.plan import Reason
from triage.read.standing import left_to_people
from triage.timeline.wait import answer_to

_DAY = timedelta(days=1)
_ESCALATION_RULE = "5a"
_MOST_REASONS = 2  # of the classifier's, for one issue
_MOST_RELATED = 3
_MORE_LIKELY_THAN_NOT = 0.5
_DELETED = "A person deleted the bot's request, so the reporter is no longer asked."


def needs_of(handling: Handling, now: datetime) -> dict[Need, datetime]:
    """What the issue waits for, and since when, as far as its labels and timeline tell."""
    issue, playbook = handling.issue, handling.history.config.playbook
    needs = {}
    duty = duty_of(handling, now) if handling.is_handled else None
    is_flagged = issue.has_label(playbook.labels.review) and not issue.closed
    if duty is Duty.APPEALED or (handling.reopening and is_flagged):
        needs[Need.APPEAL] = handling.reopening.at if handling.reopening else handling.timeline[-1].at
    if playbook.release and issue.has_label(playbook.release.label) and not issue.closed:
        needs[Need.RELEASE] = _labelled_at(handling, playbook.release.label, now)
    if is_flagged:
        needs[Need.REVIEW] = _labelled_at(handling, playbook.labels.review, now)
    wait = handling.history.issue.history.wait
    if wait and duty is Duty.UNANSWERED and not may_close_for_silence(handling.history.issue, playbook):
        needs[Need.UNANSWERED] = min(wait.since + timedelta(days=playbook.waiting.days), now)
    return needs


def duty_of(handling: Handling, now: datetime) -> Duty | Reason:
    """What the bot itself still owes the issue."""
    return owed(handling.history.issue, handling.history.config, None, now)


def may_lack_labels(handling: Handling, since: datetime) -> bool:
    """Whether a new issue still has no area, or no type where there are no areas, and no maintainer has labelled it."""
    issue, config = handling.history.issue, handling.history.config
    if (
        not issue.created_at
        or issue.created_at < since
        or issue.closed
        or issue.locked
        or left_to_people(issue, config.playbook)
    ):
        return False
    is_placed = any(config.canonical(name) in (config.areas or config.types) for name in issue.labels)
    return not (is_placed or issue.history.maintainers_labels)


def as_first_met(handling: Handling, body: str) -> Issue:
    """The issue without what has been done to it, so that planning it gives the reasons of a first pass."""
    issue, playbook = handling.history.issue, handling.history.config.playbook
    ends_triage = (*playbook.own_labels, *playbook.labels.leave_alone)
    labels = tuple(name for name in handling.labels_before_the_bot if not matches(name, ends_triage))
    history = History(removed_labels=issue.history.removed_labels.difference(map(str.casefold, playbook.own_labels)))
    return replace(issue, body=body, labels=labels, closed=False, locked=False, history=history)


def gravest_first(
    waiting: Iterable[tuple[Handling, dict[Need, datetime]]],
    verdicts: Mapping[int, Verdict],
    lookups: Lookups,
    now: datetime,
) -> tuple[PendingIssue, ...]:
    """Explain and rank the issues. Each was planned again, since the bot leaves no word of why it added a label."""
    explained = [
        _Explanation(handling, needs, verdicts[handling.issue.number], lookups, now) for handling, needs in waiting
    ]
    listed = [each for each in explained if each.needs.keys() != {Need.LABELS} or each.suggestions]
    return tuple(each.pending_issue() for each in sorted(listed, key=_Explanation.rank))


@dataclass(frozen=True)
class _Explanation:
    handling: Handling
    needs: dict[Need, datetime]
    verdict: Verdict
    lookups: Lookups
    now: datetime

    @cached_property
    def suggestions(self) -> tuple[str, ...]:
        """The plan's suggestions, less what people have settled since. Only a likely type may replace another."""
        issue, config = self.handling.history.issue, self.handling.history.config
        dismissed = self.lookups.dismissed(issue.number)
        chosen = (name for name in issue.labels if name.casefold() in issue.history.maintainers_labels)
        settled = config.types if any(config.canonical(name) in config.types for name in chosen) else ()
        if not settled and any(config.canonical(name) in config.types for name in issue.labels):
            scores = self.verdict.plan.scores
            settled = tuple(name for name in config.types if scores.get(name, 0) <= _MORE_LIKELY_THAN_NOT)
        names = (name for name in self.verdict.plan.suggest_labels if not issue.has_or_lost_label(name))
        return tuple(name for name in names if name.casefold() not in dismissed and name not in settled)

    def pending_issue(self) -> PendingIssue:
        issue, since = self.handling.issue, min(self.needs.values())
        sentences = [self._confirmation, *(reason.text for reason in self._escalations), *self._sentences.values()]
        return PendingIssue(
            number=issue.number,
            title=issue.title,
            url=issue.url,
            why=" ".join(filter(None, sentences)),
            needs=tuple(self._sentences),
            grave=self._is_grave,
            gravity=self.verdict.plan.gravity,
            evidence=next((reason.evidence for reason in self._escalations), ""),
            since=since,
            age_days=round(max((self.now - since) / _DAY, 0), 2),
            assignees=issue.assignees,
            labels=issue.labels,
            suggest_labels=self.suggestions,
            accept=self._command_to_accept(),
            related=tuple(map(self._related, self.verdict.related[:_MOST_RELATED])),
        )

    def _command_to_accept(self) -> str:
        """An issue has one type, so a suggested type takes the place of the present one."""
        issue, config = self.handling.issue, self.handling.history.config
        has_type = not set(self.suggestions).isdisjoint(config.types)
        replaced = [name for name in issue.labels if has_type and config.canonical(name) in config.types]
        repository = issue.url.partition("://")[2].removeprefix("github.com/").rpartition("/issues/")[0]
        words = ["gh", "issue", "edit", str(issue.number), "--repo", repository]
        for option, names in (("--add-label", self.suggestions), ("--remove-label", replaced)):
            words += (word for name in names for word in (option, _as_one_value(name)))
        return shlex.join(words) if self.suggestions else ""

    def _related(self, other: Related) -> RelatedIssue:
        return RelatedIssue(
            number=other.number,
            title=other.title,
            url=f"{self.handling.issue.url.rpartition('/')[0]}/{other.number}",
            closed=bool(other.closed),
            times_cited=other.times_cited,
            is_likely_duplicate=other.number in self.verdict.plan.duplicates,
        )

    def rank(self) -> tuple[object, ...]:
        """Vulnerabilities and what people found grave, then what reads as grave, then the rest by need and by age."""
        is_confirmed = bool(self._grave_by_people) or Severity.VULNERABILITY in self._reported_harms
        gravity = (self.verdict.plan.gravity or 0) if self._is_grave else 0
        urgency = min(map(list(Need).index, self._sentences))
        return not is_confirmed, not self._is_grave, -gravity, urgency, min(self.needs.values())

    @property
    def _is_grave(self) -> bool:
        """A gravity that is enough for review may be well below a half, and that is not called grave."""
        reports_harm = self._escalations and self._reported_harms
        return bool(self._grave_labels or reports_harm or (self.verdict.plan.gravity or 0) > _MORE_LIKELY_THAN_NOT)

    @cached_property
    def _grave_labels(self) -> list[str]:
        grave = self.handling.history.config.playbook.labels.grave
        return [name for name in self.handling.issue.labels if matches(name, grave)]

    @cached_property
    def _grave_by_people(self) -> list[str]:
        return [
            name for name in self._grave_labels if name.casefold() not in self.handling.history.ledger.automated_labels
        ]

    @cached_property
    def _escalations(self) -> list[Reason]:
        """Once a person has found the issue grave, a guess that they would is left out."""
        reasons = [reason for reason in self.verdict.plan.reasons if reason.rule == _ESCALATION_RULE]
        return [] if self._grave_by_people and not self._reported_harms else reasons[:_MOST_REASONS]

    @cached_property
    def _reported_harms(self) -> list[Severity]:
        found = self.verdict.assessment.severity if self.verdict.assessment else {}
        least = self.handling.history.config.playbook.certainty.finding
        return [harm for harm, finding in found.items() if finding.confidence >= least]

    @property
    def _confirmation(self) -> str:
        if self._grave_by_people:
            return f"A person marked it `{self._grave_by_people[0]}`."
        return f"It is labelled `{self._grave_labels[0]}`." if self._grave_labels and not self._escalations else ""

    @cached_property
    def _sentences(self) -> dict[Need, str]:
        """A sentence for each need. The review label stands for the need that made the bot add it."""
        found = {}
        if Need.APPEAL in self.needs:
            how = "the reporter replied" if self.handling.issue.closed else "it was reopened"
            found[Need.APPEAL] = f"The bot's close is appealed: {how}."
        if Need.UNANSWERED in self.needs:
            wait = self.handling.history.issue.history.wait
            found[Need.UNANSWERED] = self._silence(wait.since) if wait and not wait.deleted else _DELETED
        if Need.REVIEW in self.needs and not found:
            need, sentence = self._why_flagged()
            found[need] = sentence
        if Need.RELEASE in self.needs:
            found[Need.RELEASE] = "It is flagged for the release manager."
        if Need.LABELS in self.needs and not found:
            found[Need.LABELS] = "The bot is not sure enough of its labels to add them."
        return found

    def _why_flagged(self) -> tuple[Need, str]:
        handling, review = self.handling, self.handling.history.config.playbook.labels.review
        if review.casefold() not in handling.history.ledger.our_labels:
            flags = [entry for entry in handling.timeline if entry.label == review.casefold()]
            who = "Another bot" if flags and is_bot(flags[-1].actor) else "A person"
            return Need.REVIEW, f"{who} flagged it for review."
        if transfer := self._refused_transfer():
            return Need.TRANSFER, f"The transfer to {transfer} was refused, so a person has to move it."
        for request in reversed(handling.history.ledger.passes):
            if request.plan.asks and review not in request.plan.labels:
                if answer_to(handling.history.ledger, request) is None:
                    return Need.UNANSWERED, self._silence(request.at)
                return Need.REVIEW, "The reporter answered the bot's request, and a person has to judge the answer."
        if self._grave_labels or self._escalations:
            return Need.REVIEW, ""
        doubts = [reason.text for reason in self.verdict.plan.reasons if review in reason.labels]
        return Need.REVIEW, " ".join(doubts[:_MOST_REASONS]) or "The bot flagged it for review."

    def _refused_transfer(self) -> str | None:
        """Where the bot meant to move the issue. Before a transfer it adds no label but its signature."""
        handling = self.handling
        if named := [each.plan.transfer_to for each in handling.history.ledger.passes if each.plan.transfer_to]:
            return named[-1]
        if handling.added or handling.our_comments:
            return None
        was_tried = len(handling.history.ledger.signing_here) == 1
        return self.verdict.plan.transfer_to or ("another repository" if was_tried else None)

    def _silence(self, asked_at: datetime) -> str:
        days = (self.now - asked_at).days
        return f"The bot's request to the reporter has gone unanswered for {days} day{'s' * (days != 1)}."


def _as_one_value(label: str) -> str:
    """`gh` reads a label option as a line of CSV."""
    return '"{}"'.format(label.replace('"', '""')) if "," in label or '"' in label else label


def _labelled_at(handling: Handling, label: str, now: datetime) -> datetime:
    moments = [entry.at for entry in handling.timeline if entry.did is Did.LABEL and entry.label == label.casefold()]
    return moments[-1] if moments else handling.issue.created_at or now
