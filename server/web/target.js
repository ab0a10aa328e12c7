// The machine that pins are checked or picked for. It is no filter: it stays with one view.
import { Refused } from "./api.js";
import { el, filters, inAddress } from "./common.js";
import { errorCard } from "./errors.js";

const ASSUMED_PYTHON = "3.11";
const FIELDS = { python: "for-python", arch: "for-arch", glibc: "glibc" };
export const TARGET_KEYS = Object.values(FIELDS);

function chosenTarget() {
  const values = Object.entries(FIELDS).map(([name, key]) => [name, inAddress(key) ?? filters()[name]]);
  return Object.fromEntries(values.filter(([, value]) => value));
}

/** `question` takes the target's parameters. The reply gains `assumed`, if nothing said which Python. */
export async function askForTarget(question) {
  const target = chosenTarget();
  try {
    return await question(target);
  } catch (error) {
    if (target.python || !error.message.includes("pass --python")) throw error;
    return { ...(await question({ ...target, python: ASSUMED_PYTHON })), assumed: true };
  }
}

/** Without a reply, it shows what was asked for. */
export function targetForm(reply) {
  const shown = { ...chosenTarget(), ...(reply && { python: reply.python, arch: reply.arch }) };
  const field = (name, placeholder) => el("input", { name: FIELDS[name], size: 5, inputmode: "decimal", value: shown[name] ?? "", placeholder });
  const arch = el("select", { name: FIELDS.arch }, ["x86_64", "aarch64"].map((name) => el("option", name)));
  arch.value = shown.arch ?? "x86_64";
  const { os = "linux" } = filters();
  return [
    el(
      "form.row",
      { id: "target" },
      el("label", "For Linux with Python ", field("python", ASSUMED_PYTHON)),
      el("label", "on ", arch),
      el("label", "and glibc ", field("glibc", "newest")),
      el("button", "Apply"),
    ),
    reply?.assumed && el("p.quiet", `Nothing says which Python this is for, so ${reply.python} is assumed.`),
    os !== "linux" && el("p.card.unknown", `This answer is for Linux. symdb cannot judge packages for ${os}.`),
  ];
}

/** The view of a question that was refused, with the fields in which to mend it. */
export function refusedForTarget(title, error) {
  if (!(error instanceof Refused)) throw error;
  return [el("h1", title), targetForm(), errorCard(error)];
}
