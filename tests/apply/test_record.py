import json

import pytest

from tests.live.harness import LINK
from triage.apply.record import load_record
from triage.errors import InputError


def test_it_lists_each_write_in_order_and_no_token(bot):
    bot.event(bot.open("vision", LINK))
    record = load_record(bot.record_path)
    assert [change.kind for change in record.changes] == ["comment", "body", "labels", "transfer"]
    assert all(change.confirmed for change in record.changes)
    assert record.changes[1].old_body == LINK
    assert not any(token in bot.record_path.read_text() for token in bot.github.tokens)


def test_a_dry_run_leaves_one_with_no_change(bot):
    bot.manual(bot.open("bug"), apply=False)
    record = load_record(bot.record_path)
    assert (record.dry_run, record.changes) == (True, [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_loads_as_people_save_it(bot, tmp_path, encoding):
    bot.event(bot.open("bug", f"é\r\n{LINK}"))
    (tmp_path / "saved.json").write_text(bot.record_path.read_text(), encoding=encoding, newline="\r\n")
    assert load_record(tmp_path / "saved.json") == load_record(bot.record_path)


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "not valid JSON"), ("[]", "not a run record"), (json.dumps({"format_version": 3}), "format version 3")],
)
def test_anything_else_names_the_file_and_the_cause(tmp_path, content, message):
    (tmp_path / "r.json").write_text(content)
    with pytest.raises(InputError, match=rf"r\.json.*{message}"):
        load_record(tmp_path / "r.json")
