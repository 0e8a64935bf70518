"""Every command and public function as a job to time, with the fastest peer that does the same."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bitintent.benchmarks.tables.jobs import answering, judging, learning, writing
from bitintent.benchmarks.tables.jobs.job import Job
from bitintent.benchmarks.tables.jobs.workload import EXPORTS, WITH_SLOTS, Workload
from bitintent.training.options import MODELS

NO_MODEL = ""
_ANY_FILE = (*MODELS, *EXPORTS)


class Timed(NamedTuple):
    prepare: Callable[[Workload, str], Job]  # takes one of `kinds`
    kinds: Sequence[str] = (NO_MODEL,)  # of model or export, each of which gets a row


JOBS = {
    "help": Timed(answering.show_help),
    "check": Timed(judging.check),
    "train": Timed(learning.train, MODELS),
    "teach": Timed(learning.teach, ["hd"]),
    "teach-from": Timed(learning.teach_from, ["hd", "encoder"]),
    "forget": Timed(learning.forget, ["hd", "encoder"]),
    "add-values": Timed(learning.add_values, [WITH_SLOTS]),
    "load": Timed(answering.load, _ANY_FILE),
    "predict": Timed(answering.predict, _ANY_FILE),
    "predict-many": Timed(answering.predict_many, _ANY_FILE),
    "rank": Timed(answering.rank, _ANY_FILE),
    "explain": Timed(answering.explain, ["hd"]),
    "scores": Timed(answering.scores, _ANY_FILE),
    "parse": Timed(answering.parse, ["hd", WITH_SLOTS]),
    "evaluate": Timed(judging.evaluate, _ANY_FILE),
    "cross-validate": Timed(judging.cross_validate, ["hd"]),
    "inspect": Timed(judging.inspect, _ANY_FILE),
    "save": Timed(writing.save, MODELS),
    "export": Timed(writing.export, [*EXPORTS, "hd.linux-x86_64", "hd.linux-aarch64", "binary-mlp.wasm"]),
    "vectorize": Timed(answering.vectorize),
    "bench": Timed(judging.bench, ["hd"]),
    "compare": Timed(judging.compare, ["hd"]),
    "distill": Timed(learning.distill, ["transformer", "average"]),
    "build-base": Timed(learning.build_base),
}
