// Draws a file's numbered lines from its raw file. See render/source_view.py.

/** Adler-32, as in zlib. @param {Uint8Array} bytes */
function checksum(bytes) {
  let [low, high] = [1, 0];
  for (const byte of bytes) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return high * 65536 + low;
}

/**
 * The text that the page was built with, or null if the site has another by now.
 * @param {string} url
 * @param {number} expected
 */
async function rawText(url, expected) {
  for (const cache of /** @type {RequestCache[]} */ (["default", "reload"])) {
    const bytes = new Uint8Array(await (await fetch(url, { cache })).arrayBuffer());
    if (checksum(bytes) === expected) return new TextDecoder().decode(bytes);
  }
  return null;
}

/** @param {string} text @param {number} most @param {DocumentFragment} brought */
function numbered(text, most, brought) {
  const lines = text.replaceAll("\r\n", "\n").replace(/\n$/, "").split("\n");
  const special = new Map([...brought.children].map((line) => [line.id, line]));
  const all = new DocumentFragment();
  for (const [at, line] of lines.slice(0, most).entries()) {
    const id = `L${at + 1}`;
    all.append(special.get(id) ?? Object.assign(document.createElement("span"), { id, textContent: `${line}\n` }));
  }
  all.append(lines.slice(most).join("\n"));
  return all;
}

/** @param {HTMLElement} view */
async function draw(view) {
  const [link, template] = [view.querySelector("a"), view.querySelector("template")];
  if (!link || !template) return;
  const text = await rawText(link.href, Number(view.dataset.checksum));
  if (text === null) {
    // The page is of an earlier build, so its labels may not fit. A reload fetches it anew.
    const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    const wasReloaded = visit?.type === "reload" && visit.name.split("#")[0] === location.href.split("#")[0];
    if (!wasReloaded && view.isConnected) location.reload();
    return;
  }
  link.replaceWith(numbered(text, Number(view.dataset.most), template.content));
  const first = location.hash.match(/^#(L\d+)(?:-L?\d+)?$/)?.[1];
  if (first) {
    dispatchEvent(new HashChangeEvent("hashchange"));
    document.getElementById(first)?.scrollIntoView();
  }
}

/** Most readers never open the tab, so its file is not fetched before. @param {HTMLElement} view */
export default async function setUp(view) {
  const tab = view.closest("[hidden]");
  if (!tab) return draw(view);
  const opening = new MutationObserver(() => {
    if (tab.hasAttribute("hidden")) return;
    opening.disconnect();
    draw(view);
  });
  opening.observe(tab, { attributeFilter: ["hidden"] });
}
