// The list of packages, one package, and the compat grid.
import { ask, counted, el, filters, link, more, packageLink, symbolLink, table } from "./common.js";

const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

export async function showHome(after) {
  const reply = await ask("list", { limit: 1000, after, ...filters() });
  const names = [...new Set(reply.artifacts.map((artifact) => artifact.package))];
  return [
    el("h1", `${counted(reply.searched.artifacts, "artifact")} of ${counted(reply.searched.packages, "package")} indexed`),
    el("ul.versions", names.map((name) => el("li.chip", packageLink(name)))),
    more(reply, {}),
  ];
}

function compatForm(consumer) {
  const hidden = Object.entries({ consumer, ...filters() }).map(([name, value]) => el("input", { type: "hidden", name, value }));
  const provider = el("input", { name: "provider", required: "", placeholder: "a package that it links" });
  return el("form.row", hidden, el("label", "Which builds load with ", provider), el("button", "Compare"));
}

async function contents(sha256) {
  const [artifact] = (await ask("show", { package: sha256 })).artifacts;
  const needs = (binary) => binary.needed.map((name) => [link({ library: name }, name), " "]);
  const rows = artifact.binaries.map((one) => [el("code", one.path), one.exports, one.imports, one.string_abi, needs(one)]);
  return [
    el("p", `Requires: ${artifact.dependencies.join("; ") || "nothing"}`),
    rows.length ? table("Binaries", ["binary", "exports", "imports", "string ABI", "needs"], rows) : el("p", "It has no binaries."),
  ];
}

function artifactCard(artifact) {
  const platforms = artifact.platforms.map((one) => `${one.os}-${one.arch}`).join(", ") || "any platform";
  const facts = `${artifact.artifact}, ${platforms}, ${size(artifact.size)}${artifact.yanked ? ", yanked" : ""}`;
  const card = el("details.card", el("summary", el("b", artifact.version), " ", el("span.quiet", facts)));
  const fill = async () => card.append(...(await contents(artifact.sha256).catch((error) => [error.message])));
  card.addEventListener("toggle", fill, { once: true });
  return card;
}

/** Null if it is not indexed. */
export async function showPackage(spec, after) {
  const reply = await ask("list", { package: spec, after, ...filters() });
  if (!reply.total) return null;
  const cards = reply.artifacts.map(artifactCard);
  cards[0].open = cards.length === 1;
  return [el("h1", spec), compatForm(spec), ...cards, more(reply, { package: spec })];
}

function cellDetails(reply, cell) {
  const known = new Map(reply.symbols.map((symbol) => [symbol.name, symbol]));
  const provider = reply.providers[cell.provider];
  const items = cell.missing_symbols.map((name) => {
    const instead = known.get(name)?.relatives.find((one) => one.matches.some((match) => match.sha256 === provider.sha256));
    return el("li", symbolLink(known.get(name) ?? { name }), instead && el("div.quiet", `Its nearest name ${instead.details.join("; ")}.`));
  });
  const libraries = cell.missing_libraries.map((name) => el("li", el("code", name)));
  return [el("h2", `${provider.label} lacks, for ${reply.consumers[cell.consumer].label}`), el("ul", libraries, items)];
}

export async function showCompat(consumer, provider) {
  const reply = await ask("compat", { consumer, provider, ...filters() });
  const details = el("div", { id: "missing", "aria-live": "polite" });
  const cellNode = (cell) => {
    const count = cell.missing_symbols.length + cell.missing_libraries.length;
    if (!count) return el(`td.${cell.state}`, { loads: "ok", unknown: "?" }[cell.state] ?? "–");
    const button = el("button", { "aria-label": `${count} missing` }, cell.state === "unknown" ? "?" : count);
    button.addEventListener("click", () => details.replaceChildren(...cellDetails(reply, cell)));
    return el(`td.${cell.state}`, button);
  };
  const width = reply.providers.length;
  const head = el("tr", el("td"), reply.providers.map((build) => el("th", { scope: "col" }, build.label)));
  const rows = reply.consumers.map((build, i) => el("tr", el("th", { scope: "row" }, build.label), reply.cells.slice(i * width, (i + 1) * width).map(cellNode)));
  return [
    el("h1", packageLink(consumer), " (rows) with ", packageLink(provider), " (columns)"),
    el("p.quiet", "ok: every import resolves, which does not prove that behaviour matches. A number counts what is missing; press it for the list."),
    el("div.scroll", { tabindex: 0, role: "region", "aria-label": "Grid" }, el("table.grid", head, rows)),
    details,
  ];
}
