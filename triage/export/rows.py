"""What an export asks GitHub about each issue, and the row that it makes of the answer."""

import re
from datetime import timedelta
from typing import Any

from triage.config import Config
from triage.export.file import ExportRow
from triage.github.repository import Repository
from triage.github.snapshot import TYPE_CHANGES, Did, Snapshot, login_of, snapshot_from_graphql
from triage.issue import Fate, is_bot
from triage.read.history import FORMAT_VERSION
from triage.read.parts import without_subscribers
from triage.support.names import ByName, Names
from triage.timeline.ledger import Ledger, Strangers

ISSUES_A_PAGE = 35  # with four lists in each issue, such a page still costs one point of the hourly limit
_TIME_TO_OBEY = timedelta(minutes=5)  # for a bot to carry out a command
_MOMENT_OF_CLOSING = timedelta(minutes=2)  # a label that goes on this shortly before a close belongs to it

# Without `$whole` it lists only numbers, which is how the export steps over an issue that GitHub cannot serve.
EXPORT_QUERY = """query Export(
  $owner: String!, $name: String!, $first: Int!, $after: String, $since: DateTime, $direction: OrderDirection!,
  $whole: Boolean!
) {
  repository(owner: $owner, name: $name) {
    all: issues(first: 1) { totalCount }
    issues(
      first: $first, after: $after, filterBy: {since: $since}, orderBy: {field: UPDATED_AT, direction: $direction}
    ) {
      totalCount pageInfo { hasNextPage endCursor } nodes { number ...Exported @include(if: $whole) }
    }
  }
}
fragment Exported on Issue {
  id title body state locked createdAt updatedAt closedAt author { ...Who } authorAssociation issueType { name }
  duplicateOf { ...Place }
  labels(first: 100) { nodes { name } }
  assignees(first: 10) { nodes { login } }
  comments(first: 100) { totalCount nodes { __typename createdAt author { ...Who } authorAssociation body } }
  timelineItems(last: 100, itemTypes: [
    LABELED_EVENT, UNLABELED_EVENT, ASSIGNED_EVENT, ISSUE_TYPE_ADDED_EVENT, ISSUE_TYPE_CHANGED_EVENT,
    ISSUE_TYPE_REMOVED_EVENT, MARKED_AS_DUPLICATE_EVENT, UNMARKED_AS_DUPLICATE_EVENT, REOPENED_EVENT,
    RENAMED_TITLE_EVENT, CLOSED_EVENT
  ]) { nodes {
    __typename
    ... on LabeledEvent { createdAt actor { ...Who } label { name } }
    ... on UnlabeledEvent { createdAt actor { ...Who } label { name } }
    ... on AssignedEvent { actor { ...Who } assignee { ...Who } }
    ... on IssueTypeAddedEvent { createdAt actor { ...Who } issueType { name } }
    ... on IssueTypeChangedEvent { createdAt actor { ...Who } prevIssueType { name } }
    ... on IssueTypeRemovedEvent { createdAt actor { ...Who } issueType { name } }
    ... on MarkedAsDuplicateEvent { createdAt canonical { ...Place } duplicate { ...Place } }
    ... on UnmarkedAsDuplicateEvent { createdAt duplicate { ...Place } }
    ... on ClosedEvent { actor { ...Who } closer { __typename } }
    ... on ReopenedEvent { createdAt }
    ... on RenamedTitleEvent { previousTitle }
  } }
}
fragment Who on Actor { __typename login }
fragment Place on Issue { number repository { nameWithOwner } }"""

_BOT_COMMAND = re.compile(
    r"^[ \t]*(?:/(?:remove-)?"
    r"(?:area|assign|cc|committee|component|kind|labels?|lifecycle|milestone|priority|sig|triage|wg)"
    r"|@[\w-]{0,39}bot(?:\[bot\])?:?[ \t]+(?:modify[ \t]+|add[ \t]+)?(?:labels?:?|claim|prioritize|ping))"
    r"(?=\s|\Z)[^\n]*\n?",
    re.IGNORECASE | re.MULTILINE,
)
# A statement at the start of a line or a sentence. "Possibly a duplicate of #7" and "Duplicate of #7?" are not one.
_DUPLICATE_OF = re.compile(
    r"(?:^|[.!] )(?:(?:closing|closed|closing this|this is|it is|it's)(?: as)?(?: an?)? )?dup(?:licate|e)? of:? "
    r"(?:https?://[^/\s]+/)?(?P<repository>[\w.-]+/[\w.-]+)?(?:#|/issues/)(?P<number>\d{1,9})\b(?![^\n.]*\?)",
    re.IGNORECASE | re.MULTILINE,
)

