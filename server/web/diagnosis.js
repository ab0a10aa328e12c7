// The errors in a pasted text, with their causes.
import { ask, el, link } from "./common.js";
import { picture } from "./symbol.js";

const MOST_PICTURES = 3;

function findingCard(finding) {
  const sure = finding.confidence === "unknown" ? "possible" : finding.confidence;
  return el(
    "section.card",
    el("h3", finding.cause, " ", finding.cause !== "unknown" && el("span.chip", sure)),
    el("p", finding.summary),
    el("ul.quiet", finding.evidence.map((line) => el("li", line))),
    finding.fixes.map((fix) => [el("p", el("b", "Fix: "), fix.summary), fix.command && el("pre", fix.command)]),
  );
}

async function errorSection(error, position, findings) {
  const what = error.symbol ?? error.symbol_version ?? error.library;
  const pictured = error.symbol && position < MOST_PICTURES;
  const history = pictured && (await ask("history", { symbol: error.symbol, os: error.os, limit: 6 }));
  return el(
    "article",
    el("h1", error.kind === "refusal" || error.kind === "unnamed" ? "Cannot load " : "Missing ", link({ q: what }, el("code", history?.demangled ?? what))),
    error.consumer && el("p.quiet", "needed by ", el("code", error.consumer)),
    error.repairs.map((repair) => el("p.quiet", `Repair: ${repair}.`)),
    findings.filter((finding) => finding.error === position).map(findingCard),
    history && history.timelines.length > 0 && [el("h2", "Versions"), picture(history)],
  );
}

/** Null if the text holds no error, unless `always`. */
export async function showDiagnosis(text, always) {
  const reply = await ask("explain", {}, text);
  if (!reply.errors.length && !always) return null;
  const sections = await Promise.all(reply.errors.map((error, i) => errorSection(error, i, reply.findings)));
  const notes = reply.notes.map((note) => el("div", el("p", note.summary), el("ul", note.details.map((line) => el("li", line)))));
  return [...sections, ...notes];
}
