"""`playbook.toml`: every setting, with its default and its meaning."""

from datetime import timedelta
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, StringConstraints, model_validator

from triage.assessment import Frozen, Probability
from triage.config.cues import Evidence, Signal
from triage.config.labels import LabelName, tick_label, undo_label
from triage.config.rules import Rule

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"


class RelatedIssues(Frozen):
    encoder: str = Field(
        "",
        description="A sentence encoder, which finds the same report in other words: a Hugging Face model as "
        "OWNER/NAME@COMMIT, or a folder, relative to this file.",
    )
    search: bool = Field(True, description="With no index, ask GitHub for the newest issues and search for older ones.")
    comment: bool = Field(False, description="Name up to three likely duplicates with the possible_duplicate template.")
    label: str | None = Field(
        None,
        min_length=1,
        description="A label for a likely duplicate, added only with the comment that names its original.",
    )
    duplicate_chance: Probability | None = Field(
        None,
        description="The chance from which an issue is a likely duplicate. If unset, it is 0.45, or 0.25 for an issue "
        "that a language model chose.",
    )
    duplicate_similarity: Probability | None = Field(
        None, description="If set, this word similarity makes a likely duplicate, and duplicate_chance is not used."
    )


Repository = Annotated[str, StringConstraints(pattern=r"^[\w.-]+/[\w.-]+$")]
NOTICE = timedelta(days=7)  # the least time between a warning and a close for silence
Names = tuple[LabelName, ...]
LowerCase = tuple[Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)], ...]
Days = Annotated[int, Field(ge=1, le=3650)]
StepName = Literal[
    "questions",
    "downloads",
    "reproduction",
    "numerics",
    "transfer",
    "compiler",
    "queues",
    "distributed",
    "tests",
    "labelling",
    "issue_types",
    "escalation",
    "release",
    "triaged",
]


class Project(Frozen):
    name: str = Field("this project", description="The project's name in reports and prompts.")
    packages: LowerCase = Field((), description="Names that the project's version follows in a report.")
    environment_markers: tuple[str, ...] = Field((), description="Text that begins an environment dump.")
    protected_titles: tuple[str, ...] = Field((), description="Issues whose title begins so are only labelled.")


class Labels(Frozen):
    """What labels are for. In a pattern, `*` stands for any text."""

    signature: LabelName = Field("bot-triaged", description="Added with every change that the bot makes.")
    triaged: LabelName | None = Field(None, description="Added when triage is complete.")
    review: LabelName = Field("triage review", description="Added when a person should decide.")
    areas: Names = Field((), description="Patterns of the labels that name a part of the project.")
    types: Names = Field((), description="An issue gets at most one of these: the first that fits.")
    always_typed: bool = Field(False, description="Give a clear kind its type, even where history seldom does.")
    kinds: dict[Literal["bug", "feature", "docs", "question"], Names] = Field(
        {}, description="The labels that mean `bug`, `feature`, `docs` and `question`."
    )
    forbidden: Names = Field((), description="Patterns of the labels that are never applied.")
    verdicts: Names = Field(
        (), description="Labels that rule on an issue, as `invalid`, `wontfix` and `duplicate` always do."
    )
    grave: Names = Field((), description="Labels that people give to grave issues, to learn from.")
    needs_reproduction: Names = Field((), description="Labels that people give to unreproducible ones, likewise.")
    mislabeled: Names = Field((), description="Labels that tell the digest that the bot was wrong.")
    leave_alone: Names = Field((), description="Patterns of the labels that make the bot leave an issue alone.")
    aliases: dict[LabelName, LabelName] = Field({}, description="Labels that count as another.")
    signals: dict[Signal, LabelName] = Field({}, description="The label for a kind or a severity, such as `crash`.")


