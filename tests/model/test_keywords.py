import pytest

from triage.config.labels import Label
from triage.model.features import Excerpt
from triage.model.keywords import Keywords, bare_name
from triage.read.parts import read_parts


def mentions(label, title, body=""):
    keywords = Keywords([label])
    return keywords.mentions(keywords.find(Excerpt.of(read_parts(title, body))))


@pytest.mark.parametrize(
    "name",
    ["parser", "A-parser", "area/parser", "module: parser (old)", "Area-parser", "[Package] parser", "c::parser"],
)
def test_a_name_loses_its_prefix(name):
    assert bare_name(name) == "parser"


@pytest.mark.parametrize("text", ["cuda graph", "CUDAGraph", "cuda_graphs", "Cuda-Graphs", "torch.cuda.graph()"])
def test_a_keyword_is_found_however_it_is_spelled(text):
    assert mentions(Label(name="x", keywords=("cuda graph",)), f"Slow {text} replay").title.tolist() == [1]


@pytest.mark.parametrize("text", ["warm start", "alarm", "a rm"])
def test_a_keyword_is_not_found_inside_other_words(text):
    assert mentions(Label(name="arm"), text).title.tolist() == [0]


def test_the_chance_grows_from_the_body_to_the_title_to_a_tag():
    texts = [("Crash", ""), ("Crash", "the parser"), ("parser crash", ""), ("[parser] crash", "")]
    chances = [float(mentions(Label(name="A-parser"), *text).chances()[0]) for text in texts]
    assert chances == sorted(set(chances))


def test_only_a_descriptions_first_sentence_counts():
    label = Label(name="x", description="Reading the grammar. Not the network.")
    assert mentions(label, "grammar").title[0] > 0 == mentions(label, "the network").title[0]
