import json
from pathlib import Path


def test_the_digest_goes_to_the_summary_the_page_and_an_output_of_bounded_size(step, github, repository):
    for _ in range(51):
        repository.open_issue("::error::Slow ##[error]").label("triage review", "bot-triaged", by="github-actions[bot]")
    done = step(command="digest", days=7)
    digest = json.loads(done.outputs["digest"])
    assert (done.code, digest["days"], digest["handled"], len(digest["needs_person"])) == (0, 7, 51, 50)
    assert "Needs a person (51)" in done.summary
    assert "Needs a person (51)" in Path(done.outputs["report-path"]).read_text("utf-8")
    assert "##[" not in done.log
    assert not any(line.lstrip().startswith("::error") for line in done.log.splitlines())
    assert github.writes == []
