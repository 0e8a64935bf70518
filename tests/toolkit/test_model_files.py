import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bitintent
from bitintent import BitintentError
from bitintent.core import modelfile
from tests.support import HOME_TEST, texts_of


def test_a_saved_model_comes_back_whole(home, home_bit):
    loaded, texts = bitintent.load(home_bit), texts_of(HOME_TEST)
    assert loaded.to_bytes() == home.to_bytes()
    assert loaded.predict_many(texts) == home.predict_many(texts)


def test_no_file_holds_a_training_sentence(home_file):
    assert b"weather like" not in home_file.read_bytes()
    assert b"thermostat" not in home_file.read_bytes()


@pytest.mark.parametrize("share", [0.0001, 0.01, 0.5, 0.9999])
def test_a_truncated_file_is_refused(home_file, tmp_path, share):
    data = home_file.read_bytes()
    (tmp_path / "cut").write_bytes(data[: max(int(len(data) * share), 20)])
    with pytest.raises(BitintentError, match="cut short"):
        bitintent.load(tmp_path / "cut")


@given(place=st.integers(0, 1500) | st.integers(0, 10**6), bit=st.integers(0, 7))
def test_a_flipped_bit_is_refused(home_bit, folder, place, bit):
    data = bytearray(home_bit.read_bytes())
    data[place % len(data)] ^= 1 << bit
    (folder / "flipped").write_bytes(data)
    with pytest.raises(BitintentError):
        bitintent.load(folder / "flipped")


def test_a_corrupt_export_is_refused(home_tflite, tmp_path):
    data = bytearray(home_tflite.read_bytes())
    data[len(data) // 2] ^= 1
    (tmp_path / "flipped").write_bytes(data)
    with pytest.raises(BitintentError, match="checksum"):
        bitintent.load(tmp_path / "flipped")


def test_a_newer_format_asks_for_an_upgrade(home, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(modelfile, "FORMAT_VERSION", 99)
        home.save(tmp_path / "new.bit")
    with pytest.raises(BitintentError, match=r"version 99.*upgrade"):
        bitintent.load(tmp_path / "new.bit")


def test_an_interrupted_write_leaves_the_earlier_file(home, tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    (tmp_path / "model.bit").write_bytes(b"earlier")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        home.save(tmp_path / "model.bit")
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("model.bit", b"earlier")]
