// A symbol's picture: which versions have it, which have a relative, and which have neither.
import { ask, counted, el, filters, link, more, packageLink, symbolLink, table } from "./common.js";

const WORDS = { exported: "has it", relative: "has a related name", absent: "lacks it", unknown: "unknown" };

function chip(timeline, entry, letters) {
  const mark = { exported: "✓", absent: "✗", unknown: "?" }[entry.state] ?? letters.get(entry.names[0]);
  const via = entry.dependency ? ` (in ${entry.dependency})` : "";
  const anchor = link({ package: `${timeline.package}==${entry.version}` }, el("b", mark), ` ${entry.version}${via}`);
  anchor.setAttribute("aria-label", `${entry.version}${via} ${WORDS[entry.state]} ${entry.state === "relative" ? mark : ""}`);
  return el(`li.chip.${entry.state}`, { title: entry.artifacts.join("\n") }, anchor);
}

export function picture(history) {
  const related = history.names.filter((name) => name.differences.length);
  const letters = new Map(related.map(({ name }, i) => [name, String.fromCharCode(65 + i)]));
  const cards = history.timelines.map((timeline) =>
    el(
      "section.card",
      el("h3", packageLink(timeline.package), " ", el("span.quiet", `${timeline.ecosystem} ${timeline.os}-${timeline.arch}`)),
      el("ul.versions", timeline.versions.map((entry) => chip(timeline, entry, letters))),
    ),
  );
  const key = related.map((name) =>
    el("p", el("b.chip.relative", letters.get(name.name)), " ", symbolLink(name), el("br"), el("span.quiet", `${name.differences.join(", ")}: ${name.details.join("; ")}`)),
  );
  return [
    el("p.quiet", "Indexed versions: ✓ has it, ✗ lacks it, and a letter has a related name, which cannot stand in for it."),
    cards,
    !history.complete && el("p", "More packages have it. A filter narrows the list."),
    key.length > 0 && [el("h2", "Related names"), key],
  ].flat(2);
}

function importers(reply) {
  const names = [...new Set(reply.matches.map((match) => match.package))];
  const links = names.map((name, i) => [i > 0 && ", ", packageLink(name)]);
  return names.length > 0 && el("div", el("h2", "Needed by"), el("p", links, reply.next && " and more"));
}

function libraryView(name, reply) {
  const rows = reply.matches.map((match) => [packageLink(match.package), match.version, `${match.ecosystem} ${match.os}-${match.arch}`, el("code", match.path)]);
  return [el("h1", el("code", name)), table("Providers", ["package", "version", "for", "file"], rows), more(reply, { library: name })];
}

export async function showLibrary(name, after) {
  return libraryView(name, await ask("who-provides", { name, after, ...filters() }));
}

export async function showSearch(pattern, after) {
  const reply = await ask("search", { pattern, after, ...filters() });
  if (!reply.total) {
    return [el("h1", "Nothing found"), el("p", "No indexed name holds ", el("code", pattern), `. Searched ${counted(reply.searched.artifacts, "artifact")}.`)];
  }
  const items = reply.symbols.map((symbol) => el("li", symbolLink(symbol)));
  return [el("h1", `${counted(reply.total, "name")} with `, el("code", pattern)), el("ul", items), more(reply, { search: pattern })];
}

/** Null if the text is neither a symbol nor a library of the index. */
export async function showName(symbol) {
  const history = await ask("history", { symbol, limit: 30, ...filters() });
  const needed = await ask("who-imports", { symbol, limit: 500, ...filters() });
  const found = history.timelines.some((line) => line.versions.some((entry) => entry.state === "exported"));
  if (!found) {
    const providers = await ask("who-provides", { name: symbol, ...filters() });
    if (providers.total) return libraryView(symbol, providers);
    // A plain word that only resembles some name is better served by a search.
    const worded = !needed.total && /^[A-Za-z]+$/.test(symbol) && !symbol.startsWith("Z");
    if (worded || (!history.timelines.length && !needed.total)) return null;
  }
  return [
    el("h1", el("code", history.demangled)),
    history.demangled !== symbol && el("p.quiet", el("code", symbol)),
    !found && el("p", el("b", "No indexed build exports this exact name.")),
    ...picture(history),
    importers(needed),
  ];
}
