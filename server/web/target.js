// The machine that pins are checked or picked for. It is no filter: it stays with one view.
import { Refused } from "./api.js";
import { el, filters, inAddress } from "./common.js";
import { errorCard } from "./errors.js";

const ASSUMED_PYTHON = "3.11";
const FIELDS = { python: "for-python", os: "for-os", arch: "for-arch", glibc: "glibc" };
const SYSTEMS = { linux: "Linux", macos: "macOS", windows: "Windows" };
export const TARGET_KEYS = Object.values(FIELDS);

function chosenTarget() {
  const values = Object.entries(FIELDS).map(([name, key]) => [name, inAddress(key) ?? filters()[name]]);
  const target = Object.fromEntries(values.filter(([, value]) => value));
  if ((target.os ?? "linux") !== "linux") delete target.glibc;
  return target;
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
  const shown = { ...chosenTarget(), ...(reply && { python: reply.python, os: reply.os, arch: reply.arch }) };
  const field = (name, placeholder) => el("input", { name: FIELDS[name], size: 5, inputmode: "decimal", value: shown[name] ?? "", placeholder });
  const arch = el("select", { name: FIELDS.arch }, ["x86_64", "aarch64"].map((name) => el("option", name)));
  arch.value = shown.arch ?? "x86_64";
  const os = el("select", { name: FIELDS.os }, Object.entries(SYSTEMS).map(([value, label]) => el("option", { value }, label)));
  os.value = shown.os ?? "linux";
  // Most Macs have Apple's processors, and most PCs do not.
  os.addEventListener("change", () => (arch.value = os.value === "macos" ? "aarch64" : "x86_64"));
  return [
    el(
      "form.row",
      { id: "target" },
      el("label", "For ", os),
      el("label", "with Python ", field("python", ASSUMED_PYTHON)),
      el("label", "on ", arch),
      os.value === "linux" && el("label", "and glibc ", field("glibc", "newest")),
      el("button", "Apply"),
    ),
    reply?.assumed && el("p.quiet", `Nothing says which Python this is for, so ${reply.python} is assumed.`),
  ];
}

/** The view of a question that was refused, with the fields in which to mend it. */
export function refusedForTarget(title, error) {
  if (!(error instanceof Refused)) throw error;
  return [el("h1", title), targetForm(), errorCard(error)];
}
