import gzip
import json

import pytest

from triage.issue import Comment, Issue
from triage.read.issues import read_issues
from triage.support.errors import InputError

RECORD = {"number": 5, "title": "Données", "body": "a\r\nb", "labels": ["module: nn"]}
ISSUE = Issue(number=5, title="Données", body="a\r\nb", labels=("module: nn",))
LINE = json.dumps(RECORD, ensure_ascii=False)


def read(tmp_path, content, name="issues.json"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_issues(tmp_path / name))


@pytest.mark.parametrize(
    "content",
    [
        f"{LINE}\n{LINE}",
        f"\r\n{LINE}\r\n\r\n{LINE}\r\n",
        f"\ufeff{LINE}\n\ufeff{LINE}",
        f"{LINE}\n{LINE}".encode("utf-16"),
        f"{LINE}\n{LINE}".encode("utf-16-le"),
        gzip.compress(f"{LINE}\n{LINE}".encode(), mtime=0),
        json.dumps([RECORD, RECORD], indent=2),
        json.dumps([RECORD]) + json.dumps([RECORD]),
        json.dumps({"total_count": 2, "items": [RECORD, RECORD]}),
        json.dumps({"action": "opened", "issue": RECORD}, indent=1) * 2,
        json.dumps([RECORD | {"labels": [{"name": "module: nn"}], "comments": 3}, RECORD | {"labels": "module: nn"}]),
        json.dumps([{key.upper(): value for key, value in RECORD.items()}, RECORD | {"number": "5"}]),
    ],
)
def test_files_as_people_save_them_give_the_same_issues(tmp_path, content):
    assert read(tmp_path, content) == [ISSUE, ISSUE]


def test_gh_output_keeps_state_and_comments(tmp_path):
    comment = {"author": {"login": "a-maintainer"}, "authorAssociation": "MEMBER", "body": "Looking."}
    record = {"title": "t", "body": None, "state": "CLOSED", "createdAt": "2026-01-02T03:04:05Z", "comments": [comment]}
    (issue,) = read(tmp_path, json.dumps(record))
    assert (issue.number, issue.body, issue.closed, issue.created_at.year) == (1, "", True, 2026)
    assert issue.comments == (Comment("a-maintainer", "Looking.", by_maintainer=True),)


def test_an_event_tells_of_transfers_and_pull_requests(tmp_path):
    events = [{"issue": RECORD, "changes": {"old_issue": {}}}, {"issue": RECORD | {"pull_request": {}}}]
    moved, pull = read(tmp_path, json.dumps([*events]))
    assert (moved.history.transferred_in, moved.is_pull_request, pull.is_pull_request) == (True, False, True)


@pytest.mark.parametrize(
    "content",
    [
        "\n# [JIT] A title\r\n\r\nThe body.\r\n",
        "[JIT] A title\n===\nThe body.",
        "---\ntitle: '[JIT] A title'\n---\nThe body.",
    ],
)
def test_markdown_takes_its_number_from_the_file_name(tmp_path, content):
    assert read(tmp_path, content, "12-a-bug.md") == [Issue(number=12, title="[JIT] A title", body="The body.")]


