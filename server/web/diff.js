// What changed between two releases, and whether that breaks anything.
import { askFiltered } from "./api.js";
import { addressWith, counted, el, inAddress, packageLink, shortList, symbolLink, table } from "./common.js";

const COLOURS = { compatible: "loads", breaks: "fails", rebuild: "unknown", unknown: "unknown" };
const LONGER_LIMIT = 5000;

function libraryChange({ old_path: oldPath, new_path: newPath, old_soname: oldSoname, new_soname: newSoname, dependency }) {
  if (!oldPath) return [el("code", newPath), " is new"];
  if (!newPath) return [el("code", oldPath), dependency ? ` is now in its dependency ${dependency}` : " is gone"];
  return oldSoname !== newSoname && ["SONAME ", el("code", oldSoname ?? "none"), " becomes ", el("code", newSoname ?? "none")];
}

function exportList(title, changes, count) {
  if (!count) return null;
  const items = changes.map((change) => [
    symbolLink(change),
    change.harmless && el("span.quiet", " (weak)"),
    change.new_name && el("div.quiet", `The new one ${change.details.join("; ")}.`),
  ]);
  const longer = inAddress("limit") ? ["; ", el("code", "symdb diff --limit 0"), " lists all."] : [". ", el("a", { href: addressWith({ limit: LONGER_LIMIT }) }, "Show more")];
  return [
    el("h2", `${title} (${count.toLocaleString("en")})`),
    shortList(items, 12),
    count > changes.length && el("p.quiet", `These are the first ${changes.length}`, longer),
  ];
}

export async function showDiff(oldSpec, newSpec) {
  const reply = await askFiltered("diff", { old: oldSpec, new: newSpec, limit: inAddress("limit") ?? 100 });
  const libraries = reply.libraries.map(libraryChange).filter(Boolean);
  const importers = reply.importers.map((one) => [packageLink(one.package), one.versions.join(", "), counted(one.symbols.length, "symbol")]);
  const others = reply.other_builds ? ` A filter chooses among ${counted(reply.other_builds, "other build")}.` : "";
  const { removed, changed, added, kept } = reply.counts;
  return [
    el("h1", packageLink(reply.old.package), ` ${reply.old.version} to `, reply.new.package !== reply.old.package && [packageLink(reply.new.package), " "], reply.new.version),
    el("p.quiet", `${reply.old.artifact} and ${reply.new.artifact}, for ${reply.os}-${reply.arch}.${others}`),
    el(`div.card.${COLOURS[reply.verdict]}`, { id: "verdict" }, el("b", reply.summary), reply.warnings.map((warning) => el("p", `${warning}.`))),
    el("p", `Exports: ${removed} removed, ${changed} changed, ${added} added, ${kept} kept.`),
    importers.length > 0 && [el("h2", "Indexed builds that allow the new one and import what is gone"), table("Importers", ["package", "versions", "imports"], importers)],
    libraries.length > 0 && [el("h2", "Binaries"), shortList(libraries, 12)],
    exportList("Removed", reply.removed, removed),
    exportList("Changed", reply.changed, changed),
    exportList("Added", reply.added, added),
  ];
}
