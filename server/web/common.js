// The pieces that all views are made of. Text from packages only ever becomes text nodes.

export const FILTERS = ["os", "arch", "ecosystem", "python"];

/** `el("p.quiet", {title: "t"}, child, ...)`. The attributes may be left out. */
export function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

export const inAddress = (name) => new URLSearchParams(location.search).get(name);

export function filters() {
  const given = [...new URLSearchParams(location.search)];
  return Object.fromEntries(given.filter(([name, value]) => FILTERS.includes(name) && value));
}

export const isFiltered = () => Object.keys(filters()).length > 0;

/** Ends a statement that holds only for what the filters let through. */
export const withFilters = () => (isFiltered() ? " with these filters" : "");

/** To another view, with the same filters. */
export function link(parameters, ...children) {
  return el("a", { href: `?${new URLSearchParams({ ...parameters, ...filters() })}` }, ...children);
}

/** To this view, with some parameters changed. Null removes one. */
export function addressWith(changes) {
  const given = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) given.delete(name);
    else given.set(name, value);
  }
  return `./${given.size ? "?" : ""}${given}${location.hash}`;
}

/** A form that leads to another view, with the same filters. */
export function viewForm(fixed, ...children) {
  const hidden = Object.entries({ ...fixed, ...filters() }).map(([name, value]) => el("input", { type: "hidden", name, value }));
  return el("form.row", hidden, ...children);
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const joined = (items, separator = ", ") => items.map((item, i) => [i > 0 && separator, item]);
export const platformOf = (build) => `${build.ecosystem} ${build.os}-${build.arch}`;
export const packageLink = (name) => link({ package: name }, name);
export const libraryLink = (name) => link({ library: name }, el("code", name));

export function symbolLink({ name, demangled, symbol_version: version }) {
  const suffix = version ? `@${version}` : "";
  return link({ symbol: name + suffix }, el("code", (demangled ?? name) + suffix));
}

/** One of symdb's sentences, in which backticks mark code. */
export const prose = (text) => text.split(/`([^`]*)`/).map((part, i) => (i % 2 ? el("code", part) : part));

export function scrolling(label, content) {
  return el("div.scroll", { tabindex: 0, role: "region", "aria-label": label }, content);
}

export function table(label, headings, rows) {
  const head = el("tr", headings.map((heading) => el("th", { scope: "col" }, heading)));
  const body = rows.map((row) => el("tr", row.map((cell) => el("td", cell))));
  return scrolling(label, el("table", head, body));
}

/** The first items, and the others behind a press. */
export function shortList(items, most) {
  const list = (part) => el("ul", part.map((item) => el("li", item)));
  if (items.length <= most + 1) return list(items);
  return [list(items.slice(0, most)), el("details", el("summary", `${items.length - most} more`), list(items.slice(most)))];
}

/** A browser gives no clipboard to a page over plain HTTP. There the text is shown, selected. */
export function copyButton(label, textOf) {
  const button = el("button", { type: "button" }, label);
  const outcome = el("span.quiet", { role: "status" });
  button.addEventListener("click", async () => {
    const text = textOf();
    if (await navigator.clipboard?.writeText(text).then(() => true, () => false)) return outcome.replaceChildren("Copied");
    const field = el("textarea", { readonly: "", "aria-label": "Text to copy" }, text);
    outcome.replaceChildren("Copy it from here:", field);
    field.select();
  });
  return el("span.copy", button, " ", outcome);
}
