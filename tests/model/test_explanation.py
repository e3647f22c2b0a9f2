from tests.learn.histories import configure, predict, trained
from triage.config.labels import Label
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
