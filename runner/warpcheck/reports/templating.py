"""Fills in the files of templates/. Whatever a compiler or a user wrote stays text: HTML is escaped unasked, and
Markdown through the filters here."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from warpcheck.console import counted, printable


def _as_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~#@$!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(printable(text).split()))


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`*", text))))
    return f"{fence}{language}\n{printable(text).rstrip()}\n{fence}"


def render(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader("warpcheck.reports"),
        autoescape=select_autoescape(["html.jinja"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(text=_as_text, fenced=_fenced, printable=printable, counted=counted)
    return environment.get_template(template).render(values)
