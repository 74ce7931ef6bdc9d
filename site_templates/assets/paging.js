// Filters and pages a long report, and keeps both in the URL. Without it, every row shows.
import { element, fold, number, wordsOf } from "./shared.js";
import { belongs, whoseControls } from "./whose.js";

const SHORT = 8;
const PER_PAGE = 50;
const share = (kept, all) => (kept < all ? `${number(kept)} of ` : "");

export default function setUp(holder) {
  const items = [...holder.querySelectorAll("[data-cg-item]")];
  const selects = [...holder.querySelectorAll(":scope > select")];
  const whose = whoseControls();
  const hasToolbar = items.length > SHORT || selects.length > 0;
  if (!hasToolbar && !whose.length) return;
  // What is filtered and counted: an item's parts, or else the item.
  const partsOf = new Map(items.map((item) => [item, [...item.querySelectorAll("[data-cg-part]")]]));
  const unitsOf = (item) => (partsOf.get(item).length ? partsOf.get(item) : [item]);
  const texts = new Map();
  // Of several lists on a page, the last has the plain parameters.
  const lists = [...document.querySelectorAll(".cg-paged")];
  const prefix = holder === lists.at(-1) ? "" : `${holder.dataset.label}-`;
  const label = `Filter ${holder.dataset.label}`;
  const input = element("input", { type: "search", name: "q", className: "cg-input", placeholder: label, ariaLabel: label });
  const status = element("span", { className: "cg-muted", role: "status" });
  const place = element("span");
  const [back, forward] = ["Previous", "Next"].map((text) => element("button", { type: "button", className: "cg-button" }, text));
  const pager = element("div", { className: "cg-pager" }, back, place, forward);
  const controls = [input, ...selects];
  const shortcuts = [...holder.querySelectorAll("button[name][value]")];
  const controlOf = (shortcut) => controls.find(({ name }) => name === shortcut.name);
  let [found, matching, shown, page] = [new Map(), items, items, 0];

  function draw() {
    const pages = Math.ceil(matching.length / PER_PAGE);
    page = Math.max(0, Math.min(page, pages - 1));
    for (const item of shown) item.hidden = true;
    shown = matching.slice(page * PER_PAGE, (page + 1) * PER_PAGE);
    shown.forEach(show);
    for (const section of holder.querySelectorAll("[data-cg-section]")) section.hidden = !shown.some((item) => section.contains(item));
    narrow();
    recount();
    place.textContent = `Page ${page + 1} of ${pages}`;
    [pager.hidden, back.disabled, forward.disabled] = [pages < 2, page === 0, page >= pages - 1];
  }

  function show(item) {
    item.hidden = false;
    for (const inner of item.querySelectorAll("[data-cg-whose]")) inner.hidden = !belongs(inner, whose);
    const [parts, kept] = [partsOf.get(item), found.get(item)];
    const visible = new Set(kept.slice(0, item.dataset.cgMost));
    for (const part of parts) part.hidden = !visible.has(part);
    // A part that is left alone shows its own remedy, in place of the shared one that says NAME.
    const isAlone = kept.length === 1 && Boolean(kept[0].querySelector("[data-cg-own]"));
    item.toggleAttribute("data-cg-alone", isAlone);
    if (isAlone) item.querySelector(".cg-places")?.setAttribute("open", "");
    for (const rest of item.querySelectorAll("[data-cg-rest]")) rest.textContent = kept.length > visible.size ? `and ${number(kept.length - visible.size)} more` : "";
    for (const count of item.querySelectorAll("[data-cg-count]")) count.textContent = share(kept.length, parts.length);
  }

  function recount() {
    // A row that names only a few of its parts counts as one.
    const total = (list, units) => list.reduce((sum, item) => sum + (item.dataset.cgMost ? 1 : units(item).length), 0);
    const amount = (list) => total(list.filter((item) => found.get(item).length), (item) => found.get(item));
    const [kept, all] = [amount(matching), total(items, unitsOf)];
    status.textContent = `${number(kept)} of ${number(all)}`;
    status.hidden = !hasToolbar && kept === all;
    holder.toggleAttribute("data-cg-narrowed", whose.some(({ value }) => value));
    for (const count of document.querySelectorAll(`[data-cg-count="${holder.dataset.label}"]`)) count.textContent = share(kept, all);
    for (const shortcut of shortcuts) {
      shortcut.ariaPressed = controlOf(shortcut).value === shortcut.value;
      const gives = amount(items.filter((item) => isChosen(item, shortcut)));
      shortcut.querySelector("b").textContent = number(gives);
      shortcut.hidden = !gives && shortcut.ariaPressed !== "true";
    }
  }

  // A filter that has a column for each of its choices leaves only the chosen one.
  function narrow() {
    for (const head of holder.querySelectorAll("th[data-filter]")) {
      const { value, selectedOptions } = selects.find(({ name }) => name === head.dataset.filter);
      head.hidden = Boolean(value) && selectedOptions[0].text !== head.textContent;
      for (const row of shown) row.cells[head.cellIndex].hidden = head.hidden;
    }
  }

  // A shortcut stands in for the filter that it would set.
  function isChosen(item, shortcut) {
    const chosen = selects.map((select) => (select.name === shortcut?.name ? shortcut : select).value);
    const fits = (values) => chosen.every((value, at) => !value || value === values[at]);
    return item.dataset.cgItem.split(" ").some((key) => fits(key.split(":")));
  }

  function textOf(unit, item) {
    if (!texts.has(unit)) texts.set(unit, fold(`${item.querySelector("[data-cg-shared]")?.textContent ?? ""} ${unit.textContent}`));
    return texts.get(unit);
  }

  function filter() {
    const words = wordsOf(input.value);
    const fits = (unit, item) => belongs(unit, whose) && words.every((word) => textOf(unit, item).includes(word));
    found = new Map(items.map((item) => [item, unitsOf(item).filter((unit) => fits(unit, item))]));
    matching = items.filter((item) => found.get(item).length && isChosen(item));
  }

  function remember() {
    const url = new URL(location);
    const keep = (name, value) => (value ? url.searchParams.set(name, value) : url.searchParams.delete(name));
    for (const { name, value } of [...controls, { name: "page", value: page ? page + 1 : "" }]) keep(prefix + name, value);
    for (const { name, value } of whose) keep(name, value);
    history.replaceState(history.state, "", url);
  }

  function turn(by) {
    page += by;
    draw();
    remember();
    input.scrollIntoView({ block: "center" });
  }

  function change() {
    page = 0;
    filter();
    draw();
    remember();
  }

  const asked = new URLSearchParams(location.search);
  for (const control of controls) {
    const value = asked.get(prefix + control.name) ?? "";
    // A saved link may name a rule that has no findings any more: it then shows none, not all.
    if (control.options && ![...control.options].some((option) => option.value === value)) control.add(new Option(value));
    Object.assign(control, { value, hidden: false, oninput: change });
  }
  for (const shortcut of shortcuts) {
    shortcut.onclick = () => {
      const control = controlOf(shortcut);
      control.value = control.value === shortcut.value ? "" : shortcut.value;
      change();
    };
  }
  for (const control of whose) control.addEventListener("input", change);
  back.onclick = () => turn(-1);
  forward.onclick = () => turn(1);
  holder.prepend(element("div", { className: "cg-toolbar" }, hasToolbar ? controls : [], status));
  holder.append(pager);
  page = (parseInt(asked.get(`${prefix}page`)) || 1) - 1;
  filter();
  const target = matching.findIndex(({ id }) => id && `#${id}` === location.hash);
  if (target >= 0) page = Math.floor(target / PER_PAGE);
  draw();
  for (const places of matching[target]?.querySelectorAll(".cg-places") ?? []) places.open = true;
  holder.dataset.ready = ""; // Until then, the styles hide the rows of later pages.
  matching[target]?.scrollIntoView({ block: "start" });
}
