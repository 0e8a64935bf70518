"""Slips and damage: a row is read as it was written, counted as left out, or refused by its place."""

import csv
import io
import json
import re
import warnings
from collections import Counter

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bitintent
from bitintent import BitintentError
from bitintent.cli.streaming import read_lines
from bitintent.core.files import check_output
from bitintent.data.examples import read_dataset, read_examples, read_sentences
from tests.data.files import as_bytes, left_out, read_files, write
from tests.data.samples import SAMPLES
from tests.data.test_tables import as_csv, workbook
from tests.support import cli, need_module

LATIN = [
    ("turn the lamp on", "lamp_on"),
    ("lights, please", "lamp_on"),
    ("will it rain", "weather"),
    ("is it cold out", "weather"),
    ('buy the tv of 55"', "shop"),
    ("order more tea", "shop"),
    ("play some jazz", "music"),
]
ACCENTED = [*LATIN, ("café au lait", "shop"), ("Straße gesperrt", "traffic")]
JAPANESE = [("電気をつけて", "lamp_on"), ("明日は雨ですか", "weather"), ("音楽をかけて", "music"), *LATIN[4:]]


def typed(rows, separator):
    """As a person writes a table: quotes only around a text that holds the separator."""
    return "".join(separator.join(f'"{c}"' if separator in c else c for c in row) + "\n" for row in rows)


def saved(rows, form):
    table = [("text", "label"), *rows]
    return {
        "written.csv": as_csv(table, lineterminator="\n"),
        "quoted.csv": as_csv(table, quoting=csv.QUOTE_ALL),
        "typed.csv": typed(table, ","),
        "swapped.csv": typed([row[::-1] for row in table], ","),
        "typed.tsv": typed(table, "\t"),
        "lines.jsonl": "".join(json.dumps({"text": a, "label": b}, ensure_ascii=False) + "\n" for a, b in rows),
    }[form]


FORMS = st.sampled_from(["written.csv", "quoted.csv", "typed.csv", "swapped.csv", "typed.tsv", "lines.jsonl"])
BYTES = st.sampled_from([b"", b'"', b",", b"\t", b"\n", b"\0", b"\xe9", b"\x92", b"\xff"]) | st.binary(max_size=1)


def assert_only_one_row_differs(path, rows):
    try:
        with warnings.catch_warnings(action="ignore"):
            read = Counter(map(tuple, read_examples(path)))
    except BitintentError as error:
        assert re.search(r"line \d+", str(error))
    else:
        assert (Counter(rows) - read).total() <= 1
        assert (read - Counter(rows)).total() <= 1


@settings(max_examples=400)
@given(st.sampled_from([LATIN, ACCENTED, JAPANESE]), FORMS, st.integers(0, 10**4), st.integers(0, 1), BYTES)
def test_one_damaged_byte_changes_at_most_its_own_row_or_is_refused_by_line(folder, rows, form, at, length, byte):
    data = bytearray(saved(rows, form).encode())
    body = data.index(b"\n") + 1
    start = body + at % (len(data) - body)
    data[start : start + length] = byte
    (folder / form).write_bytes(data)
    assert_only_one_row_differs(folder / form, rows)


@given(FORMS, st.integers(0, len(LATIN) - 1), st.integers(0, 1), st.sampled_from(["", " ", "#N/A", '"', '"x', "a;b"]))
def test_one_damaged_cell_does_the_same(folder, form, row, column, cell):
    rows = [list(each) for each in LATIN]
    rows[row][column] = cell
    (folder / form).write_text(saved(rows, form))
    assert_only_one_row_differs(folder / form, LATIN)


def test_a_stray_byte_in_utf8_is_named_by_its_line(tmp_path):
    data = saved(JAPANESE, "typed.csv").encode().replace(b"more tea", b"caf\xe9")
    with pytest.raises(BitintentError, match="line 6: not utf-8"):
        read_files(tmp_path, {"a.csv": data})


