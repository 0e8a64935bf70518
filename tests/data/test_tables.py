"""Tables as users save or type them."""

import csv
import gzip
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitintent import BitintentError, DataFile
from bitintent.data.examples import read_examples, read_sentences
from tests.data.files import zipped

ROWS = [
    ("mach das Küchenlicht an, bitte", "None"),
    ('sag "hallo"; schön', "NA"),
    ("zwei\nZeilen für dich", "007"),
    ("Straße schließen", "1.50"),
]
RECORDS = [{"id": number, "Utterance": text, "Intent": label} for number, (text, label) in enumerate(ROWS)]


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


@pytest.fixture
def read(tmp_path):
    def read_file(content, name="data.csv", reader=read_examples, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return reader(DataFile(tmp_path / name, **options))

    return read_file


PLAIN = as_csv([("text", "label"), *ROWS])
VARIANTS = {
    **{
        f"{code}.csv": PLAIN.encode(code)
        for code in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252", "mac_roman")
    },
    **{f"{ord(mark)}.txt": as_csv([("text", "label"), *ROWS], delimiter=mark) for mark in ";\t|"},
    "old mac.csv": PLAIN.replace("\r\n", "\r").replace("\n", "\r"),
    "titled.csv": f"sep=,\nOur intents, May\n\n{PLAIN},\n\n",
    "joined.csv": as_csv([("text", "label"), *ROWS[:2], ("\ufefftext", "label"), *ROWS[2:]]),
    "columns.csv": as_csv(
        [("", " Category ", "note", "SENTENCES", ""), *((1, f" {b}\xa0", "x", a, "") for a, b in ROWS)]
    ),
    "data.csv.gz": gzip.compress(PLAIN.encode()),
    "data.zip": zipped({"data.csv": PLAIN, "__MACOSX/._data.csv": "x"}),
    "data.xlsx": workbook(notes=[["hello"]], data=[["Title"], [], ["Query", "Intent"], *ROWS]),
    "records.json": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}).encode("utf-16"),
    "lines": "\n\n".join(map(json.dumps, RECORDS)),
    "lines.jsonl.gz": gzip.compress("\r\n".join(map(json.dumps, RECORDS)).encode()),
    "pairs.json": json.dumps(ROWS),
    "by intent.json": json.dumps({label: [text] for text, label in ROWS}),
    "by column.json": json.dumps({"text": [a for a, _ in ROWS], "label": [b for _, b in ROWS]}),
    "pandas.json": json.dumps(
        {name: dict(enumerate(row[at] for row in ROWS)) for at, name in enumerate(["text", "label"])}
    ),
    "split.json": json.dumps({"columns": ["label", "text"], "data": [row[::-1] for row in ROWS]}),
}


@pytest.mark.filterwarnings("ignore:left out 1 row above the header")
@pytest.mark.parametrize("name", VARIANTS)
def test_every_variant_reads_the_same(read, name):
    assert read(VARIANTS[name], name) == ROWS


@given(
    st.lists(st.tuples(st.text('aé電 ,;|\t"\n', min_size=1), st.text('a7 ,;"', min_size=1)), min_size=1),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_writes_comes_back(folder, rows, separator, quoting):
    rows = [(f"{text}.".strip(), f"{label}.".strip()) for text, label in rows]
    (folder / "any.csv").write_text(as_csv([("text", "label"), *rows], delimiter=separator, quoting=quoting), "utf-8")
    may_look_like_rows = any(separator in text and "\n" in text for text, _ in rows)
    assert read_examples(DataFile(folder / "any.csv", multiline=may_look_like_rows)) == rows


GROUPED = [("lamp on", "on"), ("light, please", "on"), ("brighter", "on"), ("lamp off", "off"), ("dark", "off")]
LAYOUTS = {
    "merged": [("Intent", "Example"), *((label * (at in (0, 3)), text) for at, (text, label) in enumerate(GROUPED))],
    "headings": [
        ("label", "text"),
        ("on", ""),
        *(("", a) for a, _ in GROUPED[:3]),
        ("off", ""),
        ("", "lamp off"),
        ("", "dark"),
    ],
    "numbered": [
        ("Intent", "Example 1", "Example 2", "Example 3"),
        ("on", "lamp on", "light, please", "brighter"),
        ("off", "lamp off", "", "dark"),
    ],
    "one cell": [("Intent", "Examples"), ("on", "lamp on\nlight, please\n\nbrighter"), ("off", "- lamp off\n- dark\n")],
    "some cells": [
        ("Intent", "Utterances"),
        ("on", "lamp on\nlight, please\nbrighter"),
        ("off", "lamp off"),
        ("off", "dark"),
    ],
    "singular": [("Intent", "Utterance"), ("on", "lamp on\nlight, please\nbrighter"), ("off", "lamp off\ndark")],
    "semicolons": [("intent", "patterns"), ("on", "lamp on; light, please;brighter"), ("off", "lamp off;dark")],
    "python lists": [
        ("tag", "text"),
        ("on", "['lamp on', 'light, please', 'brighter']"),
        ("off", "['lamp off', 'dark']"),
    ],
    "no header": GROUPED,
    "no header, label first": [row[::-1] for row in GROUPED],
    "columns": [("Our intents",), ("on", "off"), ("lamp on", "lamp off"), ("light, please", "dark"), ("brighter", "")],
}


@pytest.mark.filterwarnings("ignore:rows with no label")
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("save", [as_csv, lambda rows: workbook(data=rows)], ids=["csv", "xlsx"])
def test_each_way_to_lay_out_a_spreadsheet_reads_the_same(read, layout, save):
    assert sorted(read(save(LAYOUTS[layout]), intent_columns=layout == "columns")) == sorted(GROUPED)


def test_numbered_examples_are_read_from_json_too(read):
    header, *rows = LAYOUTS["numbered"]
    assert read(json.dumps([dict(zip(header, row, strict=True)) for row in rows]), "a.json") == GROUPED


@pytest.mark.parametrize("labels", [("a", "b", "c", "", ""), ("a", "", "b", "", "a", ""), ("", "a", "", "b", "")])
def test_data_that_is_partly_labelled_is_not_filled_in(read, labels):
    with pytest.raises(BitintentError, match="has no label"):
        read(as_csv([("text", "label"), *(("hello", label) for label in labels)]))


@pytest.mark.parametrize(
    ("name", "content"), [("a.txt", "well, no\nso, yes\n"), ("a.csv", 'id,text\n1,"well, no"\n2,"so, yes"')]
)
def test_a_commands_unlabelled_file_needs_no_column_for_each_intent(read, name, content):
    assert read(content, name, read_sentences, intent_columns=True) == ["well, no", "so, yes"]


def test_a_column_for_each_intent_is_not_guessed(read):
    with pytest.raises(BitintentError, match="give --intent-columns"):
        read(as_csv(LAYOUTS["columns"]))


def test_values_stay_as_typed(read):
    assert [label for _, label in read('[["a", 1.50], ["b", true], ["c", NaN]]', "a.json")] == ["1.50", "true", "NaN"]
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=[["text", "label"], [5, 7], ["b", True], ["c", 2.0]])))
    data = io.BytesIO()
    book["a"]["B2"].number_format = "000"
    book.save(data)
    assert read(data.getvalue(), "a.xlsx") == [("5", "007"), ("b", "TRUE"), ("c", "2")]


