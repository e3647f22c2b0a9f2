"""Finds and writes the queue's issue, and marks the writes that carry out its ticks."""

from collections.abc import Sequence

from triage.apply.kinds.comment import RewriteMarker
from triage.apply.kinds.fields import AddLabels, RemoveLabel
from triage.apply.label_setup import create_label
from triage.apply.write import Planned, Write
from triage.config.labels import Label, tick_label
from triage.github import queries
from triage.github.repository import Repository
from triage.issue import QUEUE_OPENING, QUEUE_TITLE
from triage.timeline.ledger import ONE_TICK
from triage.timeline.queue import Queue

_TICK_LABEL_DESCRIPTION = (
    "On an issue only while a maintainer's tick is carried out. Keep it: the bot reads its history."
)


def find_queue(repository: Repository) -> Queue | None:
    """The queue among the issues that our account has opened. A closed one counts, since it turns the queue off."""
    for page in repository.issue_pages(queries.OPENED_BY, author=repository.viewer):
        alike = (node for node in page["nodes"] if QUEUE_OPENING in node["body"] or node["title"] == QUEUE_TITLE)
        for node in sorted(alike, key=lambda node: node["closed"]):
            queue = Queue(repository.snapshot(node["number"]))
            # Someone may have deleted our hidden line. But whoever shares our account may also have used that title.
            if QUEUE_OPENING in node["body"] or queue.has_our_text:
                return queue
    return None


def write_queue(repository: Repository, queue: Queue | None, body: str) -> int:
    """Open the queue, or bring it up to date if it is not. Returns its number."""
    path = f"{repository.path}/issues"
    if queue is None:
        return int(repository.client.write("POST", path, {"title": QUEUE_TITLE, "body": body})["number"])
    if rewritten := queue.rewritten(body):
        repository.client.write("PATCH", f"{path}/{queue.snapshot.issue.number}", {"body": rewritten})
    return queue.snapshot.issue.number


def as_a_maintainers(writes: Sequence[Write], planned: Planned) -> list[Write]:
    """Put the tick label on before the writes, and take it off after them.

    They come from our account. By that label, later runs and learning know them for a person's decision.
    """
    sign, lookups = tick_label(planned.ledger.config.playbook.labels.signature), planned.lookups
    acts = [write for write in writes if not isinstance(write, RewriteMarker)]  # a marker would claim them as ours
    if planned.snapshot.issue.has_label(sign):  # an earlier run was cut off
        put_on = [entry.at for entry in planned.snapshot.timeline if entry.is_about(sign)]
        # The label vouches only for what follows it within `ONE_TICK`, so an old one is put on afresh.
        is_old = put_on and lookups.repository.client.server_time - put_on[-1] > ONE_TICK / 2
        renewal = [RemoveLabel(label=sign), AddLabels(labels=(sign,))] if acts and is_old else []
        return [*renewal, *acts, RemoveLabel(label=sign)]
    if acts and not lookups.usable_label(sign):
        create_label(lookups, Label(name=sign, description=_TICK_LABEL_DESCRIPTION))
    return [AddLabels(labels=(sign,)), *acts, RemoveLabel(label=sign)] if acts else []
