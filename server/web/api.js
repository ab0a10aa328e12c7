// Questions to the server, and their pages.
import { addressWith, counted, el, filters, inAddress } from "./common.js";

const PATIENCE_MS = 15000;

/** The question was not answered, and asking again may help. */
export class Unavailable extends Error {}
/** The question cannot be answered as it is put. */
export class Refused extends Error {}

export async function ask(command, parameters, body) {
  const address = `api/v1/${command}?${new URLSearchParams(parameters)}`;
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
  const response = await fetch(address, { signal: patience.signal, ...(body && { method: "POST", body }) }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  clearTimeout(timer);
  if (response?.ok && reply?.schema) return reply;
  if (patience.signal.aborted) throw new Unavailable(`the server gave no answer in ${PATIENCE_MS / 1000} seconds`);
  if (!response) throw new Unavailable("the server cannot be reached");
  if (!reply?.error?.message) throw new Unavailable(`the server gave no answer from symdb (HTTP ${response.status})`);
  const { message } = reply.error;
  if (message.includes("the time limit")) throw new Unavailable("the server ran out of time for this question. It may be busy, or a filter may narrow the question");
  throw response.status >= 500 ? new Unavailable(message) : new Refused(message);
}

export const askFiltered = (command, parameters) => ask(command, { ...parameters, ...filters() });

/** The parameters that say which page of a list is shown. */
export const PAGE_KEYS = ["after", "after-row", "needed-after", "needed-after-row"];

/**
 * The page of a list that the address's parameter `key` names, with `pager`, its links. These name
 * `view`, since a cursor is of no use to the other views that a typed text is tried with.
 */
export async function askPage(command, parameters, view, key = "after") {
  const after = inAddress(key) ?? "";
  const reply = await askFiltered(command, { ...parameters, after });
  // A reply's total counts from its cursor on.
  const before = Number(inAddress(`${key}-row`)) || 0;
  const count = (reply.matches ?? reply.symbols ?? reply.artifacts).length;
  const list = JSON.stringify([command, parameters, filters()]);
  const to = ([cursor, row], label) => el("a", { href: addressWith({ ...view, [key]: cursor || null, [`${key}-row`]: row || null }) }, label);
  // Cursors lead only forwards, so the tab remembers which page came before which.
  if (reply.next) sessionStorage.setItem(list + reply.next, JSON.stringify([after, before]));
  const previous = JSON.parse(sessionStorage.getItem(list + after));
  const links = [after && to(previous ?? [], previous ? "Previous" : "First page"), reply.next && to([reply.next, before + count], "Next page")];
  const place = el("span.quiet", `${(before + 1).toLocaleString("en")} to ${(before + count).toLocaleString("en")}`);
  return { ...reply, total: before + reply.total, pager: links.some(Boolean) && el("nav.row", { "aria-label": "Pages" }, place, links) };
}

export const totalOf = (reply, noun) => `${reply.total_exact ? "" : "at least "}${counted(reply.total, noun)}`;
