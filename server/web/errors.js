// The server's messages are the command line's. Here they are put in the page's terms.
import { el, prose } from "./common.js";

const FIELDS = { os: "the system", arch: "the processor", ecosystem: "the source", python: "Python", glibc: "glibc" };

/** Names a field for its flag, and leaves out advice that takes a terminal. */
export function forPage(message) {
  const named = message.replace(/(?<=^|\s)--(os|arch|ecosystem|python|glibc)\b/g, (_, flag) => FIELDS[flag]);
  const [first, ...rest] = named.split(/(?=[;:] )/);
  const needsTerminal = (clause) => /(?:^|[\s`])--[a-z]|`symdb /.test(clause);
  return [first, ...rest.filter((clause) => !needsTerminal(clause))].join("");
}

export function errorCard(error) {
  const message = forPage(error.message).replace(/\.?$/, ".");
  // A package's name keeps its case.
  const sentence = message.replace(/^(?:the|no|nothing|a) /, (word) => word[0].toUpperCase() + word.slice(1));
  return el("p.card.fails", { role: "alert" }, prose(sentence));
}
