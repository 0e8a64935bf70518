"""The table of what `compare` measures. A new peer is one module in this package, and one entry here."""

from collections.abc import Callable
from typing import NamedTuple

from bitintent.benchmarks.peers.fasttext_peer import normalize
from bitintent.devices.runtimes import BITINTENT, Runtime

TRANSFORMER = "sentence-transformers/all-MiniLM-L6-v2"
_ROBERTA = "FacebookAI/roberta-base"
_PACKAGE = "bitintent.benchmarks.peers"
_EXTRAS = {"torch": "torch", "onnxruntime": "onnx"}  # any other module comes with `peers`


class Entrant(NamedTuple):
    description: str
    make: str | None = None  # its maker in this package, as `module:function`, or None if it runs `source`'s file
    runtime: Runtime = BITINTENT  # its wheels have no versions here, and get those of this machine
    needs: tuple[str, ...] = ()  # modules
    source: str | None = None  # the entrant whose file it runs or converts
    start: str | None = None  # the pretrained model that its maker takes. `--transformer` replaces the default one.
    prepare: Callable[[str], str] = str  # is applied to each sentence before the clock starts
    finds_slots: bool = False
    needs_gpu: bool = False
    is_trained: bool = True  # if not, it is only timed
    is_default: bool = True  # if not, it runs only when it is named

    @property
    def maker(self) -> str:
        return f"{_PACKAGE}.{self.make}"


def extra_with(module: str) -> str:
    return _EXTRAS.get(module, "peers")


def _runtime(opener: str, imported: str, *wheels: str) -> Runtime:
    return Runtime(f"{_PACKAGE}.{opener}", imported, wheels)


def _fasttext(description: str, maker: str) -> Entrant:
    runtime = _runtime("fasttext_peer:open_fasttext", "fasttext", "fasttext-numpy2")
    return Entrant(description, f"fasttext_peer:{maker}", runtime, ("fasttext",), prepare=normalize)


def _fine_tuned(description: str, start: str) -> Entrant:
    runtime = _runtime("transformer_peer:open_on_cpu", "torch")
    return Entrant(description, "transformer_peer:fine_tune", runtime, ("torch",), start=start)


def _on_gpu(source: str, precision: str) -> Entrant:
    runtime = _runtime(f"transformer_peer:open_on_gpu_in_{precision}", "torch")
    description = f"{source} on a CUDA GPU, in {precision}"
    return Entrant(description, None, runtime, ("torch",), source, needs_gpu=True, is_default=False)


ENTRANTS = {
    "hd": Entrant("bitintent's default one-bit model", "own_models:train_hd"),
    "hd-tflite": Entrant("the same model as a stock .tflite file", "own_models:export_hd", source="hd"),
    "hd-parse": Entrant(
        "the same model, timed as it finds commands and their slots",
        runtime=_runtime("own_models:open_parser", "bitintent"),
        source="hd",
        finds_slots=True,
    ),
    "fasttext": _fasttext("fastText on words and bigrams, in 32 dimensions", "train_fastest"),
    "fasttext-quantized": _fasttext("fastText with subwords, pruned and quantized to 1 MB", "train_quantized"),
    "tfidf-svm": Entrant(
        "TF-IDF of word and character n-grams, under a linear SVM",
        "sklearn_peers:train_tfidf",
        _runtime("sklearn_peers:open_linear", "sklearn", "scikit-learn"),
        ("sklearn",),
        prepare=normalize,
    ),
    "model2vec": Entrant(
        "MiniLM's tokens by Model2Vec's recipe, under logistic regression",
        "sklearn_peers:train_model2vec",
        _runtime("sklearn_peers:open_linear", "model2vec", "model2vec", "tokenizers"),
        ("model2vec", "sklearn", "onnxruntime"),
    ),
    "crfsuite": Entrant(
        "a CRFsuite tagger for each intent, which TF-IDF and an SVM choose; its latency is the tagger's alone",
        "crfsuite_peer:train_crfsuite",
        _runtime("crfsuite_peer:open_crfsuite", "pycrfsuite", "python-crfsuite", "scikit-learn"),
        ("pycrfsuite", "sklearn"),
        finds_slots=True,
    ),
    "minilm-onnx": Entrant("bitintent's head over int8 MiniLM-L6", "own_models:train_minilm", needs=("onnxruntime",)),
    "transformer": _fine_tuned("a fine-tuned transformer in float32", TRANSFORMER),
    "transformer-tagger": Entrant(
        "a transformer fine-tuned for intents and slots together",
        "transformer_peer:fine_tune_tagger",
        _runtime("transformer_peer:open_tagger", "torch"),
        ("torch",),
        start=TRANSFORMER,
        finds_slots=True,
    ),
    "transformer-gpu": _on_gpu("transformer", "float32")._replace(is_default=True),
    "transformer-gpu-half": _on_gpu("transformer", "float16"),
    "roberta-base": _fine_tuned("a fine-tuned transformer in float32", _ROBERTA)._replace(is_default=False),
    "roberta-base-gpu": _on_gpu("roberta-base", "float32"),
    "roberta-base-gpu-half": _on_gpu("roberta-base", "float16"),
    "bert-large-untrained": Entrant(
        "BERT-large's shape with random weights, for its latency",
        "transformer_peer:make_untrained_large",
        _runtime("transformer_peer:open_on_cpu", "torch"),
        ("torch",),
        start=TRANSFORMER,
        is_trained=False,
        is_default=False,
    ),
}