@pytest.mark.parametrize("encoding", ["shift_jis", "euc_jp", "iso2022_jp", "utf-16-be"])
def test_other_encodings_are_not_taken_for_damaged_utf8(tmp_path, encoding):
    dataset = read_files(tmp_path, {"a.csv": saved(JAPANESE * 3, "written.csv").encode(encoding)})
    assert [(row.text, row.label) for row in dataset.rows] == JAPANESE * 3


def test_a_stray_quote_is_told_from_a_cell_of_several_lines(tmp_path):
    stray = 'text,label\n"stop it,stop\nlouder,volume\nplay the 12",music\n'
    with pytest.raises(BitintentError, match=r"line 2: .* up to line 4.*--multiline"):
        read_files(tmp_path, {"a.csv": stray})
    assert len(read_files(tmp_path, {"a.csv": stray}, multiline=True).rows) == 1
    assert len(read_files(tmp_path, {"a.tsv": stray.replace(",", "\t")}).rows) == 3
    letters = ["Hi,\nwhere is my order", "Hello, you\nhelp", "I paid 1,000\ntwice"]
    dataset = read_files(tmp_path, {"a.csv": as_csv([("text", "label"), *((text, "x") for text in letters)])})
    assert [row.text for row in dataset.rows] == letters


def test_labels_are_filled_down_only_in_merged_cells_or_when_asked(tmp_path):
    rows = [("text", "label"), ("hi", "greet"), ("buy tea", None), ("bye", "leave"), ("sing", None), ("hum", None)]
    for files in ({"a.csv": as_csv(rows)}, {"a.xlsx": workbook(a=rows)}):
        with pytest.raises(BitintentError, match=r" 3: 'buy tea' has no label.*--fill-down"):
            read_files(tmp_path, files)
        assert [row.label for row in read_files(tmp_path, files, fill_down=True).rows] == ["greet"] * 2 + ["leave"] * 3
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    book["a"].merge_cells("B2:B3")
    book["a"].merge_cells("B4:B5")
    book.save(tmp_path / "merged.xlsx")
    dataset = read_dataset(tmp_path / "merged.xlsx", test=True)
    assert [row.label for row in dataset.rows] == ["greet", "greet", "leave", "leave"]
    assert [row.text for row in dataset.negatives] == ["hum"]


def test_formulas_with_no_result_are_refused_and_failed_ones_are_left_out(tmp_path):
    rows = [("text", "label", "length"), ("hi", "greet", "=LEN(A2)"), ("hey", "#N/A"), ("#REF!", "greet")]
    for files in ({"a.xlsx": workbook(a=rows)}, {"a.csv": as_csv(rows)}):
        dataset = read_files(tmp_path, files)
        assert [row.text for row in dataset.rows] == ["hi"]
        assert list(left_out(dataset).values()) == [2]
    with pytest.raises(BitintentError, match="row 5: the formula in B5 has no saved result"):
        read_files(tmp_path, {"a.xlsx": workbook(a=[*rows, ("yo", "=B2")])})


@pytest.mark.parametrize("save", [as_csv, lambda rows: workbook(a=rows)], ids=["csv", "xlsx"])
def test_a_sheet_of_traffic_reads_back_half_labelled(tmp_path, save):
    rows = [
        ("label", "text", "suggested", "confidence"),
        ("sum", "'=1+1", "", 0.1),
        ("", "play jazz", "music", 0.7),
        ("(none)", "'@home", "music", 0.4),
        ("", "louder", "volume", 0.6),
        ("'-x", "'tis late", "", 0.2),
    ]
    write(tmp_path, {"sheet": save(rows)})
    with pytest.warns(UserWarning, match="left out 2 rows not yet labelled, the first at .* 3$"):
        dataset = read_dataset(tmp_path / "sheet")
    assert [(row.text, row.label) for row in dataset.rows] == [("=1+1", "sum"), ("'tis late", "-x")]
    assert [row.text for row in dataset.negatives] == ["@home"]


