"""Which issues need a person now, why, what the bot proposes for each, and in what order."""

import re
import shlex
from collections.abc import Iterator, Set
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from triage.assessment import MORE_LIKELY_THAN_NOT, Severity
from triage.config import Config
from triage.config.labels import matches
from triage.decide import Duty
from triage.decide.labelling import may_suggest_type
from triage.decide.waiting import may_close_for_silence
from triage.digest.contents import Need, PendingIssue, RelatedIssue, Section
from triage.digest.handling import Handling
from triage.digest.planning import MOST_RELATED
from triage.github.lookups import Lookups
from triage.github.snapshot import Did
from triage.issue import Act, Box, Issue, Related, State, is_bot
from triage.pipeline import Verdict
from triage.plan import Reason
from triage.read.standing import is_in_a_queue, verdict_on
from triage.timeline.wait import answer_to

_DAY = timedelta(days=1)
_TIME_TO_REPLY = timedelta(days=2)
_ESCALATION_RULE = "5a"
_MOST_REASONS = 2  # of the classifier's, for one issue
_MOST_LABELS = 3  # that are proposed for one issue
_NAMES_A_VULNERABILITY = re.compile(r"secur|vulnerab|\bcve\b", re.I)  # as a label
_DELETED = "A person deleted the bot's request, so the reporter is no longer asked."
_SECTIONS = {Need.DUPLICATE: Section.DUPLICATES, Need.NO_REPLY: Section.NO_REPLY, Need.LABELS: Section.LABELS}

Needs = dict[Need, datetime]  # each with the time when it began


def shown_needs(handling: Handling, since: datetime) -> Needs:
    """What the issue waits for, as far as its labels and timeline tell. A maintainer's later act settles each."""
    issue, playbook, now = handling.issue, handling.config.playbook, handling.now
    needs = {}
    duty = handling.duty if handling.is_handled else None
    is_flagged = issue.has_label(playbook.labels.review) and not issue.closed
    if duty is Duty.APPEALED or (handling.reopening and is_flagged):
        needs[Need.APPEAL] = handling.reopening.at if handling.reopening else handling.timeline[-1].at
    # A first pass flags a grave issue even if it has an owner already, who needs no reminder.
    was_owned = issue.has_owner and handling.ledger.latest.get(playbook.labels.review) in handling.ledger.signing_here
    if is_flagged and not was_owned:
        needs[Need.REVIEW] = _labelled_at(handling, playbook.labels.review)
    wait = issue.history.wait
    if wait and duty is Duty.UNANSWERED and not may_close_for_silence(issue, playbook):
        needs[Need.UNANSWERED] = min(wait.since + timedelta(days=playbook.waiting.days), now)
    needs = {need: began for need, began in needs.items() if not handling.was_attended_after(began)}
    # This label is the release manager's own list, which other maintainers' work does not settle.
    if playbook.release and issue.has_label(playbook.release.label) and not issue.closed:
        needs[Need.RELEASE] = _labelled_at(handling, playbook.release.label)
    if issue.created_at and now - issue.created_at >= _TIME_TO_REPLY and _awaits_a_reply(handling, since):
        needs[Need.NO_REPLY] = issue.created_at
    return needs


def is_unattended(handling: Handling, since: datetime) -> bool:
    """Whether it is an open issue of the period that no maintainer has dealt with. Its plan may find it a need."""
    return _is_open_to_triage(handling, since) and not handling.maintainers_acts


def _is_open_to_triage(handling: Handling, since: datetime) -> bool:
    issue, playbook = handling.issue, handling.config.playbook
    is_settled = issue.closed or issue.locked or issue.is_planned or verdict_on(issue, playbook)
    is_triaged = playbook.labels.triaged in issue.peoples_labels  # our own does not show that anyone has looked
    is_elsewhere = is_triaged or is_in_a_queue(issue, playbook) or issue.history.state is State.WAITING
    return bool(issue.created_at and issue.created_at >= since and not (is_settled or is_elsewhere))


