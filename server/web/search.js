// The names that hold a text.
import { askFiltered, askPage, totalOf } from "./api.js";
import { counted, el, inAddress, symbolLink, withFilters } from "./common.js";
import { similarPackages } from "./packages.js";

export async function showSearch(pattern) {
  const within = inAddress("in");
  const question = { pattern, ...(within && { package: within }) };
  const exact = (await askFiltered("search", { ...question, limit: 1 })).total > 0;
  const reply = await askPage("search", exact ? question : { ...question, "ignore-case": true }, { search: pattern });
  const packages = !within && /^[\w.-]+$/.test(pattern) && (await similarPackages(pattern));
  const where = (within ? ` in ${within}` : "") + withFilters();
  if (!reply.total) {
    return [
      el("h1", packages ? `No package or symbol is called ${pattern}` : `Nothing found${where}`),
      el("p", `No indexed name${where} holds `, el("code", pattern), `. The index has ${counted(reply.searched.artifacts, "artifact")}.`),
      packages,
    ];
  }
  return [
    el("h1", `${totalOf(reply, "name")} like `, el("code", pattern), where),
    !exact && el("p.quiet", "No name has it in the same upper and lower case."),
    packages,
    el("ul", reply.symbols.map((symbol) => el("li", symbolLink(symbol)))),
    reply.pager,
  ];
}
