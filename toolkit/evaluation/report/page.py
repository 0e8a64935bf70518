"""An evaluation or a cross-validation as one self-contained page."""

from collections import Counter
from datetime import date
from pathlib import Path

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath, check_output, write_file
from bitintent.evaluation.cross_validation import CrossValidation
from bitintent.evaluation.intervals import show_interval, show_share
from bitintent.evaluation.metrics import Evaluation
from bitintent.evaluation.report import markup, wording
from bitintent.evaluation.report.markup import Html, card, section, tag
from bitintent.evaluation.report.plots import Axis, Plot

# These keep a page small enough to send, and quick to open.
_MOST_MISTAKES = 3000
_MOST_SUSPECTS = 200
_MOST_ADVICE = 10
_MOST_IN_MATRIX = 24
_LONGEST_TEXT = 400
_KINDS = {"wrong": "a wrong intent", "refused": "refused", "stray": "a negative acted on"}


def write_page(result: Evaluation, path: StrPath) -> None:
    """Write a report that can be sent as one file: it fetches nothing, and holds the sentences of the mistakes.

    Args:
        result: What `evaluate` or `cross_validate` gave.
        path: The file to write, whose name ends in `.html`.

    Example:
        >>> write_page(evaluate("home.bit", "test.csv"), "report.html")
    """
    check_page(path)
    write_file(path, _as_page(result).encode(errors="replace"))


def check_page(path: StrPath, *inputs: object) -> None:
    """Refuse, before the long work, a page that could not be written."""
    check_output(path, *inputs)
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise BitintentError(f"cannot write {path}: the report's name ends in .html")


def _as_page(result: Evaluation) -> str:
    size = [wording.counted(result.examples, "sentence"), wording.counted(len(wording.tallies(result)), "intent")]
    if result.negatives:
        size.append(wording.counted(result.negatives, "negative"))
    facts = {"Model": result.model, "Data": result.data, "Size": ", ".join(size), "Date": date.today().isoformat()}
    title = "Evaluation"
    advice = []
    if isinstance(result, CrossValidation):
        title = f"Cross-validation in {result.folds} folds"
        suspects, overlaps, needs = wording.advice(result)
        pair = tag("div", _listing(overlaps, _MOST_ADVICE), _listing(needs, _MOST_ADVICE), class_="pair")
        advice = [_suspects(suspects), pair]
    cards = [card(each.name.capitalize(), each.share, each.interval, each.kind) for each in wording.headlines(result)]
    return markup.page(
        title,
        wording.verdict(result),
        facts,
        tag("div", *cards, class_="cards"),
        *(tag("p", line, class_="note") for line in wording.cautions(result)),
        *advice,
        _thresholds(result),
        _before_rejection(result),
        _mistakes(result),
        _matrix(result),
        _intents(result),
        script=markup.resource("filter.js") if result.mistakes else None,
    )


def _listing(listing: wording.Listing, most: int) -> Html | None:
    if not listing.rows:
        return None
    table = markup.table(listing.headers, listing.rows[:most], listing.names)
    return section(listing.title, _note(listing, most), table)


def _suspects(listing: wording.Listing) -> Html | None:
    if not listing.rows:
        return None
    rows = [
        [markup.with_note(_shortened(text), place), label, predicted, suspicion]
        for text, label, predicted, place, suspicion in listing.rows[:_MOST_SUSPECTS]
    ]
    table = markup.table(["sentence", "label", "looks like", "suspicion"], rows, 3, class_="sentences")
    return section(listing.title, _note(listing, _MOST_SUSPECTS), table)


def _note(listing: wording.Listing, most: int) -> str:
    if len(listing.rows) <= most:
        return listing.note
    return f"{listing.note} These are the first {most:,} of {len(listing.rows):,}."


def _shortened(cell: object) -> str:
    text = str(cell)
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"


def _thresholds(result: Evaluation) -> Html:
    points = result.rejection.trade_off
    ticks = [step / 5 for step in range(6)]
    plot = Plot(Axis("threshold", ticks, "{:g}".format), Axis("share of sentences", ticks, "{:.0%}".format))
    plot.guide([(result.threshold, 0), (result.threshold, 1)], "in use")
    plot.line([(each.threshold, each.in_scope_accuracy) for each in points], "right", "right", named_at=0.4)
    plot.line([(each.threshold, each.in_scope_rejected) for each in points], "refused", "refused", named_at=0.9)
    plot.line([(each.threshold, each.in_scope_wrong) for each in points], "wrong", "wrong", named_at=0.1)
    if result.negatives:
        acted = [(each.threshold, 1 - (each.out_of_scope_recall or 0)) for each in points]
        plot.line(acted, "negatives acted on", "stray", named_at=0.5)
    listing = wording.thresholds(result)
    rows = [
        markup.row(cells, class_="chosen" if point.threshold == result.threshold else None)
        for cells, point in zip(listing.rows, points, strict=True)
    ]
    table = markup.table(listing.headers, rows, class_="unbroken")
    note = " ".join(filter(None, [listing.note, wording.threshold_advice(result)]))
    return section(listing.title, note, tag("div", plot.draw(), table, class_="pair"))


