"""A repository's own `[[rules]]`, and the patterns in them."""

import re
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, GetPydanticSchema, StringConstraints, model_validator

from triage.assessment import Frozen
from triage.config.forms import FieldDefinition
from triage.config.labels import LabelName, matches
from triage.plan import CloseReason

_LONGEST_TITLE = 80  # characters of a name that is made up from a rule's conditions
COMMAND_WORD = r"\w[\w-]*"
_CERTAIN_KEYS = {"field", "is", "matches", "empty", "title", "body", "author"}  # no classifier has a say in these

Item = TypeVar("Item")


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _schema_of_one_or_many(schema: Any, handler: Any) -> Any:
    many = handler(schema)
    return {"anyOf": [many["items"], many]}


def _lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _valid_pattern(pattern: str) -> str:
    if problem := pattern_problem(pattern):
        raise ValueError(f"{pattern!r} is not an RE2 pattern: {problem}")
    return pattern


def _command(word: str) -> str:
    word = word.removeprefix("/").casefold()
    if not re.fullmatch(COMMAND_WORD, word):
        raise ValueError(f"{word!r} is not one word, such as dup or needs-info")
    return word


def _login(name: str) -> str:
    if "/" in name:
        raise ValueError(f"{name!r} is a team, which GitHub cannot assign; mention it instead")
    return _login_or_team(name)


def _login_or_team(name: str) -> str:
    name = name.removeprefix("@")
    parts = name.split("/")
    if len(parts) > 2 or not all(part.isascii() and part.replace("-", "").replace("_", "").isalnum() for part in parts):
        raise ValueError(f"{name!r} is neither a GitHub login nor a team, such as octocat or acme/docs-team")
    return name


OneOrMany = Annotated[
    tuple[Item, ...], BeforeValidator(_as_list), GetPydanticSchema(get_pydantic_json_schema=_schema_of_one_or_many)
]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Regex = Annotated[str, StringConstraints(min_length=1), AfterValidator(_valid_pattern)]
KindName = Annotated[Literal["bug", "feature", "docs", "task", "question", "unclear"], BeforeValidator(_lower_case)]
AuthorRole = Annotated[Literal["maintainer", "outsider", "bot"], BeforeValidator(_lower_case)]


class Condition(Frozen):
    """All of its keys must hold. A list means any of its items, and case is ignored."""

    field: OneOrMany[Text] = Field((), description="The form field that `is` or `matches` tests.")
    equals: OneOrMany[Text] = Field((), alias="is", description="Its value, a choice or a ticked box is this text.")
    matches: OneOrMany[Regex] = Field((), description="Its value, a choice or a ticked box matches this pattern.")
    empty: OneOrMany[Text] = Field((), description="The issue has this form field, unanswered.")
    title: OneOrMany[Regex] = Field((), description="The title matches this RE2 pattern.")
    body: OneOrMany[Regex] = Field((), description="The body matches this RE2 pattern.")
    label: OneOrMany[LabelName] = Field((), description="The issue has this label, or is getting it.")
    kind: OneOrMany[KindName] = Field((), description="The issue is certainly of this kind.")
    author: OneOrMany[AuthorRole] = Field((), description="Who opened the issue.")
    type: OneOrMany[Text] = Field((), description="The issue has this GitHub issue type.")
    added: OneOrMany[LabelName] = Field((), description="A maintainer has put this label on.")
    command: OneOrMany[Annotated[Text, AfterValidator(_command)]] = Field(
        (), description="A line of a maintainer's comment begins with `/` and this word."
    )

    @model_validator(mode="after")
    def _tests_something(self) -> Self:
        written = self.model_dump(by_alias=True, exclude_unset=True)
        if not written:
            raise ValueError("it tests nothing; add a condition or leave it out")
        if blank := [key for key, value in written.items() if not value]:
            raise ValueError(f"{blank[0]} is an empty list, which never holds")
        if bool(self.field) != bool(self.equals or self.matches):
            raise ValueError('field goes together with is or matches, as in { field = "Component", is = "CLI" }')
        return self

    def names(self, label: str = "", command: str = "") -> bool:
        """Whether `added` names the label, or `command` the word."""
        return command in self.command or bool(label and matches(label, self.added))

    def describe(self) -> str:
        """The condition in words, such as "Component is CLI and the label is bug"."""
        field = " or ".join(self.field)
        clauses = (
            (f"{field} is {{}}", self.equals),
            (f"{field} matches {{}}", self.matches),
            ("{} is empty", self.empty),
            ("the title matches {}", self.title),
            ("the body matches {}", self.body),
            ("it is labelled {}", self.label),
            ("its kind is {}", self.kind),
            ("its author's role is {}", self.author),
            ("its type is {}", self.type),
            ("a maintainer added {}", self.added),
            ("a maintainer wrote {}", tuple(f"/{word}" for word in self.command)),
        )
        return " and ".join(" or ".join(items).join(text.rsplit("{}", 1)) for text, items in clauses if items)


