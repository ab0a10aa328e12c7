// The errors in a pasted text, with their causes.
import { ask } from "./api.js";
import { el, isFiltered, libraryLink, prose, symbolLink } from "./common.js";
import { copyDiagnosis, findingCard, notesOf } from "./findings.js";
import { picture } from "./symbol.js";

const MOST_PICTURES = 3;

function heading(error, history) {
  if (error.symbol) return ["Missing ", symbolLink({ name: error.symbol, demangled: history?.demangled, symbol_version: error.symbol_version })];
  const library = error.symbol_version ?? error.library;
  if (!library) return error.message ?? "A module cannot load";
  return [error.kind === "version" || error.kind === "library" ? "Missing " : "Cannot load ", libraryLink(library)];
}

async function errorSection(error, position, reply) {
  const symbol = error.symbol_version ? `${error.symbol}@${error.symbol_version}` : error.symbol;
  const pictured = error.symbol && position < MOST_PICTURES;
  const history = pictured ? await ask("history", { symbol, os: error.os, ...(reply.arch && { arch: reply.arch }), limit: 6 }) : null;
  const [likeliest, ...others] = reply.findings.filter((finding) => finding.error === position);
  return el(
    "article",
    el("h1", heading(error, history)),
    error.consumer && el("p.quiet", "needed by ", el("code", error.consumer)),
    error.repairs.map((repair) => el("p.quiet", `Repair: ${repair}.`)),
    likeliest && findingCard(likeliest),
    others.map((finding) => el("details", el("summary", "Less likely: ", prose(finding.headline)), findingCard(finding))),
    history?.timelines.length > 0 && [el("h2", "Versions"), picture(history)],
  );
}

/** Of a text or a file. Null if it holds no error. */
export async function showDiagnosis(text) {
  const reply = await ask("explain", {}, text);
  if (!reply.errors.length) return null;
  return [
    isFiltered() && el("p.quiet", "They do not apply here: an error says itself what platform it is from."),
    await Promise.all(reply.errors.map((error, i) => errorSection(error, i, reply))),
    notesOf(reply),
    copyDiagnosis(reply),
  ];
}