class Certainty(Frozen):
    """How sure the classifier must be, from 0 to 1."""

    target_precision: Probability = Field(0.8, description="The share of a label's uses that should be right.")
    finding: Probability = Field(0.5, description="To act on a finding, such as a crash or spam.")
    cue: Probability = Field(0.6, description="The weight from which [text patterns](cues.md) add a label alone.")
    queue: Probability = Field(0.6, description="To choose the team whose queue it joins.")
    request: Probability = Field(
        0.7, description="To request details or a script from the reporter, and to act on the issue's kind."
    )
    grave: Probability = Field(0.3, description="To flag an issue that resembles grave ones. Lower flags more.")
    close: Probability = Field(0.9, description="To close.")
    transfer: Probability = Field(0.9, description="To transfer.")


class Questions(Frozen):
    close: bool = Field(False, description="Point clear usage questions elsewhere and close them.")
    ask_when_unclear: bool = Field(False, description="Ask for more when the kind is unclear.")


class Downloads(Frozen):
    """Links to remove from bug reports."""

    endings: LowerCase = Field((), description="File endings, such as `.zip`.")
    hosts: LowerCase = Field((), description="File-sharing hosts, subdomains included.")
    hub_hosts: LowerCase = Field((), description="Model hubs: only their resolve/, blob/ and tree/ addresses count.")
    trusted_hosts: LowerCase = Field((), description="Hosts, or hosts with a path, whose links stay.")
    log_archives: LowerCase = Field((), description="Patterns of log files' names, whose links stay.")
    notice: str = Field(
        "[Link removed - external file downloads are not permitted for security reasons]",
        description="What replaces a link.",
    )


class Reproduction(Frozen):
    ask: bool = Field(False, description="Ask for a script when a bug cannot be reproduced.")


class Numerics(Frozen):
    label: LabelName = Field(description="For issues about extreme values or precision.")
    fuzzer_label: LabelName | None = Field(None, description="For issues that a fuzzer found.")
    close: bool = Field(False, description="Close behaviour that the docs describe as expected.")


class Transfer(Frozen):
    targets: tuple[Repository, ...] = Field((), description="Repositories to move issues to, as `OWNER/REPO`.")


class Compiler(Frozen):
    queue: LabelName = Field(description="The compiler team's label. Its issues still get areas.")
    components: Names = Field((), description="The areas that name a part of the compiler.")
    last_resort: LabelName = Field(description="The area when no component is clear.")


class Queues(Frozen):
    redirects: Names = Field((), description="Labels of the teams that take an issue over.")


class Distributed(Frozen):
    queue: LabelName = Field(description="The distributed team's label.")
    second_level: bool = Field(True, description="Also choose a sub-queue and its modules.")
    sub_queues: dict[LabelName, Names] = Field(description="Each sub-queue, with its modules.")
    default: LabelName = Field(description="The sub-queue when none is certain.")
    shared_modules: Names = Field((), description="Modules that any sub-queue may get.")
    request_labels: Names = Field((), description="Labels that a feature request may also get.")
    types: dict[LabelName, LabelName] = Field({}, description="Types that this team knows under another name.")

    @model_validator(mode="after")
    def _default_is_listed(self) -> Self:
        if self.default not in self.sub_queues:
            raise ValueError("default must be one of sub_queues")
        return self

    @property
    def modules(self) -> tuple[str, ...]:
        return (*(module for modules in self.sub_queues.values() for module in modules), *self.shared_modules)


class Tests(Frozen):
    label: LabelName = Field(description="For issues about a failing test.")
    devices: dict[str, LabelName] = Field({}, description="The label for each device in a test's name.")
    platforms: dict[str, LabelName] = Field({}, description="The label for each platform in a job's name.")
    stand_ins: LowerCase = Field((), description="Platforms that run another device's tests under its name.")
    no_owner: Names = Field((), description="What a test file's owner line says when it has none.")


class ReleaseFlag(Frozen):
    label: LabelName = Field(description="For bugs reported on the latest release.")
    priority_label: LabelName | None = Field(None, description="Bugs to which a person adds this get it too.")


