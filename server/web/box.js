// The view for whatever is in the box. Each kind is tried in turn, and passes if the text is not for it.
import { Refused, ask } from "./api.js";
import { el } from "./common.js";
import { showCompat } from "./compat.js";
import { showDiagnosis } from "./diagnosis.js";
import { showDiff } from "./diff.js";
import { showDocument } from "./files.js";
import { showLibrary } from "./library.js";
import { showMissingPackage, showPackage } from "./packages.js";
import { showPick } from "./pick.js";
import { commandIn, isName, isPinned, nameOf, pairIn, releaseIn, requirementsIn, stepIn } from "./reading.js";
import { showSearch } from "./search.js";
import { showSymbol } from "./symbol.js";

const PASTED = "The pasted text";

const isIndexed = async (requirement) => (await ask("list", { all: true, package: nameOf(requirement), limit: 1 })).total > 0;

// People name the two in either order.
async function showPair([first, second]) {
  if (!(await isIndexed(first)) || !(await isIndexed(second))) return null;
  return showCompat(first, second).catch((error) => {
    if (!(error instanceof Refused)) throw error;
    return showCompat(second, first);
  });
}

// Several pins of wheels leave nothing to pick.
function showPinsOrPick(requirements, ecosystem) {
  const arePins = ecosystem !== "conda" && requirements.length > 1 && requirements.every(isPinned);
  return arePins ? showDocument(PASTED, requirements.join("\n")) : showPick(requirements, ecosystem);
}

// "unsigned int" has the form of two requirements, so bare words count only if one is a package.
async function showRequirements(requirements) {
  if (requirements.every(isName) && !(await Promise.all(requirements.map(isIndexed))).includes(true)) return null;
  return showPinsOrPick(requirements);
}

async function showPackages(text) {
  const [release, step, pair, requirements] = [releaseIn, stepIn, pairIn, requirementsIn].map((read) => read(text));
  if (release) return (await showPackage(release)) ?? showMissingPackage(release);
  if (step) return showDiff(...step);
  if (isName(text)) return showPackage(text);
  const bare = requirements?.filter((word) => !pair || pair.includes(word));
  return (pair && (await showPair(pair))) || (bare?.length > 0 && showRequirements(bare));
}

function showCommand({ ecosystem, requirements }) {
  if (!requirements.length) throw new Refused("the command names no package by itself. If it reads a file, open or paste that file");
  return showPinsOrPick(requirements, ecosystem);
}

const showOtherError = () => [
  el("h1", "No error of a loader was found in this text"),
  el("p", "symdb explains errors about compiled code: a symbol, a library or a version that is missing. A package that is not installed is none of those."),
];

export async function showText(text) {
  if (/^https?:\/\/\S+$/.test(text)) throw new Refused("the page opens no address: type the package's name and version, or paste the error");
  const command = commandIn(text);
  if (command) return showCommand(command);
  if (text.includes("\n")) return showDocument(PASTED, text);
  return (
    (await showPackages(text)) ||
    (/\s/.test(text) && (await showDiagnosis(text))) ||
    (/^[\w.]*Error: /.test(text) && showOtherError()) ||
    (await showSymbol(text, { onlyIfKnown: true })) ||
    (await showLibrary(text.replace(/[:,;]$/, ""), { onlyIfKnown: true })) ||
    showSearch(text)
  );
}
