// The search box in the header.
import { find, warmUp } from "./finder.js";
import { badge, element, flag, holder, number, root } from "./shared.js";

const BATCH = 10;
const PAUSE = 90;

function result({ skill, url, title, file, text }) {
  const kind = url.match(/\/(plugin|marketplace|source|report)s\/./)?.[1];
  const about = skill && [
    badge(skill.tier),
    skill.winner && flag("shadowed"),
    element("span", { className: "cg-muted" }, file ? `in ${skill.name}` : holder(skill)),
  ];
  const name = element("b", { className: skill ? "cg-name" : "" }, title);
  const excerpt = element("p", {}, text.map(([words, marked]) => (marked ? element("mark", {}, words) : words)));
  return element("li", {}, element("a", { href: new URL(url, root) }, name, about ?? flag(kind ?? "page"), excerpt));
}

export default function setUp(box) {
  const input = box.querySelector("input");
  const panel = box.querySelector(".cg-search__panel");
  const [status, list, more] = panel.children;
  let [limit, turn, timer, answered] = [BATCH, 0, 0, ""];

  async function search() {
    const [query, mine] = [input.value.trim(), ++turn];
    clearTimeout(timer);
    panel.hidden = !query;
    if (!query) return;
    status.textContent = "Searching…";
    const found = await find(query, limit).catch(() => null);
    if (mine !== turn) return;
    answered = query;
    list.replaceChildren(...(found?.results ?? []).map(result));
    more.hidden = !found?.more;
    const tally = found && `${found.total ? number(found.total) : "No"} result${found.total === 1 ? "" : "s"}`;
    status.textContent = tally ?? "The search index could not be loaded. Reload the page to try again.";
  }

  input.addEventListener("focus", () => {
    warmUp();
    panel.hidden = !input.value.trim();
  });
  input.addEventListener("input", () => {
    clearTimeout(timer);
    [limit, timer] = [BATCH, setTimeout(search, PAUSE)];
  });
  more.addEventListener("click", async () => {
    const seen = list.children.length;
    limit += BATCH;
    await search();
    list.children[seen]?.firstChild.focus();
  });
  box.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step) {
      event.preventDefault();
      const stops = [input, ...panel.querySelectorAll("a, button:not([hidden])")];
      stops[stops.indexOf(event.target) + step]?.focus();
    } else if (event.key === "Escape") {
      input.focus();
      panel.hidden = true;
    } else if (event.key === "Enter" && event.target === input && input.value.trim()) {
      if (answered !== input.value.trim()) await search();
      list.querySelector("a")?.click();
    }
  });
  for (const type of ["pointerdown", "focusin"]) {
    addEventListener(type, (event) => (panel.hidden ||= !box.contains(event.target)));
  }
  list.addEventListener("click", () => (panel.hidden = true));
  if (input.value) search();
}
