"""Runs each of `reproduce`'s tables as a command, on a small part of each data set."""

import json
import re
from collections import Counter

import pytest

from bitintent.benchmarks.datasets import as_csv
from bitintent.benchmarks.reproducing import TABLES
from bitintent.data.examples import read_examples
from tests.support import TINY, cli, need_module, public_data

INTENTS = 14  # `teaching` leaves ten out
PER_INTENT = 10
META = f"--meta-encoder {TINY} --episodes 2 --runs 1 --only 1-shot --only hwu64"

# For each table: its arguments, and a row and column whose first figure must lie in a range.
CASES = {
    "accuracy": ("--only hwu64 --only train --runs 1", "hwu64", "train", 60, 100),
    "rejection": ("--only clinc150 --only none --runs 1", "clinc150", "AUROC", 70, 100),
    "sizes": ("--only hwu64 --only 128KB --runs 1 --picture sizes.png", "hwu64", "128KB", 55, 100),
    "teaching": ("--only new-intents --only hwu64 --runs 1", "new-intents", "what was taught", 40, 100),
    "native": ("", "native, from C", "measured", 0.01, 1000),
    "scale": ("--only banking77 --only bitintent --runs 1", "banking77", "intents", INTENTS, INTENTS),
    "students": ("--only hwu64", "all-MiniLM-L6-v2", "hwu64", 60, 100),
    "speed": ("--only small --only help", "help", "command", 1, 1000),
    "9": ("--only svc --only semhash --runs 1", "svc", "semhash", 0.7, 1),
    "10": ("--only knn --only plain-semhash --runs 1", "knn", "plain-semhash", 0.7, 1),
    "11": ("--only svc --only plain-bpe --only word --runs 1 --dim 512", "svc", "word", 0.5, 1),
    "12": ("--only svc --only plain-semhash --runs 1", "svc", "plain-semhash", 0.2, 1),
    "lenet": ("--only binary-mlp --only webapps --dim 512", "binary-mlp", "webapps", 0.4, 1),
    "encoding": ("--dim 512", "packed", "d", 512, 512),
    "1": ("--only base-table --only hwu64", "base-table", "hwu64 5-shot", 85, 95),
    "3": (f"--only protaugment {META}", "protaugment", "1-shot", 30, 100),
    "5": ("--only base-table --only hwu64", "base-table", "hwu64 1-shot", 82.2, 95),
    "tsne": ("--only base-table", "base-table", "silhouette", 0.02, 1),
    "near-misses": ("--only clinc150 --only verifier --runs 1", "clinc150", "fair requests right", 50, 100),
    "reading": ("--only check --runs 1", "check", "measured", 0.01, 100),
    "slots": ("--only massive-en-10 --only bitintent", "massive-en-10", "span F1", 40, 100),
    "mistakes": ("--only estimate --runs 1", "cross-validated against test accuracy", "result", 50, 100),
}


@pytest.fixture(scope="module")
def miniature(tmp_path_factory):
    """The public data sets, each cut to a few sentences of its first intents."""
    folder = tmp_path_factory.mktemp("miniature")
    for name in ("banking77", "clinc150", "hwu64", "chatbot", "askubuntu", "webapps", "20newsgroups"):
        (folder / name).mkdir()
        for path in public_data(f"intents/{name}").iterdir():
            examples = read_examples(path)
            kept = sorted({intent for _, intent in examples})[:INTENTS]
            seen = Counter()
            rows = []
            for text, intent in examples:
                seen[intent] += 1
                if intent in kept and seen[intent] <= PER_INTENT:
                    rows.append((text, intent))
            (folder / name / path.name.removesuffix(".gz")).write_bytes(as_csv(rows))
    return folder


def test_every_table_has_a_case():
    assert set(CASES) == set(TABLES)


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_a_table_gives_a_sound_figure(name, miniature, downloads, tmp_path):
    need_module("joblib")
    arguments, row, column, least, most = CASES[name]
    data = public_data("slots") if name == "slots" else miniature
    done = cli("reproduce", name, *arguments.split(), "--data", data, "--jobs", 1, "--json", cwd=tmp_path)
    table = json.loads(done.stdout)
    rows = [dict(zip(table["headers"], cells, strict=True)) for cells in table["rows"]]
    cells = [each[column] for each in rows if each[table["headers"][0]] == row]
    figure = next(match[0] for cell in cells if (match := re.match(r"-?[\d.]+", cell)))
    assert least <= float(figure) <= most
    if name in ("sizes", "tsne"):
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")
