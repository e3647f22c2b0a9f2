import pytest

from triage.config import load_config
from triage.model.cues import CueReader
from triage.read.parts import read_parts
from triage.support.errors import ConfigError


def reader(tmp_path, cues):
    (tmp_path / "labels.json").write_text('{"labels": [{"name": "A-io"}]}')
    (tmp_path / "playbook.toml").write_text(
        f"[evidence.terms]\nfile = ['file', 'socket']\n[evidence.labels]\na-IO = [{cues}]"
    )
    return CueReader(load_config(tmp_path))


@pytest.mark.parametrize(
    ("cues", "title", "body", "weight"),
    [
        ("{ match = '<file>', weight = 0.6 }", "Sockets leak", "", 0.6),
        ("{ match = '<file>', weight = 0.6 }", "The profile is empty", "", 0),
        ("{ match = 'cant read', weight = 0.6 }", "I Can’t `read` it", "", 0.6),
        ("{ match = 'CLI|[A-C]PI', weight = 0.6 }", "The api leaks", "", 0.6),
        ("{ match = 'a\N{NO-BREAK SPACE}file', weight = 0.6 }", "A file", "", 0.6),
        ("{ match = 'Überlauf', weight = 0.6 }", "ÜBERLAUF", "", 0.6),
        (r"{ match = 'A\S+\WB', weight = 0.6 }", "ax b", "", 0.6),
        (r"{ match = 'A[\S]B', weight = 0.6 }", "a b", "", 0),
        ('{ match = "can\'t read", weight = 0.6 }', "I can't read it", "", 0.6),
        ("{ match = 'file', weight = 0.6 }, { match = 'leak', weight = 0.5 }", "read_file leaks", "", 0.8),
        ("{ match = 'file', weight = 0.6 }, { match = 'docs', weight = -0.5 }", "File docs", "", 0.3),
        ("{ match = 'file', weight = 0.6, needs = 'open' }", "A file", "```\nopen(a)\n```", 0.6),
        ("{ match = 'file', weight = 0.6, needs = 'open' }", "A file", "", 0),
        ("{ match = 'file', weight = 0.6, unless = 'docs' }", "A file", "See the docs.", 0),
        ("{ match = 'file', weight = 0.9, where = ['title'], body = 0.4 }", "A leak", "In a file.", 0.4),
        ("{ match = 'file', weight = 0.9, where = ['title'], body = 0.4 }", "A leak", "file " + "x" * 2795, 0.2),
        (
            "{ match = 'file', weight = 0.9, where = ['code'], body = 0.4 }",
            "A leak",
            "A file:\n```py\nfile = 1\n```",
            0.9,
        ),
        ("{ match = 'file', weight = 0.6 }", "A leak", "Pipes leak, but files are fine.", 0),
        ("{ match = 'file', weight = 0.6 }", "A leak", "Pipes are fine, but files do not work.", 0.6),
    ],
    ids=lambda value: str(value)[:30],
)
def test_cues_add_up_as_documented(tmp_path, cues, title, body, weight):
    assert reader(tmp_path, cues).read(read_parts(title, body)).labels["A-io"].value == pytest.approx(weight)


@pytest.mark.parametrize(("body", "crashes"), [("It ends in a segfault.", True), ("There is no segfault.", False)])
def test_a_denied_signal_does_not_count(tmp_path, body, crashes):
    assert (reader(tmp_path, "").read(read_parts("A leak", body)).signals["crash"].value > 0.5) == crashes


@pytest.mark.parametrize(
    ("pattern", "cause"), [("a(", "not valid RE2"), ("(?<=a)b", "not valid RE2"), ("<flie>", "no term 'flie'")]
)
def test_a_bad_pattern_names_its_place(tmp_path, pattern, cause):
    with pytest.raises(ConfigError, match=rf"playbook\.toml: evidence\.labels\.A-io: .*{cause}"):
        reader(tmp_path, f"{{ match = '{pattern}', weight = 0.5 }}")
