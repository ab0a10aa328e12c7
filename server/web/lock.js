// Whether a lock, a list of pins or the environment of a saved report will load.
import { ask } from "./api.js";
import { counted, el, link } from "./common.js";
import { copyDiagnosis, findingCard, notesOf } from "./findings.js";
import { askForTarget, targetForm } from "./target.js";

function verdict({ findings, environment, unchecked, error }) {
  const unseen = unchecked.filter((item) => item.kind === "not-indexed" || item.kind === "no-wheel").length;
  const rest = unseen ? " Some packages could not be checked: see below." : "";
  const card = (state, text) => el(`p.card.${state}`, { id: "verdict" }, el("b", text), rest);
  if (findings.length) return card("fails", `${counted(findings.length, "problem")}.`);
  if (!environment.checked) return card("unknown", "Nothing was checked.");
  if (error) return card("unknown", `No verdict, though the ${counted(environment.checked, "file")} that could be checked will load.`);
  return card(unseen ? "unknown" : "loads", `No problems in the ${counted(environment.checked, "file")} that could be checked.`);
}

function pickLink({ findings }) {
  const names = new Set(findings.flatMap((finding) => [finding.consumer_package?.name, finding.provider_package?.name]).filter(Boolean));
  return names.size > 1 && el("p", link({ pick: [...names].join(" ") }, `Pick versions of ${[...names].join(", ")} that go together`));
}

const findingsOf = (reply) => [verdict(reply), reply.findings.map(findingCard), pickLink(reply), notesOf(reply), copyDiagnosis(reply)];

export async function showReport(file) {
  const reply = await ask("doctor", {}, file);
  return [el("h1", file.name), el("p.quiet", { id: "target" }, `For Python ${reply.python}, ${reply.arch}, ${reply.environment.libc}.`), findingsOf(reply)];
}

/** Of a text or a file. */
export async function showLock(title, content) {
  const reply = await askForTarget((target) => ask("check", target, content));
  return [el("h1", title), targetForm(reply), findingsOf(reply)];
}
