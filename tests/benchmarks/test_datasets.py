"""The real downloader and parsers, against a copy of the public files on loopback."""

import socket
from contextlib import ExitStack

import pytest

from bitintent import BitintentError
from bitintent.benchmarks import download, load_dataset
from bitintent.benchmarks.datasets import DATASETS
from tests.support import need_module, public_data, serving


@pytest.fixture
def serve(tmp_path, monkeypatch):
    need_module("pooch")
    monkeypatch.setenv("BITINTENT_DOWNLOADS", str(tmp_path / "downloads"))
    with ExitStack() as servers:
        yield lambda folder: monkeypatch.setenv("BITINTENT_MIRROR", servers.enter_context(serving(folder)))


@pytest.mark.parametrize("name", sorted(set(DATASETS) - {"20newsgroups"}))
def test_every_part_equals_the_reference_copy(serve, tmp_path, name):
    serve(public_data("upstream"))
    for path in download(name, tmp_path):
        ours, reference = (load_dataset(name, path.stem, folder) for folder in (tmp_path, public_data("intents")))
        assert [(text.split(), intent) for text, intent in ours] == [
            (text.split(), intent) for text, intent in reference
        ]


def test_a_changed_file_is_refused(serve, tmp_path):
    (original,) = public_data("upstream").glob("*/*/*/ChatbotCorpus.json")
    changed = tmp_path / original.relative_to(public_data("upstream"))
    changed.parent.mkdir(parents=True)
    changed.write_bytes(original.read_bytes() + b" ")
    serve(tmp_path)
    with pytest.raises(BitintentError, match="checksum differs"):
        load_dataset("chatbot")


def test_an_unreachable_host_is_named(serve, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("BITINTENT_MIRROR", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(BitintentError, match=r"cannot download http://127\.0\.0\.1"):
            load_dataset("chatbot")
