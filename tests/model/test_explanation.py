from dataclasses import replace

from tests.learn.histories import assess, configure, history, trained
from triage.config.labels import Label
from triage.learn import train
from triage.model import Model


def evidence(model, title, body=""):
    return {choice.value: choice.evidence.split(", ") for choice in assess(model, title, body).labels}


def test_it_names_the_words_that_drove_a_label_as_they_were_written():
    found = evidence(trained(), "Crash with the Handshake today", "Behind a proxy, on the server.")
    assert set(found["area/network"]) == {"Handshake", "proxy"}
    assert found["bug"][0] == "Crash"


def test_a_keyword_keeps_its_punctuation():
    model = Model(config=configure(Label(name="area/files", keywords=("os path",))))
    assert evidence(model, "Wrong result from os.path.join")["area/files"] == ["os.path"]


def test_a_word_that_is_in_issues_about_anything_is_never_shown():
    issues = [
        replace(each, title=f"{each.title} module") if "area/network" in each.labels else each for each in history()
    ]
    assert evidence(train(issues, configure(), index=False), "The module has a proxy")["area/network"] == ["proxy"]
