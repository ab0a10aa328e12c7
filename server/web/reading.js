// What a typed or pasted text is, as far as its form tells.

const NAME = String.raw`[A-Za-z0-9][\w.-]*`;
const VERSION = String.raw`\d[\w.+!*-]*`;
const CLAUSE = String.raw`\s*(?:[<>]=?|[=!~]=|===)\s*${VERSION}`;
const REQUIREMENT = String.raw`${NAME}(?:\[[\w, -]*\])?(?:${CLAUSE}(?:\s*,${CLAUSE})*)?`;
const SPEC = String.raw`${NAME}(?:${CLAUSE}(?:,${CLAUSE})*)?`;
const INSTALLING = /^(?:\$ +)?(?:python3? -m )?(?:uv )?(?:pip3? install|add) +(?:(?:-U|--upgrade) +)?/;

const whole = (pattern) => new RegExp(`^${pattern}$`);

export const isName = (text) => whole(NAME).test(text);
export const nameOf = (requirement) => requirement.match(NAME)[0];
export const isPinned = (requirement) => /^[^<>!~,;]*==\s*[^*,;]+(?:;|$)/.test(requirement);

/** "torch 2.4" or "torch=2.4" as "torch==2.4". */
export function releaseIn(text) {
  const found = text.match(whole(String.raw`(${NAME})(?: *==? *| +v?)(${VERSION})`));
  return found && `${found[1]}==${found[2]}`;
}

/** "snappy 1.1.10 to 1.2.0" as two releases. */
export function stepIn(text) {
  const found = text.match(whole(String.raw`(${NAME})(?:==| +)(${VERSION}) +(?:to|vs|->) +(${VERSION})`));
  return found && [`${found[1]}==${found[2]}`, `${found[1]}==${found[3]}`];
}

/** "torchvision with torch" as two packages. */
export function pairIn(text) {
  const found = text.match(whole(`(${SPEC}) +(?:with|and|on) +(${SPEC})`)) ?? text.match(whole(`(${NAME}) +(${NAME})`));
  return found?.slice(1);
}

/** Those of a requirements file, or of one line such as "pip install torch 'numpy<2'". Null for any other text. */
export function requirementsIn(text) {
  const lines = text.split("\n").map((line) => line.replace(/(^|\s)#.*/s, "").trim()).filter(Boolean);
  if (lines.length === 1 && !lines[0].includes(";")) {
    const words = lines[0].replace(INSTALLING, "").replace(/(^|\s)(["'])([^"']*)\2/g, "$1$3").replace(/\s*([<>=!~]=?)\s*/g, "$1").split(/,?\s+/);
    return words.every((word) => whole(REQUIREMENT).test(word)) ? words : null;
  }
  return lines.length > 0 && lines.every((line) => whole(String.raw`${REQUIREMENT}\s*(?:;.*)?`).test(line)) ? lines : null;
}
