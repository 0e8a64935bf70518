"""Tables 1, 3 and 5 of Ma et al. 2022, and its t-SNE picture."""

from functools import partial
from itertools import product
from statistics import fmean, pstdev
from typing import Any

import numpy as np

from bitintent.benchmarks.papers import episodes
from bitintent.benchmarks.papers.known_encoders import BASE, ENCODERS, file_or_name, open_known, resolve
from bitintent.benchmarks.papers.published import MA, MA_TRANSFER
from bitintent.benchmarks.pictures import new_figure, save_figure
from bitintent.benchmarks.reproducing import NOT_RUN, Request, Table

_META = ("protonet", "protonet-mlm", "protaugment")
_UNTRAINED = "meta-encoder"  # the meta-learners' start, frozen
_SHOTS = ("1-shot", "5-shot")
_PICTURED = (
    "calendar/query calendar/remove audio/volume_mute audio/volume_up audio/volume_down qa/definition qa/maths "
    "iot/wemo_on iot/coffee iot/cleaning"
).split()


def make_table(request: Request) -> Table:
    return {"3": _transfer, "tsne": _picture}.get(request.table, _within)(request)


def score_frozen(encoder: str, dataset: str, pooling: str | None = None) -> dict[str, list[float]]:
    """Accuracy in each split, by shots and then by whether names count."""
    embed, cosine = open_known(encoder, pooling)
    splits = [episodes.split_of(dataset, split, "test") for split in episodes.SPLITS]
    texts = sorted({text for classes in splits for text in episodes.flatten(classes)})
    vectors = dict(zip(texts, embed(texts), strict=True))
    stacked = [np.stack([vectors[text] for text in episodes.flatten(classes)]) for classes in splits]
    return {
        f"{shots}-shot {names}": [
            episodes.episode_accuracy(*pair, shots, names, cosine=cosine) for pair in zip(splits, stacked, strict=True)
        ]
        for shots, names in product((1, 5), (False, True))
    }


def score_meta(
    method: str,
    start: str,
    source: str,
    dataset: str,
    split: int,
    shots: int,
    names: bool,
    count: int,
    paraphraser: str,
) -> float:
    from bitintent.benchmarks.papers.meta_learning import meta_train

    encoder = meta_train(method, start, source, split, shots, names, count, paraphraser)
    classes = episodes.split_of(dataset, split, "test")
    return episodes.episode_accuracy(classes, encoder.embed(episodes.flatten(classes)), shots, names)


def _within(request: Request) -> Table:
    """Tables 1 and 5, in which a method is trained and tested on classes of one data set."""
    paper = MA[request.table]
    names = request.table == "5"  # whether an intent's name counts as one more example
    rows = [*_META, _UNTRAINED, *ENCODERS, *request.encoders]
    chosen, datasets, shots = request.pick(rows, list(episodes.SETS), _SHOTS)
    run_as = {row: resolve(row) for row in chosen if row not in _META}
    frozen = {
        (row, dataset): partial(score_frozen, request.meta_encoder, dataset, "mean")
        if row == _UNTRAINED
        else partial(score_frozen, file_or_name(row), dataset)
        for row, dataset in product(dict.fromkeys(run_as.values()), datasets)
    }
    done = request.grid.run(frozen)
    ours = {
        (row, dataset, shot): done[real, dataset][f"{shot} {names}"]
        for (row, real), dataset, shot in product(run_as.items(), datasets, _SHOTS)
    }
    jobs = {
        (row, dataset, shot): (row, request.meta_encoder, dataset, dataset)
        for dataset, row, shot in product(datasets, chosen, shots)
        if row in _META
    }
    ours |= _run_meta(request, jobs, names)
    columns = list(product(episodes.SETS, _SHOTS))
    lines = [
        [
            row if run_as.get(row, row) == row else f"{row} (stand-in: {run_as[row]})",
            *(
                _cell(ours.get((row, *column)), paper[row][at] if row in paper else None)
                for at, column in enumerate(columns)
            ),
        ]
        for row in rows
    ]
    title = f"Table {request.table}: 5-way accuracy {'with' if names else 'without'} label names"
    return Table(_title(request, title), ["method", *map(" ".join, columns)], lines)