def test_half_a_surrogate_pair_is_ordinary_input(tmp_path):
    assert read(tmp_path, '{"title": "a\\ud83d"}')[0].title == "a\ufffd"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", r"issues\.json is empty"),
        (f'{LINE}\n\n{{"title": oops}}', "line 3, column 11: not valid JSON"),
        (f'[{LINE}, {{"body": "b"}}]', "line 1, item 2 is not an issue .title: Field required"),
        ('{"title": "t", "number": "x"}', "number: Input should be a valid integer"),
        ("[1]", "item 1 is not an issue"),
        ("[" * 100_000, "too deeply nested"),
        (json.dumps({"title": "t", "body": "x" * 1_000_001}), "limit of 1,000,000"),
        (LINE.encode("latin-1"), "Save it as UTF-8"),
        (gzip.compress(LINE.encode(), mtime=0)[:-9], "damaged gzip"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_bad_input_names_the_place_and_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*gone\.json"):
        list(read_issues(tmp_path / "gone.json"))


@pytest.mark.parametrize(
    "content",
    [
        "12\tOPEN\tA title\tbug\t2026-01-02T03:04:05Z\n",
        "\nShowing 1 of 1 open issue in octo/demo\n\nID   TITLE    LABELS  UPDATED\n",
        "#12  A title  bug  about 1 hour ago\n",
        "title:\tA title\nstate:\tOPEN\n",
    ],
)
def test_the_plain_text_of_gh_is_refused(tmp_path, content):
    with pytest.raises(InputError, match="--json number,title,body,labels"):
        read(tmp_path, content, "issues.txt")


@pytest.mark.parametrize("after", ["", "\n", f"\n{LINE}\n{LINE}\n"])
@pytest.mark.parametrize("before", [0, 1])
def test_a_record_cut_short_anywhere_is_blamed_on_its_own_line(tmp_path, before, after):
    for length in range(2, len(LINE)):
        with pytest.raises(InputError, match=f"line {before + 1}[:,]"):
            read(tmp_path, f"{LINE}\n" * before + LINE[:length] + after)


@pytest.mark.parametrize(
    "fields",
    [
        {"assignees": ["ann"], "issue_type": "Bug", "duplicate_of": 3},
        {"assignees": [{"login": "ann"}], "type": {"name": "Bug"}, "duplicate_of": "#3"},
        {"assignees": {"nodes": [{"login": "ann"}, None]}, "issueType": {"name": "Bug"}, "duplicateOf": {"number": 3}},
    ],
)
def test_assignees_type_and_duplicate_are_read_from_every_shape(tmp_path, fields):
    (issue,) = read(tmp_path, json.dumps(RECORD | fields))
    assert (issue.assignees, issue.issue_type, issue.duplicate_of) == (("ann",), "Bug", 3)


def test_odd_values_under_those_keys_do_not_spoil_a_file_that_used_to_open(tmp_path):
    assert read(tmp_path, json.dumps(RECORD | {"assignees": 2.5, "type": 1, "duplicate_of": []})) == [ISSUE]


@pytest.mark.parametrize(
    "author",
    [
        {"login": "Copilot", "type": "Bot"},
        {"login": "Copilot", "__typename": "Bot"},
        {"login": "app/Copilot", "is_bot": True},
        {"login": "Copilot[bot]", "type": "Bot"},
    ],
)
def test_an_account_of_type_bot_is_a_bot(tmp_path, author):
    (issue,) = read(tmp_path, json.dumps(RECORD | {"user": author, "comments": [{"author": author, "body": "b"}]}))
    assert (issue.author, issue.comments[0].by_bot) == ("Copilot[bot]", True)


@pytest.mark.parametrize(
    "record",
    [
        {"iid": 5, "id": 90210, "title": "Données", "description": "a\r\nb", "labels": ["module: nn"]},
        RECORD | {"body": None, "bodyText": "a\r\nb", "id": "I_kwDO"},
        RECORD | {"labels": {"edges": [{"node": {"name": "module: nn"}}]}},
        RECORD | {"description": "Something else", "closed": False, "status": "In Progress"},
    ],
)
def test_a_field_is_read_under_any_usual_name(tmp_path, record):
    assert read(tmp_path, json.dumps(record)) == [ISSUE]


@pytest.mark.parametrize("fields", [{"closed": True}, {"Status": "Done"}, {"closedAt": "2026-01-02T00:00:00Z"}])
def test_an_issue_is_closed_under_any_usual_name(tmp_path, fields):
    assert read(tmp_path, json.dumps(RECORD | fields))[0].closed


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"title": "t", "report": "It ends in a segfault when I call it twice."}, "no body, but text under 'report'"),
        (RECORD | {"status": "Parked"}, "'parked' could mean open or closed"),
        (RECORD | {"labels": {"names": ["bug"]}}, "labels: Input should be"),
    ],
)
def test_what_would_be_misread_is_refused_by_its_key(tmp_path, record, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, json.dumps(record))


@pytest.mark.parametrize(
    "text", ["a\x1b[31mb\x1b[0m", '<meta charset="cp1252"> é', "# coding: latin-1 é", "~{a~} +AGE-"]
)
def test_nothing_that_a_text_says_changes_how_it_is_decoded(tmp_path, text):
    assert read(tmp_path, f"{text}\n{text}", "a.md")[0].body == text


@pytest.mark.parametrize(
    "fields",
    [
        {"message": "It segfaults."},
        {"body": None, "message": "It segfaults."},
        {"Summary": "It segfaults."},
        {"Issue Description": "It segfaults."},
    ],
)
def test_a_short_text_under_another_name_is_the_body(tmp_path, fields):
    assert read(tmp_path, json.dumps({"title": "Crash"} | fields))[0].body == "It segfaults."


@pytest.mark.parametrize("fields", [{"fields": {"description": "It segfaults."}}, {"内容": "加载模型的时候程序崩溃了"}])
def test_text_under_an_unknown_key_is_refused_by_name(tmp_path, fields):
    with pytest.raises(InputError, match=next(iter(fields))):
        read(tmp_path, json.dumps({"title": "Crash"} | fields))


@pytest.mark.parametrize("labels", ['["bug", "triaged"]', "[{'id': 1, 'name': 'bug'}, {'id': 2, 'name': 'triaged'}]"])
def test_a_list_of_labels_that_was_saved_as_text_is_a_list(tmp_path, labels):
    (issue,) = read(tmp_path, json.dumps({"title": "Crash", "Issue Labels": labels, "Issue State": "closed"}))
    assert (issue.labels, issue.closed) == (("bug", "triaged"), True)


@pytest.mark.parametrize(
    "record", [{"pull_request": {"title": "Mend it"}}, {"title": "Mend it", "is_pull_request": True}]
)
def test_a_pull_request_is_known_for_one(tmp_path, record):
    assert read(tmp_path, json.dumps(record))[0].is_pull_request


def test_a_file_whose_code_page_cannot_be_told_is_refused(tmp_path):
    (file := tmp_path / "one.csv").write_bytes("number,title,body\r\n1,It’s 5 µs slower,x".encode("cp1252"))
    with pytest.raises(InputError, match="Save it as UTF-8"):
        list(read_issues(file))
