"""`playbook.toml`: every setting, with its default and its meaning."""

from datetime import timedelta
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, StringConstraints, model_validator

from triage.assessment import Frozen, Probability
from triage.config.cues import Evidence, Signal
from triage.config.labels import LabelName, tick_label, undo_label
from triage.config.rules import Rule

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"
NOTICE = timedelta(days=7)  # the least time between a warning and a close for silence

Repository = Annotated[str, StringConstraints(pattern=r"^[\w.-]+/[\w.-]+$")]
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
    packages: LowerCase = Field((), description="Package names. A number after one is read as the project's version.")
    environment_markers: tuple[str, ...] = Field(
        (), description="Text that begins pasted details of the reporter's system."
    )
    protected_titles: tuple[str, ...] = Field((), description="An issue whose title begins with one is only labelled.")


class Labels(Frozen):
    """What labels are for. In a pattern, `*` stands for any text."""

    signature: LabelName = Field("bot-triaged", description="Added with every change that the bot makes.")
    triaged: LabelName | None = Field(None, description="Added when triage is complete.")
    review: LabelName = Field("triage review", description="Added when a person should decide.")
    areas: Names = Field((), description="Patterns of the labels that name a part of the project.")
    types: Names = Field((), description="An issue gets at most one of these: the first that fits.")
    always_typed: bool = Field(False, description="Add a type whenever it is clear, even if maintainers seldom do.")
    kinds: dict[Literal["bug", "feature", "docs", "question"], Names] = Field(
        {}, description="The labels that mean `bug`, `feature`, `docs` and `question`."
    )
    forbidden: Names = Field((), description="Patterns of the labels that are never applied.")
    only_by_rule: Names = Field((), description="Labels that a rule may add, but that the bot never chooses itself.")
    verdicts: Names = Field(
        (), description="Labels that settle an issue, as `invalid`, `wontfix` and `duplicate` do. It gets no type."
    )
    grave: Names = Field((), description="Labels of serious issues. The bot learns to flag issues like those.")
    needs_reproduction: Names = Field((), description="Labels of reports that cannot be reproduced, to learn from.")
    mislabeled: Names = Field((), description="Labels that tell the digest that the bot was wrong.")
    leave_alone: Names = Field((), description="Patterns of the labels that make the bot leave an issue alone.")
    aliases: dict[LabelName, LabelName] = Field(
        {}, description="Old or alternative names, each with the label it counts as."
    )
    signals: dict[Signal, LabelName] = Field({}, description="The label for a kind or a severity, such as `crash`.")


class Certainty(Frozen):
    """How sure the classifier must be, from 0 to 1."""

    target_precision: Probability = Field(0.8, description="How often an added label should be right. Lower adds more.")
    finding: Probability = Field(0.5, description="To act on a finding, such as a crash or spam.")
    cue: Probability = Field(0.6, description="For a [text pattern](rules.md#cues) to add a label by itself.")
    queue: Probability = Field(0.6, description="To hand an issue to a team's queue.")
    request: Probability = Field(
        0.7, description="To request details or a script from the reporter, and to act on the issue's kind."
    )
    grave: Probability = Field(0.3, description="To flag an issue that resembles serious ones. Lower flags more.")
    close: Probability = Field(0.9, description="To close an issue.")
    transfer: Probability = Field(0.9, description="To move an issue to another repository.")


class Questions(Frozen):
    close: bool = Field(False, description="Point clear usage questions elsewhere and close them.")
    ask_when_unclear: bool = Field(False, description="Ask for details when it is unclear what an issue is about.")


class Downloads(Frozen):
    """Links to remove from bug reports."""

    endings: LowerCase = Field((), description="File endings, such as `.zip`.")
    hosts: LowerCase = Field((), description="File-sharing hosts, subdomains included.")
    hub_hosts: LowerCase = Field((), description="Model hubs, of which only links to files and folders are removed.")
    trusted_hosts: LowerCase = Field((), description="Hosts, or hosts with a path, whose links stay.")
    log_archives: LowerCase = Field((), description="Patterns of log files' names, whose links stay.")
    notice: str = Field(
        "[Link removed - external file downloads are not permitted for security reasons]",
        description="What replaces a link.",
    )


