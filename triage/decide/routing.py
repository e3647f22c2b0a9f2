"""Steps 2 to 3: which repository, and which team?"""

from dataclasses import replace

from triage.assessment import Kind
from triage.config.playbook import Distributed
from triage.decide.case import Case
from triage.decide.draft import Draft
from triage.decide.labelling import chosen_labels


def transfer(case: Case, draft: Draft) -> Draft:
    """2."""
    home, targets = case.assessment.transfer, case.playbook.transfer.targets
    if home is None or not targets or not case.holds(home) or case.issue.history.transferred_in:
        return draft
    target = next((name for name in targets if name.casefold() == home.value.casefold()), None)
    evidence = f"{home.value}: {home.evidence}" if target is None else home.evidence
    if home.confidence < case.playbook.certainty.transfer or draft.needs_review:
        return draft.doubt(f"It may belong to {target or 'another repository'}.", evidence)
    if not case.may_remove:
        return draft.doubt(
            f"It seems to belong to {target or 'another repository'}; a person decides.", evidence, "A11"
        )
    draft = draft.without("1.6b")
    if target is None:
        return draft.review("2", "It belongs to a repository that is not a listed target.", evidence).stop()
    return replace(draft.note("2", f"It belongs to {target}.", evidence), transfer_to=target).stop()


def uncertain_queue(case: Case, draft: Draft) -> Draft:
    """A8, before 2.5 and 3 rely on the queue."""
    if case.queue_is_certain:
        return draft
    likeliest = case.queue or "the general queue"
    return draft.doubt(f"Its queue is uncertain; the likeliest is {likeliest}.", case.assessment.queue.evidence)


def compiler_queue(case: Case, draft: Draft) -> Draft:
    """2.5a, and 3c."""
    if case.queue is None or not (case.in_compiler_queue and case.queue_is_certain):
        return draft
    draft = draft.label("2.5a", "It is about the compiler.", case.queue, case.assessment.queue.evidence)
    distributed, collective = case.playbook.distributed, case.assessment.compiled_collective
    if distributed is None or draft.in_doubt or not case.holds(collective):
        return draft
    return draft.label("3c", "The compiler mishandles a distributed operation.", distributed.queue, collective.evidence)


def redirect(case: Case, draft: Draft) -> Draft:
    """3a."""
    if case.queue is None or case.in_compiler_queue or draft.in_doubt:
        return draft
    draft = draft.without("1.6b", "W1", "W2").label(
        "3a", "That team takes it from here.", case.queue, case.assessment.queue.evidence
    )
    return distributed_triage(case, replace(draft, redirected=True)).stop()


def distributed_triage(case: Case, draft: Draft) -> Draft:
    """3d. Whether it earns `triaged` is settled in step 7."""
    settings = case.playbook.distributed
    if settings is None or not settings.second_level or settings.queue not in draft.labels:
        return draft
    named = case.assessment.sub_queue
    sub_queue = case.config.canonical(named.value) if named else None
    if named and sub_queue and sub_queue in settings.sub_queues and named.confidence >= case.playbook.certainty.queue:
        text, evidence = f"Within the distributed team, it belongs to `{sub_queue}`.", named.evidence
    else:
        sub_queue = settings.default
        text, evidence = f"`{sub_queue}` is the sub-queue for unclear cases.", ""
        draft = draft.review("3d", "It is unclear which of the distributed team's sub-queues fits.")
    if case.config.label(sub_queue):  # a label that labels.json lacks is never applied
        draft = draft.label("3d", text, case.config.canonical(sub_queue), evidence)
    draft = _distributed_labels(case, draft, settings)
    has_module = any(module in draft.labels or case.issue.has_label(module) for module in settings.modules)
    if sub_queue == settings.default and not has_module:
        draft = draft.review("3d", "No distributed module is clear.")
    for criterion, finding in case.severity.items():
        draft = draft.review("3d", f"It reports: {criterion.replace('_', ' ')}.", finding.evidence)
    return draft


def _distributed_labels(case: Case, draft: Draft, settings: Distributed) -> Draft:
    allowed = {*settings.modules, *(settings.request_labels if case.kind is Kind.FEATURE else ())}
    for label in chosen_labels(case):
        name = settings.types.get(label.value, label.value) if draft.redirected else label.value
        if name in allowed:
            draft = draft.label("3d", f"It fits ({label.confidence:.0%}).", name, label.evidence)
    return draft
