from tests.evaluate.support import history, replay


def test_the_lines_speak_only_of_what_the_repository_has(tmp_path):
    rows = history(3)
    rows[0]["labels"] = []

    lines = replay(tmp_path, rows).lines()

    assert lines[0] == "Replayed 3 issues of this project with the local classifier."
    assert lines[1].startswith("The bot would have added no label")
    assert [line.split()[0] for line in lines[2:6]] == ["recall", "offered", "suggested", "review"]
    assert lines[-1] == "No person added a label to 1 issue."
    assert "queue" not in "".join(lines)
