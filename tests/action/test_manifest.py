"""`action.yml`, the workflows and the docs say the same as the code."""

import re
import shutil
import subprocess
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement

from tests.action.harness import ROOT
from triage.action.job import Inputs, read_inputs
from triage.scaffold.folder import WORKFLOW_FILES

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEP = next(step for step in ACTION["runs"]["steps"] if step.get("id") == "triage")
WORKFLOWS = sorted((ROOT / ".github/workflows").glob("*.yml"))
PASTED = {  # the manual's whole workflows, as opposed to its snippets
    f"{page.name}-{position}": text
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    for position, text in enumerate(re.findall(r"```yaml\n(.*?)```", page.read_text(), re.S), 1)
    if "\njobs:" in text
}
SHIPPED = PASTED | {
    path.name: path.read_text()
    for pattern in (".github/workflows/triage-*.yml", "triage/scaffold/starter/workflow*.yml")
    for path in sorted(ROOT.glob(pattern))
}


def test_every_input_is_mapped_under_env():
    mapped = {name: value for name, value in STEP["env"].items() if name.startswith("INPUT_")}
    assert mapped == {
        f"INPUT_{name.upper().replace('-', '_')}": f"${{{{ inputs.{name} }}}}" for name in ACTION["inputs"]
    }


def test_the_log_is_unbuffered():
    assert " -u " in STEP["run"]


def test_the_inputs_and_their_defaults_are_the_codes():
    assert set(ACTION["inputs"]) == {field.alias for field in Inputs.model_fields.values()}
    declared = {f"INPUT_{name.upper()}": spec["default"] for name, spec in ACTION["inputs"].items()}
    assert read_inputs(declared | {"INPUT_GITHUB-TOKEN": "t"}) == read_inputs({"GITHUB_TOKEN": "t"})


def test_the_docs_list_every_input_and_output_as_declared():
    page = (ROOT / "docs/action.md").read_text()
    inputs = re.findall(r"^\| `([\w-]+)` \| `?(.*?)`? \| (.*) \|$", page.partition("## Outputs")[0], re.M)
    assert inputs == [(name, spec["default"], spec["description"]) for name, spec in ACTION["inputs"].items()]
    assert all(f"| `{name}` | {spec['description']} |" in page for name, spec in ACTION["outputs"].items())


def test_no_expression_is_pasted_into_a_script():
    jobs = [job for path in WORKFLOWS for job in yaml.safe_load(path.read_text())["jobs"].values()]
    scripts = [step["run"] for job in (ACTION["runs"], *jobs) for step in job.get("steps", ()) if "run" in step]
    assert scripts and not any("${{" in script for script in scripts)


@pytest.mark.parametrize("path", WORKFLOWS, ids=lambda path: path.name)
def test_workflows_pin_their_actions_and_start_with_no_permissions(path):
    workflow = yaml.safe_load(path.read_text())
    assert workflow["permissions"] == {}
    for job in workflow["jobs"].values():
        used = [part["uses"] for part in (job, *job.get("steps", ())) if "uses" in part]
        assert all(re.fullmatch(r"\./[^@]*|.+@[0-9a-f]{40}", name) for name in used)
        assert path.name in ("ci.yml", "release.yml") or job["if"].startswith("vars.TRIAGE_")


@pytest.mark.parametrize("name", SHIPPED)
def test_every_shipped_workflow_has_the_permissions_that_its_run_needs_and_no_more(name):
    needed = {
        "triage": {"contents": "read", "issues": "write", "pull-requests": "read"},
        "digest": {"contents": "read", "issues": "read", "pull-requests": "read"},
        "learn": {"contents": "read", "issues": "read"},  # an export does not ask for linked pull requests
        "evaluate": {"contents": "read", "issues": "read"},
    }
    (job,) = yaml.safe_load(SHIPPED[name])["jobs"].values()
    (step,) = (step for step in job["steps"] if re.fullmatch(r"\./|PUBLISHER/.*", step.get("uses", "")))
    assert job["permissions"] == needed[step["with"].get("command", "triage")]


def test_the_shipped_workflows_name_the_major_tag_of_this_version():
    major = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"].partition(".")[0]
    assert set(re.findall(r"issue-triage-action@(\S+)", "".join(SHIPPED.values()))) == {f"v{major}"}


def test_the_docs_name_every_nested_action_that_an_enterprise_server_must_have():
    nested = re.findall(r"uses: ([\w-]+/[\w-]+)\S*@(\w+) # (\S+)", (ROOT / "action.yml").read_text())
    assert len(nested) == sum("uses" in step for step in ACTION["runs"]["steps"])
    section = (ROOT / "docs/action.md").read_text().partition("## Enterprise Server")[2]
    listed = re.findall(r"^\| `(\S+)` \| (\S+) \| `(\w+)` \|$", section, re.M)
    assert set(listed) == {(name, release, commit) for name, commit, release in nested}
    limits = (ROOT / "README.md").read_text().partition("## Limits")[2]
    assert all(f"`{name}`" in limits for name, _, _ in nested)


@pytest.mark.parametrize("group", ["action", "openai", "learn", "pages", "encoder"])
def test_the_action_installs_the_versions_that_are_tested(group):
    def pins(name):
        return set(re.findall(r"^([\w.-]+)==(\S+)", (ROOT / f"requirements/{name}.txt").read_text(), re.M))

    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"][group]
    assert {Requirement(name).name.lower() for name in wanted} <= {name for name, _ in pins(group)}
    assert pins(group) <= pins("dev")
    assert ("openai" in dict(pins(group))) == (group == "openai")


def test_set_up_says_so_when_there_is_no_python(tmp_path):
    (tmp_path / "dirname").symlink_to(shutil.which("dirname"))
    environment = {
        "PATH": str(tmp_path),
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
    }
    command = [shutil.which("bash"), ROOT / "triage/action/setup.sh", "action"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert re.match("::error.*No Python 3.11 to 3.14.*actions/setup-python", done.stdout)
    assert "No Python" in (tmp_path / "summary").read_text()


def test_the_action_pins_what_it_uses_and_keeps_the_token_out_of_the_installation():
    steps = ACTION["runs"]["steps"]
    assert all(re.fullmatch(r".+@[0-9a-f]{40}", step["uses"]) for step in steps if "uses" in step)
    assert [step for step in steps if "token" in str(step)] == [STEP]


def test_the_readme_leads_with_the_two_short_workflows_that_init_writes():
    pasted = re.findall(r"```yaml\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[:2]
    assert pasted == [(ROOT / "triage/scaffold/starter" / name).read_text() for name in WORKFLOW_FILES]
    assert all(len(text.splitlines()) <= 25 for text in pasted)
