"""Plots as inline SVG, whose colours come from `plots.css`."""

import math
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

from bitintent.evaluation.report.markup import Html, resource, tag

WIDTH, HEIGHT = 460, 340
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, WIDTH - 22, 32, HEIGHT - 44  # the edges of the area inside the axes
_LETTER, _LINE = 6.7, 14  # the room that a letter of a name takes
_LONGEST_NAME = 28
_DOT = 4.5

Point = tuple[float, float]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: Self) -> bool:
        is_beside = self.right <= other.left or other.right <= self.left
        return not is_beside and self.top < other.bottom and other.top < self.bottom


@dataclass(frozen=True)
class Axis:
    """Runs from its first tick to its last."""

    title: str
    ticks: Sequence[float]
    show: Callable[[float], str]
    is_logarithmic: bool = False

    @classmethod
    def of_shares(cls, title: str, values: Sequence[float], show: Callable[[float], str]) -> Self:
        """A part of 0 to 1 that holds `values`, with some room around them."""
        low = max(min(values) - 0.005, 0)
        high = min(max(values) + 0.005, 1)
        step = next(step for step in (0.01, 0.02, 0.05, 0.1, 0.2) if high - low <= 5 * step)
        steps = range(math.floor(low / step), math.ceil(high / step) + 1)
        return cls(title, [count * step for count in steps], show)

    @classmethod
    def of_powers(cls, title: str, values: Sequence[float], show: Callable[[float], str]) -> Self:
        """The powers of ten around positive `values`."""
        low = math.floor(math.log10(min(values) / 1.1))
        high = math.ceil(math.log10(max(values) * 1.1))
        step = math.ceil((high - low) / 6)
        return cls(title, [10.0**power for power in range(low, high + step, step)], show, is_logarithmic=True)

    def share(self, value: float) -> float:
        """How far along the axis `value` lies, from 0 to 1."""
        scale = math.log if self.is_logarithmic else float
        return (scale(value) - scale(self.ticks[0])) / (scale(self.ticks[-1]) - scale(self.ticks[0]))


class Plot:
    """Lines and dots, each with its name beside it. A `kind` is a colour of the style sheet."""

    def __init__(self, across: Axis, up: Axis) -> None:
        self._across, self._up = across, up
        self._shapes: list[Html] = []
        self._names: list[tuple[Point, str, str]] = []
        self._taken: list[Box] = []

    def line(self, points: Sequence[Point], name: str, kind: str, named_at: float) -> None:
        """A line whose name stands by the point that is nearest to `named_at` across."""
        self._polyline(points, f"line {kind}")
        named = min(points, key=lambda point: abs(point[0] - named_at))
        self._names.append((self._place(named), name, kind))

    def guide(self, points: Sequence[Point], name: str) -> None:
        """A dashed line that is named at its last point."""
        self._polyline(points, "guide")
        self._names.append((self._place(points[-1]), name, "faint"))

    def dot(self, point: Point, name: str, kind: str) -> None:
        x, y = self._place(point)
        self._shapes.append(tag("circle", tag("title", name), cx=x, cy=y, r=_DOT, class_=kind))
        self._taken.append(Box(x - _DOT, y - _DOT, x + _DOT, y + _DOT))
        self._names.append(((x, y), name, kind))

    def draw(self, **attributes: object) -> Html:
        """The `svg` element."""
        taken = list(self._taken)
        names = [_draw_name(*each, taken) for each in self._names]
        description = f"{self._up.title} against {self._across.title}"
        frame = {"viewBox": f"0 0 {WIDTH} {HEIGHT}", "role": "img", "aria_label": description}
        return tag("svg", *self._axes(), *self._shapes, *names, class_="plot", **frame, **attributes)

    def _place(self, point: Point) -> Point:
        x = _LEFT + (_RIGHT - _LEFT) * self._across.share(point[0])
        y = _BOTTOM - (_BOTTOM - _TOP) * self._up.share(point[1])
        return round(x, 1), round(y, 1)

    def _polyline(self, points: Sequence[Point], style: str) -> None:
        corners = list(map(self._place, points))
        self._shapes.append(tag("polyline", points=" ".join(f"{x},{y}" for x, y in corners), class_=style))
        for (x1, y1), (x2, y2) in pairwise(corners):
            self._taken.append(Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)))

    def _axes(self) -> Iterator[Html]:
        for tick in self._across.ticks:
            x, _ = self._place((tick, self._up.ticks[0]))
            yield tag("line", x1=x, x2=x, y1=_TOP, y2=_BOTTOM, class_="grid")
            yield tag("text", self._across.show(tick), x=x, y=_BOTTOM + 17, text_anchor="middle")
        for tick in self._up.ticks:
            _, y = self._place((self._across.ticks[0], tick))
            yield tag("line", x1=_LEFT, x2=_RIGHT, y1=y, y2=y, class_="grid")
            yield tag("text", self._up.show(tick), x=_LEFT - 7, y=y + 4, text_anchor="end")
        yield tag("text", self._up.title, x=4, y=14, class_="axis")
        yield tag("text", self._across.title, x=WIDTH / 2, y=HEIGHT - 6, text_anchor="middle", class_="axis")


def as_picture(plots: Sequence[Plot]) -> str:
    """An SVG file of plots side by side."""
    width = WIDTH * max(len(plots), 1)
    drawn = [plot.draw(x=WIDTH * number, width=WIDTH, height=HEIGHT) for number, plot in enumerate(plots)]
    backdrop = tag("rect", width=width, height=HEIGHT, class_="backdrop")
    frame = {"xmlns": "http://www.w3.org/2000/svg", "viewBox": f"0 0 {width} {HEIGHT}", "width": width}
    return tag("svg", tag("style", resource("plots.css")), backdrop, *drawn, **frame) + "\n"


def _draw_name(point: Point, name: str, kind: str, taken: list[Box]) -> Html:
    """A name in the nearest free place, which is then added to `taken`. A line joins a far name to its point."""
    if len(name) > _LONGEST_NAME:
        name = f"…{name[1 - _LONGEST_NAME :]}"  # paths differ at their ends
    width = _LETTER * sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in name)
    box = min(_places(point, width), key=lambda place: sum(map(place.overlaps, taken)))
    taken.append(box)
    x, y = point
    nearest = (min(max(x, box.left), box.right), min(max(y, box.top), box.bottom))
    leader = None
    if math.dist(point, nearest) > 2.5 * _DOT:
        leader = tag("line", x1=x, y1=y, x2=f"{nearest[0]:.1f}", y2=f"{nearest[1]:.1f}", class_="leader")
    # The width is an estimate, so the name is held by the end that is nearer to its point.
    anchor, edge = ("end", box.right) if x > (box.left + box.right) / 2 else ("start", box.left)
    text = tag("text", name, x=f"{edge:.1f}", y=f"{box.bottom - 3:.1f}", text_anchor=anchor, class_="name")
    return tag("g", leader, text, class_=kind)


def _places(point: Point, width: float) -> Iterator[Box]:
    """Where a name might stand inside the plot, the nearest first."""
    x, y = point
    for step in sorted(range(-24, 25), key=abs):
        top = y + step * _LINE / 3 - _LINE / 2
        for start in (x + _DOT + 3, x - _DOT - 3 - width):
            left = min(max(start, _LEFT + 2), WIDTH - width)
            if _TOP - _LINE <= top <= _BOTTOM - _LINE:
                yield Box(left, top, left + width, top + _LINE)
