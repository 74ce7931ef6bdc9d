// The search box in the header.
import { details } from "./details.js";
import { search } from "./ranking.js";
import { FAILED, newestOnly, result, tally, withCorrections } from "./results.js";

const BATCH = 10;

export default function setUp(box) {
  const input = box.querySelector("input");
  const panel = box.querySelector(".cg-search__panel");
  const [status, list, more] = panel.children;
  let limit = BATCH;

  async function ask() {
    if (!input.value.trim()) return { results: [], corrections: [], shown: [] };
    const answer = await search(input.value, { typing: true });
    return { ...answer, shown: await details(answer.results.slice(0, limit)) };
  }

  const update = newestOnly(list, ask, (answer) => {
    list.replaceChildren(...(answer?.shown ?? []).map((found) => result(found)));
    more.hidden = !answer || answer.shown.length === answer.results.length;
    status.textContent = answer ? withCorrections(tally(answer.results.length), answer.corrections) : FAILED;
  });

  function start() {
    limit = BATCH;
    panel.hidden = !input.value.trim();
    panel.scrollTop = 0;
    if (!list.children.length) status.textContent = "Searching…";
    return update();
  }

  input.addEventListener("focus", () => (panel.hidden = !input.value.trim()));
  input.addEventListener("input", start);
  more.addEventListener("click", async () => {
    const seen = list.children.length;
    limit += BATCH;
    if (await update()) list.children[seen]?.querySelector("a").focus();
  });
  box.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step) {
      event.preventDefault();
      panel.hidden = !input.value.trim();
      const stops = [input, ...panel.querySelectorAll("a, button:not([hidden])")];
      stops[stops.indexOf(event.target) + step]?.focus();
    } else if (event.key === "Escape") {
      input.focus();
      panel.hidden = true;
    } else if (event.key === "Enter" && event.target === input && (await start())) {
      list.querySelector("a")?.click();
    }
  });
  for (const type of ["pointerdown", "focusin"]) {
    addEventListener(type, (event) => (panel.hidden ||= !box.contains(event.target)));
  }
  list.addEventListener("click", (event) => {
    if (!event.target.closest("a")) return;
    panel.hidden = true;
    input.blur(); // Instant navigation keeps the header, and keys would go on typing here.
  });
  if (input.value) start();
}
