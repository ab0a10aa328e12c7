// Questions to the server, and their pages.
import { addressWith, counted, el, filters, inAddress } from "./common.js";

/** The question was not answered, and asking again may help. */
export class Unavailable extends Error {}

export async function ask(command, parameters, body) {
  const address = `api/v1/${command}?${new URLSearchParams(parameters)}`;
  const response = await fetch(address, body && { method: "POST", body }).catch(() => {
    throw new Unavailable("The server cannot be reached.");
  });
  const reply = await response.json().catch(() => null);
  if (response.ok && reply?.schema) return reply;
  if (!reply?.error?.message) throw new Unavailable(`The server gave no answer from symdb (HTTP ${response.status}).`);
  const message = `${reply.error.message}.`;
  throw response.status >= 500 ? new Unavailable(message) : new Error(message);
}

export const askFiltered = (command, parameters) => ask(command, { ...parameters, ...filters() });

/**
 * The page of a list that the address's parameter `key` names, with `pager`, its links.
 * A reply's total counts from its cursor on, so the whole list's total comes from the first page.
 */
export async function askPage(command, parameters, key = "after") {
  const after = inAddress(key) ?? "";
  const first = await askFiltered(command, { ...parameters, after: "" });
  const reply = after ? await askFiltered(command, { ...parameters, after }) : first;
  const list = JSON.stringify([command, parameters, filters()]);
  return { ...reply, total: first.total, total_exact: first.total_exact, pager: pager(list, key, after, reply.next) };
}

// Cursors lead only forwards, so the tab remembers which page came before which.
function pager(list, key, after, next) {
  if (next) sessionStorage.setItem(list + next, after);
  const before = sessionStorage.getItem(list + after);
  const to = (cursor, label) => el("a", { href: addressWith({ [key]: cursor || null }) }, label);
  const links = [after && to(before, before === null ? "First page" : "Previous"), next && to(next, "Next page")];
  return links.some(Boolean) && el("nav.row", { "aria-label": "Pages" }, links);
}

export const totalOf = (reply, noun) => `${reply.total_exact ? "" : "at least "}${counted(reply.total, noun)}`;
