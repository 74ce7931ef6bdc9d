"""Diagrams, as a browser draws them."""

import base64
import re

import pytest
from support import require

from catalog_gen.render import diagrams
from catalog_gen.render.markup import Text, render

SOURCES = {
    "class": "classDiagram\n class ParcelSorter {\n +weighAndStamp(parcel) bool\n }\n ParcelSorter <|-- Belt : extends",
    "er": 'erDiagram\n PARCEL {\n timestamp posted_at "When it was handed in"\n }\n DEPOT ||--o{ PARCEL : holds',
    "state": "stateDiagram-v2\n [*] --> Posted: Customer hands it in\n Posted --> Delivered: Courier rings",
    "kanban": "kanban\n Backlog\n  a[Fix the sorter]",
    "mindmap": "mindmap\n root((Depot))\n" + "".join(f"  Loading dock number {n}\n" for n in range(30)),
}
CUT_OFF = """() => [...document.querySelectorAll("foreignObject p")].map((label) => {
  const range = document.createRange();
  range.selectNodeContents(label);
  const [text, room] = [range, label.closest("foreignObject")].map((each) => each.getBoundingClientRect());
  return text.right > room.right + 2 || text.bottom > room.bottom + 2;
})"""


@pytest.mark.parametrize("kind", SOURCES)
def test_labels_fit_their_boxes(browser, kind):
    require(diagrams.can_draw(), "merman")
    html = render(Text(f"```mermaid\n{SOURCES[kind]}\n```\n")).html
    with browser.new_page() as page:
        page.set_content(base64.b64decode(re.search('base64,([^"]*)', html)[1]).decode())
        assert set(page.evaluate(CUT_OFF)) == {False}
