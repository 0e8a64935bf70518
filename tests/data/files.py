"""Writes the files that the readers are tested on."""

import io
import json
import warnings
import zipfile

from bitintent import DataFile
from bitintent.data.examples import read_dataset


def as_bytes(content):
    if isinstance(content, list | dict):
        content = json.dumps(content)
    return content.encode() if isinstance(content, str) else content


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return data.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def read_files(folder, files, *, test=False, **options):
    """The data set in one file, or in the folder of several, without its warnings."""
    write(folder, files)
    path = folder / next(iter(files)) if len(files) == 1 else folder
    with warnings.catch_warnings(action="ignore"):
        return read_dataset(DataFile(path, **options), test=test)


def marked(row):
    """A row's text with its slots written as `[words](slot)`."""
    text = row.text
    for span in reversed(row.spans):
        text = f"{text[: span.start]}[{text[span.start : span.end]}]({span.name}){text[span.end :]}"
    return text


def left_out(dataset):
    return {reason: each.rows for reason, each in dataset.left_out.items()}