def _before_rejection(result: Evaluation) -> Html:
    total = result.independent
    cards = [
        card("Accuracy", show_share(result.accuracy, total), show_interval(result.accuracy, total)),
        card("Macro F1", show_share(result.macro_f1, total), "every intent counts alike"),
        card("Calibration error", f"{result.calibration_error:.2f}", "from confidence to accuracy"),
    ]
    if result.rejection.auroc is not None:
        cards.append(card("AUROC", f"{result.rejection.auroc:.2f}", "of telling negatives apart"))
    if result.slot_f1 is not None and result.exact_match is not None:
        cards.append(card("Slot F1", show_share(result.slot_f1, total), "name, start and end"))
        cards.append(
            card("Exact match", show_share(result.exact_match, total), show_interval(result.exact_match, total))
        )
    note = "Each sentence is given its top intent, whatever the confidence."
    return section("Before rejection", note, tag("div", *cards, class_="cards"))


def _kind(label: str | None, answer: str | None) -> str:
    """The colour of an answer to a sentence with this label."""
    if label == answer:
        return "right"
    if label is None:
        return "stray"
    return "refused" if answer is None else "wrong"


def _mistakes(result: Evaluation) -> Html:
    listing = wording.mistakes(result)
    if not result.mistakes:
        return section("Mistakes", "There are none.")
    shown = result.mistakes[:_MOST_MISTAKES]
    involved = [{each.label, each.predicted} - {None} for each in shown]
    counts = Counter(intent for intents in involved for intent in intents)
    numbers = {intent: str(number) for number, intent in enumerate(sorted(counts, key=str))}
    rows = []
    for mistake, intents, cells in zip(shown, involved, listing.rows, strict=False):
        text, label, answer, place, confidence = cells
        kind = _kind(mistake.label, mistake.predicted)
        marked = tag("span", markup.breakable(answer), class_=f"mark {kind}")
        filters = {"data_intents": " ".join(sorted(map(numbers.__getitem__, intents))), "data_kind": kind}
        rows.append(markup.row([markup.with_note(_shortened(text), place), label, marked, confidence], 3, **filters))
    kinds = Counter(_kind(each.label, each.predicted) for each in shown)
    return section(
        listing.title,
        _note(listing, _MOST_MISTAKES),
        _choice("Intent", {number: f"{intent} ({counts[intent]})" for intent, number in numbers.items()}),
        _choice("Kind", {kind: f"{name} ({kinds[kind]})" for kind, name in _KINDS.items() if kinds[kind]}),
        tag("output", id="shown", class_="note"),
        markup.table(["sentence", "label", "answer", "confidence"], rows, 3, id="mistakes", class_="sentences"),
    )


def _choice(name: str, options: dict[str, str]) -> Html:
    listed = [tag("option", text, value=value) for value, text in ({"": "all"} | options).items()]
    return tag("label", name, tag("select", *listed, id=name.lower()))


def _matrix(result: Evaluation) -> Html:
    """Labels down the side and answers along the top. None stands for a negative, or a refusal."""
    counts = Counter((each.label, each.predicted) for each in result.mistakes)
    tallies = wording.tallies(result)
    names = sorted({*tallies, *(predicted for _, predicted in counts if predicted)})
    note = "Each row is a label, and each column an answer at the threshold."
    is_partial = len(names) > _MOST_IN_MATRIX
    if is_partial:
        note += f" Of {len(names):,} intents, these {_MOST_IN_MATRIX} are the most confused."
        ranked = [name for pair, _ in counts.most_common() if all(pair) for name in pair if name]
        names = sorted(list(dict.fromkeys([*ranked, *tallies, *names]))[:_MOST_IN_MATRIX])

    counts.update({(intent, intent): tally.right for intent, tally in tallies.items()})
    totals: dict[str | None, int] = {name: sum(tallies[name]) for name in names if name in tallies}
    if result.negatives:
        totals[None] = result.negatives
        counts[None, None] = result.negatives - sum(each.label is None for each in result.mistakes)
    columns = [*names, None]
    rows = []
    for label, total in totals.items():
        cells = [_cell(counts[label, answer], total, _kind(label, answer)) for answer in columns]
        if is_partial:
            cells.append(_cell(total - sum(counts[label, answer] for answer in columns), total, "wrong"))
        rows.append(tag("tr", _heading(label or wording.NO_INTENT), *cells))
    headings = ["", *names, "(refused)", "(another intent)"] if is_partial else ["", *names, "(refused)"]
    table = tag("table", tag("thead", tag("tr", *map(_heading, headings))), tag("tbody", *rows), class_="matrix")
    return section("Confusion matrix", note, tag("div", table, class_="scrolls whole", tabindex=0))


def _heading(name: str) -> Html:
    return tag("th", tag("span", name), title=name)


def _cell(count: int, total: int, kind: str) -> Html:
    if not count:
        return tag("td")
    return tag("td", count, class_=kind, style=f"--depth: {15 + 40 * count // total}%")


def _intents(result: Evaluation) -> Html:
    listing = wording.intents(result)
    rows = []
    for (intent, *figures), tally in zip(listing.rows, wording.tallies(result).values(), strict=True):
        parts = [tag("i", class_=kind, style=f"flex: {count}") for kind, count in tally._asdict().items() if count]
        rows.append([intent, tag("div", *parts, class_="bar"), *figures])
    headers = ["intent", "right, refused, wrong", *listing.headers[1:]]
    return section(listing.title, listing.note, markup.table(headers, rows, 2))
