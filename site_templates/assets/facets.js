// Which skills pass the filters, and how many each further choice would leave.
import { element, number } from "./shared.js";

const FEW = 7;
const TIERS = {
  managed: "Set by your organisation",
  project: "Comes with its repository",
  global: "In a home folder",
  library: "Install it by itself",
  plugin: "Comes with its plugin",
  builtin: "Comes with the agent",
};
export const LABELS = { collection: "Collection", tier: "Tier", now: "Loads now in", agent: "Loads once installed in", runs: "Runs", source: "Source", plugin: "Plugin", tag: "Tag", owner: "Owner" };
const OF_AGENTS = ["now", "agent"];
const KEYS = Object.keys(LABELS);

// Gives a function from a tag to the first spelling of it that it was given: tags that differ by case are one.
function speller(known = []) {
  const spellings = new Map(known.map((tag) => [tag.toLowerCase(), tag]));
  return (tag) => {
    if (!spellings.has(tag.toLowerCase())) spellings.set(tag.toLowerCase(), tag);
    return spellings.get(tag.toLowerCase());
  };
}

// An address may spell a tag in any case.
export function respelled(state, entries) {
  const tags = new Set(state.getAll("tag").map(speller(entries.flatMap((entry) => entry.values.tag))));
  state.delete("tag");
  for (const tag of tags) state.append("tag", tag);
  return state;
}

export function prepare({ agents, skills }) {
  const spelled = speller();
  function entry(skill) {
    const { tags = [], plugins = [], refused = [], owner = "", owner_role: role } = skill;
    const values = {
      collection: skill.collections ?? [],
      tier: [skill.tier],
      agent: agents.filter((agent) => !refused.includes(agent)),
      now: skill.now ?? [],
      runs: skill.runs,
      source: [skill.source],
      plugin: plugins,
      tag: [...new Set(tags.map(spelled))],
      owner: role ? [`${owner} (${role})`] : owner ? owner.split(/, (?=\S*@)/) : ["No owner"],
    };
    return { skill, values };
  }
  return skills.map((skill) => {
    const own = entry(skill);
    return { ...own, forms: [own, ...(skill.copies ?? []).map((copy) => entry(asRow(copy, skill)))] };
  });
}

// The listing does not repeat a copy's words, so its original's stand in.
function asRow(copy, { name, description, tags }) {
  const spread = [copy.status, "copy", copy.name !== name && `of ${name}`].filter(Boolean).join(" ");
  return { ...copy, description, tags, spread };
}

// A skill must load in every chosen agent; in the other facets any chosen value will do.
function passes(entry, key, chosen) {
  return chosen[OF_AGENTS.includes(key) ? "every" : "some"]((value) => entry.values[key].includes(value));
}

export function filter(entries, state) {
  const active = KEYS.map((key) => [key, state.getAll(key)]).filter(([, chosen]) => chosen.length);
  const counts = Object.fromEntries(KEYS.map((key) => [key, new Map()]));
  const [kept, shown] = [[], []];
  for (const entry of entries) {
    const passing = [];
    const tallied = entry.forms.length > 1 && new Set();
    for (const form of entry.forms) {
      const failed = active.filter(([key, chosen]) => !passes(form, key, chosen)).map(([key]) => key);
      if (!failed.length) passing.push(form.skill);
      // A facet's counts leave out its own choice, so they say what one more tick would add.
      const counted = !failed.length ? KEYS : failed.length === 1 && !OF_AGENTS.includes(failed[0]) ? failed : [];
      for (const key of counted) {
        for (const value of form.values[key]) {
          // A row counts once, however many of its copies have the value.
          if (tallied && tallied.size === tallied.add(`${key} ${value}`).size) continue;
          counts[key].set(value, (counts[key].get(value) ?? 0) + 1);
        }
      }
    }
    if (!passing.length) continue;
    kept.push(entry);
    // Where the filters leave only one of a row's copies, that copy is shown.
    shown.push(passing.length === 1 ? passing[0] : entry.skill);
  }
  return { kept, shown, counts };
}

export function facetPanel(panel, entries, toggle) {
  const unfiltered = (some) => filter(some, new URLSearchParams()).counts;
  const totals = unfiltered(entries);
  const isUniversal = (key, value) => totals[key].get(value) === entries.length;
  // A value that every row has can still choose among a row's copies.
  const narrows = (key) => entries.some(({ forms }) => forms.some((form) => form.values[key].length < totals[key].size));
  const keys = KEYS.filter((key) => narrows(key) && totals[key].size > (key === "collection" || OF_AGENTS.includes(key) ? 0 : 1));
  const limits = Object.fromEntries(keys.map((key) => [key, FEW]));

  function option(key, value, amount, checked) {
    const disabled = !amount && !checked;
    const box = element("input", { type: "checkbox", name: key, value, checked, disabled, onchange: () => toggle(key, value) });
    const label = element("label", { title: value }, box, element("span", {}, value), element("span", {}, amount ? number(amount) : ""));
    return key === "tier" ? [label, element("small", {}, TIERS[value])] : [label];
  }

  function hint(key) {
    if (key === "tier") return entries.some(({ forms }) => forms.length > 1) && "A skill also counts under its copies' tier";
    if (key === "now") return "No install needed in the repository or home folder that has it";
    const everywhere = key === "agent" ? [...totals.agent.keys()].filter((agent) => isUniversal(key, agent)) : [];
    return everywhere.length > 0 && `All load in ${everywhere.join(", ")}`;
  }

  // The choices and their order follow from the counts before any filter, so that a tick moves nothing.
  function facet(key, counts, before, state, redraw) {
    const chosen = state.getAll(key);
    const isOffered = (value) => before.has(value) && !(key === "agent" && isUniversal(key, value));
    const all = key === "tier" ? Object.keys(TIERS) : [...totals[key].keys()];
    const values = all.filter((value) => isOffered(value) || chosen.includes(value));
    if (key !== "tier" && !OF_AGENTS.includes(key)) values.sort((a, b) => (before.get(b) ?? 0) - (before.get(a) ?? 0));
    const shown = values.filter((value, at) => at < limits[key] || chosen.includes(value));
    const more = element("button", { type: "button", name: key }, `${number(values.length - shown.length)} more`);
    more.onclick = () => {
      limits[key] *= 8;
      redraw();
    };
    const options = shown.flatMap((value) => option(key, value, counts.get(value), chosen.includes(value)));
    const legend = element("legend", {}, LABELS[key]);
    const about = hint(key) && element("small", {}, hint(key));
    return values.length && element("fieldset", {}, legend, about, options, shown.length < values.length && more);
  }

  // `searched` are the entries that the query leaves.
  return function draw(counts, state, searched) {
    const focused = panel.contains(document.activeElement) && document.activeElement;
    const before = searched === entries ? totals : KEYS.some((key) => state.has(key)) ? unfiltered(searched) : counts;
    const redraw = () => draw(counts, state, searched);
    panel.replaceChildren(...keys.map((key) => facet(key, counts[key], before[key], state, redraw)).filter(Boolean));
    panel.parentElement.hidden = !keys.length;
    if (!focused) return;
    const siblings = [...panel.querySelectorAll(`[name="${focused.name}"]`)];
    (siblings.find((control) => control.value === focused.value) ?? siblings.at(-1))?.focus({ preventScroll: true });
  };
}
