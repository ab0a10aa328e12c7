// Findings, in the terminal's order: packages first, then the fix, then files and symbols.
import { copyButton, el, prose, shortList, symbolLink } from "./common.js";
import { forPage } from "./errors.js";

function verdictOf({ cause, confidence }) {
  if (cause === "unknown") return "cause not found";
  return `${cause}, ${confidence === "unknown" ? "possible" : confidence}`;
}

// Sentences about a fix, after its summary and its command.
function remarksOf(fix) {
  const lasting = fix.persist ?? fix.requirements.join(" and ");
  const others = fix.conflicts.length > 2 ? ` and ${fix.conflicts.length - 2} more` : "";
  return [
    fix.tested ?? (fix.command && "Not tested."),
    fix.conflicts.length > 0 && `This goes against a declared requirement: ${fix.conflicts.slice(0, 2).join(", ")}${others}.`,
    lasting && lasting !== fix.command && `To keep it so, record \`${lasting}\`.`,
  ].filter(Boolean);
}

function reasonsOf(finding) {
  const tried = finding.fixes.some((fix) => fix.verified) ? [] : finding.tried;
  return [
    ...(finding.summary === finding.headline ? [] : [finding.summary]),
    ...finding.evidence,
    ...tried.map((one) => `tried ${one.package.name} ${one.package.version}: ${one.summary}`),
  ];
}

function fixRow(fix, position) {
  const command = fix.command && [el("pre", fix.command), copyButton("Copy command", () => fix.command)];
  return [el("dt", position ? "Or" : "Fix"), el("dd", prose(fix.summary), command, remarksOf(fix).map((text) => el("p.quiet", prose(text))))];
}

export function findingCard(finding) {
  const row = (label, items, most) => items.length > 0 && [el("dt", label), el("dd", shortList(items, most))];
  return el(
    "section.card.finding",
    el("h3", prose(finding.headline), " ", el("span.chip.quiet", verdictOf(finding))),
    el(
      "dl",
      finding.fixes.map(fixRow),
      row("Why", reasonsOf(finding).map(prose), 8),
      row("Breaks", finding.affected.map((path) => el("code", path)), 2),
      (finding.error === null || finding.symbols.length > 1) && row("Missing", finding.symbols.map((name) => symbolLink({ name })), 2),
    ),
  );
}

const uncheckedOf = (reply) => [...new Set(reply.unchecked.map((item) => forPage(item.summary)))];

export function notesOf(reply) {
  const unchecked = uncheckedOf(reply);
  return [
    reply.notes?.map((note) => el("div", el("p", prose(note.summary)), shortList(note.details.map(prose), 4))),
    unchecked.length > 0 && [el("h2", "Not checked"), shortList(unchecked.map(prose), 6)],
  ];
}

function findingText(finding) {
  const fixes = finding.fixes.flatMap((fix, i) => [`  ${i ? "Or " : "Fix"}  ${fix.summary}`, fix.command && `         ${fix.command}`, ...remarksOf(fix).map((text) => `       ${text}`)]);
  const reasons = reasonsOf(finding).map((text, i) => `  ${i ? "   " : "Why"}  ${text}`);
  return [`${finding.headline} [${verdictOf(finding)}]`, ...fixes, ...reasons].filter(Boolean).join("\n");
}

/** Copies the whole diagnosis as plain text, for a bug report. */
export function copyDiagnosis(reply) {
  const parts = [...reply.findings.map(findingText), ...reply.notes.map((note) => `note: ${note.summary}`), ...uncheckedOf(reply).map((text) => `Not checked: ${text}`)];
  return parts.length > 0 && el("p", copyButton("Copy diagnosis", () => `${parts.join("\n\n")}\n`));
}
