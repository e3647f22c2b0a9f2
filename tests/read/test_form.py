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
    form = read_form(BODY.replace("\n", line_break), ["Steps", "Version"])
    assert [field.name for field in form.fields] == ["Component", "Version", "Steps", "Logs", "Checks", "Extras"]
    assert [field.name for field in form.fields if field.is_unanswered()] == ["Version", "Extras"]
    assert form.get("steps").text == "### First\n\nRun it.\n### Then\nIt stops."
    assert form.get("Logs").text == "boom\n\n### Version\n\n1.0"
    assert (form.get("Checks").choices, form.get("Checks").unticked) == (("I searched, twice",), ("It used to work",))
    assert form.get("Absent") is None


def test_a_choice_may_hold_a_comma():
    field = read_form(BODY).get("Component")
    assert field.has("cli")
    assert field.has("Import, export and sync")
    assert not field.has("sync")
    assert not field.has("Import", options=["CLI", "Import", "Import, export and sync"])


def test_an_unticked_box_is_no_choice():
    assert not read_form(BODY).get("Checks").has("It used to work")


def test_a_field_name_typed_inside_an_earlier_answer_is_not_the_field():
    body = "### What\n\nSee:\n\n### Area\n\nAPI\n\n### Version\n\n1\n\n### Area\n\nCLI"
    form = read_form(body, ["What", "Version", "Area"], complete=True)
    assert (form.get("Area").text, form.get("What").text) == ("CLI", "See:\n\n### Area\n\nAPI")


def test_with_every_name_known_no_other_heading_starts_a_field():
    form = read_form("### Steps\n\nOne\n\n### Two\n\nMore\n\n### Version\n\n1", ["Steps", "Version"], complete=True)
    assert form.get("Steps").text == "One\n\n### Two\n\nMore"


@pytest.mark.parametrize("later", ["none", "```\nlog\n```", "```text\nlog\n```"])
def test_a_fence_left_open_does_not_swallow_the_next_fields(later):
    form = read_form(f"### Steps\n\n```py\nf()\n\n### Area\n\nCLI\n\n### Logs\n\n{later}")
    assert form.get("Area").text == "CLI"


@pytest.mark.parametrize("answer", ["", "```shell\n\n```", "<!-- Say which. -->"])
def test_ways_to_leave_a_field_unanswered(answer):
    form = read_form(f"### Version\n\n{answer}\n\n### Area\n\nCLI", ["Version", "Area"])
    assert form.get("Version").is_unanswered()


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
    assert read_form(f"### Field\n\n{answer}").get("Field").is_unanswered(definitions) is is_unanswered


def test_a_markdown_template_has_fields_too():
    form = read_form("**Version:**\n1.2\n\n**Steps**\n\n## Area\nCLI\n#### Detail\nmore")
    assert [(field.name, field.text) for field in form.fields[:2]] == [("Version:", "1.2"), ("Steps", "")]
    assert form.get("area").text == "CLI\n#### Detail\nmore"


def test_with_names_in_no_order_the_first_heading_of_a_name_is_the_field():
    body = "### Area\n\nCLI\n\n### Version\n\n1\n\n### Steps\n\nSee:\n\n### Area\n\nAPI"
    assert read_form(body, ["Version", "Area"]).get("Area").text == "CLI"
