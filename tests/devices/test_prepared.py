import io
import zipfile

import numpy as np
import pytest

from bitintent import BitintentError
from bitintent.data.prepared import read_prepared

ROWS = np.arange(6, dtype=np.float32).reshape(3, 2)


def saved(tmp_path, **arrays):
    np.savez_compressed(tmp_path / "test.npz", **arrays)
    return tmp_path / "test.npz"


@pytest.mark.parametrize(
    ("arrays", "labels"),
    [
        ({"labels": [1, 0, 1]}, ["1", "0", "1"]),
        ({"y": [[1.0], [0.0], [1.0]]}, ["1", "0", "1"]),
        ({"labels": np.eye(2)[[1, 0, 1]], "intents": ["off", "on"]}, ["on", "off", "on"]),
        ({"labels": ["on", "off", "on"], "intents": [b"off", b"on"]}, ["on", "off", "on"]),
        ({}, []),
    ],
)
def test_labels_are_numbers_one_hot_rows_or_names(tmp_path, arrays, labels):
    prepared = read_prepared(saved(tmp_path, x=ROWS, **arrays))
    assert prepared.labels == labels
    assert np.array_equal(prepared.in_order(["any name"])[0], ROWS)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"labels": [0]}, "holds no inputs"),
        ({"x": ROWS, "labels": [0, 1]}, "'x' has 3, 'labels' has 2"),
        ({"x": ROWS, "labels": np.array(["a", "b", None])}, "pickled"),
        ({"x": ROWS, "labels": [0, 0.5, 1]}, "class numbers"),
        ({"x": ROWS, "labels": [0, -1, 1]}, "class numbers"),
        ({"x": ROWS, "labels": ["a", "b", "a"], "intents": ["a", "c"]}, "do not list"),
        ({"x": ROWS, "labels": [0, 1, 2], "intents": ["a", "b"]}, "only 2 intents"),
        ({"x": ROWS, "intents": ["a", "a"]}, "different names"),
        ({"x": ROWS * np.nan}, "NaN"),
        ({"x": ["some text"]}, "must hold numbers"),
        ({"x": ROWS[:0]}, "no examples"),
        ({f"x{number}": ROWS for number in range(33)}, "limit is 32"),
    ],
)
def test_a_wrong_file_is_explained(tmp_path, arrays, message):
    with pytest.raises(BitintentError, match=message):
        read_prepared(saved(tmp_path, **arrays))


def test_a_header_that_overstates_its_array_takes_no_memory(tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": (10**12,)})
    with zipfile.ZipFile(tmp_path / "test.npz", "w") as archive:
        archive.writestr("x.npy", header.getvalue())
    with pytest.raises(BitintentError, match="damaged"):
        read_prepared(tmp_path / "test.npz")
