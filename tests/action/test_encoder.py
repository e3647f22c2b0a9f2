import pytest

from triage.action.encoder import cache_key, is_configured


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
    assert is_configured(tmp_path) is expected


def test_only_downloaded_files_are_cached_and_another_encoder_gets_another_key(tmp_path):
    keys = [cache_key(tmp_path / "missing")]
    for name in ("models--a--b/snapshots/1", "models--a--b/snapshots/2"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "model.onnx").touch()
        keys.append(cache_key(tmp_path))
    assert keys[0] == "" and len(set(keys)) == 3
