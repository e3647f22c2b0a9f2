import re
from html.parser import HTMLParser

import pytest

from tests.evaluate.support import history, replay
from tests.fakes.openai_server import FakeOpenAI, claim
from triage.assemble import ClassifierSettings
from triage.evaluate.shares import Share
from triage.report.evaluation import evaluation_document
from triage.report.render import Chart, Document, Dot, as_page

HOSTILE = '</td><script>alert(1)</script><img src="x" onerror="alert(1)">'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    ("url", "linked"), [("javascript:alert(1)", False), ('https://example.com/1" onclick="alert(1)', True)]
)
def test_an_issues_text_stays_text_and_nothing_is_loaded(tmp_path, url, linked):
    rows = [history(1)[0] | {"title": HOSTILE, "url": url}]
    with FakeOpenAI({"kind": claim("bug"), "labels": [claim("area/parser", 90, HOSTILE)]}) as server:
        page = Page(
            as_page(evaluation_document(replay(tmp_path, rows, ClassifierSettings("llm", base_url=server.url))))
        )

    assert page.text.count(HOSTILE) == 2  # the title and the evidence
    assert "svg" in page.tags
    assert not {"script", "img", "link"} & page.tags
    assert not {"src", "onclick", "onerror"} & dict(page.attributes).keys()
    assert dict(page.attributes).get("href") == (url if linked else None)


def test_falling_precision_runs_down_and_to_the_right_inside_the_frame():
    dots = [Dot(total / 3, Share(hits=1, total=total), "") for total in (1, 2, 3)]
    places = re.findall(r"translate\((\S+) (\S+)\)", as_page(Document("", [Chart("A & B", "Coverage", dots)])))
    xs, ys = ([float(place[axis]) for place in places] for axis in (0, 1))
    assert 0 < xs[0] < xs[1] < xs[2] < 480 and 0 < ys[0] < ys[1] < ys[2] < 300
