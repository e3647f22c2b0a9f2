"""What needs a person now, how the bot did and what to change. It reads GitHub, and changes nothing there."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta

from triage.apply.label_setup import essential_labels, require_labels
from triage.assemble import ClassifierSettings, choose_model
from triage.config import Config
from triage.decide import Duty
from triage.digest import figures
from triage.digest.advice import advise
from triage.digest.contents import Correction, Digest, Repeat
from triage.digest.handling import Handling
from triage.digest.pending import Candidate, is_unattended, shown_needs
from triage.digest.planning import Planner
from triage.digest.reading import read_bodies, read_issues
from triage.evaluate.shares import Share
from triage.github.lookups import Lookups
from triage.github.repository import Repository
from triage.github.snapshot import Snapshot
from triage.issue import State, is_bot
from triage.live.related import leaving_out_related_on_failure
from triage.pipeline import Verdict
from triage.read.standing import left_to_people, untouchable
from triage.support.errors import Warn, WarnOnce
from triage.timeline.queue import SameAs

__all__ = ["DEFAULT_DAYS", "Digest", "build_digest"]

DEFAULT_DAYS = 30
_OVERDUE = timedelta(days=1)  # a sweep has had its turn with a new issue by then
_LONGEST_WAIT = timedelta(minutes=10)  # for a rate limit; a longer one leaves the digest incomplete


def build_digest(
    repository: Repository,
    config: Config,
    days: int = DEFAULT_DAYS,
    settings: ClassifierSettings | None = None,
    same_as: SameAs | None = None,
) -> Digest:
    """The digest of the last `days`, or with 0, of the whole open backlog. The local model explains each issue.

    With `settings` that name a language model, that chooses the originals of the issues that `same_as` lacks.
    """
    warn, lookups = WarnOnce(messages=list(config.warnings)), Lookups(repository)
    repository.client.longest_wait = _LONGEST_WAIT
    lookups.look_up(essential_labels(config))
    require_labels(lookups, config, writing=False)
    settings = settings or ClassifierSettings("local")
    model = choose_model(config, settings.model_path, warn)
    config = model.config or config  # with the areas that the model has taken up

    since = _now(repository) - timedelta(days=days or DEFAULT_DAYS)
    snapshots, stopped = read_issues(repository, config.playbook, since, whole_backlog=not days)
    now = max([_now(repository), *(each.updated_at for each in snapshots)])  # this machine's clock may be slow
    lookups.roles |= _assumed_roles(snapshots, () if stopped else repository.assignable())
    issues = [Handling(each, config, repository.name, lookups, now=now) for each in snapshots]

    opened_since = since if days else datetime.min.replace(tzinfo=UTC)
    to_plan = [each for each in issues if is_unattended(each, opened_since) or shown_needs(each, opened_since)]
    bodies, stopped = ({}, stopped) if stopped else read_bodies(repository, [each.snapshot for each in to_plan])
    verdicts, answers = Planner(lookups, model, config, settings, warn).plan(to_plan, bodies, same_as or {}, now)
    planned = [(each, verdicts[each.issue.number]) for each in to_plan if each.issue.number in verdicts]
    withdrawn = {each.issue.number for each in issues if each.is_withdrawn}
    candidates = (Candidate(each, opened_since, verdict, lookups, withdrawn) for each, verdict in planned)
    most_urgent_first = sorted((each for each in candidates if each.needs), key=Candidate.rank)

    untouched = (each.issue.number for each, verdict in planned if _is_overdue(each, verdict, since))
    overdue = [number for number in untouched if number in bodies]  # a plan made without the body shows nothing
    if stopped:
        warn(f"The digest is incomplete, because not every issue could be read. {stopped}")
    elif withheld := len(to_plan) - len(bodies):
        warn(f"GitHub withheld the body of {withheld:,} of the issues that need a person.")
    if overdue:
        warn(
            f"The bot has left {len(overdue):,} of the new issues untouched for over a day, the latest being "
            f"#{overdue[-1]}. Check that its workflows are running."
        )

    url = snapshots[0].issue.url.rpartition("/issues/")[0] if snapshots else ""
    repeats = () if stopped else _repeats(snapshots, lookups, since, url, warn)
    handled = [each for each in issues if each.is_handled and each.at >= since]
    counted = [*handled, *figures.passed_over(issues, since)]
    labels = figures.by_label(counted)
    corrections = Counter(kind for each in handled for kind in each.corrections)
    return Digest(
        repository=repository.name,
        url=url,
        days=days,
        figures_days=days or DEFAULT_DAYS,
        since=since,
        until=now,
        complete=stopped is None,
        warnings=tuple(warn.messages),
        needs_person=tuple(each.pending_issue() for each in most_urgent_first),
        repeats=repeats,
        unknown_labels=figures.unknown_labels(issues, since),
        waiting_for_reporter=sum(map(_waits_for_reporter, issues)),
        unhandled=tuple(overdue),
        handled=len(handled),
        corrected=sum(bool(each.corrections) for each in handled),
        corrected_share=figures.corrected_share(handled),
        left_on=figures.left_on_share(counted),
        found=figures.found_share(counted, config),
        corrections={kind: corrections[kind] for kind in Correction},
        flagged=sum(each.flagged for each in handled),
        closed=sum(each.closed for each in handled),
        missed_grave=Share.of(each.missed_grave for each in handled if each.found_grave),
        time_to_first_label=figures.time_to_first_label(handled),
        labels=labels,
        weeks=figures.by_week(handled, since, now),
        mistakes=figures.mistakes(handled),
        advice=advise(counted, labels, config),
        requests=repository.requests,
        same_as=answers,
    )


def _now(repository: Repository) -> datetime:
    return repository.clock.now().astimezone(UTC).replace(microsecond=0)


def _assumed_roles(snapshots: Sequence[Snapshot], assignable: Iterable[str]) -> dict[str, bool]:
    """Tell who is a maintainer without a request for each person.

    Those are members, whoever has labelled another's issue, and whoever can be assigned, as a private member can.
    """
    acts = [(entry, each.issue.author) for each in snapshots for entry in each.timeline]
    maintainers = {entry.actor for entry, author in acts if entry.by_member or (entry.label and entry.actor != author)}
    known = {login: True for login in (*maintainers, *assignable) if login and not is_bot(login)}
    return {entry.actor: False for entry, _ in acts} | known


def _is_overdue(handling: Handling, verdict: Verdict, since: datetime) -> bool:
    """Whether the bot should have changed this new issue by now, which shows that it has stopped running."""
    opened = handling.issue.created_at
    if not (opened and since <= opened <= handling.now - _OVERDUE) or handling.is_handled or handling.ledger.undone:
        return False
    return handling.duty is Duty.FIRST_PASS and bool(verdict.plan.add_labels)


def _waits_for_reporter(handling: Handling) -> bool:
    issue, playbook = handling.issue, handling.config.playbook
    if not handling.our_comments or untouchable(issue) or left_to_people(issue, playbook):
        return False
    is_waiting = issue.history.state is State.WAITING and not issue.history.was_undone
    return is_waiting and handling.duty not in (Duty.ANSWERED, Duty.UNANSWERED)


def _repeats(
    snapshots: Sequence[Snapshot], lookups: Lookups, since: datetime, url: str, warn: Warn
) -> tuple[Repeat, ...]:
    """The issues that maintainers keep pointing to.

    Only those that GitHub shows now are named, since a title may have been deleted for what it disclosed.
    """
    reported = figures.reported_again(snapshots, lookups.repository.name, since)
    with leaving_out_related_on_failure(warn):
        lookups.look_up(issues=reported)
    return tuple(
        Repeat(number=number, title=issue.title, url=f"{url}/issues/{number}", closed=issue.closed, reports=reports)
        for number, reports in reported.items()
        if (issue := lookups.other_issues.get(number))
    )