def _transfer(request: Request) -> Table:
    """Table 3, in which a method is trained on one data set and tested on Banking77."""
    methods, sources, shots = request.pick(list(MA_TRANSFER), list(MA_TRANSFER["protaugment"]), _SHOTS)
    sbert = resolve("sbert-paraphrase") if "pa-sbert-paraphrase" in methods else "sbert-paraphrase"
    starts = {"protaugment": request.meta_encoder, "pa-sbert-paraphrase": ENCODERS[sbert].model}
    jobs = {
        (row, source, shot): ("protaugment", starts[row], source, "banking77")
        for row, source, shot in product(methods, sources, shots)
    }
    ours = _run_meta(request, jobs, False)
    rows = [
        [
            row,
            starts[row],
            source,
            *(_cell(ours.get((row, source, shot)), figure) for shot, figure in zip(_SHOTS, figures, strict=True)),
        ]
        for row, by_source in MA_TRANSFER.items()
        for source, figures in by_source.items()
    ]
    title = "Table 3: 5-way accuracy on Banking77 after training on another set. Its frozen rows are Table 1's"
    return Table(_title(request, title), ["method", "starting from", "trained on", *_SHOTS], rows)


def _run_meta(request: Request, jobs: dict[Any, tuple[str, str, str, str]], names: bool) -> dict[Any, list[float]]:
    """`jobs` are keyed by row, data set and shots. `runs` may cut the splits short."""
    splits = episodes.SPLITS[: request.runs]
    cells = {
        (key, split): partial(score_meta, *job, split, int(key[2][0]), names, request.episodes, request.paraphraser)
        for key, job in jobs.items()
        for split in splits
    }
    done = request.grid.run(cells)
    return {key: [done[key, split] for split in splits] for key in jobs}


def _cell(scores: list[float] | None, published: float | None) -> str:
    ours = f"{100 * fmean(scores):.1f}±{100 * pstdev(scores):.1f}" if scores else NOT_RUN
    return ours if published is None else f"{ours} ({published:.1f})"


def _title(request: Request, what: str) -> str:
    splits = len(episodes.SPLITS[: request.runs])
    return (
        f"{what}, ours (the paper's). Meta-learners train {request.meta_encoder} "
        f"for {request.episodes} episodes, on {splits} of the 5 splits."
    )


def _picture(request: Request) -> Table:
    from sklearn.manifold import TSNE
    from sklearn.metrics import silhouette_score

    path = request.picture or "tsne.png"
    known = [*_META, *ENCODERS, *request.encoders]
    chosen = request.pick(known)[0] if request.only else ["paraphrase-minilm", "minilm", BASE, *request.encoders]
    classes = episodes.whole_set("hwu64")
    pictured = [(text, label) for label in _PICTURED for text in classes[label][:60]]
    texts, labels = zip(*pictured, strict=True)
    figure = new_figure(path, 3.4 * len(chosen) + 1.8, 3.6)
    rows = []
    for name, axes in zip(chosen, figure.subplots(1, len(chosen), squeeze=False)[0], strict=True):
        if name in _META:
            from bitintent.benchmarks.papers.meta_learning import meta_train

            vectors = meta_train(name, request.meta_encoder, "hwu64", 1, 1, False, request.episodes, "").embed(texts)
        else:
            name = resolve(name)
            embed, _ = open_known(name)
            vectors = embed(texts)
        points = TSNE(random_state=0).fit_transform(vectors)
        for label in _PICTURED:
            axes.scatter(*points[np.array(labels) == label].T, s=6, label=label)
        axes.set(title=name, xticks=[], yticks=[])
        rows.append([name, f"{silhouette_score(vectors, labels):.3f}"])
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right", frameon=False, markerscale=2)
    save_figure(figure, path)
    return Table(f"Ten intents of HWU64, drawn in {path}.", ["encoder", "silhouette"], rows)
