import csv
import subprocess
import sys

import openpyxl
import pytest

import bitintent
from bitintent import BitintentError
from bitintent.data.examples import read_dataset
from bitintent.evaluation.labelling import most_worth_labelling, write_sheet
from tests.support import HOME_TEST, cli, refusal, texts_of

HOSTILE = [
    '=HYPERLINK("fan on")',
    "+1 turn the fan on",
    "-5 degrees outside",
    "@home lock up",
    'fan, "on"\nnow',
    "007",
]


def fill_in(path, labels):
    """As a user would: type a label beside some of the sentences."""
    if path.suffix == ".xlsx":
        workbook = openpyxl.load_workbook(path)
        assert all(cell.data_type == "s" for cell in workbook.active["A"])
        for cell, label in zip(workbook.active["B"][1:], labels, strict=False):
            cell.value = label
        workbook.save(path)
        return
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert rows[0] == ["text", "label", "suggested", "confidence"]
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    for row, label in zip(rows[1:], labels, strict=False):
        row[1] = label
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def test_doubt_and_repetition_come_first_and_copies_come_once(home):
    texts = texts_of(HOME_TEST)
    ranked = most_worth_labelling(home, [*texts, "", "?!"])
    assert len(ranked) == len(texts)
    assert abs(ranked[0].confidence - 0.5) < abs(ranked[-1].confidence - 0.5)
    later = ranked[3].text
    first = most_worth_labelling(home, texts + [later.upper(), f"{later}!"] * 500)[0]
    assert (first.text, first.times) == (later, 1001)


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_a_filled_sheet_is_data_with_its_text_unchanged_and_is_never_replaced(home, tmp_path, name):
    path = tmp_path / name
    write_sheet(home, ["fan on"], path)
    written = [each.text for each in write_sheet(home, [*HOSTILE, "電気 on", "lock it"], path)]
    assert set(written) >= set(HOSTILE)
    fill_in(path, ["(none)"] + ["new"] * (len(written) - 2))
    with pytest.warns(UserWarning, match="left out 1"):
        dataset = read_dataset(path)
    assert [row.text for row in dataset.negatives + dataset.rows] == written[:-1]
    assert "new" in bitintent.teach(dataset, home).intents
    with pytest.raises(BitintentError, match="holds labels"):
        write_sheet(home, ["fan on"], path)


def test_the_command_takes_traffic_from_a_file_or_a_pipe(home_bit, tmp_path):
    lines = "\n".join(texts_of(HOME_TEST)).encode()
    cli("predict", home_bit, "--to-label", tmp_path / "piped.csv", "--count", 5, stdin=lines)
    cli("predict", home_bit, "--to-label", tmp_path / "read.csv", "--count", 5, "--data", HOME_TEST)
    assert (tmp_path / "piped.csv").read_bytes() == (tmp_path / "read.csv").read_bytes()
    assert len((tmp_path / "read.csv").read_text().splitlines()) == 6
    assert cli("predict", home_bit, "--data", HOME_TEST).stdout == cli("predict", home_bit, stdin=lines).stdout


def test_a_sheet_never_replaces_its_traffic(home_bit, tmp_path):
    traffic = tmp_path / "traffic.csv"
    traffic.write_text("fan on\n")
    assert "would be lost" in refusal("predict", home_bit, "--to-label", traffic, "--data", traffic)
    with traffic.open() as redirected:
        command = [sys.executable, "-m", "bitintent", "predict", home_bit, "--to-label", traffic]
        assert subprocess.run(command, stdin=redirected, capture_output=True, check=False).returncode == 1
    assert traffic.read_text() == "fan on\n"
