// The builds that allow a release and cannot load with it.
import { askFiltered } from "./api.js";
import { counted, el, joined, libraryLink, link, packageLink, shortList, symbolLink, withFilters } from "./common.js";

const UNJUDGED = {
  "not-indexed": "what they miss may be in a package that is not indexed",
  "other-python": "their indexed builds are for another Python than this release's",
  undeclared: "they do not require this package, and may get such a library elsewhere",
};

function brokenCard(builds, provider, symbols) {
  const [build] = builds;
  const missing = [...build.missing_libraries.map(libraryLink), ...build.missing_symbols.map((name) => symbolLink(symbols.get(name)))];
  const needs = build.numpy_abi ? `the ABI of NumPy ${build.numpy_abi}` : shortList(missing, 2);
  return el(
    "section.card",
    el("h3", link({ consumer: build.package, provider }, `${build.package} ${build.version}`), " ", el("span.quiet", builds.length > 1 ? counted(builds.length, "build") : build.artifact)),
    el(
      "dl",
      [el("dt", "Declares"), el("dd", build.declared ? el("code", build.declared) : `nothing of ${provider}`)],
      [el("dt", "Should have"), el("dd", build.requirement ? el("code", build.requirement) : `a bound on the build, since only some fail, such as ${build.provider}`)],
      [el("dt", "Needs"), el("dd", needs)],
    ),
  );
}

function verdict(reply) {
  const judged = reply.broken.length + reply.loading;
  if (!judged) return el("p.card.unknown", { id: "verdict" }, `No indexed build${withFilters()} could be judged that links it and allows it.`);
  const sentence = `${reply.broken.length} of the ${counted(judged, "indexed build")}${withFilters()} that allow it cannot load with it.`;
  if (reply.error) return el("p.card.unknown", { id: "verdict" }, el("b", sentence), " Others could not be judged.");
  return el(`p.card.${reply.broken.length ? "fails" : "loads"}`, { id: "verdict" }, el("b", sentence));
}

export async function showImpact(spec) {
  const reply = await askFiltered("impact", { package: spec });
  const alike = Map.groupBy(reply.broken, (one) => JSON.stringify([one.package, one.version, one.declared, one.requirement, one.missing_symbols, one.missing_libraries]));
  const symbols = new Map(reply.symbols.map((symbol) => [symbol.name, symbol]));
  const unjudged = [...Map.groupBy(reply.unchecked, (one) => one.kind)];
  return [
    el("h1", "Who breaks with ", packageLink(reply.package), ` ${reply.version}`),
    verdict(reply),
    reply.excluding > 0 && el("p.quiet", `The requirements of ${counted(reply.excluding, "build")} leave it out.`),
    [...alike.values()].map((builds) => brokenCard(builds, reply.package, symbols)),
    unjudged.map(([kind, items]) => el("p", `Not judged, since ${UNJUDGED[kind]}: `, joined(items.map((item) => packageLink(item.subject))), ".")),
  ];
}
