"""A file's numbered source, which source.js draws from the raw file so that the site holds the text only once."""

import zlib
from html import escape

from markupsafe import Markup

from catalog_gen import limits
from catalog_gen.parse.audit.invisible import may_hide
from catalog_gen.render.highlight import source_block

_VIEW = Markup(
    '<div class="highlight cg-code cg-source" data-cg-module="source" data-checksum="{}" data-most="{}">'
    '<pre><code tabindex="0"><a href="{}">Open the raw file</a></code></pre><template>{}</template></div>'
)


def source_view(text: str, raw: bytes, raw_url: str) -> Markup:
    """`text` is `raw` as we read it.

    The page brings the lines that a browser would read otherwise, and those whose invisible characters need labels.
    """
    in_browser = raw.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    brought = ""
    if in_browser != text or may_hide(text):
        ours, theirs = text.split("\n"), in_browser.split("\n")
        if len(ours) != len(theirs) or ours[-1] != theirs[-1] or len(ours) > limits.NUMBERED_LINES:
            return Markup(source_block(text))
        for number, (line, other) in enumerate(zip(ours, theirs, strict=True), 1):
            if line != other or may_hide(line):
                brought += f'<span id="L{number}">{escape(line, False)}\n</span>'
    return _VIEW.format(zlib.adler32(raw), limits.NUMBERED_LINES, raw_url, Markup(brought))
