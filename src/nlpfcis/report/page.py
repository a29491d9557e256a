"""The report as one HTML file."""

import base64
import hashlib
import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..corpus.errors import CorpusError
from ..corpus.target import Target
from .contents import Contents

_WEB = Path(__file__).parent / "web"
_STYLES = ("page", "views", "text", "graph")
# They share one scope, and each uses only those before it until main.js starts the page.
_SCRIPTS = (
    "dom", "corpus", "selection", "text", "lists", "overview", "documents", "details",
    "subgraph", "geometry", "layout", "viewport", "shapes", "graph", "filters", "main",
)  # fmt: skip
_TEMPLATES = Environment(
    loader=PackageLoader(__package__, _WEB.name), autoescape=True, undefined=StrictUndefined
)


def fill(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def render(contents: Contents, title: str) -> str:
    style = "\n".join((_WEB / f"{name}.css").read_text("utf-8") for name in _STYLES)
    scripts = [(_WEB / f"{name}.js").read_text("utf-8") for name in _SCRIPTS]
    # The browser runs these very scripts and no other, fetches nothing, and parses no string as markup.
    policy = (
        f"default-src 'none'; script-src {' '.join(map(_digest, scripts))}; style-src {_digest(style)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    data = json.dumps(contents.to_data(), ensure_ascii=False, separators=(",", ":"))
    page = fill(
        "report.html",
        title=title,
        notes=contents.notes(),
        policy=policy,
        style=style,
        scripts=scripts,
        # Without a "<", no text can end its script element.
        data=data.replace("<", "\\u003c"),
    )
    # Half a surrogate pair has no UTF-8, but it has a JSON escape.
    return page.encode("utf-8", "backslashreplace").decode()


def check_name(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise CorpusError("a report is one HTML file, so its name must end in .html.", path)


def save(page: str, path: Path, inputs: Collection[Path] = ()) -> None:
    """`inputs` are resolved paths that must not be replaced."""
    with Target(path, inputs) as target:
        target.open(path).write(page)


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
