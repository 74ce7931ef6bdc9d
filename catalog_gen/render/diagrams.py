"""Mermaid as an image, in which no script can run and nothing is fetched."""

import base64
import math
from importlib import import_module
from importlib.util import find_spec
from xml.etree import ElementTree

from catalog_gen import limits

IMAGE_START = '<img class="cg-diagram"'
# The profile limits work by count, alike on every machine. The deadline is for whatever it misses.
# Its own allowance for layout is too small for a mind map of twenty ideas.
_OPTIONS = '{"version": 2, "resources": {"profile": "constrained", "limits": {"max_layout_work_units": 5000000}}}'
# merman sizes a label with no font at hand, for letters narrower than most fonts have. This scales any font to that
# width, and shows what still sticks out.
_FIT_LABELS = (
    b"<style>foreignObject{font-size-adjust:ch-width 0.47;overflow:visible}text{font-size-adjust:ch-width 0.5}</style>"
)
# These kinds have a canvas of a fixed size, whatever the labels at its sides need.
_SIDE_MARGINS = {"radar": 80, "quadrantChart": 60}


def can_draw() -> bool:
    """Whether diagrams can be drawn, which needs the `diagrams` extra."""
    return find_spec("merman") is not None


class Diagrams:
    """Draws the diagrams of one page, up to a limit."""

    def __init__(self) -> None:
        self._left = limits.DIAGRAMS

    def figure(self, source: str, code: str) -> str:
        """`code` is the source as HTML, which is all there is to show of a diagram that cannot be drawn."""
        self._left -= 1
        if not can_draw():
            return code
        if self._left < 0:
            return _as_code(code, f"only the first {limits.DIAGRAMS} of a page are drawn")
        if len(source) > limits.DIAGRAM_CHARS:
            return _as_code(code, "it is too long to draw")
        if not (image := _image(source)):
            return _as_code(code, "it could not be drawn")
        picture = f'<div class="cg-scroll" tabindex="0">{image}</div>'
        return f'<div class="cg-figure">{picture}<details><summary>Diagram source</summary>{code}</details></div>'


def _as_code(code: str, reason: str) -> str:
    return f'<div class="cg-figure">{code}<p class="cg-muted">This diagram is shown as code: {reason}.</p></div>'


def _image(source: str) -> str:
    merman = import_module("merman")  # It takes 0.1 s, and most builds have no diagram.
    deadline = merman.MermanOperationControl(limits.DIAGRAM_SECONDS * 1000)
    request = merman.MermanOperationRequestV4(
        operation_id="svg", source=source, uri=None, options_json=_OPTIONS, control=deadline
    )
    try:
        drawing, end, _ = merman.Merman().execute(request).data.rpartition(b"</svg>")
        svg = drawing + _FIT_LABELS + end
        # A browser draws no image that is not well formed.
        root = ElementTree.fromstring(svg)
        box = root.get("viewBox", "")
        left, top, wide, high = map(float, box.split())
        margin = _SIDE_MARGINS.get(root.get("aria-roledescription", ""), 0)
        width, height = math.ceil(wide + 2 * margin), math.ceil(high)
    except (merman.MermanError, merman.merman_uniffi.InternalError, ElementTree.ParseError, ValueError, OverflowError):
        return ""
    if margin:
        svg = svg.replace(f'viewBox="{box}"'.encode(), f'viewBox="{left - margin} {top} {width} {height}"'.encode(), 1)
    size = f'width="{width}" height="{height}" style="min-width: {width * 3 // 5}px"'  # Any smaller is unreadable.
    address = "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
    return f'{IMAGE_START} alt="A diagram. Its source follows." {size} src="{address}">'
