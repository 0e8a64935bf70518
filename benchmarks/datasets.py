"""Public data sets by name, downloaded from their makers' addresses and checksummed by pooch."""

import csv
import io
import json
import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bitintent.core.errors import BitintentError
from bitintent.core.extras import require
from bitintent.core.files import StrPath, write_file
from bitintent.data.examples import Example, read_examples

Pairs = Iterable[tuple[str, str]]


class Dataset(NamedTuple):
    credit: str
    parts: dict[str, Callable[[], Pairs]]


def load_dataset(name: str, part: str = "train", folder: StrPath | None = None) -> list[Example]:
    """One part of a data set. With `folder`, it is read from `folder/name/part.csv` or `.csv.gz` instead."""
    if folder is not None:
        path = Path(folder, name, f"{part}.csv")
        return read_examples(zipped if (zipped := path.with_suffix(".csv.gz")).exists() else path)
    parts = _find(name).parts
    if part not in parts:
        raise BitintentError(f"{name} has no part {part!r}: choose one of {', '.join(parts)}")
    return read_examples(parts[part]())


def download(name: str, folder: StrPath) -> list[Path]:
    """Write each part of a data set as `folder/name/part.csv`."""
    parts = {Path(folder, name, f"{part}.csv"): load_dataset(name, part) for part in _find(name).parts}
    Path(folder, name).mkdir(parents=True, exist_ok=True)
    for path, examples in parts.items():
        write_file(path, as_csv(examples))
    return list(parts)


def as_csv(examples: Pairs) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([("text", "label"), *examples])
    return text.getvalue().encode()


def read_public(ending: str) -> str:
    """The public file whose path ends so. BITINTENT_MIRROR may name a copy of raw.githubusercontent.com."""
    require("peers", "downloading", only="pooch")
    import pooch

    address = os.environ.get("BITINTENT_MIRROR", "https://raw.githubusercontent.com").rstrip("/")
    files = pooch.create(pooch.os_cache("bitintent") / "datasets", f"{address}/", env="BITINTENT_DOWNLOADS")
    files.load_registry(Path(__file__).with_name("checksums.txt"))
    (path,) = (path for path in files.registry if path.endswith(f"/{ending}"))
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(files.fetch(path)).read_bytes().decode()
    except ValueError as error:
        raise BitintentError(f"{address}/{path} is not the file that we know: its checksum differs") from error
    except OSError as error:
        raise BitintentError(f"cannot download {address}/{path}: {error}") from error


def _find(name: str) -> Dataset:
    if name not in DATASETS:
        raise BitintentError(f"there is no data set {name!r}: choose one of {', '.join(DATASETS)}")
    return DATASETS[name]


def _banking(part: str) -> Pairs:
    rows = csv.DictReader(io.StringIO(read_public(f"banking_data/{part}.csv"), newline=""))
    return [(row["text"], row["category"]) for row in rows]


def _clinc(key: str) -> Pairs:
    return json.loads(read_public("data_full.json"))[key]


def _lines(folder: str) -> Pairs:
    return zip(*(read_public(f"{folder}/{name}").splitlines() for name in ("seq.in", "label")), strict=True)


def _braun(corpus: str, is_train: bool) -> Pairs:
    sentences = json.loads(read_public(f"{corpus}Corpus.json"))["sentences"]
    return [(each["text"], each["intent"]) for each in sentences if each["training"] == is_train]


def _newsgroups(part: str) -> Pairs:
    require("peers", "20 Newsgroups", only="sklearn")
    from sklearn.datasets import fetch_20newsgroups

    try:
        posts = fetch_20newsgroups(subset=part, n_retries=1)
    except OSError as error:
        raise BitintentError(f"scikit-learn cannot download 20 Newsgroups: {error}") from error
    return [(text, posts.target_names[label]) for text, label in zip(posts.data, posts.target, strict=True)]


def _from_lines(folder: str, *parts: str) -> dict[str, Callable[[], Pairs]]:
    return {part: partial(_lines, f"{folder}/{part}") for part in (*parts, "train_5", "train_10")}


def _from_braun(corpus: str) -> Dataset:
    parts = {"train": partial(_braun, corpus, True), "test": partial(_braun, corpus, False)}
    return Dataset("Braun et al. 2017, CC BY-SA 3.0", dict(parts))


_CLINC_KEYS = ("train", "val", "test", "oos_train", "oos_val", "oos_test")
DATASETS = {
    "banking77": Dataset(
        "Casanueva et al. 2020, CC BY 4.0",
        {**{part: partial(_banking, part) for part in ("train", "test")}, **_from_lines("BANKING77")},
    ),
    "clinc150": Dataset(
        "Larson et al. 2019, CC BY 3.0",
        {**{key.replace("val", "valid"): partial(_clinc, key) for key in _CLINC_KEYS}, **_from_lines("CLINC150")},
    ),
    # HWU64's published validation file repeats its test file, so it is left out.
    "hwu64": Dataset("Liu et al. 2019, CC BY 4.0", _from_lines("HWU64", "train", "test")),
    "chatbot": _from_braun("Chatbot"),
    "askubuntu": _from_braun("AskUbuntu"),
    "webapps": _from_braun("WebApplications"),
    "20newsgroups": Dataset("Lang 1995", {part: partial(_newsgroups, part) for part in ("train", "test")}),
}
