import json
from pathlib import Path

from click.testing import CliRunner

from triage.cli.test_name import test_name as command

SOURCE = str(Path(__file__).parent.parent / "testnames/checkout")


def run(*arguments):
    result = CliRunner().invoke(command, arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_json_is_one_object_a_name_in_order():
    names = ["TestOpsCUDA.test_out_linalg_cross_cuda_float32", "no test\nhere", "test_plain_mps"]
    first, second, third = map(json.loads, run(*names, "--source", SOURCE, "--format", "json").splitlines())
    assert [row["name"] for row in (first, second, third)] == names
    assert (first["template_class"], first["template"], first["operator"]) == ("TestOps", "test_out", "linalg.cross")
    assert (first["device"], first["dtypes"]) == ("cuda", ["float32"])
    assert (second["template"], second["commands"]) == (None, [])
    assert (third["device"], third["dtypes"], third["operator"]) == ("mps", [], None)


def test_text_shows_the_source_and_unbroken_commands():
    text = run("TestShapesCUDA.test_half_cuda_float16", "--source", SOURCE)
    assert "Template    TestShapes.test_half\n" in text
    assert "Only on     cuda\n" in text
    assert "ONLY_FOR=cuda pytest test/parameters.py::TestShapesCUDA::test_half_cuda_float16\n" in text
    assert "guess" not in text


def test_text_says_what_is_a_guess_and_what_was_not_found():
    assert "Operator    perhaps matmul; only the source can tell" in run("test_sparse_matmul_cuda_float32")
    assert "linalg.cross (a guess)" in run("test_out_linalg_cross_cuda_float32")
    assert "No template in" in run("test_gone_cpu", "--source", SOURCE)
    assert "No test name here" in run("hello")


def test_a_name_stays_text():
    text = run("[red]\x1b[2J TestA.test_a")
    assert "[red]" in text
    assert "\x1b" not in text


def test_a_missing_source_is_an_error(tmp_path):
    result = CliRunner().invoke(command, ["test_a", "--source", str(tmp_path / "missing")])
    assert (result.exit_code, "does not exist" in result.stderr) == (2, True)