class Waiting(Frozen):
    days: Days = Field(14, description="A request unanswered for this long is flagged for review.")
    label: LabelName | None = Field(None, description="Starts a wait, whoever adds it. The answer takes it off.")
    close_after_days: Days | None = Field(None, description="Warn, and close it after this long instead.")

    @property
    def time_to_answer(self) -> timedelta:
        return timedelta(days=self.close_after_days or self.days)

    @property
    def first_follow_up(self) -> timedelta:
        """Nothing is done about silence sooner than this."""
        return min(timedelta(days=self.days), self.time_to_answer - (NOTICE if self.close_after_days else timedelta()))


class LocalModel(Frozen):
    bundled: bool = Field(False, description="Use the bundled PyTorch model when the folder has none.")


class LanguageModel(Frozen):
    guidance: str = Field("", description="The project's own advice to the model.")
    timeout_seconds: float = Field(30, gt=0, le=3600, description="How long to wait for an answer.")
    context_tokens: int | None = Field(None, ge=1024, description="Fit the prompt to a context of this size.")
    input_price: float = Field(0.10, ge=0, description="Dollars a million tokens sent, for `evaluate`.")
    output_price: float = Field(0.50, ge=0, description="Dollars a million tokens received.")


class Playbook(Frozen):
    """Each step's settings. A step whose table is absent is off."""

    format_version: Literal[1] = Field(1, description="The version of this file's format.")
    extends: Literal["pytorch"] | None = Field(None, description="Start from the bundled playbook.")
    derive: bool = Field(True, description="With `config-dir: auto`, lay this folder over what is derived.")
    off: tuple[StepName, ...] = Field((), description=f"Steps to switch off: {', '.join(get_args(StepName))}.")
    project: Project = Project()
    labels: Labels = Labels()
    certainty: Certainty = Certainty()
    questions: Questions = Questions()
    downloads: Downloads = Downloads()
    reproduction: Reproduction = Reproduction()
    numerics: Numerics | None = None
    transfer: Transfer = Transfer()
    compiler: Compiler | None = None
    queues: Queues = Queues()
    distributed: Distributed | None = None
    tests: Tests | None = None
    release: ReleaseFlag | None = None
    waiting: Waiting = Waiting()
    related: RelatedIssues = RelatedIssues()
    model: LocalModel = LocalModel()
    language_model: LanguageModel = LanguageModel()
    evidence: Evidence = Evidence()
    rules: tuple[Rule, ...] = ()

    @property
    def pass_rules(self) -> tuple[Rule, ...]:
        """The rules that run in a pass of ours. The others wait for a maintainer's order."""
        return tuple(rule for rule in self.rules if not rule.is_order)

    @property
    def queue_labels(self) -> tuple[str, ...]:
        """Every first-level queue but the general one."""
        special = [step.queue for step in (self.compiler, self.distributed) if step]
        return tuple(dict.fromkeys([*special, *self.queues.redirects]))

    @property
    def own_labels(self) -> tuple[str, ...]:
        """The labels that only a step adds, never a classifier. `labels.json` need not list them."""
        labels = self.labels
        flags = [self.release and self.release.label, self.waiting.label, self.related.label]
        names = [labels.signature, labels.triaged, labels.review, *flags]
        return tuple(name for name in names if isinstance(name, str))

    @property
    def passing_labels(self) -> tuple[str, ...]:
        """The labels that are on an issue only for a moment, to say whose work the changes in between are."""
        return undo_label(self.labels.signature), tick_label(self.labels.signature)

    @property
    def step_labels(self) -> tuple[str, ...]:
        """Every label that a step adds by name."""
        names: list[str | None] = [*self.own_labels, *self.queue_labels]
        if self.numerics:
            names += [self.numerics.label, self.numerics.fuzzer_label]
        if self.compiler:
            names.append(self.compiler.last_resort)
        if self.distributed and self.distributed.second_level:
            names += self.distributed.sub_queues
        return tuple(name for name in names if name)