Node = dict[str, Any]


def without_giveaways(body: str) -> str:
    """Remove the text that names an issue's labels: subscribers that a bot appended, and commands to bots."""
    return _BOT_COMMAND.sub("", without_subscribers(body))


def row_from_graphql(node: Node, repository: Repository, config: Config) -> ExportRow:
    """What people decided is kept apart from what a bot did, so that the bot never learns from itself."""
    label_events = _events(node, "LabeledEvent", "UnlabeledEvent")
    entries = [*node["comments"]["nodes"], *label_events, *_events(node, *TYPE_CHANGES)]
    snapshot = snapshot_from_graphql(node | {"timelineItems": {"nodes": entries}})
    issue, ledger = snapshot.issue, Ledger(snapshot, config, repository.name, Strangers())
    spelling = ByName({event["label"]["name"]: event["label"]["name"] for event in label_events})
    opening = {entry.label for entry in snapshot.opening_labellings}
    automated = ledger.automated_labels - ledger.our_labels - opening - _ordered_by_people(snapshot)
    by_bots = automated | ledger.our_labels
    renamings = _events(node, "RenamedTitleEvent")
    return ExportRow.model_validate(
        {
            "format_version": FORMAT_VERSION,
            "repository": repository.name,
            "number": issue.number,
            "updated_at": node["updatedAt"],
            "created_at": node["createdAt"],
            "closed_at": node["closedAt"] if issue.closed else None,
            "state": "closed" if issue.closed else "open",
            "lapsed": _has_lapsed(node, snapshot),
            "author": issue.author,
            "author_association": node["authorAssociation"],
            "title": issue.title,
            "opening_title": renamings[0]["previousTitle"] if renamings else None,
            "body": without_giveaways(issue.body),
            "labels": [name for name in issue.labels if name not in by_bots],
            "opening_labels": sorted(spelling[name] for name in opening),
            "automated_labels": [name for name in issue.labels if name in automated],
            "bot_labels": [name for name in issue.labels if name in ledger.our_labels],
            "removed_labels": sorted(spelling[name] for name in ledger.removed_labels if not issue.has_label(name)),
            "label_fates": _label_fates(ledger),
            "assignees": _assigned_by_people(node),
            **_issue_types(node, ledger),
            "duplicate_of": _original(node, repository),
            "cited": snapshot.citations(repository.name),
        }
    )


def _has_lapsed(node: Node, snapshot: Snapshot) -> bool:
    """Whether it was closed with no maintainer's say: by an outside reporter, or by a bot that merged no fix."""
    issue, closes = snapshot.issue, _events(node, "ClosedEvent")
    if not (issue.closed and issue.closed_at and closes) or closes[-1]["closer"]:
        return False
    actor = login_of(closes[-1]["actor"])
    if not is_bot(actor):
        return bool(actor) and actor == issue.author and not issue.by_maintainer
    # A bot that marks a duplicate, or closes just after a maintainer's comment, carries out their decision.
    theirs = (entry.at for entry in snapshot.timeline if entry.by_member and not is_bot(entry.actor))
    is_ordered = any(timedelta() <= issue.closed_at - moment <= _TIME_TO_OBEY for moment in theirs)
    return not (is_ordered or node["duplicateOf"])


