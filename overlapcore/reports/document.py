"""One HTML file that carries all it needs, and that the browser bars from the network."""

import re
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from typing import Any

from plotly.io.json import to_json_plotly

PLOTLY_JS = files("plotly") / "package_data" / "plotly.min.js"

_INSIDE = "'unsafe-inline' data: blob:"
_POLICY = (
    f"default-src 'none'; script-src {_INSIDE}; style-src {_INSIDE}; img-src data: blob:; "
    "font-src data:; base-uri 'none'; form-action 'none'"
)
# In a script element, either of these changes where the HTML parser thinks the script ends.
_MARKUP = re.compile(r"<(?=/script|!--)", re.IGNORECASE)


def html_document(
    title: str, css: str, body: str, scripts: Sequence[str] = (), module: str = ""
) -> str:
    """A whole page. `title` is plain text, and `body` is HTML whose text is already escaped.

    `scripts` run in order after the body, and then `module`, as a JavaScript module.
    """
    code = [*map(_script, scripts), _script(module, ' type="module"') if module else ""]
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            '<link rel="icon" href="data:,">',
            f"<title>{escape(title)}</title>\n<style>\n{css}</style>\n</head>\n<body>",
            body,
            *code,
            "</body>\n</html>\n",
        ]
    )


def plotly_js() -> str:
    """The plotly package's own script, about 4.7 MB, for `scripts`. It defines ``Plotly``."""
    return PLOTLY_JS.read_text(encoding="utf-8")


def json_element(name: str, value: Any) -> str:
    """Data for the body, arrays included, to be read from the `textContent` of the id `name`."""
    text = to_json_plotly(value, engine="orjson")  # It writes every "<" as \u003c.
    return f'<script type="application/json" id="{escape(name)}">{text}</script>'


def _script(code: str, attributes: str = "") -> str:
    safe = _MARKUP.sub(r"\\x3c", code)
    return f"<script{attributes}>\n{safe}\n</script>"
