"""Judges each write that reaches the fake GitHub by what the bot could have known when it sent it."""

import copy
from collections import Counter
from urllib.parse import unquote

from tests.live.harness import LINK, scripted_word
from triage.timeline.marker import read_marker, visible_text

PEOPLE = ("reporter", "maintainer", "insider")
MAINTAINERS = ("maintainer", "insider")


class Referee:
    """Only a change within the one round trip between a look at the issue and the next request is excused."""

    def __init__(self, github):
        self.issue, self.is_undoing, self.fouls, self.writes = None, False, [], Counter()
        self._just_seen, self.has_undone = None, False
        github.before_request.append(self._judge)
        github.after_request.append(self._note_look)
        github.clock.during_wait.append(self._forget_look)

    def _note_look(self, request):
        is_look = "issue(number: $number) { ...Snapshot }" in str(request.body) or request.path.endswith(
            f"/issues/{self.issue.number}"
        )
        self._just_seen = None
        if is_look and request.status == 200 and not request.is_write:
            self._just_seen = copy.deepcopy(self.issue, {id(self.issue.repository): self.issue.repository})

    def _forget_look(self, _seconds):
        self._just_seen = None

    def _judge(self, request):
        if request.is_write and "/pytorch/labels" not in request.path:
            kind, issue = _kind(request), self._just_seen or self.issue
            self.writes[kind] += 1
            fouls = (_fouls_of_undo if self.is_undoing else _fouls_of_run)(kind, request, issue)
            self.fouls += [f"{kind}: {foul}" for foul, happened in fouls.items() if happened]


def _kind(request):
    fields, removes = request.body or {}, request.method == "DELETE"
    if request.method == "PATCH" and "/comments" in request.path:
        return "note"
    for part, kinds in {"/labels": ("label", "unlabel"), "/comments": ("comment", "delete comment")}.items():
        if part in request.path:
            return kinds[removes]
    if "assignees" in fields:
        return "unassign" if removes else "assign"
    if "state" in fields:
        return "close" if fields["state"] == "closed" else "reopen"
    return "transfer" if "query" in fields else "edit" if "body" in fields else "type"


def _last_is_a_persons(issue, *events, label=None):
    found = [item for item in issue.timeline if item.event in events and item.label == label]
    return bool(found) and found[-1].actor in PEOPLE


def _label_is_a_persons(issue, name):
    return _last_is_a_persons(issue, "labeled", "unlabeled", label=name)


