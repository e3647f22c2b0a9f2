import pytest

from tests.learn.histories import chances, configure
from triage.config.labels import Label
from triage.model import Model
from triage.model.features import Excerpt, Hint
from triage.model.keywords import Keywords, bare_name
from triage.read.parts import read_parts


def in_title(label, title, body=""):
    keywords = Keywords([label])
    hints = keywords.hints(keywords.find(Excerpt.of(read_parts(title, body))))
    return hints.get((label.name, Hint.TITLE), 0)


@pytest.mark.parametrize(
    "name",
    ["parser", "A-parser", "area/parser", "module: parser (old)", "Area-parser", "[Package] parser", "c::parser"],
)
def test_a_name_loses_its_prefix(name):
    assert bare_name(name) == "parser"


@pytest.mark.parametrize("text", ["cuda graph", "CUDAGraph", "cuda_graphs", "Cuda-Graphs", "torch.cuda.graph()"])
def test_a_keyword_is_found_however_it_is_spelled(text):
    assert in_title(Label(name="x", keywords=("cuda graph",)), f"Slow {text} replay") == 1


@pytest.mark.parametrize("text", ["warm start", "alarm", "a rm"])
def test_a_keyword_is_not_found_inside_other_words(text):
    assert in_title(Label(name="arm"), text) == 0


def test_the_chance_grows_from_the_body_to_the_title_to_a_tag():
    texts = [("Crash", ""), ("Crash", "the parser"), ("parser crash", ""), ("[parser] crash", "")]
    scores = [chances(Model(config=configure()), *text)["area/parser"] for text in texts]
    assert scores == sorted(set(scores))


def test_only_a_descriptions_first_sentence_counts():
    label = Label(name="x", description="Reading the grammar. Not the network.")
    assert in_title(label, "grammar") > 0 == in_title(label, "the network")
