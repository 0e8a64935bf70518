"""The jobs that write a model or an export."""

from functools import partial

from bitintent.benchmarks.tables.jobs.job import Job, our_command
from bitintent.benchmarks.tables.jobs.workload import EXPORTS, Workload
from bitintent.export import export_model


def save(work: Workload, kind: str) -> Job:
    return Job(partial(work.open_model(kind).save, work.output))


def export(work: Workload, kind: str) -> Job:
    """`kind` is one of EXPORTS, or a kind of model and a native target with a dot between them."""
    output = work.folder / f"exported-{kind}"
    if kind in EXPORTS:
        source, form = EXPORTS[kind]
        path = work.model(source)
        return Job(
            partial(export_model, path, output, to=form), our_command("export", path, "-o", output, "--to", form)
        )
    source, target = kind.split(".")
    path = work.model(source)
    command = our_command("export", path, "-o", output, "--to", "native", "--target", target)
    return Job(partial(export_model, path, output, to="native", target=target), command)
