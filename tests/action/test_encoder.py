import pytest

from triage.action.commands import encoder_cache_key
from triage.config.folder import names_an_encoder


@pytest.mark.parametrize(
    ("playbook", "expected"),
    [
        (b'[related]\nencoder = "a/b@c"', True),
        ('related = { encoder = "folder" }\r\n'.encode("utf-16"), True),
        (b'[related]\n# encoder = "a/b@c"', False),
        (b"related = 3", False),
        (b"[broken", False),
        (None, False),
    ],
)
def test_the_encoder_is_installed_only_when_the_playbook_names_one(tmp_path, playbook, expected):
    if playbook:
        (tmp_path / "playbook.toml").write_bytes(playbook)
    assert names_an_encoder(tmp_path) is expected


def test_only_downloaded_files_are_cached_and_another_encoder_gets_another_key(tmp_path):
    keys = [encoder_cache_key(tmp_path / "missing")]
    for name in ("models--a--b/snapshots/1", "models--a--b/snapshots/2"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "model.onnx").touch()
        keys.append(encoder_cache_key(tmp_path))
    assert keys[0] == "" and len(set(keys)) == 3
