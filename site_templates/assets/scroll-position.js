// The list has no height until its data is here, so the browser cannot restore the position itself.

const REST = 200; // Milliseconds. Browsers limit how often history may be written.

/**
 * Keeps the position in the history's entry, in the form that instant navigation uses.
 * @param {HTMLElement} browse
 * @param {AbortSignal} signal
 */
export function rememberPosition(browse, signal) {
  let timer = 0;

  function remember() {
    if (browse.isConnected) history.replaceState({ x: 0, y: scrollY }, "");
  }

  function onScroll() {
    clearTimeout(timer);
    timer = setTimeout(remember, REST);
  }

  addEventListener("scroll", onScroll, { passive: true, signal });
  browse.addEventListener("click", ({ target }) => target instanceof Element && target.closest("a") && remember());
}
