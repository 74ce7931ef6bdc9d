// The arrows and Enter, between the listing's box and its rows.

/**
 * `redraw` resolves to whether the rows now answer what is typed.
 * @param {HTMLInputElement} input
 * @param {HTMLElement} list
 * @param {HTMLElement} named The cards of collections and plugins, which answer where no skill does.
 * @param {() => Promise<boolean>} redraw
 */
export function listingKeys(input, list, named, redraw) {
  input.addEventListener("keydown", async (event) => {
    if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    if (list.ariaBusy === "true" && !(await redraw())) return;
    const first = list.querySelector("a") ?? named.querySelector("a");
    first?.focus();
    // On a touch screen, Enter is how one puts the keyboard away.
    if (event.key === "Enter" && input.value.trim() && !matchMedia("(pointer: coarse)").matches) first?.click();
  });

  list.addEventListener("keydown", (event) => {
    const row = list.querySelector(".cg-row:focus-within");
    if (!row || event.altKey || event.metaKey || !["ArrowDown", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "ArrowDown") row.nextElementSibling?.querySelector("a")?.focus();
    else (row.previousElementSibling?.querySelector("a") ?? input).focus();
  });
}
