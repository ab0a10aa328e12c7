// A symbol's picture: which versions have it, which have a relative, and which have neither.
import { ask, askFiltered, askPage } from "./api.js";
import { counted, el, isFiltered, link, packageLink, platformOf, symbolLink, withFilters } from "./common.js";
import { neededBy } from "./library.js";
import { similarPackages } from "./packages.js";
import { isName } from "./reading.js";

const WORDS = { exported: "has it", relative: "has a related name", absent: "lacks it", unknown: "unknown" };

function chip(timeline, entry, letters) {
  const mark = { exported: "✓", absent: "✗", unknown: "?" }[entry.state] ?? letters.get(entry.names[0]);
  const via = entry.dependency ? ` (in ${entry.dependency})` : "";
  const anchor = link({ package: `${timeline.package}==${entry.version}` }, el("b", mark), ` ${entry.version}${via}`);
  anchor.setAttribute("aria-label", `${entry.version}${via} ${WORDS[entry.state]} ${entry.state === "relative" ? mark : ""}`);
  return el(`li.chip.${entry.state}`, anchor);
}

// Where the builds of one version disagree, the version alone does not say which is which.
function disagreements(timeline) {
  const split = [...Map.groupBy(timeline.versions, (entry) => entry.version).values()].filter((entries) => entries.length > 1);
  const line = ({ state, artifacts }) => {
    const others = artifacts.length > 2 ? ` and ${counted(artifacts.length - 2, "other build")}` : "";
    return el("li", el("code", artifacts.slice(0, 2).join(", ")), `${others}: ${WORDS[state]}`);
  };
  return split.map((entries) => el("div.quiet", `The builds of ${entries[0].version} differ:`, el("ul", entries.map(line))));
}

export function picture(history) {
  const related = history.names.filter((name) => name.differences.length);
  const letters = new Map(related.map(({ name }, i) => [name, String.fromCharCode(65 + i)]));
  const cards = history.timelines.map((timeline) =>
    el(
      "section.card",
      el("h3", packageLink(timeline.package), " ", el("span.quiet", platformOf(timeline))),
      el("ul.versions", timeline.versions.map((entry) => chip(timeline, entry, letters))),
      disagreements(timeline),
    ),
  );
  const key = related.map((name) =>
    el("p", el("b.chip.relative", letters.get(name.name)), " ", symbolLink(name), el("br"), el("span.quiet", `It ${name.details.join("; ")}.`)),
  );
  return [
    cards.length > 0 && el("p.quiet", "Indexed versions: ✓ exports it, ✗ does not, ? is not known. A letter has a related name, which cannot stand in for it."),
    cards,
    !history.complete && el("p", "More packages have it. A filter narrows the list."),
    key.length > 0 && [el("h2", "Related names"), key],
  ];
}

const isExported = (history) => history.timelines.some((line) => line.versions.some((entry) => entry.state === "exported"));

async function isKnown(symbol, history, importers) {
  if (isExported(history) || importers.total) return true;
  if (isFiltered() && isExported(await ask("history", { symbol, limit: 1 }))) return true;
  // A plain word that only resembles some name is better served by a search.
  return history.timelines.length > 0 && !/^[A-Ya-z][A-Za-z-]*$/.test(symbol);
}

/** With `onlyIfKnown`, null for a text that is no symbol of the index. */
export async function showSymbol(symbol, { onlyIfKnown } = {}) {
  const [history, importers] = await Promise.all([askFiltered("history", { symbol, limit: 30 }), askPage("who-imports", { symbol, limit: 500 }, { symbol }, "needed-after")]);
  if (onlyIfKnown && !(await isKnown(symbol, history, importers))) return null;
  // A library exports each of its version nodes as a symbol, which is needed and never imported.
  const users = importers.total || /[\s@]/.test(symbol) ? importers : await askPage("who-needs", { name: symbol, limit: 500 }, { symbol }, "needed-after");
  return [
    el("h1", el("code", history.demangled)),
    onlyIfKnown && isName(symbol) && (await similarPackages(symbol)),
    history.demangled !== symbol && el("p.quiet", el("code", symbol)),
    !isExported(history) && el("p", el("b", `No indexed build${withFilters()} exports this exact name.`)),
    picture(history),
    neededBy(users),
  ];
}
