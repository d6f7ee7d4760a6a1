"""Pieces of HTML. Every function takes plain text, and escapes it."""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np
from PIL import Image

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; max-width: 1180px; margin: 2em auto;
  padding: 0 1em; overflow-wrap: break-word }
h1 { font-size: 1.6em }
h3, code { overflow-wrap: anywhere }
svg { max-width: 100%; height: auto }
.card svg { max-width: none }
.wide { overflow-x: auto }
.notice { background: #fff4d6; padding: .5em 1em }
h2 { border-bottom: 1px solid #ccc; margin-top: 2em }
table { border-collapse: collapse; margin: .5em 0 }
th, td { text-align: left; padding: 2px 14px 2px 0; vertical-align: top }
td:not(:first-child) { white-space: nowrap }
summary { cursor: pointer; color: #555 }
th { border-bottom: 1px solid #ccc }
.cards { display: flex; flex-wrap: wrap; gap: 12px }
.card { border: 1px solid #ddd; border-left: 4px solid #009e73; padding: 4px 12px; overflow: auto;
  max-width: 100%; box-sizing: border-box }
.wrong { border-left-color: #d55e00 }
.card p { margin: .4em 0 }
img { width: 96px; margin-right: 4px; image-rendering: pixelated }
h4 { margin: .8em 0 .3em }
figure { margin: 0; width: 128px; font-size: 12px; overflow-wrap: anywhere }
figure img { width: 128px; height: 128px; object-fit: contain; image-rendering: auto }
"""


def page(title: str, parts: Iterable[str]) -> str:
    """The policy lets it run no script and load nothing."""
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
        f"{text('title', title)}\n<style>{_STYLE}</style>\n{text('h1', title)}\n"
        + "\n".join(parts)
        + "\n</html>\n"
    )


def text(tag: str, words: object) -> str:
    return f"<{tag}>{escape(str(words))}</{tag}>"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ["".join(text("th", cell) for cell in header)]
    lines += ["".join(text("td", cell) for cell in row) for row in rows]
    # One that is too wide scrolls by itself, and the page stays put.
    return f'<div class="wide"><table>{"".join(f"<tr>{line}</tr>" for line in lines)}</table></div>'


def notice(words: str) -> str:
    """A paragraph that stands out."""
    return f'<p class="notice">{escape(words)}</p>'


def folded(summary: str, *markup: str) -> str:
    """Pieces of HTML, which are not escaped, and are hidden until the summary is clicked."""
    return f"<details>{text('summary', summary)}{''.join(markup)}</details>"


def picture(pixels: np.ndarray, name: str) -> str:
    """As a PNG inside the page, so that the page needs no other file."""
    return _embedded(Image.fromarray(pixels), "png", name)


def photograph(image: Image.Image, caption: str) -> str:
    """As a JPEG inside the page, above its caption."""
    return f"<figure>{_embedded(image, 'jpeg', caption)}{text('figcaption', caption)}</figure>"


def _embedded(image: Image.Image, kind: str, name: str) -> str:
    content = io.BytesIO()
    image.save(content, kind)
    encoded = base64.b64encode(content.getvalue()).decode()
    return f'<img alt="{escape(name)}" src="data:image/{kind};base64,{encoded}">'


def card(right: bool, *markup: str) -> str:
    """A box around pieces of HTML, which are not escaped. Its colour tells right from wrong."""
    return f'<div class="card{"" if right else " wrong"}">{"".join(markup)}</div>'


def side_by_side(markup: Iterable[str]) -> str:
    """A row of pieces of HTML, which are not escaped."""
    return f'<div class="cards">{"".join(markup)}</div>'


def verdict(answer: object, truth: object) -> str:
    """A tick and the answer, or a cross and both."""
    given, right = (str(value) or "(empty)" for value in (answer, truth))
    return text("p", f"✓ {given}" if answer == truth else f"✗ {given}; the answer is {right}")
