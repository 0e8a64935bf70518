"""The design of every report: HTML built so that users' text stays text, and the page that holds it."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files

from bitintent import __version__


class Html(str):
    """Markup that is ready to write. Any other value is escaped on its way into an element."""


def join(parts: Iterable[object]) -> Html:
    """The parts end to end. Those that are None are left out."""
    return Html("".join(part if isinstance(part, Html) else escape(str(part)) for part in parts if part is not None))


def tag(name: str, /, *content: object, **attributes: object) -> Html:
    """An HTML or SVG element. `class_` gives `class`, and `data_kind` gives `data-kind`. None gives no attribute."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Html(f"<{name}{written}>{join(content)}</{name}>")


def breakable(value: object) -> Html:
    """Text that may wrap after an underscore, as the names of intents need to."""
    return value if isinstance(value, Html) else Html(escape(str(value)).replace("_", "_<wbr>"))


def row(cells: Sequence[object], names: int = 1, cell: str = "td", **attributes: object) -> Html:
    """A table's row. The first `names` cells hold text, and the others figures."""
    shown = ["–" if value in (None, "") else value for value in cells]
    texts = [tag(cell, breakable(value)) for value in shown[:names]]
    figures = [tag(cell, value, class_="figure") for value in shown[names:]]
    return tag("tr", *texts, *figures, **attributes)


def table(headers: Sequence[str], rows: Iterable[Sequence[object] | Html], names: int = 1, **attributes: str) -> Html:
    """A table that scrolls sideways on a narrow screen. A row is its cells, or what `row` gives."""
    body = [each if isinstance(each, Html) else row(each, names) for each in rows]
    whole = tag("table", tag("thead", row(headers, names, "th")), tag("tbody", *body), **attributes)
    return tag("div", whole, class_="scrolls", tabindex=0)


def with_note(value: object, note: object) -> Html:
    """A cell's value, with smaller text under it, such as its interval."""
    return join([value, tag("small", note) if note else None])


def card(name: str, value: str, note: str = "", kind: str = "plain") -> Html:
    """One headline figure. `kind` is a colour of the style sheet: right, refused, wrong, stray or plain."""
    return tag("div", tag("span", name), tag("strong", value), tag("small", note), class_=f"card {kind}")


def section(title: str, introduction: str, *content: object) -> Html:
    return tag("section", tag("h2", title), tag("p", introduction, class_="note") if introduction else None, *content)


def resource(name: str) -> Html:
    """A style sheet or script of this package."""
    return Html(files(__package__).joinpath(f"{name}.in").read_text("utf-8"))


def page(title: str, verdict: str, facts: dict[str, str], *content: object, script: Html | None = None) -> str:
    """A whole page, which opens with its verdict and fetches nothing. No script but `script` may run in it."""
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    if script:
        policy += f"; script-src 'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
    listed = [tag("div", tag("dt", name), tag("dd", value)) for name, value in facts.items() if value]
    body = tag(
        "body",
        tag("header", tag("p", title, class_="kind"), tag("h1", verdict), tag("dl", *listed)),
        tag("main", *content),
        tag("footer", f"Made by bitintent {__version__}. Intervals are Wilson's, at 95%."),
        tag("script", script) if script else None,
    )
    lines = [
        "<!doctype html>",
        '<html lang="en">',
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        tag("title", title),
        tag("style", resource("plots.css"), resource("page.css")),
        body,
        "</html>\n",
    ]
    return "\n".join(lines)
