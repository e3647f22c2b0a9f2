from dataclasses import replace

from tests.learn.histories import configure, history, predict, trained
from triage.config.labels import Label
from triage.learn import train
from triage.model import Model


def test_it_names_the_words_that_drove_a_label_as_they_were_written():
    prediction = predict(trained(), "Crash with the Handshake today", "Behind a proxy, on the server.")
    assert set(prediction.explain("area/network")) == {"Handshake", "proxy"}
    assert prediction.explain("bug")[0] == "Crash"


def test_a_keyword_keeps_its_punctuation():
    model = Model.untrained(configure(Label(name="area/files", keywords=("os path",))))
    assert predict(model, "Wrong result from os.path.join").explain("area/files") == ("os.path",)


def test_nothing_explains_an_unknown_label_or_an_empty_issue():
    assert predict(trained(), "socket").explain("no such label") == predict(trained(), "").explain("bug") == ()


def test_a_word_that_is_in_issues_about_anything_is_never_shown():
    issues = [
        replace(each, title=f"{each.title} module") if "area/network" in each.labels else each for each in history()
    ]
    prediction = predict(train(issues, configure(), index=False), "The module has a proxy")
    assert prediction.explain("area/network") == ("proxy",)
