"""A model as a `.tflite` for MediaPipe's `TextClassifier`.

That takes only a WordPiece tokenizer's ids. With a vocabulary of single characters, they spell out the text.
"""

import unicodedata
from collections.abc import Sequence

import numpy as np

from bitintent.core.errors import BitintentError
from bitintent.core.predictor import Predictor, Text
from bitintent.export.head_graph import Answer
from bitintent.export.tflite.file import add_model
from bitintent.export.tflite.metadata import METADATA_NAME, Port, build_metadata
from bitintent.export.tflite.text_graph import Symbols, fold_codes, trim
from bitintent.litert.graph import Graph, Value
from bitintent.loading.card import Export
from bitintent.loading.mediapipe import INPUTS, READ_INSIDE, SPECIAL, VOCABULARY_FILE, stands_alone
from bitintent.models.model import Model
from bitintent.text.fold.building import expand
from bitintent.text.fold.table import PAGE, FoldTable

_CURE = "Export with --to tflite, which has our own tokenizer inside"
_LONG_RUNS = {"Thai": "ก", "Lao": "ກ", "Khmer": "ក", "Myanmar": "က"}
_EMOJI = range(0x1F000, 0x1FB00)
_OUTPUT = Port("scores", "Each intent's confidence. All are negative if none fits.", "axis", least=0.0)


def build_mediapipe(model: Model) -> bytes:
    fold = model.encoder.fold
    graph = Graph()
    if model.outside_tokenizer:
        raise BitintentError(f"MediaPipe cannot run this model's tokenizer. {_CURE}")
    entries = expand(fold).ravel()
    if scripts := [name for name, letter in _LONG_RUNS.items() if entries[ord(letter)]]:
        raise BitintentError(
            f"MediaPipe's tokenizer drops text without spaces, and this model reads {scripts[0]}. {_CURE}"
        )
    tokens = _vocabulary(entries)
    ids, *_ = (graph.input(name, np.int32, [1, fold.max_bytes + 2]) for name in INPUTS)
    answer = add_model(graph, _symbols(graph, ids, tokens, fold), model)
    graph.output("scores", _categories(graph, answer, model), [1, len(model.intents)])
    for name, value in zip(READ_INSIDE, (answer.scores, answer.confidence), strict=True):
        graph.subgraph.tensors[value.index].name = name
    ports = [Port(name, "From MediaPipe's BERT tokenizer.") for name in INPUTS]
    flatbuffer = graph.serialize({METADATA_NAME: build_metadata(ports, [_OUTPUT], VOCABULARY_FILE)})
    export = Export.of(model, "mediapipe", "Text, through MediaPipe's TextClassifier.", flatbuffer, {})
    return export._replace(files={VOCABULARY_FILE: "\n".join(tokens).encode()}).to_bytes()


def _categories(graph: Graph, answer: Answer, model: Model) -> Value:
    """The top intent's confidence, and for the others a share of what it leaves, which falls with their scores.

    MediaPipe drops what is negative, as all are made where no intent fits.
    """
    apply = graph.arithmetic
    is_top = graph.op("EQUAL", np.arange(len(model.intents), dtype=np.int32)[None], answer.top, dtype=np.bool_)
    gaps = graph.op("SUB", answer.scores, graph.op("REDUCE_MAX", answer.best, 1))
    odds = graph.op("EXP", apply("MUL", gaps, abs(model.head.calibration.margin)))
    left = graph.op("MINIMUM", answer.confidence, graph.op("SUB", np.float32(1), answer.confidence))
    others = graph.op("MUL", odds, graph.op("DIV", left, graph.op("SUM", odds, 1)))
    chances = graph.op("SELECT_V2", is_top, answer.confidence, others, dtype=np.float32)
    return graph.op("ADD", chances, apply("MUL", graph.cast(apply("MINIMUM", answer.intent, 0), np.float32), 2))


def check_tokenizer(source: Predictor, export: Predictor, texts: Sequence[Text]) -> None:
    for text, wanted, got in zip(texts, source.predict_many(texts), export.predict_many(texts), strict=True):
        if wanted.intent != got.intent:
            raise BitintentError(
                f"MediaPipe's tokenizer turns the answer to {text!r:.80} from {wanted.intent} to {got.intent}. {_CURE}"
            )


def _vocabulary(entries: np.ndarray) -> list[str]:
    """What the model reads, and the spaces and symbols beside it: one unknown character would cost its whole word."""
    common = (code for code in range(0x10000) if unicodedata.category(chr(code))[0] in "SZ" or code < 0x100)
    codes = sorted({*np.flatnonzero(entries).tolist(), *common, *_EMOJI, 0x200B} - set(b"\0\t\n\f\r "))
    characters = [chr(code) for code in codes if not 0xD800 <= code < 0xE000]
    return [*SPECIAL, *characters, *(f"##{each}" for each in characters if not stands_alone(each))]


def _symbols(graph: Graph, ids: Value, tokens: list[str], fold: FoldTable) -> Symbols:
    """Each token becomes its character, after a space if it opens a word."""
    apply = graph.arithmetic
    ids, size = trim(graph, ids, fold.max_bytes + 2)
    codes = np.array([0] * len(SPECIAL) + [ord(token[-1]) for token in tokens[len(SPECIAL) :]], np.int32)
    opens = graph.cast(
        graph.op("LESS", ids, [next(at for at, token in enumerate(tokens) if token[:2] == "##")], dtype=np.bool_),
        np.float32,
    )
    characters = graph.op("GATHER", codes, ids)

    def shifted(value: Value, by: int) -> Value:
        return graph.cut(graph.op("CONCATENATION", np.zeros(2, "f4"), value, np.zeros(2, "f4")), 2 + by, 2 - by)

    # The tokenizer forgets whether an apostrophe had spaces around it. It had none, most likely, if it stands
    # before at most two letters, as in "we'll", or after one, as in "l'eau".
    marks = [graph.op("EQUAL", characters, [ord(mark)], dtype=np.bool_) for mark in "'’‘`"]
    is_mark = graph.cast(marks[0], np.float32)
    for mark in marks[1:]:
        is_mark = graph.op("ADD", is_mark, graph.cast(mark, np.float32))
    short = graph.op("MAXIMUM", graph.op("MAXIMUM", shifted(opens, 1), shifted(opens, 2)), shifted(opens, -2))
    joined = graph.op("MAXIMUM", is_mark, graph.op("MUL", shifted(is_mark, -1), short))
    spaces = apply("MUL", graph.op("RELU", graph.op("SUB", opens, joined)), PAGE + ord(" "))
    pairs = graph.op("PACK", spaces, apply("ADD", graph.cast(characters, np.float32), PAGE), valuesCount=2, axis=1)
    symbols = fold_codes(graph, graph.op("RESHAPE", pairs, [-1]), apply("MUL", size, 3), fold)

    # The text's length, with one space before each word that is not a mark of punctuation.
    sizes = [0] * len(SPECIAL) + [_size(token) for token in tokens[len(SPECIAL) :]]
    length = graph.op("SUM", graph.op("GATHER", np.array(sizes, np.float32), ids), 0)
    return Symbols(symbols, graph.op("RELU", apply("SUB", length, fold.max_bytes)))


def _size(token: str) -> int:
    has_space = len(token) == 1 and not stands_alone(token)
    return len(token[-1].encode()) + has_space
