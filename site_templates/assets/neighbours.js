// Lists the files beside this one. The list is published once, on the page of their skill or plugin.

/** @param {HTMLElement} side */
export default async function setUp(side) {
  const link = /** @type {HTMLAnchorElement} */ (side.querySelector("p > a"));
  const response = await fetch(link.href, { cache: "no-cache" }); // A cached page may be an earlier build's.
  const list = new DOMParser().parseFromString(await response.text(), "text/html").querySelector(".cg-files");
  if (!list) return;
  const current = /** @type {HTMLAnchorElement} */ (side.querySelector("[aria-current]"));
  for (const file of list.querySelectorAll("a")) {
    file.href = new URL(file.getAttribute("href") ?? "", link.href).href;
    if (file.getAttribute("href") === current.href) file.setAttribute("aria-current", "page");
  }
  side.querySelector(".cg-files")?.replaceWith(list);
  const chosen = /** @type {HTMLElement | null} */ (list.querySelector("[aria-current]"));
  list.scrollTop = (chosen?.offsetTop ?? 0) - list.clientHeight / 2;
}
