// One package: its builds, their binaries and symbols, and the ways to compare it.
import { ask, askFiltered, askPage, totalOf } from "./api.js";
import { addressWith, el, inAddress, isFiltered, joined, libraryLink, link, packageLink, symbolLink, table, viewForm, withFilters } from "./common.js";
import { nameOf } from "./reading.js";

const MOST_LIBRARIES_ASKED = 24;

const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);
const fileName = (path) => path.split("/").at(-1);

async function contents(sha256) {
  const [artifact] = (await ask("show", { package: sha256 })).artifacts;
  const rows = artifact.binaries.map((one) => [el("code", one.path), one.exports, one.imports, one.string_abi, joined(one.needed.map(libraryLink), " ")]);
  return el(
    "div",
    el("p", `Requires: ${artifact.dependencies.join("; ") || "nothing"}`),
    rows.length > 0 && el("p", link({ symbols: sha256 }, "Its symbols")),
    rows.length ? table("Binaries", ["binary", "exports", "imports", "string ABI", "needs"], rows) : el("p", "It has no binaries."),
  );
}

function artifactCard(artifact) {
  const platforms = artifact.platforms.map((one) => `${one.os}-${one.arch}`).join(", ") || "any platform";
  const facts = `${artifact.artifact}, ${platforms}, ${size(artifact.size)}${artifact.yanked ? ", yanked" : ""}`;
  const card = el("details.card", el("summary", el("b", artifact.version), " ", el("span.quiet", facts)));
  const fill = async () => card.append(await contents(artifact.sha256).catch((error) => el("p", error.message)));
  card.addEventListener("toggle", fill, { once: true });
  return card;
}

/** The other indexed packages that hold a library which this build needs, if it requires them or the library is named after them. */
async function linkedPackages({ sha256, ecosystem, package: own }) {
  const [{ binaries, dependencies }] = (await ask("show", { package: sha256 })).artifacts;
  const required = new Set(dependencies.map((text) => nameOf(text).toLowerCase().replaceAll("_", "-")));
  const isMeant = (match) => required.has(match.package) || fileName(match.path).includes(match.package);
  const held = new Set(binaries.flatMap((binary) => [binary.soname, fileName(binary.path)]));
  const needed = [...new Set(binaries.flatMap((binary) => binary.needed))].filter((name) => !held.has(name));
  const replies = await Promise.all(needed.slice(0, MOST_LIBRARIES_ASKED).map((name) => askFiltered("who-provides", { name, ecosystem })));
  const matches = replies.flatMap((reply) => reply.matches).filter((match) => !match.vendored && match.package !== own && isMeant(match));
  return [...new Set(matches.map((match) => match.package))];
}

function compatForm(consumer, artifact) {
  const suggested = el("span.quiet", { id: "providers" });
  const suggest = (names) => names.length && suggested.append(el("span", "It may link ", joined(names.map((provider) => link({ consumer, provider }, provider)))));
  // The form works without suggestions.
  linkedPackages(artifact).then(suggest, () => {});
  const provider = el("input", { name: "provider", required: "", placeholder: "a package that it links" });
  return viewForm({ consumer }, el("label", "Which builds load with ", provider), el("button", "Show"), suggested);
}

function releaseForms(artifacts) {
  const releases = [...new Map(artifacts.map((one) => [`${one.package}==${one.version}`, one.version]))];
  const choice = (name, position) => {
    const select = el("select", { name }, releases.map(([value, label]) => el("option", { value }, label)));
    select.value = releases.at(position)[0];
    return select;
  };
  return [
    releases.length > 1 && viewForm({}, el("label", "What changed from ", choice("old", -2)), el("label", "to ", choice("new", -1)), el("button", "Compare")),
    viewForm({}, el("label", "Who breaks with ", choice("impact", -1)), el("button", "Find")),
  ];
}

/** Null if it is not indexed, whatever the filters. */
export async function showPackage(spec) {
  const reply = await askPage("list", { all: true, package: spec, limit: 1000 }, { package: spec });
  if (!reply.artifacts.length) {
    if (!isFiltered() || !(await ask("list", { all: true, package: spec, limit: 1 })).total) return null;
    return [el("h1", spec), el("p", "It is indexed, but has no build with these filters.")];
  }
  const cards = reply.artifacts.toReversed().map(artifactCard);
  cards[0].open = cards.length === 1;
  const { package: name } = reply.artifacts[0];
  return [
    el("h1", spec),
    name !== spec && el("p.quiet", "All versions of ", packageLink(name)),
    releaseForms(reply.artifacts),
    compatForm(spec, reply.artifacts.at(-1)),
    el("h2", totalOf(reply, "build") + withFilters()),
    cards,
    reply.pager,
  ];
}

export async function similarPackages(name) {
  const { similar } = await ask("list", { all: true, package: name, limit: 1 });
  return similar.length > 0 && el("p", "Packages with a similar name: ", joined(similar.map(packageLink)));
}

export async function showMissingPackage(spec) {
  const [name] = spec.split("==");
  const { artifacts, next } = await ask("list", { all: true, package: name, limit: 1000 });
  const versions = [...new Set(artifacts.map((artifact) => artifact.version))];
  const chips = versions.map((version) => el("li.chip", link({ package: `${name}==${version}` }, version)));
  return [
    el("h1", `${spec} is not indexed`),
    chips.length ? [el("p", next ? "The first indexed versions of " : "The indexed versions of ", packageLink(name), ":"), el("ul.versions", chips)] : await similarPackages(name),
  ];
}

export async function showSymbols(spec) {
  const imports = inAddress("imports") !== null;
  const [artifact] = (await ask("list", { all: true, package: spec, limit: 1 })).artifacts;
  if (!artifact) return showMissingPackage(spec);
  const reply = await askPage("symbols", { package: artifact.sha256, ...(imports && { imports: true }) }, {});
  const rows = reply.matches.map((match) => [symbolLink(match), match.binding === "global" ? match.type : `${match.binding} ${match.type}`, el("code", match.path)]);
  return [
    el("h1", `${imports ? "Imports" : "Exports"} of `, packageLink(artifact.package), ` ${artifact.version}`),
    el("p.quiet", `${artifact.artifact}: ${totalOf(reply, "symbol")}${withFilters()}. `, el("a", { href: addressWith({ imports: imports ? null : "", after: null, "after-row": null }) }, imports ? "Its exports" : "Its imports")),
    viewForm({ in: artifact.package }, el("label", "Find in this package ", el("input", { name: "search", required: "" })), el("button", "Search")),
    rows.length > 0 && table("Symbols", ["symbol", "kind", "file"], rows),
    reply.pager,
  ];
}
