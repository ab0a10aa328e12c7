// Routing. The address holds the whole state, so that it can be pasted into a bug report. A long
// text goes after the "#", which a browser sends to no server's log.
import { PAGE_KEYS, Unavailable } from "./api.js";
import { showText } from "./box.js";
import { FILTERS, addressWith, copyButton, el, filters, isFiltered } from "./common.js";
import { showCompat } from "./compat.js";
import { showDiff } from "./diff.js";
import { errorCard } from "./errors.js";
import { showFile } from "./files.js";
import { showHome } from "./home.js";
import { showImpact } from "./impact.js";
import { showLibrary } from "./library.js";
import { showMissingPackage, showPackage, showSymbols } from "./packages.js";
import { showPick } from "./pick.js";
import { requirementsIn } from "./reading.js";
import { showSearch } from "./search.js";
import { showSymbol } from "./symbol.js";
import { TARGET_KEYS } from "./target.js";

const form = document.getElementById("ask");
const box = document.getElementById("box");
const chooser = document.getElementById("file");
const answer = document.getElementById("answer");
const status = document.getElementById("status");
const LONGEST_IN_QUERY = 2000;
let latest = 0;
// By the token in the address, since two files may have one name.
const openedFiles = new Map();

async function view(given, text) {
  const value = (name) => given.get(name) ?? "";
  if (given.has("file")) return showFile(openedFiles.get(value("file")));
  if (requirementsIn(value("pick"))) return showPick(requirementsIn(value("pick")));
  if (given.has("consumer")) return showCompat(value("consumer"), value("provider"));
  if (given.has("old")) return showDiff(value("old"), value("new"));
  if (given.has("impact")) return showImpact(value("impact"));
  if (given.has("symbols")) return showSymbols(value("symbols"));
  if (given.has("symbol")) return showSymbol(value("symbol"));
  if (given.has("library")) return showLibrary(value("library"));
  if (given.has("search")) return showSearch(value("search"));
  if (given.has("package")) return (await showPackage(value("package"))) ?? showMissingPackage(value("package"));
  return text ? showText(text) : showHome();
}

function errorView(error) {
  const retry = el("button", { type: "button" }, "Try again");
  retry.addEventListener("click", render);
  const heading = el("h1", `No answer${isFiltered() && !(error instanceof Unavailable) ? " with these filters" : ""}`);
  return [heading, errorCard(error), error instanceof Unavailable ? retry : el("p", el("a", { href: "./" }, "See the indexed packages, and examples of questions"))];
}

function filterNotice() {
  const cleared = Object.fromEntries([...FILTERS, ...PAGE_KEYS, "cell"].map((name) => [name, null]));
  const clear = el("a", { href: addressWith(cleared) }, "Clear the filters");
  // A file cannot come along to a page that is loaded anew.
  clear.addEventListener("click", (event) => {
    event.preventDefault();
    visit(clear.href);
  });
  return el("p.quiet", { id: "filters" }, `Filters: ${Object.values(filters()).join(", ")}. `, clear);
}

async function render() {
  const turn = ++latest;
  const given = new URLSearchParams(location.search);
  box.value = given.get("q") ?? new URLSearchParams(location.hash.slice(1)).get("q") ?? "";
  box.rows = Math.min(8, box.value.split("\n").length + 1);
  for (const name of FILTERS) form.elements[name].value = given.get(name) ?? "";
  status.textContent = "Asking…";
  answer.replaceChildren();
  const nodes = await view(given, box.value.trim()).catch(errorView);
  if (turn !== latest) return;
  const hasLink = (location.search || location.hash) && !given.has("file");
  const copyLink = el("p", copyButton("Copy link", () => location.href), location.hash && el("span.quiet", " It holds all that was pasted."));
  const content = el("div", nodes, hasLink && copyLink);
  // A view that names its own target takes no filters.
  if (isFiltered() && !content.querySelector("#target")) content.prepend(filterNotice());
  answer.replaceChildren(content);
  status.textContent = "";
  document.title = `${answer.querySelector("h1").textContent.slice(0, 80)} · symdb`;
  answer.querySelector('[aria-pressed="true"]')?.scrollIntoView({ block: "center", inline: "center" });
  if (history.state?.scrollY) scrollTo(0, history.state.scrollY);
}

// The browser would restore it before the answer is there.
function rememberScroll() {
  if (answer.hasChildNodes()) history.replaceState({ scrollY }, "");
}

function visit(address) {
  rememberScroll();
  if (new URL(address, location).href !== location.href) history.pushState(null, "", address);
  render();
}

function chosenFilters() {
  return Object.fromEntries(FILTERS.map((name) => [name, form.elements[name].value.trim()]).filter(([, value]) => value));
}

// With an empty box the view stays, and only its filters change.
function submit() {
  const text = box.value.trim();
  const long = text.includes("\n") || text.length > LONGEST_IN_QUERY;
  const given = new URLSearchParams(text ? "" : location.search);
  for (const name of ["q", "cell", ...PAGE_KEYS, ...TARGET_KEYS, ...FILTERS]) given.delete(name);
  if (text && !long) given.set("q", text);
  for (const [name, value] of Object.entries(chosenFilters())) given.set(name, value);
  visit(`./${given.size ? "?" : ""}${given}${long ? `#${new URLSearchParams({ q: text })}` : ""}`);
}

function openFile(file) {
  if (!file) return;
  const [token] = crypto.getRandomValues(new Uint32Array(1));
  openedFiles.set(String(token), file);
  visit(`./?${new URLSearchParams({ file: token, ...chosenFilters() })}`);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
form.addEventListener("change", (event) => {
  if (FILTERS.includes(event.target.name)) submit();
});
box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  submit();
});
chooser.addEventListener("change", () => {
  openFile(chooser.files[0]);
  chooser.value = "";
});
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  if (event.dataTransfer.files.length > 1) status.textContent = "Drop one file at a time.";
  else openFile(event.dataTransfer.files[0]);
});
// A view's own forms stay on this page too.
answer.addEventListener("submit", (event) => {
  event.preventDefault();
  const fields = new FormData(event.target);
  visit(event.target.id === "target" ? addressWith(Object.fromEntries(fields)) : `./?${new URLSearchParams(fields)}`);
});
history.scrollRestoration = "manual";
addEventListener("scrollend", rememberScroll);
answer.addEventListener("click", rememberScroll);
addEventListener("popstate", render);
render();