def test_quotes_as_people_type_them(read):
    assert read('text, label\n"a, b" , x\n5" screen, y\n') == [("a, b", "x"), ('5" screen', "y")]
    assert read('text\tlabel\n"unclosed\tx\nnext\ty\n', "a.tsv") == [('"unclosed', "x"), ("next", "y")]
    assert read("| text | label |\n|---|---|\n| a | x |\n", "a.md") == [("a", "x")]


def test_options_settle_what_is_ambiguous(read):
    assert read("q,text,a\nhi,no,x\n", text_column="Q", label_column="a") == [("hi", "x")]
    assert read('text,label\n"hi, hey",x\n', list_separator=",") == [("hi", "x"), ("hey", "x")]
    assert read("x,hi\ny,bye\n", text_column=2, label_column=1) == [("hi", "x"), ("bye", "y")]
    assert read("text,label\nhi,x\n", text_column=1, label_column=2) == [("hi", "x")]
    assert read("text,label\nż,x\n".encode("cp1250"), encoding="cp1250") == [("ż", "x")]
    assert read(workbook(a=[["text", "label"], ["hi", "x"]], b=[["text", "label"]]), sheet="a") == [("hi", "x")]
    assert read('{"text": "hi", "label": ["x", "y"]}', "a.jsonl", first_label=True) == [("hi", "x")]


@pytest.mark.parametrize(
    "content", ["hi, you\n[b] bye\n", 'text\n"hi, you"\n[b] bye', 'label,text\n,"hi, you"\noos,[b] bye']
)
def test_sentences_need_no_labels(read, content):
    assert read(content, "a.txt", read_sentences) == ["hi, you", "[b] bye"]


def test_a_row_with_no_text_is_reported(read):
    with pytest.warns(UserWarning, match="left out 1 .* line 3"):
        assert read("text,label\nhi,x\n ,y\n") == [("hi", "x")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "hi,x\nbye,y\n", "no header.*--text-column"),
        ("a.csv", "Frage,Absicht\nwie geht es,gruss\nguten Tag,gruss\nhallo du,gruss\n", "no header"),
        ("a.csv", 'intent,examples\na,"hi, hey"\nb,"bye, ciao"\n', "line 2: .*--list-separator"),
        ("a.csv", "text,intent,category\nhi,x,y\n", "line 1: the columns 'intent' .* 'category' .*--label-column"),
        ("a.csv", 'text,label\n"a\nb",x\nhi, you,y\n', "line 4: 3 cells"),
        ("a.csv", 'text,label\nhi,x\n"oops,y\nbye,"z"\n', "line 3: a double quote"),
        ("a.csv", "text,label\nhi,x\nbye\n", "line 3: 'bye' has no label"),
        ("a.csv", 'text,label\nhi,"x\ny"\n', "line break"),
        ("a.csv", " \n\n", "is empty"),
        ("a.csv", bytes(range(256)), "not text"),
        ("a.csv.gz", gzip.compress(PLAIN.encode())[:-12], "cannot unzip"),
        ("a.xls", b"\xd0\xcf\x11\xe0....", "save it as xlsx"),
        ("a.xlsx", zipped({"xl/workbook.xml": "<"}), "damaged workbook"),
        ("a.xlsx", workbook(old=[["text", "label"]], new=[["text", "label"]]), "old, new. Choose with --sheet"),
        ("a.jsonl", '{"text": "a", "label": "x"}\n{"text": "b",\n', "line 3: not valid JSON"),
        ("a.jsonl", '{"text": "a", "label": "x"}\n{"text": "b"}\n', "line 2 has no header"),
        ("a.json", '{"x": ["a"], "x": ["b"]}', "the key 'x' twice"),
        ("a.json", '[{"text": "a", "label": ["x", "y"]}]', "item 1 has 2 labels"),
        ("a.json", json.dumps({"old": RECORDS, "new": RECORDS}), "expected one list"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_fault_is_named_with_its_place(read, name, content, message):
    with pytest.raises(BitintentError, match=message):
        read(content, name)
