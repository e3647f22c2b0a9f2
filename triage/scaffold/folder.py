"""Writes a configuration folder for another repository, from the files in `starter/`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from triage.config.folder import LABELS_FILE, PLAYBOOK_FILE, TEMPLATES_FILE
from triage.config.forms import FORMS_FOLDER, FORMS_NAME, IssueForm, forms_beside
from triage.config.labels import Label, matches
from triage.config.playbook import DEFAULT_ENCODER, Playbook
from triage.read.history import Export
from triage.scaffold.proposals import Proposal, choice_rules, issue_labeler_rules, policy_rules, request_rule, toml
from triage.scaffold.scheme import Scheme, find_scheme, find_waiting_label
from triage.scaffold.sources import Source, find_forms
from triage.scaffold.usage import find_usage
from triage.support.errors import InputError, Warn
from triage.support.files import write_atomically

WORKFLOW_FILES = {"workflow.yml": "triage.yml", "workflow-schedule.yml": "triage-schedule.yml"}  # and their usual names
_NEW_WAITING_LABEL = "waiting for reporter"
_STARTER = Path(__file__).parent / "starter"


@dataclass(frozen=True)
class Automation:
    """What a repository has already: issue forms, and the settings of other labelling actions."""

    forms: Sequence[IssueForm] = ()
    converted: Mapping[str, list[Proposal]] = field(default_factory=dict)  # by the file that they were made from


@dataclass(frozen=True)
class Proposed:
    """What went into `playbook.toml`, for the user to check."""

    scheme: Scheme
    waiting_label: str | None
    rules: dict[str, list[Proposal]]  # by the folder or file that they were made from


def find_automation(sources: Sequence[Source], warn: Warn) -> Automation:
    """Take the forms from the first source that has any, and the labelling actions' settings likewise."""
    forms = find_forms(sources, warn)
    for source in sources:
        try:
            workflows = source.files(".github/workflows")
            if converted := issue_labeler_rules(source, workflows) | policy_rules(source, workflows, forms):
                return Automation(forms, converted)
        except InputError as error:
            warn(f"{error} No labeler file is converted.")
            break
    return Automation(forms)


def check_free(folder: Path) -> None:
    names = (LABELS_FILE, TEMPLATES_FILE, PLAYBOOK_FILE, *WORKFLOW_FILES)
    if taken := [name for name in names if (folder / name).exists()]:
        raise InputError(f"{folder} already holds {', '.join(taken)}. Choose another folder, or give --force.")


def write_workflows(folder: Path) -> None:
    for name in WORKFLOW_FILES:
        write_atomically(folder / name, _filled(name))


def write_configuration(folder: Path, export: Export, automation: Automation, *, only_labels: bool = False) -> Proposed:
    """Write the folder's files. With `only_labels`, as in auto mode, nothing in them comments or waits for a reply."""
    defaults, forms = Playbook(), automation.forms
    converted = [rule for listed in automation.converted.values() for rule in listed]
    automated = [name for rule in converted for name in rule.labels]
    labels = _catalogue(export.labels, [*automated, *(name for form in forms for name in form.labels)])
    labels = [label for label in labels if not matches(label.name, defaults.own_labels)]
    usage = find_usage([label.name for label in labels], export.issues)
    request = None if only_labels else request_rule(forms)
    waiting = find_waiting_label({name: used for name, used in usage.items() if not matches(name, automated)})
    waiting = waiting or (_NEW_WAITING_LABEL if request else None)
    own_labels = [*defaults.own_labels, *([waiting] if waiting and not only_labels else [])]
    scheme = find_scheme(usage, own_labels, automated)
    choices = choice_rules(forms, [name for name in usage if name not in own_labels], scheme, converted)
    rules = {FORMS_FOLDER: [*choices, *filter(None, [request])], **automation.converted}
    proposals = [*(rule for listed in rules.values() for rule in listed), *_examples(scheme, choices)]
    rows = ",\n".join(f"    {label.model_dump_json(include={'name', 'description'})}" for label in labels)
    newest = max((issue.number for issue in export.issues), default=0)
    files = {
        LABELS_FILE: f'{{\n  "format_version": 1,\n  "newest_issue": {newest},\n  "labels": [\n{rows}\n  ]\n}}\n',
        TEMPLATES_FILE: _filled(TEMPLATES_FILE),
        PLAYBOOK_FILE: _filled(
            PLAYBOOK_FILE,
            name=toml(export.repository.rpartition("/")[2] or defaults.project.name),
            signature=toml(defaults.labels.signature),
            review=toml(defaults.labels.review),
            areas=toml(scheme.areas),
            types=toml(scheme.types),
            forbidden=toml(scheme.forbidden),
            only_by_rule=toml(scheme.only_by_rule),
            verdicts=toml(scheme.verdicts),
            grave=toml(scheme.grave),
            needs_reproduction=toml(scheme.needs_reproduction),
            kinds="\n".join(f"{kind} = {toml(names)}" for kind, names in scheme.kinds.items()),
            encoder=toml(DEFAULT_ENCODER),
            waiting_label=f"{'# ' * (waiting not in own_labels)}label = {toml(waiting or _NEW_WAITING_LABEL)}",
            rules="".join(f"\n{proposal.as_toml()}" for proposal in proposals),
        ),
    }
    # A rule needs the forms to tell what is unanswered, so they are copied if no checkout will hold them.
    if only_labels or (request and not forms_beside(folder, lambda _: None)):
        files |= {f"{FORMS_NAME}/{Path(form.path).name}": form.text for form in forms}
    for name, text in files.items():
        write_atomically(folder / name, text)
    return Proposed(scheme, waiting, rules)


def _catalogue(labels: Sequence[Label], further_names: Iterable[str]) -> list[Label]:
    by_name = {label.name.casefold(): label for label in (*(Label(name=name) for name in further_names), *labels)}
    return [by_name[key] for key in sorted(by_name)]


def _examples(scheme: Scheme, choices: Sequence[Proposal]) -> list[Proposal]:
    """Rules to be written commented out, for two things that cannot be derived: owners, and new issue types."""
    area = next((rule.keys["add"] for rule in choices if not rule.obstacle), "area: cli")
    bug = scheme.kinds.get("bug", "bug")
    return [
        Proposal({"when": {"label": area}, "assign": ["octocat"]}, "To give an area an owner:"),
        Proposal({"when": {"label": bug}, "type": "Bug"}, "To set an issue type that history cannot teach yet:"),
    ]


def _filled(name: str, /, **values: str) -> str:
    return Template((_STARTER / name).read_text(encoding="utf-8")).safe_substitute(values)