class Reproduction(Frozen):
    ask: bool = Field(False, description="Ask for a script when a bug cannot be reproduced.")


class Numerics(Frozen):
    """For PyTorch: reports about numerical accuracy."""

    label: LabelName = Field(description="For issues about extreme values or precision.")
    fuzzer_label: LabelName | None = Field(None, description="For issues that a fuzzer found.")
    close: bool = Field(False, description="Close behaviour that the docs describe as expected.")


class Transfer(Frozen):
    targets: tuple[Repository, ...] = Field((), description="Repositories to move issues to, as `OWNER/REPO`.")


class Compiler(Frozen):
    """For PyTorch: the compiler team's queue."""

    queue: LabelName = Field(description="The compiler team's label. Its issues still get areas.")
    components: Names = Field((), description="The areas that name a part of the compiler.")
    last_resort: LabelName = Field(description="The area when no component is clear.")


class Queues(Frozen):
    redirects: Names = Field((), description="Labels of the teams that take an issue over.")


class Distributed(Frozen):
    """For PyTorch: the distributed team's queue and its sub-queues."""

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
    """For PyTorch: issues that name a generated test."""

    label: LabelName = Field(description="For issues about a failing test.")
    devices: dict[str, LabelName] = Field({}, description="The label for each device in a test's name.")
    platforms: dict[str, LabelName] = Field({}, description="The label for each platform in a job's name.")
    stand_ins: LowerCase = Field((), description="Platforms that run another device's tests under its name.")
    no_owner: Names = Field((), description="What a test file's owner line says when it has none.")


class ReleaseFlag(Frozen):
    label: LabelName = Field(description="For bugs reported on the latest release.")
    priority_label: LabelName | None = Field(None, description="A bug also gets `label` when a person adds this one.")


class Waiting(Frozen):
    days: Days = Field(14, description="Flag an issue for review when its reporter has not answered for this long.")
    label: LabelName | None = Field(
        None, description="Whoever adds this label, the bot waits for the reporter, and takes it off when they answer."
    )
    close_after_days: Days | None = Field(
        None, description="Close such an issue after this long instead, with a warning first."
    )

    @property
    def time_to_answer(self) -> timedelta:
        return timedelta(days=self.close_after_days or self.days)

    @property
    def first_follow_up(self) -> timedelta:
        """Nothing is done about silence sooner than this."""
        return min(timedelta(days=self.days), self.time_to_answer - (NOTICE if self.close_after_days else timedelta()))


class RelatedIssues(Frozen):
    encoder: str = Field(
        "",
        description="A sentence encoder, which finds the same report in other words: a Hugging Face model as "
        "OWNER/NAME@COMMIT, or a folder, relative to this file.",
    )
    search: bool = Field(True, description="If nothing has been learned yet, look for similar issues on GitHub.")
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


class LocalModel(Frozen):
    bundled: bool = Field(False, description="Use the bundled PyTorch model when the folder has none.")


class LanguageModel(Frozen):
    guidance: str = Field("", description="Advice on your labels and habits, which is added to the prompt.")
    timeout_seconds: float = Field(30, gt=0, le=3600, description="How long to wait for an answer.")
    context_tokens: int | None = Field(None, ge=1024, description="Fit the prompt to a context of this size.")
    input_price: float = Field(0.10, ge=0, description="Dollars for a million tokens sent, for `evaluate`'s estimate.")
    output_price: float = Field(0.50, ge=0, description="Dollars for a million tokens received.")


class Playbook(Frozen):
    """Each step's settings. A step whose table is absent is off."""

    format_version: Literal[1] = Field(1, description="The version of this file's format.")
    extends: Literal["pytorch"] | None = Field(None, description="Start from PyTorch's settings.")
    derive: bool = Field(
        True, description="With `config-dir: auto`, add to the derived settings. `false` replaces them."
    )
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
        """The rules that run whenever the bot triages an issue. The others wait for a maintainer's order."""
        return tuple(rule for rule in self.rules if not rule.is_order)

    @property
    def queue_labels(self) -> tuple[str, ...]:
        """The label of each team's queue, without the sub-queues."""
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
