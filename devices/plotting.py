"""F1 against latency and against size, with the Pareto front."""

import io
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from bitintent.devices.measurement import Measurement

_MARKERS = "osD^vP*X"
Point = tuple[float, float]  # a cost and an F1


def pareto_front(points: Sequence[Point]) -> list[Point]:
    """Those that no other beats or equals in both, from the cheapest."""
    front: list[Point] = []
    for point in sorted(points, key=lambda point: (point[0], -point[1])):
        if not front or point[1] > front[-1][1]:
            front.append(point)
    return front


def plot(measurements: Sequence[Measurement]) -> str:
    """An `svg` element. Colours stand for artifacts and shapes for devices."""
    artifacts, devices = (
        list(dict.fromkeys(getattr(each, key) for each in measurements)) for key in ("artifact", "device")
    )
    costs = {
        "median latency, µs": lambda each: each.latency_us.p50,
        "file size, MB": lambda each: (each.size_bytes or 0) / 1e6,
    }
    with matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9}):
        figure, legend = Figure((10, 3.8), layout="constrained"), dict[str, Any]()
        for axes, (name, cost) in zip(figure.subplots(1, 2, sharey=True), costs.items(), strict=True):
            shown = [
                (each, (cost(each), each.macro_f1)) for each in measurements if cost(each) and each.macro_f1 is not None
            ]
            for each, point in shown:
                style = {
                    "color": f"C{artifacts.index(each.artifact)}",
                    "marker": _MARKERS[devices.index(each.device) % len(_MARKERS)],
                }
                legend[f"{each.artifact} on {each.device}" if len(devices) > 1 else each.artifact] = axes.scatter(
                    *point, zorder=3, **style
                )
            if shown:
                front = pareto_front([point for _, point in shown])
                front.append((max(point[0] for _, point in shown), front[-1][1]))
                (legend["Pareto front"],) = axes.step(*zip(*front, strict=True), "--", where="post", color="grey")
                axes.set_xscale("log")
                axes.xaxis.set_major_formatter("{x:g}")
                axes.xaxis.set_minor_formatter("")
            axes.set_xlabel(name)
            axes.grid(alpha=0.3)
        figure.axes[0].set_ylabel("macro F1")
        names = sorted(legend, key=lambda name: name == "Pareto front")
        figure.legend(
            [legend[name] for name in names], [f" {name}"[-45:] for name in names], loc="outside right", frameon=False
        )
        figure.savefig(
            text := io.StringIO(), format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    return text.getvalue()[text.getvalue().index("<svg") :]
