"""Measurements as one self-contained page, in the design of an evaluation's."""

from collections.abc import Iterable, Sequence

from bitintent.devices import columns
from bitintent.devices.budgets import Budgets
from bitintent.devices.columns import names_of, show_bytes, show_time, typical_latency
from bitintent.devices.measurement import Measurement
from bitintent.devices.plotting import make_plots
from bitintent.evaluation.intervals import show_interval, show_share
from bitintent.evaluation.report import markup
from bitintent.evaluation.report.markup import Html, section, tag

Measurements = Sequence[Measurement]

_MOST_NAMED = 4  # in the verdict


def as_page(measurements: Measurements, budgets: Budgets | None) -> str:
    facts = {
        "Data": _distinct(each.data_name for each in measurements),
        "Size": _distinct(f"{each.examples:,} sentences" for each in measurements if each.examples),
        "Devices": _distinct(each.device for each in measurements),
        "Date": _distinct(each.date for each in measurements),
    }
    if budgets is not None and not budgets.broken([Measurement("", "")]):
        budgets = None  # with no limits, even a record of nothing keeps to them
    return markup.page(
        "Quality, speed and size",
        verdict(measurements, budgets),
        facts,
        _plots(measurements),
        _entrants(measurements, budgets),
        _figures(
            "Quality",
            "Accuracy and F1 count the top intent, before rejection. Right, refused and wrong are at each model's own "
            "threshold. Intervals stand under the figures.",
            columns.QUALITY,
            measurements,
        ),
        _figures(
            "Speed and size",
            "Times are of one sentence, from text to intent: percentiles, after a pause (cold), and within a batch. "
            "Start runs from a new process to its first answer. An emulated device has no times.",
            columns.COSTS,
            measurements,
        ),
        _confusions(measurements),
        _devices(measurements),
    )


def verdict(measurements: Measurements, budgets: Budgets | None) -> str:
    """One sentence: which models meet the budgets or, with none, which is best, fastest and smallest."""
    named = [(name, each) for name, each in zip(names_of(measurements), measurements, strict=True) if not each.error]
    if budgets is not None:
        passing = [name for name, each in named if not budgets.broken([each])]
        if not passing:
            return "No model meets the budgets."
        verb = "meets" if len(passing) == 1 else "meet"
        others = len(measurements) - len(passing)
        rest = {0: "", 1: ", and the other one does not"}.get(others, f", and the other {others} do not")
        return f"{_in_words(passing)} {verb} the budgets{rest}."

    f1s = [(each.macro_f1, name, each.examples) for name, each in named if each.macro_f1 is not None]
    times = [(time, name) for name, each in named if (time := typical_latency(each))]
    sizes = [(each.size_bytes, name) for name, each in named if each.size_bytes]
    is_alone = len(named) == 1
    claims: dict[str, list[str]] = {}
    if f1s:
        f1, name, examples = max(f1s, key=lambda entry: entry[0])
        claim = "has a macro F1 of {}" if is_alone else "has the best macro F1 ({})"
        claims.setdefault(name, []).append(claim.format(show_share(f1, examples)))
    if times:
        time, name = min(times)
        claim = "answers in {}" if is_alone else "is the fastest ({})"
        claims.setdefault(name, []).append(claim.format(show_time(time)))
    if sizes:
        size, name = min(sizes)
        claim = "takes {}" if is_alone else "is the smallest ({})"
        claims.setdefault(name, []).append(claim.format(show_bytes(size)))
    return f"{'; '.join(f'{name} {_in_words(own)}' for name, own in claims.items()) or 'Nothing was measured'}."


def _in_words(items: Sequence[str]) -> str:
    if len(items) > _MOST_NAMED + 1:
        items = [*items[:_MOST_NAMED], f"{len(items) - _MOST_NAMED} more"]
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def _distinct(values: Iterable[object]) -> str:
    return ", ".join(dict.fromkeys(str(value) for value in values if value))


def _plots(measurements: Measurements) -> Html | None:
    if not (plots := make_plots(measurements)):
        return None
    note = "Up and to the left is better. No model beats one on the dashed line in both."
    return section("F1 against latency and size", note, tag("div", *(plot.draw() for plot in plots), class_="pair"))


def _entrants(measurements: Measurements, budgets: Budgets | None) -> Html | None:
    if budgets is None and not any(each.description for each in measurements):
        return None
    rows = []
    for name, each in zip(names_of(measurements), measurements, strict=True):
        cells: list[object] = [markup.with_note(name, each.description)]
        if budgets is None:
            cells = [name, each.description]
        elif broken := budgets.broken([each]):
            causes = "; ".join(line.removeprefix(f"{each.artifact} on {each.device}: ") for line in broken)
            cells.append(markup.with_note(tag("span", "not met", class_="mark wrong"), causes))
        else:
            cells.append(tag("span", "met", class_="mark right"))
        rows.append(cells)
    headers = ["model", "what it is" if budgets is None else "budgets"]
    return section("The models", "", markup.table(headers, rows, 2, id="models"))


def _figures(title: str, note: str, wanted: Sequence[columns.Column], measurements: Measurements) -> Html | None:
    if not (shown := columns.filled(wanted, measurements)):
        return None
    rows = [
        [name, *(_cell(column, each) for column in shown)]
        for name, each in zip(names_of(measurements), measurements, strict=True)
    ]
    headers = ["model", *(column.name for column in shown)]
    return section(title, note, markup.table(headers, rows, id=title.split()[0].lower()))


def _cell(column: columns.Column, each: Measurement) -> str | None:
    value = column.get(each)
    if column.has_interval and value is not None and each.examples:
        return markup.with_note(column.cell(each), show_interval(value, each.examples))
    return column.cell(each)


def _confusions(measurements: Measurements) -> Html | None:
    rows = [
        (name, intent, predicted or "(none)", count)
        for name, each in zip(names_of(measurements), measurements, strict=True)
        for intent, predicted, count in each.confusions
    ]
    if not rows:
        return None
    table = markup.table(["model", "intent", "taken for", "times"], rows, 3)
    return section("Commonest confusions", "Before rejection.", table)


def _devices(measurements: Measurements) -> Html:
    rows = [
        (name, each.runtime or each.error or each.skipped, _listed(each.before), _listed(each.after))
        for name, each in zip(names_of(measurements), measurements, strict=True)
    ]
    table = markup.table(["model", "runtime", "before", "after"], rows, 4)
    machines = dict.fromkeys((each.device, _listed(each.facts)) for each in measurements if each.facts)
    lines = [tag("p", markup.with_note(tag("strong", device), facts)) for device, facts in machines]
    return section("Where they ran", "Each machine, and its state before and after a measurement.", *lines, table)


def _listed(facts: dict[str, str]) -> str:
    return ", ".join(f"{key}: {value}" for key, value in facts.items())
