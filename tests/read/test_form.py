import pytest

from triage.config.forms import FieldDefinition
from triage.read.form import read_form

BODY = """### Component

CLI, Import, export and sync

### Version

_No response_

### Steps

### First

Run it.
### Then
It stops.

### Logs

```shell
boom

### Version

1.0
```

### Checks

- [X] I searched, twice
- [ ] It used to work

### Extras

- [ ] I can help
"""


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_each_kind_of_field_is_read(line_break):
    form = read_form(BODY.replace("\n", line_break), ["steps", "version"])
    assert list(form) == ["component", "version", "steps", "logs", "checks", "extras"]
    assert [name for name, field in form.items() if field.is_unanswered()] == ["version", "extras"]
    assert form["steps"].text == "### First\n\nRun it.\n### Then\nIt stops."
    assert form["logs"].text == "boom\n\n### Version\n\n1.0"
    assert (form["checks"].choices, form["checks"].unticked) == (("I searched, twice",), ("It used to work",))
    assert "absent" not in form


def test_a_choice_may_hold_a_comma():
    field = read_form(BODY)["component"]
    assert field.has("cli")
    assert field.has("Import, export and sync")
    assert not field.has("sync")
    assert not field.has("Import", options=["CLI", "Import", "Import, export and sync"])


def test_an_unticked_box_is_no_choice():
    assert not read_form(BODY)["checks"].has("It used to work")


@pytest.mark.parametrize("later", ["none", "```\nlog\n```", "```text\nlog\n```"])
def test_a_fence_left_open_does_not_swallow_the_next_fields(later):
    form = read_form(f"### Steps\n\n```py\nf()\n\n### Area\n\nCLI\n\n### Logs\n\n{later}")
    assert form["area"].text == "CLI"


@pytest.mark.parametrize("answer", ["", "```shell\n\n```", "<!-- Say which. -->"])
def test_ways_to_leave_a_field_unanswered(answer):
    form = read_form(f"### Version\n\n{answer}\n\n### Area\n\nCLI", ["version", "area"])
    assert form["version"].is_unanswered()


TEXT = FieldDefinition("Field", prefilled="1. Go to <!-- where? --> 2. Click")
CHOICES = FieldDefinition("Field", choices=("One", "Two"))
TERMS = FieldDefinition("Field", choices=("One", "Two"), compulsory=("Two",))


@pytest.mark.parametrize(
    ("answer", "definitions", "is_unanswered"),
    [
        ("None", [TEXT], False),
        ("None", [], False),
        ("None", [CHOICES], True),
        ("None", [FieldDefinition("Field", choices=("None", "Some"))], False),
        ("- [ ] One\n- [ ] Two", [TEXT], False),
        ("- [ ] One\n- [ ] Two", [], False),
        ("- [ ] One\n- [ ] Two", [CHOICES], True),
        ("- [x] One\n- [ ] Two", [CHOICES], False),
        ("- [x] One\n- [ ] Two", [TERMS], True),
        ("- [ ] One\n- [x] Two", [TERMS], False),
        ("1. Go to <!-- where? -->\r\n2. Click", [TEXT], True),
        ("```text\n1. Go to\n2. Click\n```", [TEXT], True),
        ("1. Go to the menu\n2. Click", [TEXT], False),
    ],
)
def test_what_counts_as_an_answer_depends_on_how_the_form_declares_the_field(answer, definitions, is_unanswered):
    assert read_form(f"### Field\n\n{answer}")["field"].is_unanswered(definitions) is is_unanswered


def test_a_markdown_template_has_fields_too():
    form = read_form("**Version:**\n1.2\n\n**Steps**\n\n## Area\nCLI\n#### Detail\nmore")
    assert [(name, field.text) for name, field in form.items()][:2] == [("version", "1.2"), ("steps", "")]
    assert form["area"].text == "CLI\n#### Detail\nmore"


def test_the_first_heading_of_a_name_is_the_field():
    body = "### Area\n\nCLI\n\n### Version\n\n1\n\n### Steps\n\nSee:\n\n### Area\n\nAPI"
    assert read_form(body, ["version", "area"])["area"].text == "CLI"
