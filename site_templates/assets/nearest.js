// The skills nearest to the name of one that was removed or, on the 404 page, to the address that was asked for.
import { details } from "./details.js";
import { search } from "./ranking.js";
import { result } from "./results.js";
import { root } from "./shared.js";

const SHOWN = 5;

// The part that names a skill, without the digest that ends an id.
function wordsIn(pathname) {
  const inside = pathname.startsWith(root.pathname) ? pathname.slice(root.pathname.length) : pathname;
  const decoded = new URLSearchParams(`p=${inside.replaceAll("&", " ")}`).get("p"); // A stray % does not throw here.
  const parts = decoded.replace(/(\/index)?\.html$/, "").split("/").filter(Boolean);
  const name = (parts[0] === "skills" ? parts[1] : parts.at(-1)) ?? "";
  return name.replace(/-[0-9a-f]{10}$/, "").replace(/[-_]+/g, " ");
}

export default async function setUp(box) {
  const [status, list] = box.children;
  const { name } = box.dataset;
  const { results } = await search(name ?? wordsIn(location.pathname), { typing: !name });
  const nearest = await details(results.filter(({ kind }) => kind === "skill").slice(0, SHOWN));
  list.replaceChildren(...nearest.map((found) => result(found)));
  const what = name ? "its name" : "this address";
  status.textContent = nearest.length ? `The skills nearest to ${what}:` : `No skill is near ${what}.`;
}