def _fouls_of_run(kind, request, issue):
    fields = request.body or {}
    theirs = [item for item in issue.timeline if item.actor in PEOPLE]
    acts = {item.event for item in theirs}
    routing = [name for name in issue.labels if name.startswith("oncall:") or name == "triaged"]
    has_maintainer = any(item.event == "commented" and item.actor in MAINTAINERS for item in theirs)
    word = scripted_word(issue.title, issue.body, [comment.body for comment in issue.comments])
    markers = [marker for comment in issue.comments if (marker := read_marker(comment.body, was_edited=True))]
    said = {template for marker in markers for template in marker.templates}
    posted = read_marker(fields["body"]) if kind == "comment" else None
    is_for_silence = "close_unanswered" in said
    is_known = "widget._core" in issue.body and fields.get("state_reason") == "duplicate"
    if _is_ordered(kind, request, issue, posted):
        return {
            "0, it is closed or locked": issue.locked or (issue.state == "closed" and kind not in ("reopen", "note"))
        }
    ours_deleted = [item for item in theirs if item.event == "comment_deleted" and item.body.startswith("<!--")]
    # Under a shared account, nothing tells our comment from another's if it is deleted before any other write.
    is_traceless = not any(item.label == "bot-triaged" for item in issue.timeline) and not markers
    editors = [revision.editor for revision in issue.revisions]
    link_is_back = any(
        after.editor == "maintainer"
        and LINK in after.body
        and LINK not in before.body
        and set(editors[:at]) - {*PEOPLE}
        for at, (before, after) in enumerate(zip(issue.revisions, issue.revisions[1:], strict=False), start=1)
    )
    return {
        "0, a person has routed it": any(_label_is_a_persons(issue, name) for name in routing),
        "0, it is closed or locked": issue.locked or (issue.state == "closed" and kind not in ("reopen", "note")),
        "A11, a maintainer has commented": has_maintainer and kind not in ("label", "unlabel", "reopen", "note"),
        "A4, a person took that label off": any(
            name not in issue.labels and _label_is_a_persons(issue, name) for name in fields.get("labels", ())
        ),
        "A4, that label is a person's": kind == "unlabel" and _label_is_a_persons(issue, _label_in(request)),
        "A4, a person has reopened it": kind == "close" and "reopened" in acts,
        "A4, a person has closed it": kind == "reopen" and _last_is_a_persons(issue, "closed"),
        "A4, a person has chosen the assignees": kind == "assign" and acts & {"assigned", "unassigned"},
        "A4, a person has chosen the type": kind == "type" and any(act.startswith("issue_type") for act in acts),
        "A4, a maintainer put the link back": kind == "edit" and link_is_back,
        "A4, the body has changed": kind == "edit" and not fields["body"].startswith(issue.body.partition(LINK)[0]),
        "A6, it has been said": posted
        and said.intersection(posted.templates) - {"closing_warning", "close_unanswered"},
        "A6, a person deleted our comment": posted and ours_deleted and not is_traceless and not posted.deadline,
        "A7, it is no longer a question": kind == "close"
        and not (word in ("question", "rounding") or is_for_silence or is_known),
        "W2, the reporter has answered": kind == "close" and is_for_silence and _is_answered(issue),
        "W2, no day was named": kind == "close" and is_for_silence and not any(each.deadline for each in markers),
        "A6, the words of our comment change": kind == "note"
        and not any(visible_text(each.body) == visible_text(fields["body"]) for each in issue.comments),
        "2, it no longer belongs elsewhere": kind == "transfer" and word != "vision",
    }


def _is_ordered(kind, request, issue, posted):
    """Whether the write is one that a maintainer's label or command calls for, under the harness's rules."""
    fields = request.body or {}
    given = {item.label or item.body for item in issue.timeline if item.actor in MAINTAINERS}
    labels = {*fields.get("labels", ()), *([_label_in(request)] if kind == "unlabel" else [])} - {"bot-triaged"}
    waits, is_duplicate = given & {"needs info", "needs reproduction"}, "/dup #1" in given
    if kind in ("label", "unlabel"):
        allowed = {"needs info", "triage review"} if waits else {"needs info"} if kind == "unlabel" else set()
        allowed |= {"module: linear algebra"} if "module: fft" in given else set()
        is_vetoed = any(name not in issue.labels and _label_is_a_persons(issue, name) for name in labels)
        return labels <= allowed and not is_vetoed and (labels or given)
    if kind == "close":
        return is_duplicate if fields["state_reason"] == "duplicate" else waits and not _is_answered(issue)
    if kind == "assign":
        return "module: fft" in given and not issue.assignees
    if kind == "comment":
        return (posted.orders and (waits or is_duplicate)) or (waits and posted.for_maintainer)
    return kind in ("note", "reopen") and (waits or "needs info" in issue.labels)


def _is_answered(issue):
    requests = (item for item in issue.comments if (marker := read_marker(item.body, True)) and marker.asks)
    labellings = (item for item in issue.timeline if item.event == "labeled" and item.label == "needs info")
    asked_at = max(item.at for item in (*requests, *labellings))
    edits = (revision.at for revision in issue.revisions if revision.editor == "reporter")
    return any(at >= asked_at for at in (*edits, *(item.at for item in issue.comments if item.actor == "reporter")))


def _fouls_of_undo(kind, request, issue):
    is_edited = bool(issue.revisions) and issue.revisions[-1].editor in PEOPLE
    return {
        "undo, that label is a person's": kind == "unlabel" and _label_is_a_persons(issue, _label_in(request)),
        "undo, a person has edited the body": kind == "edit" and is_edited,
        "undo, a person has closed or reopened it": kind in ("close", "reopen")
        and _last_is_a_persons(issue, "closed", "reopened"),
        "undo, a person has assigned them": kind == "unassign" and _last_is_a_persons(issue, "assigned"),
    }


def _label_in(request):
    return unquote(request.path.rpartition("/")[2])