def test_training_says_what_it_left_out(tmp_path):
    write(tmp_path, {"a.csv": "text,label\nhi,greet\nbye,leave\nhm,#N/A\n"})
    assert "left out 1 row with a spreadsheet's error" in cli("teach", tmp_path / "a.csv", "-o", tmp_path / "m").stderr


def test_no_intent_of_a_folder_vanishes(tmp_path):
    files = {"license.txt": "renew my licence", "requirements.txt": "what do I need", "none.txt": "", "b.csv": "x"}
    dataset = read_files(tmp_path / "a", files)
    assert [row.label for row in dataset.rows] == ["license", "requirements"]
    assert sorted(left_out(dataset).values()) == [1, 1]
    project = {"hi.txt": "hi", "LICENSE.txt": "MIT", "requirements.txt": "numpy>=1\nclick\n"}
    assert [row.label for row in read_files(tmp_path / "b", project).rows] == ["hi"]


@pytest.mark.parametrize("entry", ["intent: b\n  exmaples: |", "intents: b\n  examples: |"])
def test_a_mistyped_key_is_refused(tmp_path, entry):
    with pytest.raises(BitintentError, match="line 4: expected 'examples' and one of intent"):
        read_files(tmp_path, {"a.yml": f"nlu:\n- intent: a\n  examples: [hi]\n- {entry}\n    - lost\n"})


def test_a_file_of_sentences_that_no_product_claims_is_counted(tmp_path):
    files = SAMPLES["Rasa YAML"] | {"more.yml": "nul:\n- intent: a\n  examples: [hi]\n", "ports.yml": "port: 1"}
    assert left_out(read_files(tmp_path, files)) == {"files of no known format": 1}


ROWS = {"train": [["hi you", "greet"], ["bye", "leave"]], "dev": [["yo", "greet"]], "test": [["hey", "greet"]]}
SPLITS = {
    "keys": {"a.json": ROWS},
    "column": {"a.csv": as_csv([("split", "text", "label"), *((key, *row) for key in ROWS for row in ROWS[key])])},
    "sheets": {"a.xlsx": workbook(**{key: [("text", "label"), *rows] for key, rows in ROWS.items()})},
    "files": {f"{key}.csv": as_csv([("text", "label"), *rows]) for key, rows in ROWS.items()},
}


@pytest.mark.parametrize("layout", SPLITS)
def test_training_and_testing_take_their_own_split(tmp_path, layout):
    def texts(**options):
        return sorted(row.text for row in read_files(tmp_path, SPLITS[layout], **options).rows)

    assert texts() == ["bye", "hi you"]
    assert texts(test=True) == ["hey"]
    assert texts(split="validation") == ["yo"]
    assert len(texts(split="all")) == 4
    with pytest.raises(BitintentError, match="no spare split, only test, train, validation"):
        texts(split="spare")


def test_clincs_out_of_scope_lists_are_negatives_and_a_train_can_be_an_intent(tmp_path):
    dataset = read_files(tmp_path, {"a.json": ROWS | {"oos_train": [["sing", "oos"]], "oos_test": [["hum", "oos"]]}})
    assert [row.text for row in dataset.negatives] == ["sing"]
    for files in ({"a.json": {"train": ["by rail"], "bus": ["by bus"]}}, {"train.txt": "by rail", "bus.txt": "by bus"}):
        assert {row.label for row in read_files(tmp_path / "b", files).rows} == {"train", "bus"}