def _awaits_a_reply(handling: Handling, since: datetime) -> bool:
    """A label is enough to show that a report has been seen, but a question needs words."""
    issue, acts = handling.issue, handling.maintainers_acts
    is_question = "question" in map(handling.config.kind_of, issue.labels)
    is_answered = any(entry.did is Did.COMMENT for entry in acts) if is_question else bool(acts)
    return _is_an_outsiders(issue) and _is_open_to_triage(handling, since) and not is_answered


def _is_an_outsiders(issue: Issue) -> bool:
    return not (issue.by_maintainer or is_bot(issue.author))


@dataclass(frozen=True)
class Candidate:
    """An issue that may need a person, with its plan."""

    handling: Handling
    since: datetime  # an issue that was opened earlier is listed only for a flag, an appeal or a silent reporter
    verdict: Verdict
    lookups: Lookups
    withdrawn: Set[int]  # the issues that their own reporters have closed

    @property
    def _issue(self) -> Issue:
        return self.handling.issue

    @property
    def _config(self) -> Config:
        return self.handling.config

    @cached_property
    def needs(self) -> Needs:
        """What a person is needed for: what the issue itself shows, and what its plan finds."""
        shown = shown_needs(self.handling, self.since)
        if not is_unattended(self.handling, self.since):
            return shown
        is_unseen = not self.handling.flagged and not self._issue.has_or_lost_label(self._config.playbook.labels.review)
        found = {
            # A grave issue may lack the flag because it was too old for a sweep, or got its grave label from a form.
            Need.REVIEW: is_unseen and (self._escalations or self._grave_by_people),
            Need.DUPLICATE: self._originals,
            Need.LABELS: not shown and (self._labels or self._type),
        }
        opened = self._issue.created_at or self.handling.now
        return {need: opened for need, holds in found.items() if holds} | shown

    def rank(self) -> tuple[object, ...]:
        """In the first sections the gravest lead, and then the longest waiting. In the others the newest do."""
        section = list(Section).index(self._section)
        if self._section in _SECTIONS.values():
            return section, -self._issue.number
        is_confirmed = bool(self._grave_by_people) or self._is_vulnerability
        gravity = (self.verdict.plan.gravity or 0) if self._escalations else 0
        urgency = min(map(list(Need).index, self._sentences))
        # An old report that was never flagged has not been waiting for anyone, so of those the newest lead too.
        was_called_for = shown_needs(self.handling, self.since).keys() - {Need.NO_REPLY}
        waiting = (0, min(self.needs.values()).timestamp()) if was_called_for else (1, -self._issue.number)
        return section, not is_confirmed, not self._is_grave, -gravity, urgency, waiting

    def pending_issue(self) -> PendingIssue:
        issue, since = self._issue, min(self.needs.values())
        sentences = [self._confirmation, *(reason.text for reason in self._escalations), *self._sentences.values()]
        return PendingIssue(
            number=issue.number,
            title=issue.title,
            url=issue.url,
            section=self._section,
            why=" ".join(filter(None, sentences)),
            needs=tuple(self._sentences),
            grave=self._is_grave,
            gravity=self.verdict.plan.gravity,
            evidence=next((reason.evidence for reason in self._escalations), ""),
            since=since,
            age_days=round(max((self.handling.now - since) / _DAY, 0), 2),
            assignees=issue.assignees,
            labels=issue.labels,
            suggest_labels=self._labels,
            suggest_type=self._type,
            chances=self._chances(),
            accept=self._command_to_accept(),
            related=tuple(map(self._related, self.verdict.related[:MOST_RELATED])),
            boxes=tuple(self._boxes()),
            is_vulnerability=self._is_vulnerability,
        )

    @cached_property
    def _section(self) -> Section:
        if Need.REVIEW in self.needs and (self._is_grave or self._escalations):
            return Section.GRAVE
        return _SECTIONS.get(min(self.needs, key=list(Need).index), Section.DECISIONS)

    # What the bot proposes.

    def _boxes(self) -> Iterator[Box]:
        issue, review = self._issue, self._config.playbook.labels.review
        acts = [
            *((Act.DUPLICATE, str(number)) for number in self._originals),
            *((Act.LABEL, name) for name in self._labels),
            *([(Act.TYPE, self._type)] if self._type else []),
            *([(Act.UNLABEL, review)] if issue.has_label(review) else []),
        ]
        for act, value in () if issue.closed or issue.locked else acts:
            seen = self.handling.snapshot.times_changed(act, value)
            replaces = self._replaced if act is Act.LABEL and value in self._config.types else ()
            yield Box(number=issue.number, act=act, value=value, replaces=replaces, seen=seen)

    @cached_property
    def _originals(self) -> tuple[int, ...]:
        """The issues that it may be closed as a duplicate of. A reopened issue has none, since it is to stay open."""
        may_be_closed = _is_an_outsiders(self._issue) and not self._issue.history.reopened
        if not (may_be_closed and is_unattended(self.handling, self.since)):
            return ()
        listed = {other.number for other in self.verdict.related[:MOST_RELATED]} - self.withdrawn
        return tuple(number for number in self.verdict.plan.duplicates if number in listed)

    @cached_property
    def _labels(self) -> tuple[str, ...]:
        """The labels that the plan adds or suggests and the issue lacks, less what people have settled since."""
        issue, config, plan = self._issue, self._config, self.verdict.plan
        names = (name for name in (*plan.add_labels, *plan.suggest_labels) if name in config.proposable)
        dismissed = self.lookups.dismissed(issue.number)
        lacking = (name for name in names if not issue.has_or_lost_label(name) and name not in dismissed)
        usable = filter(self.lookups.usable_label, lacking)
        barred = [name for name in config.types if not may_suggest_type(name, issue, config, plan.scores.get(name, 0))]
        return tuple(name for name in usable if name not in barred)[:_MOST_LABELS]

    @cached_property
    def _replaced(self) -> tuple[str, ...]:
        """An issue has one type, so these labels make way for a suggested one."""
        return tuple(name for name in self._issue.labels if self._config.canonical(name) in self._config.types)

    @cached_property
    def _type(self) -> str | None:
        """GitHub's issue type, for an issue that has never had one."""
        likely = self.verdict.assessment and self.verdict.assessment.likely_type
        is_off = "issue_types" in self._config.playbook.off or self._issue.history.type_changed
        if not likely or is_off or self._issue.issue_type:
            return None
        is_contradicted = any(self._config.contradicts(name, likely.value) for name in self._issue.labels)
        return None if is_contradicted else likely.value

    def _chances(self) -> dict[str, float]:
        """What a rule demands, or only a label's name speaks for, has no percentage."""
        found, scores = self.verdict.assessment, self.verdict.plan.scores
        if found is None:
            return {}
        scored = (each.value for each in (*found.labels, *found.suggestions) if not each.because)
        chances = {name: scores[name] for name in scored if name in self._labels and name in scores}
        if self._type and found.likely_type:
            chances[f"type: {self._type}"] = found.likely_type.confidence
        return chances

    def _command_to_accept(self) -> str:
        issue = self._issue
        replaced = () if set(self._labels).isdisjoint(self._config.types) else self._replaced
        repository = issue.url.partition("://")[2].removeprefix("github.com/").rpartition("/issues/")[0]
        words = ["gh", "issue", "edit", str(issue.number), "--repo", repository]
        for option, names in (("--add-label", self._labels), ("--remove-label", replaced)):
            words += (word for name in names for word in (option, _as_one_value(name)))
        return shlex.join(words) if self._labels else ""

    def _related(self, other: Related) -> RelatedIssue:
        return RelatedIssue(
            number=other.number,
            title=other.title,
            url=f"{self._issue.url.rpartition('/')[0]}/{other.number}",
            closed=bool(other.closed),
            times_cited=other.times_cited,
            is_likely_duplicate=other.number in self.verdict.plan.duplicates,
        )

    # Why it needs a person.

    @property
    def _is_grave(self) -> bool:
        """A gravity that is enough for review may be well below a half, and that is not called grave."""
        reports_harm = self._escalations and self._reported_harms
        return bool(self._grave_labels or reports_harm or (self.verdict.plan.gravity or 0) > MORE_LIKELY_THAN_NOT)

    @property
    def _is_vulnerability(self) -> bool:
        is_labelled_so = any(map(_NAMES_A_VULNERABILITY.search, self._issue.labels))
        return Severity.VULNERABILITY in self._reported_harms or is_labelled_so

    @cached_property
    def _grave_labels(self) -> list[str]:
        return [name for name in self._issue.labels if matches(name, self._config.playbook.labels.grave)]

    @cached_property
    def _grave_by_people(self) -> list[str]:
        return [name for name in self._grave_labels if name not in self._issue.history.automated_labels]

    @cached_property
    def _escalations(self) -> list[Reason]:
        """Once a person has found the issue grave, a guess that they would is left out."""
        reasons = [reason for reason in self.verdict.plan.reasons if reason.rule == _ESCALATION_RULE]
        return [] if self._grave_by_people and not self._reported_harms else reasons[:_MOST_REASONS]

    @cached_property
    def _reported_harms(self) -> list[Severity]:
        found = self.verdict.assessment.severity if self.verdict.assessment else {}
        least = self._config.playbook.certainty.finding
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
            how = "the reporter replied" if self._issue.closed else "it was reopened"
            found[Need.APPEAL] = f"The bot's close is appealed: {how}."
        if Need.UNANSWERED in self.needs:
            wait = self._issue.history.wait
            found[Need.UNANSWERED] = _silence(wait.since) if wait and not wait.deleted else _DELETED
        if Need.REVIEW in self.needs and not found:
            need, sentence = self._why_flagged()
            found[need] = sentence
        if Need.RELEASE in self.needs:
            found[Need.RELEASE] = "It is flagged for the release manager."
        if Need.DUPLICATE in self.needs:
            found[Need.DUPLICATE] = "It is likely a duplicate."
        if Need.NO_REPLY in self.needs and not found:
            found[Need.NO_REPLY] = "No maintainer has replied."
        if Need.LABELS in self.needs and not found:
            found[Need.LABELS] = "The bot has labels to suggest."
        return found

    def _why_flagged(self) -> tuple[Need, str]:
        handling, review = self.handling, self._config.playbook.labels.review
        if not self._issue.has_label(review):
            return Need.REVIEW, ""
        if review not in handling.ledger.our_labels:
            flags = [entry for entry in handling.timeline if entry.is_about(review)]
            who = "Another bot" if flags and is_bot(flags[-1].actor) else "A person"
            return Need.REVIEW, f"{who} flagged it for review."
        if transfer := self._refused_transfer():
            return Need.TRANSFER, f"The transfer to {transfer} was refused, so a person has to move it."
        for request in reversed(handling.ledger.passes):
            if request.plan.asks and review not in request.plan.labels:
                if answer_to(handling.ledger, request) is None:
                    return Need.UNANSWERED, _silence(request.at)
                return Need.REVIEW, "The reporter answered the bot's request, and a person has to judge the answer."
        if self._grave_labels or self._escalations:
            return Need.REVIEW, ""
        doubts = [reason.text for reason in self.verdict.plan.reasons if review in reason.labels]
        return Need.REVIEW, " ".join(doubts[:_MOST_REASONS]) or "The bot flagged it for review."

    def _refused_transfer(self) -> str | None:
        """Where the bot meant to move the issue. Before a transfer it adds no label but its signature."""
        handling = self.handling
        if named := [each.plan.transfer_to for each in handling.ledger.passes if each.plan.transfer_to]:
            return named[-1]
        if handling.added or handling.our_comments:
            return None
        was_tried = len(handling.ledger.signing_here) == 1
        return self.verdict.plan.transfer_to or ("another repository" if was_tried else None)


def _silence(asked_at: datetime) -> str:
    """The sentence for an unanswered request. With an age in place of its date, the queue would change daily."""
    return f"The reporter has not answered the bot's request of {asked_at.day} {asked_at:%B %Y}."


def _as_one_value(label: str) -> str:
    """`gh` reads a label option as a line of CSV."""
    return '"{}"'.format(label.replace('"', '""')) if "," in label or '"' in label else label


def _labelled_at(handling: Handling, label: str) -> datetime:
    moments = [entry.at for entry in handling.timeline if entry.did is Did.LABEL and entry.is_about(label)]
    return moments[-1] if moments else handling.issue.created_at or handling.now
