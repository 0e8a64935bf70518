"""F1 against latency and against size, with the Pareto front."""

from collections.abc import Callable, Sequence

from bitintent.devices.columns import names_of, show_bytes, show_time, typical_latency
from bitintent.devices.measurement import Measurement
from bitintent.evaluation.report.plots import Axis, Plot, Point

_Cost = Callable[[Measurement], float | None]


def pareto_front(points: Sequence[Point]) -> list[Point]:
    """Of (cost, F1) points, those that no other beats or equals in both, from the cheapest."""
    front: list[Point] = []
    for point in sorted(points, key=lambda point: (point[0], -point[1])):
        if not front or point[1] > front[-1][1]:
            front.append(point)
    return front


def make_plots(measurements: Sequence[Measurement]) -> list[Plot]:
    """One plot for each cost that some measurement with an F1 has."""
    # A file has the same size on every device, so it is drawn once.
    artifacts = list({each.artifact: each for each in measurements if each.macro_f1 is not None}.values())
    plots = [
        _plot(measurements, "latency", typical_latency, show_time),
        _plot(artifacts, "file size", lambda each: each.size_bytes, show_bytes, with_devices=False),
    ]
    return [plot for plot in plots if plot is not None]


def _plot(
    measurements: Sequence[Measurement],
    title: str,
    cost_of: _Cost,
    show: Callable[[float], str],
    with_devices: bool = True,
) -> Plot | None:
    names = names_of(measurements) if with_devices else [each.artifact for each in measurements]
    dots: list[tuple[Point, str]] = []
    for name, each in zip(names, measurements, strict=True):
        cost = cost_of(each)
        if cost is not None and cost > 0 and each.macro_f1 is not None:
            dots.append(((cost, each.macro_f1), name))
    if not dots:
        return None
    points = [point for point, _ in dots]
    across = Axis.of_powers(title, [cost for cost, _ in points], show)
    plot = Plot(across, Axis.of_shares("macro F1", [f1 for _, f1 in points], "{:.0%}".format))
    front = pareto_front(points)
    for point, name in dots:
        plot.dot(point, name, "plain" if point in front else "faint")
    if len(dots) > 1:
        steps = []
        next_costs = [*(cost for cost, _ in front[1:]), across.ticks[-1]]
        for (cost, f1), next_cost in zip(front, next_costs, strict=True):
            steps += [(cost, f1), (next_cost, f1)]
        plot.guide(steps, "Pareto front")
    return plot
