"""Input past a limit, and damaged input, under caps on memory and time."""

import gzip
import json
import resource
import warnings
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bitintent
from bitintent import BitintentError
from bitintent.core.modelfile import Tensor, pack, unpack
from bitintent.data.examples import read_examples
from bitintent.loading.opening import open_model
from tests.data.files import as_bytes, zipped
from tests.data.samples import SAMPLES
from tests.data.test_products import MARKDOWN, RASA, SNIPS
from tests.data.test_tables import VARIANTS
from tests.support import HOME_TRAIN, refusal


def cap(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 50)}]\n" for n in range(1, 30))
PAST_LIMITS = {
    "bomb.csv.gz": (lambda: gzip.compress(bytes(10**7)) * 1000, "200 MB"),
    "bomb.zip": (lambda: zipped({f"{number}.txt": bytes(10**7) for number in range(21)}), "200 MB"),
    "long.csv": (lambda: b"text,label\n" + b"a" * 2_000_000 + b",x\n", "limit of 1000000"),
    "label.csv": (lambda: b"text,label\na," + b"x" * 300, "limit of 250"),
    "deep.json": (lambda: b"[" * 10**6, "nested past"),
    "deep.yml": (lambda: b"nlu:\n" + b"- " * 10**6, "50 levels"),
    "laughs.yml": (LAUGHS.encode, "1000 aliases"),
    "rows.csv": (lambda: b"text,label\n" + b"a,x\n" * 2_000_001, "2000000 rows"),
    "intents.csv": (
        lambda: b"text,label\n" + b"".join(b"a,%d\n" % number for number in range(10_001)),
        "limit is 10000",
    ),
}


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_input_past_a_limit_is_refused(tmp_path, name):
    make, message = PAST_LIMITS[name]
    (tmp_path / name).write_bytes(make())
    capped = {"preexec_fn": cap(resource.RLIMIT_DATA, 10**9), "timeout": 30}
    assert message in refusal("teach", tmp_path / name, "-o", tmp_path / "model.bit", **capped)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(10**11)
    assert "larger than the limit" in refusal("check", tmp_path / "huge", timeout=10)
    assert "larger than the limit" in refusal("inspect", tmp_path / "huge", timeout=10)


def test_a_full_disk_leaves_the_earlier_file(home_bit, tmp_path):
    output = tmp_path / "output"
    output.write_bytes(b"earlier")
    for command in (("teach", HOME_TRAIN, "--from", home_bit), ("export", home_bit, "--to", "tflite")):
        assert "cannot write" in refusal(*command, "-o", output, preexec_fn=cap(resource.RLIMIT_FSIZE, 100_000))
        assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"earlier"]


SEEDS = {**VARIANTS, "a.yml": RASA, "a.md": MARKDOWN, "b.yml": SNIPS, "a.txt": "__label__a hi\n"}
EDITS = st.lists(
    st.tuples(
        st.integers(0, 10**4),
        st.integers(0, 8),
        st.binary(max_size=2) | st.text('"[]{}:,\n -&*', max_size=3).map(str.encode),
    ),
    max_size=4,
)
KEYS = "text label intent data columns intents language utterances assets rasa_nlu_data common_examples".split()
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 600)
    | st.sampled_from([2**31, 2**64, 1e300, float("nan"), "", "a", "hd"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=12,
)


def is_read(path, data):
    """Whether `data` is read, and not refused. Any other exception fails the test."""
    path.write_bytes(data)
    try:
        with warnings.catch_warnings(action="ignore"):
            examples = read_examples(path)
    except BitintentError:
        return False
    assert examples and all(text and intent for text, intent in examples)
    return True


def test_a_mangled_data_file_is_read_or_refused(folder):
    outcomes = Counter()

    @settings(max_examples=400)
    @given(st.sampled_from(sorted(SEEDS)), EDITS)
    def read_mangled(name, edits):
        data = bytearray(as_bytes(SEEDS[name]))
        for place, length, replacement in edits:
            data[place % len(data) : place % len(data) + length] = replacement or b" "
        outcomes[is_read(folder / name, data)] += 1

    read_mangled()
    assert min(outcomes[True], outcomes[False]) > 40


def with_replaced(value, path, replacement):
    """`value` with the part that the numbers in `path` lead to replaced."""
    if not path or not value or not isinstance(value, list | dict):
        return replacement
    key = list(value)[path[0] % len(value)] if isinstance(value, dict) else path[0] % len(value)
    changed = value.copy()
    changed[key] = with_replaced(value[key], path[1:], replacement)
    return changed


def test_a_products_json_with_any_value_anywhere_is_read_or_refused(folder):
    outcomes = Counter()
    documents = [(name, path) for name, files in SAMPLES.items() for path in files if path.endswith(".json")]

    @settings(max_examples=400)
    @given(st.sampled_from(documents), st.lists(st.integers(0, 11), max_size=8), JSON)
    def read_changed(document, path, value):
        files = dict(SAMPLES[document[0]])
        files[document[1]] = json.dumps(with_replaced(files[document[1]], path, value))
        outcomes[is_read(folder / "any.zip", zipped(files))] += 1

    read_changed()
    assert min(outcomes[True], outcomes[False]) > 40


@pytest.fixture(scope="module")
def originals(net):
    small = bitintent.teach(HOME_TRAIN, max_size="100KB")
    return [unpack(model.to_bytes(), "model") for model in (small, net("binary-lenet"), net("binary-mlp"))]


def runs_when_damaged(originals, data):
    """Whether a model with one field or tensor changed runs, and is not refused."""
    fields, tensors = (dict(part) for part in data.draw(st.sampled_from(originals)))
    name = data.draw(st.sampled_from(sorted({*fields, *tensors} - {"format"})))
    if name in fields:
        fields[name] = data.draw(JSON)
    else:
        array, noise = tensors[name].array(), np.random.default_rng(data.draw(st.integers(0, 99)))
        random = np.frombuffer(noise.bytes(array.nbytes), array.dtype).reshape(array.shape)
        spotted = np.where(noise.random(array.shape) < 0.002, random, array)
        changes = [array[1:], array[..., :-1], array[:0], array.ravel(), array.view("u1"), random, spotted, array[::-1]]
        tensors[name] = Tensor.of(changes[data.draw(st.integers(0, len(changes) - 1))])
    with suppress(BitintentError):
        model = open_model(pack(fields, tensors), "model")
        for text in ("", "fan on", "ß👍電気é" * 2000, "a " * 3000, bytes(range(256))):
            assert model.predict(text).intent in (None, *model.intents)
        assert model.describe()["size_bytes"] > 0
        return True
    return False


def test_a_damaged_model_with_a_right_checksum_runs_or_is_refused(originals):
    outcomes = Counter()

    @settings(max_examples=400)
    @given(st.data())
    def run_damaged(data):
        outcomes[runs_when_damaged(originals, data)] += 1

    run_damaged()
    assert min(outcomes[True], outcomes[False]) > 40
