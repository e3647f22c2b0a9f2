"""`action.yml`, the workflows and the docs say the same as the code."""

import re
import shutil
import subprocess
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement

from tests.action.harness import ROOT
from triage.action.inputs import Inputs, read_inputs
from triage.scaffold.folder import WORKFLOW_FILES

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEP = next(step for step in ACTION["runs"]["steps"] if step.get("id") == "triage")
WORKFLOWS = sorted((ROOT / ".github/workflows").glob("*.yml"))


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
    scripts = [step["run"] for job in (ACTION["runs"], *jobs) for step in job["steps"] if "run" in step]
    assert scripts and not any("${{" in script for script in scripts)


@pytest.mark.parametrize("path", WORKFLOWS, ids=lambda path: path.name)
def test_workflows_pin_their_actions_and_start_with_no_permissions(path):
    workflow = yaml.safe_load(path.read_text())
    (job,) = workflow["jobs"].values()
    assert workflow["permissions"] == {}
    assert all(re.fullmatch(r"\./|.+@[0-9a-f]{40}", step["uses"]) for step in job["steps"] if "uses" in step)
    assert path.name == "ci.yml" or job["if"].startswith("vars.TRIAGE_")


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