class Rule(Frozen):
    """A rule of the repository's own. Rules run in order, after the built-in steps."""

    name: Text | None = Field(None, description="What reports call the rule. By default, its condition.")
    when: Condition | None = Field(None, description="The rule applies when this holds. By default, always.")
    unless: Condition | None = Field(None, description="The rule does not apply when this holds.")
    add: OneOrMany[LabelName] = Field((), description="Labels to add.")
    remove: OneOrMany[LabelName] = Field((), description="Labels to take off, on a maintainer's order.")
    review: bool = Field(False, description="Add the review label.")
    comment: Text | None = Field(None, description="A template to post.")
    ask: Text | None = Field(None, description="A template to post, after which the issue waits for its reporter.")
    assign: OneOrMany[Annotated[Text, AfterValidator(_login)]] = Field(
        (), max_length=10, description="People to assign, when nobody is assigned."
    )
    rotate: bool = Field(False, description="Assign one of them, in turn.")
    mention: OneOrMany[Annotated[Text, AfterValidator(_login_or_team)]] = Field(
        (), description="People or teams to name in the comment."
    )
    type: Text | None = Field(None, description="GitHub's issue type to set, when there is none.")
    original: int | None = Field(None, ge=1, description="The older issue that this one repeats.")
    close: Annotated[CloseReason, BeforeValidator(_lower_case)] | None = Field(
        None, description="Close the issue, with this reason."
    )

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        actions = ("add", "remove", "review", "comment", "ask", "assign", "mention", "type", "original", "close")
        tested = {key for each in self.conditions for key in each.model_dump(by_alias=True, exclude_unset=True)}
        if not any(getattr(self, action) for action in actions):
            raise ValueError(f"the rule does nothing; give it one of {', '.join(actions)}")
        if self.remove and not self.is_order:
            raise ValueError("remove works only on a maintainer's order; put added or command in when")
        if self.rotate and not self.assign:
            raise ValueError("rotate takes turns among the people in assign; name them")
        if self.close == "duplicate" and not self.has_original:
            raise ValueError("a duplicate needs its original; give original, or a command")
        if self.close and (self.ask or self.review):
            raise ValueError("a rule that closes cannot also ask or flag for review")
        if self.close and not self.is_order and not (self.when and self.comment):
            raise ValueError("a rule that closes by itself needs a when, and a comment that says why")
        if self.close and not self.is_order and not tested <= _CERTAIN_KEYS:
            raise ValueError("a rule that closes by itself may rest only on field, empty, title, body and author")
        return self

    @property
    def is_order(self) -> bool:
        """Whether only a maintainer's label or command starts it. Other rules run whenever the bot triages an issue."""
        return bool(self.when and (self.when.added or self.when.command))

    @property
    def does_more_than_label(self) -> bool:
        return bool(self.comment or self.ask or self.assign or self.mention or self.type or self.close)

    @property
    def has_original(self) -> bool:
        return bool(self.original or (self.when and self.when.command))

    def obeys(self, label: str = "", command: str = "") -> bool:
        return self.when is not None and self.when.names(label, command)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(condition for condition in (self.when, self.unless) if condition)

    @property
    def title(self) -> str:
        """Its name, or else one made from its condition."""
        text = self.when.describe() if self.when else "every issue"
        return self.name or (text if len(text) <= _LONGEST_TITLE else f"{text[: _LONGEST_TITLE - 1]}…")

    @property
    def fields(self) -> tuple[str, ...]:
        """The form fields that it reads, as the configuration spells them."""
        return tuple(dict.fromkeys(name for each in self.conditions for name in (*each.field, *each.empty)))


class RuleIndex:
    """What the rules look for, gathered once so that each part of an issue is read once."""

    def __init__(self, rules: Sequence[Rule], form_fields: Sequence[FieldDefinition]) -> None:
        conditions = [condition for rule in rules for condition in rule.conditions]
        self.fields = tuple(dict.fromkeys(fold(name) for rule in rules for name in rule.fields))
        self.in_fields = PatternSet(pattern for each in conditions for pattern in each.matches)
        self.in_title = PatternSet(pattern for each in conditions for pattern in each.title)
        self.in_body = PatternSet(pattern for each in conditions for pattern in each.body)
        choices: dict[str, set[str]] = {name: set() for name in self.fields}
        for each in conditions:
            for name in each.field:
                choices[fold(name)].update(each.equals)
        self.choices_with_commas = {name: {each for each in choices[name] if "," in each} for name in self.fields}
        # If no form declares a field but a rule tests it with `is`, it is taken to be a list of those choices.
        implied = {name: [FieldDefinition(name, choices=tuple(named))] for name, named in choices.items() if named}
        self.definitions = {
            name: [field for field in form_fields if fold(field.label) == name] or implied.get(name, [])
            for name in self.fields
        }


def fold(text: str) -> str:
    """A field's name or a choice as it is compared: without case, extra spaces or a final colon."""
    return " ".join(text.casefold().split()).rstrip(": ")


class PatternSet:
    """Many patterns, tried on a text in one pass. RE2 keeps the time linear whatever a reporter types."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = tuple(dict.fromkeys(patterns))
        if self._patterns:
            import re2

            self._filter = re2.Filter()
            for pattern in self._patterns:
                self._filter.Add(pattern, _pattern_options())
            self._filter.Compile()

    def found_in(self, text: str) -> frozenset[str]:
        if not self._patterns:
            return frozenset()
        indexes = self._filter.Match(text.replace("\r\n", "\n").encode(errors="replace"))
        return frozenset(self._patterns[index] for index in indexes or ())


def pattern_problem(pattern: str) -> str | None:
    """Why RE2 refuses the pattern, if it does."""
    import re2

    try:
        re2.compile(pattern, _pattern_options())
    except re2.error as error:
        reason = error.args[0]
        return reason.decode(errors="replace") if isinstance(reason, bytes) else str(reason)
    return None


def _pattern_options() -> Any:
    import re2

    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    options.never_capture = True
    return options