def test_numbered_labels_get_their_names(tmp_path):
    need_module("pyarrow")
    import pyarrow.parquet

    features = {"info": {"features": {"label": {"names": ["greet", "leave"], "_type": "ClassLabel"}}}}
    table = pyarrow.table({"audio": [b"\xff", b"\xfe"], "text": ["bye", "hi"], "label": [1, 0]})
    pyarrow.parquet.write_table(table.replace_schema_metadata({"huggingface": json.dumps(features)}), tmp_path / "a")
    parquet = (tmp_path / "a").read_bytes()
    for files in (
        {"data/train-00000-of-00001.parquet": parquet, "README.md": "#"},
        {"a.csv": "text,label,label_text\nbye,1,leave\nhi,0,greet\n"},
    ):
        assert [row.label for row in read_files(tmp_path / "b", files).rows] == ["leave", "greet"]
    with pytest.raises(BitintentError, match="damaged Parquet"):
        read_files(tmp_path, {"a.parquet": parquet[:-20]})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.lu", "# greet\n- hi\n", "LUIS's .lu format"),
        ("a.csv", "version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("a.csv", "<!DOCTYPE html>\n<html>", "a web page"),
        ("a.tar", bytes(257) + b"ustar\0" + bytes(300), "a tar archive"),
        ("a.pkl", b"\x80\x04\x95\0\0", "a Python pickle"),
    ],
    ids=str,
)
def test_a_format_that_is_not_read_is_named(tmp_path, name, content, message):
    with pytest.raises(BitintentError, match=message):
        read_files(tmp_path, {name: content})


def test_check_tells_a_mark_that_matters_from_one_that_does_not():
    grades = [("is a B good", "b"), ("is a B+ good", "b_plus")]
    assert "conflicts" not in {finding.kind for finding in bitintent.check(grades).findings}
    assert "conflicts" in {finding.kind for finding in bitintent.check([*grades, ("Is a B good", "other")]).findings}


class Trickle(io.BytesIO):
    def read1(self, size):
        return self.read(3)


@pytest.mark.parametrize("stream", [io.BytesIO, Trickle])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_piped_lines_arrive_as_utf8(stream, encoding):
    lines = ["lamp on", "", "Ċ上 👍"]  # in UTF-16, the last line holds the byte of a line feed
    batches = read_lines(stream("".join(f"{line}\r\n" for line in lines).encode(encoding)))
    assert [line.decode() for batch in batches for line in batch] == lines


def test_an_output_may_not_replace_a_file_of_an_input_folder(tmp_path):
    data = write(tmp_path / "data", {"en/greet.txt": "hi", "model.bit": "earlier"})
    (tmp_path / "link").symlink_to(data / "en/greet.txt")
    for output in (data / "en/greet.txt", tmp_path / "link"):
        with pytest.raises(BitintentError, match="a file of the input folder"):
            check_output(output, data)
    check_output(data / "model.bit", data)
    check_output(data / "new.txt", data)


def test_mangled_files_of_every_format_are_read_or_refused(folder):
    outcomes = Counter()
    edits = st.tuples(st.integers(0, 10**4), st.integers(0, 8), st.text('"[]{}()<>|:,;\n -&*#@$1', max_size=3))

    @settings(max_examples=300)
    @given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 99), st.lists(edits, min_size=1, max_size=2))
    def read_mangled(name, which, changes):
        files = dict(SAMPLES[name])
        path = sorted(files)[which % len(files)]
        data = bytearray(as_bytes(files[path]))
        for place, length, replacement in changes:
            data[place % len(data) : place % len(data) + length] = replacement.encode() or b" "
        try:
            dataset = read_files(folder / "mangled" / name, files | {path: bytes(data)})
        except BitintentError:
            outcomes["refused"] += 1
        else:
            outcomes["read"] += 1
            assert all(row.text[span.start : span.end].strip() for row in dataset.rows for span in row.spans)

    read_mangled()
    assert min(outcomes["read"], outcomes["refused"]) > 30


def test_a_mistyped_split_lets_no_test_row_into_training(tmp_path):
    table = "text,label,split\nhi,a,train\nyo,a,trian\nhey,a,test\nbye,b,train\n"
    dataset = read_files(tmp_path, {"a.csv": table})
    assert ([row.text for row in dataset.rows], sum(left_out(dataset).values())) == (["hi", "bye"], 2)


def test_plain_sentences_with_a_comma_are_not_a_table(tmp_path):
    lines = ["turn it off, please", "stop the music, now"]
    assert read_sentences(write(tmp_path, {"a.csv": "\n".join(lines)}) / "a.csv") == lines
