from tests.evaluate.support import history, replay


def test_the_lines_speak_only_of_what_the_repository_has(tmp_path):
    rows = history(3)
    rows[0]["labels"] = []

    lines = replay(tmp_path, rows).lines()

    assert lines[0] == "Replayed 2 issues of this project with the local classifier."
    assert [line.split()[0] for line in lines[1:3]] == ["review", "top1"]
    assert lines[-1] == "Left out: 1 issue with no label from a person."
    assert "queue" not in "".join(lines)
