"""Fits a plan to what the repository and GitHub will take."""

from triage.config import Config
from triage.config.playbook import Downloads
from triage.errors import ConfigError
from triage.github.repository import Repository
from triage.issue import Issue
from triage.plan import Outcome, Plan, Reason
from triage.read.links import redact

LONGEST_BODY = 65_536
_SHORTER_NOTICES = ("[Link removed]", "…")


def lacking_essentials(repository: Repository, config: Config) -> list[str]:
    """Without these two, a run could neither mark its work nor hand an issue to a person."""
    names = config.playbook.labels
    return [name for name in (names.marker, names.review) if not repository.usable_label(name)]


def is_foreign(repository: Repository, config: Config) -> bool:
    """Whether the configuration was plainly made for another repository."""
    telling = config.areas or tuple(config.proposable)
    return bool(telling) and not any(map(repository.usable_label, telling))


def require_fit(repository: Repository, config: Config, writing: bool) -> None:
    create = f"`triage doctor {repository.name} --create-labels`"
    if is_foreign(repository, config):
        raise ConfigError(
            f"The labels of {repository.name} do not fit the configuration for {config.playbook.project.name}. "
            f"Make a configuration for it with `triage init`, or create this one's labels with {create}."
        )
    if writing and (lacking := lacking_essentials(repository, config)):
        raise ConfigError(f"{repository.name} has no usable label {' or '.join(map(repr, lacking))}. Run {create}.")


def fit_plan(plan: Plan, issue: Issue, repository: Repository, config: Config) -> tuple[Plan, list[str]]:
    """The plan in the repository's spelling, and the labels that had to be left out."""
    names = config.playbook.labels
    dropped = [name for name in plan.add_labels if not repository.usable_label(name)]
    dropped = [name for name in dropped if name not in (names.marker, names.review)]  # a dry run may lack these
    if dropped:
        plan = without_labels(plan, dropped, "A1", f"The repository has no usable label {', '.join(dropped)}.")
        has_area = any(map(config.is_area, (*plan.add_labels, *issue.labels)))
        lost_its_place = any(map(config.queue_of, dropped)) or (any(map(config.is_area, dropped)) and not has_area)
        if lost_its_place and not (plan.close or plan.transfer_to):
            plan = flagged(plan, issue, config, "A8", "Without that label it has no place, so a person decides.")
        elif names.triaged in dropped and plan.outcome is Outcome.TRIAGED:
            plan = plan.model_copy(update={"outcome": Outcome.LABELLED})
        if not plan.model_copy(update={"add_labels": tuple(set(plan.add_labels) - {names.marker})}).changes_issue:
            plan = abandoned(plan, "6", "Nothing is left to change.")
    update: dict[str, object] = {"add_labels": tuple(repository.usable_label(name) or name for name in plan.add_labels)}
    if plan.new_body is not None and len(plan.new_body) > LONGEST_BODY:
        update["new_body"] = redacted(issue.body, config.playbook.downloads)
    return plan.model_copy(update=update), dropped


def redacted(body: str, settings: Downloads) -> str:
    """The notice is longer than some links, so a body near GitHub's limit gets a shorter one."""
    for notice in (settings.notice, *_SHORTER_NOTICES):
        result = redact(body, settings.model_copy(update={"notice": notice}))
        if len(result) <= LONGEST_BODY:
            break
    return result


def without_labels(plan: Plan, names: list[str], rule: str, why: str) -> Plan:
    unwanted = set(map(str.casefold, names))

    def kept(labels: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in labels if name.casefold() not in unwanted)

    reasons = [
        reason.model_copy(update={"labels": kept(reason.labels)})
        for reason in plan.reasons
        if kept(reason.labels) or not reason.labels
    ]
    update = {"add_labels": kept(plan.add_labels), "reasons": (*reasons, Reason(rule=rule, text=why))}
    return plan.model_copy(update=update)


def flagged(plan: Plan, issue: Issue, config: Config, rule: str, why: str) -> Plan:
    """The plan with the review label in place of closing, transferring or `triaged`."""
    names = config.playbook.labels
    plan = without_labels(plan, [names.triaged] if names.triaged else [], rule, why)
    present = {*map(str.casefold, (*issue.labels, *plan.add_labels)), *issue.history.removed_labels}
    review = () if names.review.casefold() in present else (names.review,)
    return plan.model_copy(
        update={
            "outcome": plan.outcome if plan.outcome is Outcome.WAITING else Outcome.REVIEW,
            "add_labels": (*review, *plan.add_labels),
            "close": False,
            "transfer_to": None,
            "reasons": (*plan.reasons[:-1], Reason(rule=rule, text=why, labels=review)),
        }
    )


def abandoned(plan: Plan, rule: str, why: str) -> Plan:
    """What is left of a plan that is not carried out."""
    notes = [reason for reason in plan.reasons if reason.rule == "A1"]
    reasons = (*notes, Reason(rule=rule, text=why))
    return Plan(number=plan.number, outcome=Outcome.SKIPPED, scores=plan.scores, related=plan.related, reasons=reasons)
