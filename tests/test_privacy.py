"""No model or export holds the text that it was trained on, packed or not.

The exceptions are the values of slots, and the vocabulary of a learned tokenizer.
"""

import base64
import bz2
import io
import lzma
import random
import re
import string
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import bitintent
from bitintent.data.examples import read_examples
from bitintent.export import export_model
from bitintent.loading.kinds import KINDS
from bitintent.training.options import TOKENIZERS, Options
from bitintent.training.task import read_task
from tests.support import HOME_TRAIN, need_module, need_tokenizer, texts_of

ENCODINGS = ("utf-8", "utf-16-le", "utf-32-le")


def made_up_task(seed):
    """Sentences of words that no runtime, vocabulary or file format has, so that any sighting is a leak."""
    rng = random.Random(seed)

    def word(letters, least=7, most=10):
        return "".join(rng.choices(letters, k=rng.randint(least, most)))

    examples = []
    for intent in ("first", "second", "third"):
        words = [word(string.ascii_lowercase) for _ in range(8)] + [
            word("бвгджзклмнпрст", 5),
            word(string.digits, 12, 16),
        ]
        examples += [(" ".join(rng.sample(words, 4)), intent) for _ in range(12)]
        examples += [(word("あいうえおかきくけこさしすせそ", 8, 12), intent)] * 3
    return examples


TASK = made_up_task(1)
SENTENCES = {text for text, _ in TASK}


def long_words(sentences):
    return {word for text in sentences for word in re.findall(r"\w{5,}", text.lower())}


def unpacked(data, depth=3):
    """`data`, and all that can be unpacked from within it: zip members, compressed streams and base64."""
    yield data
    if not depth:
        return
    parts = []
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts += [archive.read(name) for name in archive.namelist()]
    streams = {
        rb"\x78[\x01\x5e\x9c\xda]|\x1f\x8b\x08": lambda: zlib.decompressobj(wbits=47),
        rb"\xfd7zXZ": lzma.LZMADecompressor,
        rb"BZh[1-9]1AY": bz2.BZ2Decompressor,
    }
    for header, decompressor in streams.items():
        for match in re.finditer(header, data):
            with suppress(zlib.error, lzma.LZMAError, OSError):
                parts.append(decompressor().decompress(memoryview(data)[match.start() :]))
    parts += [base64.b64decode(run[: len(run) // 4 * 4]) for run in re.findall(rb"[A-Za-z0-9+/]{200,}", data)]
    for part in filter(None, parts):
        yield from unpacked(part, depth - 1)


def found_in(data, texts):
    parts = [part.lower() for part in unpacked(data)]

    def spellings(text):
        return [text.encode(encoding).lower() for encoding in ENCODINGS] + [text.encode("unicode_escape").lower()]

    return {text for text in texts if any(spelling in part for spelling in spellings(text) for part in parts)}


def written(model, form, folder):
    """The bytes of each file of a model or its export. An export is also given the sentences, to check itself on."""
    if form == "bit":
        return [model.to_bytes()]
    need_module({"native": "ziglang", "lce": "larq_compute_engine", "onnx": "onnx"}.get(form, "ai_edge_litert"))
    target = "linux-aarch64" if form == "native" else None
    export = export_model(model, folder / "model", to=form, target=target, data=[text for text, _ in TASK[:12]])
    return [path.read_bytes() for path in export.files]


@pytest.fixture(scope="module")
def trained(request):
    @cache
    def train(kind, **options):
        if KINDS[kind].family == "lenet":
            return briefly_trained_network(kind, **options)
        if kind == "encoder":
            request.getfixturevalue("encoder_model")  # skips where the encoder cannot be had
        return bitintent.train(TASK, model=kind)

    return train


def briefly_trained_network(kind, **options):
    need_module("larq")
    from bitintent.training.lenet.trainer import Trainer

    chosen = Options(model=kind, dim=512, **options)
    trainer = Trainer(read_task(TASK, chosen), chosen)
    trainer.recipe = replace(trainer.recipe, steps=5)
    return trainer.fit(np.arange(len(trainer.task.texts)), lambda: None)


def every_file():
    for name, kind in KINDS.items():
        for form in ("bit", *kind.exports):
            is_quick = name == "hd" and form in ("bit", "tflite")
            yield pytest.param(name, form, marks=() if is_quick else pytest.mark.slow)


def test_the_search_finds_packed_text():
    (word, *_) = sorted(long_words(SENTENCES))
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("inner", b"before" + zlib.compress(word.encode("utf-32-le") * 9) + b"after")
    assert found_in(b"a flatbuffer" + archive.getvalue(), long_words(SENTENCES)) == {word}


@pytest.mark.parametrize(("kind", "form"), list(every_file()))
def test_no_file_holds_a_word_or_sentence(trained, kind, form, tmp_path):
    for data in written(trained(kind), form, tmp_path):
        assert found_in(data, SENTENCES | long_words(SENTENCES)) == set()


def test_the_example_leaves_only_the_words_that_a_model_of_other_text_has(trained):
    """Real words also name intents and the format's fields. The slots are left out, since their values are kept."""
    home = bitintent.train(read_examples(HOME_TRAIN))
    texts = set(map(str.lower, texts_of(HOME_TRAIN)))
    secrets = texts | long_words(texts)
    expected = found_in(trained("hd").to_bytes(), secrets) | found_in(" ".join(home.intents).encode(), secrets)
    assert found_in(home.to_bytes(), secrets) <= expected


def test_a_lesson_and_negative_examples_leave_no_text():
    lesson = [(text, "taught") for text, _ in made_up_task(2)[:6]]
    negatives = [text for text, _ in made_up_task(3)[:12]]
    model = bitintent.train(TASK, out_of_scope=negatives)
    model.teach(lesson)
    texts = {*negatives, *(text for text, _ in lesson)}
    assert found_in(model.to_bytes(), texts | long_words(texts)) == set()


@pytest.mark.slow
@pytest.mark.parametrize("form", ["bit", "native"])
def test_a_model_with_slots_holds_no_word_outside_their_values(form, tmp_path):
    rooms = ["hall", "snug", "attic"]
    model = bitintent.train([(f"{text} [{rooms[at % 3]}](room)", intent) for at, (text, intent) in enumerate(TASK)])
    for data in written(model, form, tmp_path):
        assert found_in(data, SENTENCES | long_words(SENTENCES)) == set()


@pytest.mark.slow
@pytest.mark.parametrize("tokenizer", TOKENIZERS[1:])
def test_a_learned_vocabulary_may_hold_words_but_no_sentence(trained, tokenizer, tmp_path):
    need_tokenizer(tokenizer)
    for form in ("bit", "tflite"):
        (data,) = written(trained("binary-mlp", tokenizer=tokenizer), form, tmp_path)
        assert found_in(data, SENTENCES) == set()
