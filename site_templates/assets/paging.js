// Filters and pages a long report. Without it, every row shows.
import { element, fold, number, wordsOf } from "./shared.js";

const SHORT = 8;
const PER_PAGE = 50;

export default function setUp(holder) {
  const items = [...holder.querySelectorAll("[data-cg-item]")];
  if (items.length <= SHORT) return holder.querySelector(".cg-tally")?.remove();
  const label = `Filter ${holder.dataset.label}`;
  const input = element("input", { type: "search", className: "cg-input", placeholder: label, ariaLabel: label });
  const status = element("span", { className: "cg-muted", role: "status" });
  const place = element("span");
  const [back, forward] = ["Previous", "Next"].map((text) => element("button", { type: "button", className: "cg-button" }, text));
  const pager = element("div", { className: "cg-pager" }, back, place, forward);
  let [texts, matching, shown, page] = [null, items, items, 0];

  function draw() {
    const pages = Math.ceil(matching.length / PER_PAGE);
    for (const item of shown) item.hidden = true;
    shown = matching.slice(page * PER_PAGE, (page + 1) * PER_PAGE);
    for (const item of shown) item.hidden = false;
    status.textContent = `${number(matching.length)} of ${number(items.length)}`;
    place.textContent = `Page ${page + 1} of ${pages}`;
    [pager.hidden, back.disabled, forward.disabled] = [pages < 2, page === 0, page >= pages - 1];
  }

  function turn(by) {
    page += by;
    draw();
    input.scrollIntoView({ block: "center" });
  }

  input.oninput = () => {
    texts ??= items.map((item) => fold(item.textContent));
    const words = wordsOf(input.value);
    matching = items.filter((_, at) => words.every((word) => texts[at].includes(word)));
    page = 0;
    draw();
  };
  for (const shortcut of holder.querySelectorAll("button[value]")) {
    shortcut.onclick = () => {
      input.value = input.value === shortcut.value ? "" : shortcut.value;
      input.oninput();
    };
  }
  back.onclick = () => turn(-1);
  forward.onclick = () => turn(1);
  holder.prepend(element("div", { className: "cg-toolbar" }, input, status));
  holder.append(pager);
  draw();
}
