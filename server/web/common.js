// What all views share. Text from packages only ever becomes text nodes.

export const FILTERS = ["os", "arch", "ecosystem", "python"];

/** `el("p.quiet", {title: "t"}, child, ...)`. The attributes may be left out. */
export function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) node.setAttribute(name, value);
  }
  node.append(...children.flat(2).filter((child) => child || child === 0));
  return node;
}

export function filters() {
  const given = [...new URLSearchParams(location.search)];
  return Object.fromEntries(given.filter(([name, value]) => FILTERS.includes(name) && value));
}

/** To another view, with the same filters. */
export function link(parameters, ...children) {
  return el("a", { href: `?${new URLSearchParams({ ...parameters, ...filters() })}` }, ...children);
}

export async function ask(command, parameters, body) {
  const address = `api/v1/${command}?${new URLSearchParams(parameters)}`;
  const reply = await (await fetch(address, body && { method: "POST", body })).json();
  if (reply.error) throw new Error(reply.error.message);
  return reply;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const symbolLink = ({ name, demangled }) => link({ q: name }, el("code", demangled ?? name));
export const packageLink = (name) => link({ package: name }, name);

export function table(label, headings, rows) {
  const head = el("tr", headings.map((heading) => el("th", { scope: "col" }, heading)));
  const body = rows.map((row) => el("tr", row.map((cell) => el("td", cell))));
  return el("div.scroll", { tabindex: 0, role: "region", "aria-label": label }, el("table", head, body));
}

/** A link to the next page, if the list is cut. */
export function more(reply, parameters) {
  return reply.next && el("p", link({ ...parameters, after: reply.next }, "Next page"));
}
