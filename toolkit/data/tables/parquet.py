"""Parquet, with the names that Hugging Face's data sets keep for their numbered labels."""

import json
from collections.abc import Iterator
from typing import Any

from bitintent.core.errors import BitintentError
from bitintent.core.extras import require
from bitintent.data.dataset import Row
from bitintent.data.documents import Entry
from bitintent.data.reading import MAX_ROWS
from bitintent.data.source import Source
from bitintent.data.tables.columns import find_columns, no_header
from bitintent.data.tables.records import read_records

_BATCH_ROWS = 64  # a repeated value is stored once, so a small file can unpack into a great deal


def read(source: Source) -> Iterator[Row]:
    require("parquet", f"reading {source.name}")
    import pyarrow

    source.note("Parquet")
    try:
        records = list(_records(source))
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise BitintentError(f"{source.name} is a damaged Parquet file: {' '.join(str(error).split())}") from error
    return read_records(records, source.reading)


def _records(source: Source) -> Iterator[Entry]:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(source.data))
    if file.metadata.num_rows > MAX_ROWS:
        raise BitintentError(f"{source.name} has more than the limit of {MAX_ROWS} rows")
    keys = file.schema_arrow.names
    columns = find_columns(source.name, keys, source.reading)
    if not columns:
        raise no_header(source.name, keys, source.reading)
    wanted = [keys[index] for index in columns.known]  # others may hold audio or images
    _check_unpacked_size(source, file.metadata, wanted)
    features = _features(file.schema_arrow.metadata or {})
    number = 0
    for batch in file.iter_batches(_BATCH_ROWS, columns=wanted, use_threads=False):
        source.reading.spend(batch.nbytes)
        for record in batch.to_pylist():
            number += 1
            values = {key: _as_json(value, _class_names(features.get(key))) for key, value in record.items()}
            yield Entry(values, f"{source.name}, row {number}", source)


def _check_unpacked_size(source: Source, metadata: Any, wanted: list[str]) -> None:
    """Refuse, before unpacking any of it, a file that says it is too large."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = (group.column(index) for group in groups for index in range(group.num_columns))
    size = sum(chunk.total_uncompressed_size for chunk in chunks if chunk.path_in_schema.split(".")[0] in wanted)
    source.reading.spend(size)
    source.reading.size -= size  # each batch counts as it is read


def _features(metadata: dict[bytes, bytes]) -> dict[str, Any]:
    match json.loads(metadata.get(b"huggingface", b"{}")):
        case {"info": {"features": dict(features)}}:
            return features
    return {}


def _class_names(feature: Any) -> list[Any]:
    """The names of a ClassLabel's numbers, whether a row has one of them or a list."""
    match feature:
        case {"names": list(names)} | {"feature": {"names": list(names)}} | [{"names": list(names)}]:
            return names
    return []


def _as_json(value: Any, names: list[Any]) -> Any:
    """`value` as a JSON document would hold it, with its class's name for its number. The class -1 means unlabelled."""
    if isinstance(value, list):
        return [_as_json(item, names) for item in value]
    if isinstance(value, dict):
        return {key: _as_json(item, []) for key, item in value.items()}
    if value is None or isinstance(value, bool):
        return value
    if names and isinstance(value, int):
        return str(names[value]) if 0 <= value < len(names) else None
    return value.decode() if isinstance(value, bytes) else str(value)
