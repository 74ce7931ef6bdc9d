// Runs on every page. Tabs and copy buttons are here, so that they work where modules do not, as under file://.
(() => {
  const assets = new URL(".", document.currentScript.src);

  const version = "ASSETS_VERSION";

  // For a page, scripts and data that are not of one build. Only once, in case the server itself mixes them.
  function renew() {
    try {
      const attempt = `${version} ${pageVersion()} ${location.pathname}`;
      if (sessionStorage.getItem("catalog-gen.renewed") === attempt) return;
      sessionStorage.setItem("catalog-gen.renewed", attempt);
      location.reload();
    } catch {
      // Storage can be switched off.
    }
  }

  // Instant navigation brings a page's stylesheets, and keeps the scripts that are running.
  function pageVersion() {
    return document.querySelector("link[href*='catalog-gen/catalog.css?v=']")?.href.split("?v=")[1] ?? version;
  }

  function load(name, element) {
    const url = new URL(`${version}/${name}.js`, assets);
    import(url)
      .then((module) => module.default(element))
      .catch(async (error) => {
        console.warn(`catalog-gen: ${name} is not available.`, error);
        const answer = url.protocol !== "file:" && (await fetch(url, { cache: "no-store" }).catch(() => null));
        if (answer?.status === 404) renew();
      })
      .finally(() => (element.dataset.ready = ""));
  }

  function select(group, panel) {
    for (const tab of group.querySelectorAll(".cg-tabs a")) {
      const chosen = tab.getAttribute("aria-controls") === panel.id;
      tab.setAttribute("aria-selected", chosen);
      tab.tabIndex = chosen ? 0 : -1;
      document.getElementById(tab.getAttribute("aria-controls")).hidden = !chosen;
    }
  }

  // Opens the tab that holds what a fragment names.
  function reveal(hash) {
    const range = hash.match(/^#L(\d+)-L?(\d+)$/)?.slice(1).map(Number).sort((a, b) => a - b);
    const id = range ? `L${range[0]}` : hash.slice(1) || "cg-instructions";
    const target = document.getElementById(id) ?? document.getElementById(new URLSearchParams(`i=${id}`).get("i"));
    // Instant navigation does not update `:target`.
    for (const line of document.querySelectorAll(".cg-source [data-chosen]")) delete line.dataset.chosen;
    let line = target?.closest(".cg-source") && target;
    for (let left = range ? range[1] - range[0] : 0; line && left >= 0; left--) {
      line.dataset.chosen = "";
      line = line.nextElementSibling;
    }
    // No element has a range as its id, so the browser does not go there.
    if (range) target?.scrollIntoView();
    // Lines are drawn only once their tab is open.
    const place = target ?? (/^L\d+$/.test(id) ? document.querySelector(".cg-source") : null);
    const panel = place?.closest(".cg-panel");
    if (!panel?.hidden) return;
    select(panel.parentElement, panel);
    if (place !== panel) place.scrollIntoView();
  }

  // The reader's agent, kept across pages.
  function remembered(id) {
    try {
      if (id) localStorage.setItem("catalog-gen.agent", id);
      return localStorage.getItem("catalog-gen.agent");
    } catch {
      return null; // Storage can be switched off.
    }
  }

  function setUpTabs(group) {
    const tabs = [...group.querySelectorAll(".cg-tabs a")];
    if (!tabs.length) return;
    tabs[0].parentElement.role = "tablist";
    tabs.forEach((tab, at) => {
      const panel = document.getElementById(tab.hash.slice(1));
      Object.assign(panel, { role: "tabpanel", ariaLabel: tab.textContent });
      tab.role = "tab";
      tab.setAttribute("aria-controls", panel.id);
      tab.addEventListener("click", (event) => {
        event.preventDefault();
        event.stopPropagation(); // Instant navigation would scroll to the panel.
        select(group, panel);
        if (group.dataset.cgTabs === "remembered") remembered(panel.id);
        else history.replaceState(history.state, "", `#${panel.id}`);
      });
      tab.addEventListener("keydown", (event) => {
        const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
        if (to === undefined || event.altKey) return;
        event.preventDefault();
        tabs.at(to).focus();
        tabs.at(to).click();
      });
    });
    const panels = [...group.querySelectorAll(".cg-panel")];
    const choice = remembered();
    select(group, panels.find(({ id }) => id === choice) ?? panels[0]);
    group.dataset.ready = "";
    // On a phone the row of tabs may scroll.
    const row = tabs[0].parentElement;
    row.scrollLeft = row.querySelector("[aria-selected=true]").offsetLeft - tabs[0].offsetLeft;
  }

  function button(className, textContent, onclick) {
    return Object.assign(document.createElement("button"), { type: "button", className, textContent, onclick });
  }

  // What invisible characters spell must not be pasted as a command.
  function asTyped(code) {
    const copy = code.cloneNode(true);
    for (const mark of copy.querySelectorAll(".cg-invisible")) mark.replaceWith(decodeURIComponent(mark.dataset.typed));
    return copy.textContent;
  }

  function addCopyButton(block) {
    const code = block.querySelector("code");
    const copy = button("cg-button cg-copy", "Copy", async () => {
      try {
        await navigator.clipboard.writeText(asTyped(code));
      } catch {
        // A site on plain HTTP has no clipboard API.
        getSelection().selectAllChildren(code);
        document.execCommand("copy");
      }
      copy.textContent = "Copied";
      setTimeout(() => (copy.textContent = "Copy"), 1500);
    });
    block.append(copy);
  }

  // A line's number is drawn in its padding. A link for each would be a stop for the Tab key.
  function chooseLine({ target, offsetX }) {
    if (!target.matches("code > [id]") || offsetX > parseFloat(getComputedStyle(target).paddingLeft)) return;
    history.replaceState(history.state, "", `#${target.id}`);
    reveal(location.hash);
  }

  function clamp(text) {
    text.dataset.clamped = "";
    if (text.scrollHeight <= text.clientHeight + 1) return;
    const more = button("cg-more", "More", () => {
      more.textContent = text.toggleAttribute("data-clamped") ? "More" : "Less";
    });
    text.after(more);
  }

  function fillSiteUrl(code) {
    const site = new URL("../..", assets).href.replace(/\/$/, "");
    const quoted = /^[\w:/.%@+-]+$/.test(site) ? site : `'${site.replaceAll("'", "%27")}'`;
    const text = [...code.childNodes].find((node) => node.data?.includes("SITE_URL"));
    if (text) text.data = text.data.replace("SITE_URL", () => quoted);
  }

  // The page's own skip link goes ahead of the theme's header.
  function hoistSkipLink(page) {
    const link = page.querySelector(".cg-skip");
    const first = document.querySelector(".md-skip");
    if (!link || !first) return;
    link.classList.add("md-skip");
    first.before(link);
  }

  // Following the link would add a step to the history, and the theme may have left the query out of it.
  function skip(event, target) {
    event.preventDefault();
    event.stopPropagation();
    target.focus();
  }

  function setUpPage() {
    if (pageVersion() !== version) renew();
    const page = document.querySelector(".cg:not([data-set-up])");
    if (!page) return;
    page.dataset.setUp = "";
    hoistSkipLink(page);
    page.querySelectorAll("[data-cg-site-url]").forEach(fillSiteUrl);
    page.querySelectorAll("[data-cg-tabs]").forEach(setUpTabs);
    page.querySelectorAll("[data-cg-clamp]").forEach(clamp);
    if (matchMedia("(max-width: 59.99em)").matches) {
      for (const part of page.querySelectorAll("[data-cg-fold]")) part.open = false;
    }
    page.querySelectorAll(".cg-code").forEach(addCopyButton);
    page.querySelector(".cg-source")?.addEventListener("click", chooseLine);
    for (const element of document.querySelectorAll("[data-cg-module]")) load(element.dataset.cgModule, element);
    reveal(location.hash);
  }

  addEventListener("cg-outdated", renew);
  addEventListener("hashchange", () => reveal(location.hash));
  // Instant navigation follows a link within the page without a `hashchange`.
  addEventListener(
    "click",
    (event) => {
      const link = event.target.closest?.("a[href]:not([role=tab])");
      if (link?.hash && link.pathname === location.pathname) reveal(link.hash);
      if (link?.matches(".cg-skip")) skip(event, document.querySelector(link.hash));
    },
    true,
  );
  const search = document.querySelector(".cg-search");
  if (search) load("search", search);
  // Here, so that it works before the search module has arrived.
  addEventListener("keydown", (event) => {
    const typing = event.target.closest?.("input:not([type=checkbox], [type=radio]), textarea, [contenteditable]");
    if (!search || event.key !== "/" || typing || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    search.querySelector("input").focus();
    search.querySelector("input").select();
  });
  setUpPage();
  window.document$?.subscribe(setUpPage);
})();
