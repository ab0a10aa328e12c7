// A file that was chosen or dropped, or a pasted text of several lines: a saved report, a lock,
// requirements or a log.
import { Refused } from "./api.js";
import { el } from "./common.js";
import { showDiagnosis } from "./diagnosis.js";
import { showLock, showReport } from "./lock.js";
import { showPick } from "./pick.js";
import { isPinned, requirementsIn } from "./reading.js";
import { refusedForTarget } from "./target.js";

const LARGEST_FILE = 16 << 20;
const LARGEST_LOG = 1 << 20;
const MOST_PICKED = 200;

/** A lock comes first, since its comments may quote an error, and no log is a lock. */
export async function showDocument(title, content) {
  const file = new Blob([content]);
  const text = file.size <= LARGEST_LOG ? await file.text() : "";
  const requirements = requirementsIn(text);
  if (requirements?.length <= MOST_PICKED && !requirements.every(isPinned)) return showPick(requirements);
  // A proper list goes as it is, since its comments may say which Python it is for.
  const isReworded = requirements?.some((one) => !text.includes(one)) || (requirements?.length > 1 && !text.trim().includes("\n"));
  try {
    return await showLock(title, isReworded ? requirements.join("\n") : content);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    const mayBeLog = !requirements && file.size <= LARGEST_LOG;
    const diagnosis = mayBeLog && (await showDiagnosis(content));
    return diagnosis || [refusedForTarget(title, error), mayBeLog && el("p", "No error of a loader was found in this text either.")];
  }
}

// Files get renamed, so their content decides.
export async function showFile(file) {
  if (!file) return [el("h1", "Open the file again"), el("p", "A link does not hold the file.")];
  const start = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const startsWith = (first, second) => start[0] === first && start[1] === second;
  if (startsWith(0x50, 0x4b) || startsWith(0x7f, 0x45)) throw new Refused(`${file.name} is an archive or a library, which only \`symdb check\` on the command line reads`);
  if (file.size === 0) throw new Refused(`${file.name} is empty`);
  if (file.size > LARGEST_FILE) throw new Refused(`${file.name} is larger than the limit of 16 MiB`);
  const isReport = startsWith(0x1f, 0x8b) || (await file.slice(0, 12).text()) === "symdb-report";
  return isReport ? showReport(file) : showDocument(file.name, file);
}
