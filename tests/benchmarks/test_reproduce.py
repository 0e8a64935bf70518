import os
import re
import shutil
from functools import partial
from pathlib import Path

import pytest

from bitintent import BitintentError
from bitintent.benchmarks import reproduce
from bitintent.benchmarks.grid import Grid
from bitintent.benchmarks.tables.jobs import JOBS
from bitintent.cli.root import main
from tests.support import ROOT, need_module, public_data, python

CALLS = []


def note(number):
    CALLS.append(number)
    if os.environ.get("STOP_AT") == str(number):
        raise KeyboardInterrupt
    return number * 2


def test_a_stopped_grid_resumes(tmp_path, monkeypatch):
    cells = {number: partial(note, number) for number in range(4)}
    monkeypatch.setenv("STOP_AT", "2")
    with pytest.raises(KeyboardInterrupt):
        Grid(tmp_path, jobs=1).run(cells)
    monkeypatch.delenv("STOP_AT")
    assert Grid(tmp_path, jobs=1).run(cells) == {0: 0, 1: 2, 2: 4, 3: 6}
    assert CALLS == [0, 1, 2, 2, 3]


def read_weights(options):
    return Path(options["encoder"], "weights").read_text()


def test_a_kept_result_is_not_used_once_a_named_file_changes(tmp_path):
    (tmp_path / "encoder").mkdir()
    cells = {"cell": partial(read_weights, {"encoder": str(tmp_path / "encoder")})}
    for weights in ("old", "new"):
        (tmp_path / "encoder/weights").write_text(weights)
        assert Grid(tmp_path / "results", jobs=1).run(cells) == {"cell": weights}


RANDOM_CELL = """
import functools, secrets
from bitintent.benchmarks.grid import Grid
print(Grid("results", jobs=1).run({0: functools.partial(secrets.token_hex)}))
"""


def test_a_kept_result_is_not_used_once_the_code_or_the_base_table_changes(tmp_path):
    package = shutil.copytree(ROOT / "toolkit", tmp_path / "bitintent")
    for name in ("export", "devices", "benchmarks"):
        shutil.copytree(ROOT / name, package / name)

    def result():
        return python(RANDOM_CELL, cwd=tmp_path).stdout

    results = [result()]
    assert result() == results[0]
    for changed in ("training/options.py", "training/base/base.table"):
        with (package / changed).open("ab") as file:
            file.write(b"\n")
        results.append(result())
    assert len(set(results)) == 3


@pytest.mark.slow
def test_joblib_and_dask_give_one_table(tmp_path):
    need_module("distributed")
    from distributed import LocalCluster

    options = {"data": public_data("intents"), "only": ["svc", "knn", "semhash"], "runs": 2}
    table = reproduce(9, results=tmp_path / "joblib", **options)
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        assert reproduce(9, results=tmp_path / "dask", dask=cluster.scheduler_address, **options) == table
    cells = dict(zip(table.headers, next(row for row in table.rows if row[0] == "svc"), strict=True))
    assert float(cells["semhash"].removesuffix(" (0.92)")) >= 0.88
    assert cells["word"] == "not run (0.91)"


@pytest.mark.slow
def test_the_speed_table_times_ours_beside_its_peer():
    jobs = ["check", "load", "predict-many", "evaluate", "export"]
    table = reproduce("speed", data=public_data("intents"), only=["small", "hd.tflite", *jobs])
    assert [row[0] for row in table.rows] == jobs
    assert all(re.fullmatch(r"[\d.]+ [µm]?s", cell) for row in table.rows for cell in row[3:5])
    assert [row[5] for row in table.rows] == ["csv", *["fasttext-quantized"] * 3, "-"]


def test_every_command_that_works_on_a_users_files_is_timed():
    assert set(main.list_commands(None)) - set(JOBS) == {"download", "reproduce", "build-context"}


def test_an_unknown_row_is_named(tmp_path):
    with pytest.raises(BitintentError, match="table 9 has no 'tree'"):
        reproduce(9, results=tmp_path, only=["tree"])
