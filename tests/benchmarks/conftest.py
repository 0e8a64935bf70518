import shutil

import pytest

from tests.support import public_data


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """Has the public files read from a copy, with a closed port as their address."""
    shutil.copytree(public_data("upstream"), tmp_path / "downloads", copy_function=shutil.copyfile)
    monkeypatch.setenv("BITINTENT_DOWNLOADS", str(tmp_path / "downloads"))
    monkeypatch.setenv("BITINTENT_MIRROR", "http://127.0.0.1:1")
