// The grid of which builds of a consumer load with which builds of a provider.
import { askFiltered } from "./api.js";
import { addressWith, el, inAddress, libraryLink, link, platformOf, scrolling, shortList, symbolLink } from "./common.js";

const LEGEND = [
  ["loads", "ok", "it has all that is needed of it, which does not prove that behaviour matches"],
  ["unknown", "links", "nothing is missing, but it was made for another release, and may crash with this one"],
  ["unknown", "links?", "nothing is missing, and it is not known which release it was made for"],
  ["fails", "3", "so many symbols or libraries are missing: press it for the list"],
  ["fails", "3!", "and the declared requirement allows this pair"],
  ["fails", "ABI", "a module is built for another NumPy, and refuses this one"],
  ["unknown", "?", "what is missing may be in a package that is not indexed"],
  ["unrelated", "–", "another platform or Python, or not linked"],
];

function onlyLinks(reply, cell) {
  return cell.state === "loads" && cell.made_for !== true && reply.consumers[cell.consumer].made_for_basis !== null;
}

function markOf(cell) {
  if (cell.state !== "fails") return { loads: "ok", unknown: "?", unrelated: "–" }[cell.state];
  const count = cell.missing_symbols.length + cell.missing_libraries.length;
  return `${cell.numpy_abi ? "ABI" : count}${cell.allowed ? "!" : ""}`;
}

// Unlike positions, hashes still name the cell after the index has grown.
function keyOf(reply, cell) {
  const builds = [reply.consumers[cell.consumer], reply.providers[cell.provider]];
  return [...builds.map((build) => build.sha256.slice(0, 8)), builds[0].arch].join("-");
}

function cellDetails(reply, cell) {
  const known = new Map(reply.symbols.map((symbol) => [symbol.name, symbol]));
  const [consumer, provider] = [reply.consumers[cell.consumer], reply.providers[cell.provider]];
  const symbols = cell.missing_symbols.map((name) => {
    const instead = known.get(name)?.relatives.find((one) => one.matches.some((match) => match.sha256 === provider.sha256));
    return [symbolLink(known.get(name) ?? { name }), instead && el("div.quiet", `Its nearest name ${instead.details.join("; ")}.`)];
  });
  return el(
    "section.card",
    el("h3", `What ${provider.package} ${provider.label} lacks for ${consumer.package} ${consumer.label}`),
    el("p.quiet", `${provider.artifact} and ${consumer.artifact}`),
    cell.state === "unknown" && el("p", "A package that is not indexed may supply it, so this pair may load all the same."),
    cell.numpy_abi && el("p", `A module is built for the ABI of NumPy ${cell.numpy_abi}.`),
    shortList([...cell.missing_libraries.map(libraryLink), ...symbols], 8),
  );
}

const cellAt = (reply, row, column) => reply.cells[row * reply.providers.length + column];

// For each platform, the positions of the builds that have something to do with each other, newest first.
function platformsOf(reply) {
  const isRelated = (row, column) => cellAt(reply, row, column).state !== "unrelated";
  const newestFirst = (builds) => [...builds.keys()].reverse();
  const linking = newestFirst(reply.consumers).filter((row) => reply.providers.some((_, column) => isRelated(row, column)));
  const platforms = [...Map.groupBy(linking, (row) => platformOf(reply.consumers[row]))];
  return platforms
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([platform, rows]) => ({ platform, rows, columns: newestFirst(reply.providers).filter((column) => rows.some((row) => isRelated(row, column))) }));
}

// The version alone, unless the grid has several builds of it.
function labelIn(builds, shown, position) {
  const { version, label } = builds[position];
  return shown.filter((other) => builds[other].version === version).length > 1 ? label : version;
}

export async function showCompat(consumer, provider) {
  const reply = await askFiltered("compat", { consumer, provider });
  const details = el("div", { id: "missing", "aria-live": "polite" });
  let pressed = null;
  const choose = (cell, button) => {
    pressed?.setAttribute("aria-pressed", false);
    pressed = button;
    button.setAttribute("aria-pressed", true);
    details.replaceChildren(cellDetails(reply, cell));
  };
  const cellNode = (cell) => {
    if (onlyLinks(reply, cell)) return el("td.unknown", cell.made_for === false ? "links" : "links?");
    if (cell.state === "loads" || cell.state === "unrelated") return el(`td.${cell.state}`, markOf(cell));
    const button = el("button", { "aria-pressed": false }, markOf(cell));
    button.addEventListener("click", () => {
      choose(cell, button);
      history.replaceState(history.state, "", addressWith({ cell: keyOf(reply, cell) }));
    });
    if (keyOf(reply, cell) === chosen) choose(cell, button);
    return el(`td.${cell.state}`, button);
  };
  const chosen = inAddress("cell");
  const grids = platformsOf(reply).map(({ platform, rows, columns }) => {
    const head = el("tr", el("th"), columns.map((column) => el("th", { scope: "col" }, labelIn(reply.providers, columns, column))));
    const line = (row) => el("tr", el("th", { scope: "row" }, labelIn(reply.consumers, rows, row)), columns.map((column) => cellNode(cellAt(reply, row, column))));
    return [el("h2", platform), scrolling(`Grid for ${platform}`, el("table.grid", head, rows.map(line)))];
  });
  const together = link({ pick: `${consumer} ${provider}` }, "Pick the newest that go together");
  const named = (spec, builds) => link({ package: builds[0].package }, spec);
  return [
    el("h1", named(consumer, reply.consumers), " (rows) with ", named(provider, reply.providers), " (columns)"),
    grids.length ? [el("p", together), grids] : el("p", "No indexed build of the first links a build of the second that is for its platform and Python."),
    details,
    el("ul.legend.quiet", LEGEND.map(([state, mark, meaning]) => el("li", el(`span.chip.${state}`, mark), ` ${meaning}`))),
  ];
}