def _label_fates(ledger: Ledger) -> dict[str, Fate]:
    """Say for each label whether it came off, came off after the reporter answered, or went on as the issue closed.

    The bot's own labellings are left out: taking one off corrects the bot, and does not show what the label is for.
    """
    snapshot, issue, fates = ledger.snapshot, ledger.snapshot.issue, {}
    opening = snapshot.opening_labellings
    answered: set[str] = set()  # the labels that were on when the reporter wrote the latest comment
    labels_on: set[str] = set()
    for entry in snapshot.timeline:
        if entry.did is Did.COMMENT and not is_bot(entry.actor):
            answered = set(labels_on) if entry.actor == issue.author else set()
        elif entry.did is Did.UNLABEL:
            labels_on.discard(entry.label)
            fates[entry.label] = Fate.ANSWERED if entry.label in answered else Fate.CAME_OFF
        elif entry.did is Did.LABEL and entry not in opening:
            labels_on.add(entry.label)
            if issue.closed and issue.closed_at and entry.at >= issue.closed_at - _MOMENT_OF_CLOSING:
                fates[entry.label] = Fate.ADDED_AT_CLOSE
    ours = {entry.label for entry in ledger.ours if entry.did is Did.LABEL} - {ledger.waiting_label}
    ours |= Names(ledger.config.playbook.passing_labels)
    return {label: fate for label, fate in fates.items() if label not in ours}


def _ordered_by_people(snapshot: Snapshot) -> set[str]:
    """The labels that a bot added just after a person's command to it, such as `/area cli`. They are that person's."""
    commands = [entry.at for entry in snapshot.timeline if not is_bot(entry.actor) and _BOT_COMMAND.search(entry.body)]
    labellings = (entry for entry in snapshot.timeline if entry.did is Did.LABEL)
    return {entry.label for entry in labellings if any(at <= entry.at <= at + _TIME_TO_OBEY for at in commands)}


def _assigned_by_people(node: Node) -> list[str]:
    assigner = {
        event["assignee"]["login"]: event["actor"] for event in _events(node, "AssignedEvent") if event["assignee"]
    }
    logins = (assignee["login"] for assignee in node["assignees"]["nodes"] if assignee)
    return [login for login in logins if not is_bot(login_of(assigner.get(login)))]


def _issue_types(node: Node, ledger: Ledger) -> dict[str, str | None]:
    """The present type, under a key that says who set it; the first type; and a bot's type that a person undid."""
    present, changes, events = ledger.snapshot.issue.issue_type, ledger.did(*TYPE_CHANGES), _events(node, *TYPE_CHANGES)
    named = (event.get("prevIssueType") or event.get("issueType") for event in events)
    first = next((each["name"] for each in named if each), present)
    # A type that no event accounts for was there from the start.
    is_opening = not changes or changes[0].did is not Did.ADD_TYPE or ledger.snapshot.came_with_issue(changes[0])
    is_overruled = not is_opening and first != present and ledger.is_a_bots_type(changes[0])
    return {
        "issue_type": None if ledger.type_is_a_bots else present,
        "bot_type": present if ledger.type_is_a_bots else None,
        "opening_type": first if is_opening else None,
        "removed_type": first if is_overruled and not ledger.type_is_a_bots else None,
    }


def _original(node: Node, repository: Repository) -> int | None:
    """The issue of this repository that this one duplicates, by the latest mark or comment that still stands."""

    def number_here(issue: Node | None) -> int | None:
        return issue["number"] if issue and repository.is_named(issue["repository"]["nameWithOwner"]) else None

    findings: list[tuple[str, int | None]] = []  # each with its time; None takes the earlier ones back
    for comment in node["comments"]["nodes"] if node["state"] == "CLOSED" else ():
        said = comment and not is_bot(login_of(comment["author"])) and _DUPLICATE_OF.search(comment["body"])
        if said and repository.is_named(said["repository"] or repository.name):
            findings.append((comment["createdAt"], int(said["number"])))
    for event in _events(node, "MarkedAsDuplicateEvent", "UnmarkedAsDuplicateEvent", "ReopenedEvent"):
        # A mark shows on the original too, where it is about the other issue.
        if "duplicate" not in event or number_here(event["duplicate"]) == node["number"]:
            findings.append((event["createdAt"], number_here(event.get("canonical"))))
    findings.sort(key=lambda finding: finding[0])
    original = number_here(node["duplicateOf"]) or (findings[-1][1] if findings else None)
    return None if original == node["number"] else original


def _events(node: Node, *kinds: str) -> list[Node]:
    return [event for event in node["timelineItems"]["nodes"] if event and event["__typename"] in kinds]
