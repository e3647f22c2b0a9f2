from tests.evaluate.support import history, replay, seldom_labelled
from triage.report.evaluation import evaluation_document
from triage.report.render import as_text


def report(folder, rows, **options):
    return "\n".join(as_text(evaluation_document(replay(folder, rows, **options))))


def test_the_report_speaks_only_of_what_the_repository_has(tmp_path):
    rows = history(3)
    rows[0]["labels"] = []

    text = report(tmp_path, rows)

    assert "The bot would have added no label" in text and "No lower setting would add more" in text
    assert "Replayed 3 issues with the local classifier." in text and "judged on the 2 that maintainers handled" in text
    assert "`recall`" in text and "`agreed`" not in text and "`queue`" not in text


def test_few_labels_get_no_percentage_and_the_unjudged_are_counted(tmp_path):
    rows = history(100)
    rows[-1]["bot_labels"] = ["bug"]

    text = report(tmp_path, rows, split="0.2", limit=2)

    assert "maintainers gave 3 of 3. " in text and "Left unjudged: 1 of" in text
    assert "100%" not in text.partition("Every figure")[0] and "seldom" not in text


def test_it_says_that_maintainers_seldom_label_and_what_to_set(tmp_path):
    text = report(tmp_path, seldom_labelled(), split="0.2")

    assert "they gave an area or a type to 15 of 60 issues that they handled" in text
    assert "0.8 (now)" in text and "under `[certainty]`" in text
