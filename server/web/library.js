// Who holds a library or a version node, and who needs it.
import { ask, askPage, totalOf } from "./api.js";
import { el, isFiltered, joined, libraryLink, link, packageLink, platformOf, table, withFilters } from "./common.js";

const byNumbers = new Intl.Collator("en", { numeric: true }).compare;

/** One row for each package and platform, with its versions and files. */
export function matchTable(label, matches) {
  const groups = Map.groupBy(matches, (match) => `${match.package} ${platformOf(match)}`);
  const rows = [...groups.values()].map((group) => {
    const [first] = group;
    const versions = [...new Set(group.map((match) => match.version))].sort(byNumbers);
    const files = [...new Set(group.map((match) => match.path.split("/").at(-1)))];
    const listed = (names) => joined(names.map((file) => el("code", file)));
    const shownFiles = [listed(files.slice(0, 2)), files.length > 2 && el("details", el("summary", `${files.length - 2} more`), listed(files.slice(2)))];
    return [packageLink(first.package), joined(versions.map((version) => link({ package: `${first.package}==${version}` }, version))), platformOf(first), shownFiles];
  });
  return table(label, ["package", "versions", "for", "file"], rows);
}

export function neededBy(reply) {
  if (!reply.total) return [el("h2", "Needed by"), el("p", `No indexed build${withFilters()} needs it.`)];
  return el("section", { id: "needed" }, el("h2", "Needed by ", el("span.quiet", totalOf(reply, "file"))), matchTable("Needed by", reply.matches), reply.pager);
}

async function isKnown(name, replies) {
  if (replies.some((reply) => reply.total)) return true;
  if (/\.(so|dylib|dll)\b/i.test(name) || /^[A-Z]+_\d+(\.\d+)+$/.test(name)) return true;
  return isFiltered() && (await ask("who-provides", { name, limit: 1 })).total > 0;
}

/** With `onlyIfKnown`, null for a text that is not in the index and is not named like a library. */
export async function showLibrary(name, { onlyIfKnown } = {}) {
  if (onlyIfKnown && /[\s*?]/.test(name)) return null;
  const [question, view] = [{ name, limit: 500 }, { library: name }];
  const [providers, users] = await Promise.all([askPage("who-provides", question, view), askPage("who-needs", question, view, "needed-after")]);
  // "libstdc++" stands for the one library that is called so, and "libtiff" for several.
  const isStem = onlyIfKnown && /^lib[^.]+$/.test(name) && providers.other_names.length > 0;
  if (isStem && providers.other_names.length === 1) return showLibrary(providers.other_names[0]);
  if (isStem) return [el("h1", el("code", name)), el("p", "The libraries of that name: ", joined(providers.other_names.map(libraryLink)))];
  if (onlyIfKnown && !(await isKnown(name, [providers, users]))) return null;
  return [
    el("h1", el("code", name)),
    el("h2", "Provided by"),
    providers.total ? matchTable("Provided by", providers.matches) : el("p", `No indexed build${withFilters()} has it. It may come with the system, or with a package that is not indexed.`),
    providers.pager,
    providers.other_names.length > 0 && el("p", "Similar names: ", joined(providers.other_names.map(libraryLink))),
    neededBy(users),
  ];
}
