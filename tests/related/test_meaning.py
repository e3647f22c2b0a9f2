from dataclasses import replace

from tests.learn.histories import TOPICS, chances, configure, history
from tests.related.encoders import tiny_encoder
from triage.learn import train
from triage.model import Model, load_model

UNSEEN = {"syntax": "area/parser", "wifi": "area/network", "drive": "area/storage"}  # in no history and no label


def best_areas(model):
    return {word: max(TOPICS, key=chances(model, f"Broken {word}").get) for word in UNSEEN}


def test_with_no_history_an_area_is_found_by_the_meaning_of_its_name(encoder):
    model = Model(config=configure())
    assert best_areas(model.with_encoder(encoder)) == UNSEEN != best_areas(model)


def test_a_small_history_teaches_words_that_it_never_used(encoder, tmp_path):
    # Only the title's last word and the number are left, so most words are seen once or twice.
    issues = [replace(issue, title=" ".join(issue.title.split()[-2:]), body="") for issue in history(90)]
    train(issues, configure(), index=False, encoder=encoder).save(tmp_path / "model.npz")
    model = load_model(tmp_path / "model.npz").for_config(configure())
    assert best_areas(model.with_encoder(encoder)) == UNSEEN != best_areas(model)
    assert model.with_encoder(tiny_encoder(tmp_path, scale=2)).lacks_its_encoder
