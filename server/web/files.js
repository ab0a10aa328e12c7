// A file that was chosen or dropped: a saved report, a lock file or a log.
import { ask } from "./api.js";
import { counted, el, filters, inAddress, viewForm } from "./common.js";
import { showDiagnosis } from "./diagnosis.js";
import { copyDiagnosis, findingCard, notesOf } from "./findings.js";

const LARGEST_FILE = 16 << 20;
const LARGEST_LOG = 1 << 20;

function verdict({ findings, environment, unchecked, error }) {
  const unseen = unchecked.filter((item) => item.kind === "not-indexed" || item.kind === "no-wheel").length;
  const rest = unseen ? " Some packages could not be checked: see below." : "";
  const card = (state, text) => el(`p.card.${state}`, { id: "verdict" }, el("b", text), rest);
  if (findings.length) return card("fails", `${counted(findings.length, "problem")}.`);
  if (!environment.checked) return card("unknown", "Nothing was checked.");
  if (error) return card("unknown", `No verdict, though the ${counted(environment.checked, "file")} that could be checked will load.`);
  return card(unseen ? "unknown" : "loads", `No problems in the ${counted(environment.checked, "file")} that could be checked.`);
}

function environmentView(file, reply, targetForm) {
  return [
    el("h1", file.name),
    el("p.quiet", `For Python ${reply.python}, ${reply.arch}, ${reply.environment.libc}.`),
    targetForm,
    verdict(reply),
    reply.findings.map(findingCard),
    notesOf(reply),
    copyDiagnosis(reply),
  ];
}

async function showLock(file) {
  const { python, arch } = filters();
  const glibc = inAddress("glibc");
  const target = Object.entries({ python, arch, glibc }).filter(([, value]) => value);
  const field = el("input", { name: "glibc", size: 5, value: glibc ?? "", placeholder: "2.28" });
  const targetForm = viewForm({ file: file.name }, el("label", "Check for glibc ", field), el("button", "Check"), el("span.quiet", "Python and Processor above apply too."));
  const reply = await ask("check", target, file).catch((error) => {
    error.message = error.message.replace("pass --python X.Y", "fill in the field Python above");
    throw error;
  });
  return environmentView(file, reply, targetForm);
}

// Files get renamed, so their content decides.
export async function showFile(file) {
  if (!file) return [el("h1", "Open the file again"), el("p", "A link does not hold the file.")];
  const start = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const startsWith = (first, second) => start[0] === first && start[1] === second;
  if (startsWith(0x50, 0x4b) || startsWith(0x7f, 0x45)) throw new Error(`${file.name} is an archive or a library: \`symdb check\` reads those on the command line.`);
  if (file.size > LARGEST_FILE) throw new Error(`${file.name} is larger than the limit of 16 MiB.`);
  const isReport = startsWith(0x1f, 0x8b) || (await file.slice(0, 12).text()) === "symdb-report";
  if (isReport) return environmentView(file, await ask("doctor", {}, file));
  return (file.size <= LARGEST_LOG && (await showDiagnosis(file, false))) || showLock(file);
}
