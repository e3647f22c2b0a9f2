"""Steps 2 and 3: sends an issue to the repository and the team that it belongs to."""

from dataclasses import replace

from triage.assessment import Kind
from triage.config.playbook import Distributed
from triage.decide.case import Case
from triage.decide.draft import Draft
from triage.decide.escalation import SEVERITY_IN_WORDS, flag_for_review
from triage.decide.labelling import chosen_labels, why_chosen
from triage.support.names import same_name


def transfer(case: Case, draft: Draft) -> Draft:
    """Transfer an issue that surely belongs to another repository, and otherwise ask a person (2)."""
    home, targets = case.assessment.transfer, case.playbook.transfer.targets
    if home is None or not targets or not case.holds(home) or case.issue.history.transferred_in:
        return draft
    target = next((name for name in targets if same_name(name, home.value)), None)
    evidence = f"{home.value}: {home.evidence}" if target is None else home.evidence
    place = target or "another repository"
    if home.confidence < case.playbook.certainty.transfer or draft.needs_review or draft.in_doubt:
        return draft.doubt(f"The issue may belong to {place}.", evidence)
    if not case.may_close_or_transfer:
        return draft.doubt(f"The issue seems to belong to {place}, but only a person may move it.", evidence, "A11")
    draft = draft.handed_over()
    if target is None:
        text = "The issue belongs to a repository that `transfer.targets` does not list."
        return draft.review("2", text, evidence).stop()
    return replace(draft.note("2", f"The issue belongs to {target}.", evidence), transfer_to=target).stop()


def uncertain_queue(case: Case, draft: Draft) -> Draft:
    """Ask a person when the queue is uncertain, so that no later step relies on it (A8)."""
    if case.queue_is_certain:
        return draft
    likeliest = f"`{case.queue}`" if case.queue else "the general queue"
    text = f"It is unclear which team should take the issue; the likeliest is {likeliest}."
    return draft.doubt(text, case.assessment.queue.evidence)


def compiler_queue(case: Case, draft: Draft) -> Draft:
    """Add the compiler's queue (2.5a), and the distributed team's too when the fix may span both (3c)."""
    if case.queue is None or not (case.in_compiler_queue and case.queue_is_certain):
        return draft
    draft = draft.label("2.5a", "The issue is about the compiler.", case.queue, case.assessment.queue.evidence)
    distributed, collective = case.playbook.distributed, case.assessment.compiled_collective
    if distributed is None or draft.in_doubt or not case.holds(collective):
        return draft
    return draft.label("3c", "The compiler mishandles a distributed operation.", distributed.queue, collective.evidence)


def redirect(case: Case, draft: Draft) -> Draft:
    """Hand the issue to the team whose queue it is in, and stop (3a)."""
    if case.queue is None or case.in_compiler_queue or draft.in_doubt:
        return draft
    text = f"The team behind `{case.queue}` takes the issue from here."
    draft = draft.handed_over().label("3a", text, case.queue, case.assessment.queue.evidence)
    return distributed_triage(case, replace(draft, redirected=True)).stop()


def distributed_triage(case: Case, draft: Draft) -> Draft:
    """Add the distributed team's sub-queue and modules (3d). Step 7 settles whether the issue is `triaged`."""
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
        draft = draft.review("3d", "None of the distributed team's modules is likely enough to add.")
    for harm, finding in case.severity.items():
        if harm not in case.escalations:  # this team also flags hangs and corrupted checkpoints
            draft = draft.review("3d", f"The issue reports {SEVERITY_IN_WORDS[harm]}.", finding.evidence)
    return flag_for_review(case, draft) if draft.redirected else draft  # a redirect skips the later steps


def _distributed_labels(case: Case, draft: Draft, settings: Distributed) -> Draft:
    allowed = {*settings.modules, *(settings.request_labels if case.kind is Kind.FEATURE else ())}
    for label in chosen_labels(case):
        name = settings.types.get(label.value, label.value) if draft.redirected else label.value
        if name in allowed and case.config.label(name):
            draft = draft.label("3d", why_chosen(case, label), name, label.evidence)
    return draft
