"""Writes a configuration folder for another repository, from the files in `starter/`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template

from triage.config.folder import LABELS_FILE, PLAYBOOK_FILE, TEMPLATES_FILE
from triage.config.forms import FORMS_FOLDER, FORMS_NAME, IssueForm, forms_beside
from triage.config.labels import Label
from triage.config.playbook import Playbook
from triage.config.related import DEFAULT_ENCODER
from triage.errors import InputError
from triage.files import write_atomically
from triage.issue import Issue
from triage.scaffold.form_rules import choice_rules, request_rule
from triage.scaffold.labeler import Labeler, labeler_rules
from triage.scaffold.proposals import Proposal, array, quoted
from triage.scaffold.scheme import Scheme, find_scheme, find_waiting_label
from triage.scaffold.sources import checkout_root

WORKFLOW_FILE = "workflow.yml"
USUAL_FOLDER = ".github/triage"
_NEW_WAITING_LABEL = "waiting for reporter"
_STARTER = Path(__file__).parent / "starter"


@dataclass(frozen=True)
class Proposed:
    """What went into `playbook.toml`, for the user to check."""

    scheme: Scheme
    rules: dict[str, list[Proposal]]  # by the folder or file that they were made from


def check_free(folder: Path) -> None:
    names = (LABELS_FILE, TEMPLATES_FILE, PLAYBOOK_FILE, WORKFLOW_FILE)
    if taken := [name for name in names if (folder / name).exists()]:
        raise InputError(f"{folder} already holds {', '.join(taken)}. Choose another folder, or give --force.")


def write_configuration(
    folder: Path,
    project: str | None,
    labels: Sequence[Label],
    issues: Sequence[Issue],
    forms: Sequence[IssueForm] = (),
    labeler: Labeler | None = None,
) -> Proposed:
    defaults, automated = Playbook(), list(labeler.patterns) if labeler else []
    labels = _catalogue(labels, [*automated, *(name for form in forms for name in form.labels)])
    names = [label.name for label in labels]
    request = request_rule(forms)
    waiting = find_waiting_label([name for name in names if name.casefold() not in map(str.casefold, automated)])
    waiting = waiting or (_NEW_WAITING_LABEL if request else None)
    own_labels = [*defaults.own_labels, *filter(None, [waiting])]
    counts = Counter(name.casefold() for issue in issues for name in issue.labels)
    scheme = find_scheme({name: counts[name.casefold()] for name in names}, own_labels, automated)
    choices = choice_rules(forms, [name for name in names if name not in own_labels], scheme)
    rules = {FORMS_FOLDER: [*choices, *filter(None, [request])]}
    if labeler:
        rules[labeler.path] = list(labeler_rules(labeler))
    proposals = [*(rule for listed in rules.values() for rule in listed), *_examples(scheme, choices)]
    rows = ",\n".join(f"    {quoted(label.model_dump(include={'name', 'description'}))}" for label in labels)
    newest = max((issue.number for issue in issues), default=0)
    files = {
        LABELS_FILE: f'{{\n  "format_version": 1,\n  "newest_issue": {newest},\n  "labels": [\n{rows}\n  ]\n}}\n',
        TEMPLATES_FILE: _filled(TEMPLATES_FILE),
        WORKFLOW_FILE: _filled(WORKFLOW_FILE, folder=quoted(_place_in_checkout(folder))),
        PLAYBOOK_FILE: _filled(
            PLAYBOOK_FILE,
            name=quoted(project or defaults.project.name),
            marker=quoted(defaults.labels.marker),
            review=quoted(defaults.labels.review),
            areas=array(scheme.areas),
            types=array(scheme.types),
            forbidden=array(scheme.forbidden),
            grave=array(scheme.grave),
            needs_reproduction=array(scheme.needs_reproduction),
            kinds="\n".join(f"{kind} = {array(names)}" for kind, names in scheme.kinds.items()),
            encoder=quoted(DEFAULT_ENCODER),
            waiting_label=f"label = {quoted(waiting)}" if waiting else f"# label = {quoted(_NEW_WAITING_LABEL)}",
            rules="".join(f"\n{proposal.as_toml()}" for proposal in proposals),
        ),
    }
    if request and not forms_beside(folder, lambda _: None):  # the rule needs them to tell what is unanswered
        files |= {f"{FORMS_NAME}/{Path(form.path).name}": form.text for form in forms}
    for name, text in files.items():
        write_atomically(folder / name, text)
    return Proposed(scheme, rules)


def _catalogue(labels: Sequence[Label], further_names: Sequence[str]) -> list[Label]:
    by_name = {label.name.casefold(): label for label in (*(Label(name=name) for name in further_names), *labels)}
    return [by_name[key] for key in sorted(by_name)]


def _examples(scheme: Scheme, choices: Sequence[Proposal]) -> list[Proposal]:
    """No file says who owns an area, or whether the repository has issue types."""
    area = next((rule.keys["add"] for rule in choices if not rule.obstacle), "area: cli")
    bug = scheme.kinds.get("bug", "bug")
    return [
        Proposal({"when": {"label": area}, "assign": ["octocat"]}, "To give an area an owner:"),
        Proposal({"when": {"label": bug}, "type": "Bug"}, "In an organisation, to set GitHub's issue type:"),
    ]


def _filled(name: str, /, **values: str) -> str:
    return Template((_STARTER / name).read_text(encoding="utf-8")).safe_substitute(values)


def _place_in_checkout(folder: Path) -> str:
    folder, root = folder.resolve(), checkout_root(folder)
    return folder.relative_to(root).as_posix() if folder.is_relative_to(root) else USUAL_FOLDER
