// Routing. The address holds the whole state, so that it can be pasted into a bug report. A long
// text goes after the "#", which a browser sends to no server's log.
import { FILTERS, el } from "./common.js";
import { showDiagnosis } from "./diagnosis.js";
import { showCompat, showHome, showPackage } from "./packages.js";
import { showLibrary, showName, showSearch } from "./symbol.js";

const form = document.getElementById("ask");
const box = document.getElementById("box");
const answer = document.getElementById("answer");
const status = document.getElementById("status");
const LONGEST_IN_QUERY = 2000;
let latest = 0;

async function showText(text) {
  const lines = text.includes("\n");
  const diagnosis = /\s/.test(text) && (await showDiagnosis(text, lines));
  const asPackage = () => /^[\w.-]+(==\S+)?$/.test(text) && showPackage(text, "");
  return diagnosis || (await asPackage()) || (await showName(text)) || showSearch(text, "");
}

async function view(given, text) {
  const after = given.get("after") ?? "";
  if (given.has("consumer")) return showCompat(given.get("consumer"), given.get("provider") ?? "");
  if (given.has("library")) return showLibrary(given.get("library"), after);
  if (given.has("search")) return showSearch(given.get("search"), after);
  if (given.has("package")) return (await showPackage(given.get("package"), after)) ?? [el("h1", "That package is not indexed")];
  return text ? showText(text) : showHome(after);
}

function copyButton() {
  const button = el("button", { type: "button" }, "Copy link");
  button.addEventListener("click", async () => {
    const copied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
    status.textContent = copied ? "Copied. The link holds all that was typed or pasted." : location.href;
  });
  return el("p", button);
}

async function render() {
  const turn = ++latest;
  const given = new URLSearchParams(location.search);
  box.value = given.get("q") ?? new URLSearchParams(location.hash.slice(1)).get("q") ?? "";
  box.rows = Math.min(8, box.value.split("\n").length + 1);
  for (const name of FILTERS) form.elements[name].value = given.get(name) ?? "";
  status.textContent = "Asking…";
  const nodes = await view(given, box.value.trim()).catch((error) => [el("p.card.fails", { role: "alert" }, error.message)]);
  if (turn !== latest) return;
  answer.replaceChildren(...nodes.filter(Boolean), ...(location.search || location.hash ? [copyButton()] : []));
  status.textContent = "";
  document.title = `${answer.querySelector("h1")?.textContent.slice(0, 80) ?? "Error"} · symdb`;
}

function go(keepView) {
  const given = new URLSearchParams(keepView ? location.search : "");
  const text = box.value.trim();
  const long = text.includes("\n") || text.length > LONGEST_IN_QUERY;
  for (const name of ["q", "after", ...FILTERS]) given.delete(name);
  if (text && !long) given.set("q", text);
  for (const name of FILTERS) if (form.elements[name].value) given.set(name, form.elements[name].value);
  const query = given.toString();
  history.pushState(null, "", `./${query && "?"}${query}${long ? `#${new URLSearchParams({ q: text })}` : ""}`);
  render();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  go(!box.value.trim());
});
form.addEventListener("change", (event) => event.target !== box && go(!box.value.trim()));
box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});
addEventListener("popstate", render);
render();
