// What a typed or pasted text is, as far as its form tells.

const NAME = String.raw`[A-Za-z0-9][\w.-]*`;
const VERSION = String.raw`\d[\w.+!*-]*`;
const CLAUSE = String.raw`\s*(?:[<>]=?|[=!~]=|===)\s*${VERSION}`;
const REQUIREMENT = String.raw`${NAME}(?:\[[\w, -]*\])?(?:${CLAUSE}(?:\s*,${CLAUSE})*)?`;
const SPEC = String.raw`${NAME}(?:${CLAUSE}(?:,${CLAUSE})*)?`;
const CONDA_REQUIREMENT = String.raw`${NAME}(?:[<>=!][\w.*,<>=!]+)?`;
const PROMPT = String.raw`^(?:[$!%>] *|RUN +|sudo +)?`;
const PIP = new RegExp(String.raw`${PROMPT}(?:python[\d.]* -m +)?(?:(?:uv +)?pip3? +install|(?:uv|poetry|pdm) +add) +`);
const CONDA = new RegExp(String.raw`${PROMPT}(?:(?:conda|mamba|micromamba) +(?:install|create)|pixi +add) +`);
// Of those installers' options, the ones that take a value.
const TAKES_VALUE = /^(?:-[cefinprt]|--(?:channel|name|prefix|python|target|find-links|requirement|constraint|(?:extra-)?index(?:-url)?))$/;

const whole = (pattern) => new RegExp(`^${pattern}$`);

export const isName = (text) => whole(NAME).test(text);
export const nameOf = (requirement) => requirement.match(NAME)[0];
export const isPinned = (requirement) => /^[^<>!~,;]*==\s*[^*,;]+(?:;|$)/.test(requirement);

/** "torch 2.4" or "torch=2.4" as "torch==2.4". */
export function releaseIn(text) {
  const found = text.match(whole(String.raw`(${NAME})(?: *==? *| +v?)(${VERSION})`));
  return found && `${found[1]}==${found[2]}`;
}

/** "snappy 1.1.10 to 1.2.0" or "snappy==1.1.10 snappy==1.2.0" as two releases. */
export function stepIn(text) {
  const found = text.match(whole(String.raw`(${NAME})(?:==| +)(${VERSION}) +(?:(?:to|vs|->) +)?(?:\1(?:==| +))?(${VERSION})`));
  return found && [`${found[1]}==${found[2]}`, `${found[1]}==${found[3]}`];
}

/** "torchvision with torch" as two packages. */
export function pairIn(text) {
  const found = text.match(whole(`(${SPEC}) +(?:with|and|on) +(${SPEC})`)) ?? text.match(whole(`(${NAME}) +(${NAME})`));
  return found?.slice(1);
}

const wordsOf = (line) => line.replace(/(^|\s)(["'])([^"']*)\2/g, "$1$3").replace(/\s*([<>=!~]=?)\s*/g, "$1").split(/,?\s+/);

// "torch 2.4.0" is a pin, as people type it and as lists print it.
const withPins = (line) => line.replace(new RegExp(String.raw`(?<=^|\s)(${NAME}) +v?(\d+\.[\w.+!]*)(?=,?\s|$)`, "g"), "$1==$2");

/** What an installer's command names, with its `ecosystem`. Null for any other text. */
export function commandIn(text) {
  const line = text.replace(/\\\r?\n/g, " ").trim();
  const installer = [PIP, CONDA].find((pattern) => pattern.test(line));
  if (!installer || line.includes("\n")) return null;
  const words = wordsOf(line.replace(installer, "").split("&&")[0].trim());
  const named = words.filter((word, i) => !word.startsWith("-") && !TAKES_VALUE.test(words[i - 1]));
  const form = whole(installer === CONDA ? CONDA_REQUIREMENT : REQUIREMENT);
  return { ecosystem: installer === CONDA ? "conda" : "wheel", requirements: named.every((word) => form.test(word)) ? named : [] };
}

/** Those of a requirements file, or of one line such as "torch 'numpy<2'". Null for any other text. */
export function requirementsIn(text) {
  const lines = text.split("\n").map((line) => withPins(line.replace(/(^|\s)#.*/s, "").trim())).filter(Boolean);
  if (lines.length === 1 && !lines[0].includes(";")) {
    const installed = lines[0].match(/^Successfully installed (.*)/);
    const words = wordsOf(installed ? installed[1].replace(/-(\d[^\s-]*)(?=\s|$)/g, "==$1") : lines[0]);
    return words.every((word) => whole(REQUIREMENT).test(word)) ? words : null;
  }
  return lines.length > 0 && lines.every((line) => whole(String.raw`${REQUIREMENT}\s*(?:;.*)?`).test(line)) ? lines : null;
}
