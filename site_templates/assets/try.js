// The "Try a request" box.
import { details } from "./details.js";
import { agents, search } from "./ranking.js";
import { FAILED, newestOnly, result, withCorrections } from "./results.js";
import { element, setQuery } from "./shared.js";
import { open } from "./word-index.js";

const SHOWN = 10;
const LONGEST_IN_ADDRESS = 1500;

function words(label, list) {
  return list.length > 0 && element("span", {}, `${label} `, list.map((word) => element("mark", {}, word)));
}

function explained(found, { strength, trigger, words: matched, against }) {
  const beside = element("meter", { value: strength, ariaLabel: "Strength of the match", title: `${Math.round(strength * 100)}%` });
  const why = [words("Trigger:", trigger ? [trigger] : []), words("Matched:", matched), words("Not for:", against)];
  return result(found, { beside, below: element("div", { className: "cg-matches__words" }, why) });
}

export default function setUp(page) {
  const [input, choice, status, list] = page.querySelectorAll("textarea, select, [role=status], .cg-matches");
  const asked = new URLSearchParams(location.search);
  let agent = asked.get("agent") ?? "";
  input.value ||= asked.get("request") ?? "";

  // Part of every search, so that a list that failed to load is asked for again.
  async function offerAgents() {
    const known = await agents();
    if (choice.length === 1) choice.append(...known.map(({ id, name }) => new Option(name, id)));
    choice.value = agent = known.some(({ id }) => id === agent) ? agent : "";
  }

  async function ask() {
    await offerAgents();
    if (!input.value.trim()) return { items: [], said: "" };
    // Not as `typing`, so that the ranking is that of `catalog-gen match`.
    const { results, corrections } = await search(input.value, { agent: agent || undefined, formerNames: false });
    // A request cannot trigger a shadowed copy, unless the chosen agent is offered it.
    const { shadowed } = await open();
    const skills = results.filter(({ kind, position }) => kind === "skill" && (agent || !shadowed.has(position))).slice(0, SHOWN);
    // The other flags tell why some agent does not use a skill, and the chosen one does.
    const forAgent = (found) => (agent ? { ...found, flags: found.flags.filter((text) => text === "deprecated" || text === found.spread) } : found);
    const items = (await details(skills, agent)).map((found, at) => explained(forAgent(found), skills[at]));
    const note = (await agents()).find(({ id }) => id === agent)?.note;
    const nothing = `No skill ${agent ? `offered to ${choice.selectedOptions[0].text} ` : ""}matches this request.`;
    return { items, said: withCorrections(items.length ? `Best match first${note ? `. ${note}` : ""}` : nothing, corrections) };
  }

  const update = newestOnly(list, ask, (answer) => {
    list.replaceChildren(...(answer?.items ?? []));
    status.textContent = answer?.said ?? FAILED;
  });

  function changed() {
    const state = Object.entries({ request: input.value.slice(0, LONGEST_IN_ADDRESS), agent });
    setQuery(new URLSearchParams(state.filter(([, value]) => value)));
    update();
  }

  input.addEventListener("input", changed);
  choice.addEventListener("change", () => {
    agent = choice.value;
    changed();
  });
  return update();
}
