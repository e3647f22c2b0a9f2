from tests.evaluate.support import history, replay
from triage.report.as_text import as_text
from triage.report.evaluation import evaluation_document


def test_the_report_speaks_only_of_what_the_repository_has(tmp_path):
    rows = history(3)
    rows[0]["labels"] = []

    text = "\n".join(as_text(evaluation_document(replay(tmp_path, rows))))

    assert "The bot would have added no label" in text
    assert "Replayed 3 issues with the local classifier." in text and "No person added a label to 1 issue." in text
    assert "`recall`" in text and "`precision`" not in text and "`queue`" not in text
