// The newest versions of some packages that load together, and why newer ones were passed over.
import { ask } from "./api.js";
import { copyButton, el, filters, joined, link, packageLink, prose, shortList } from "./common.js";
import { findingCard, notesOf } from "./findings.js";
import { nameOf } from "./reading.js";
import { askForTarget, refusedForTarget, targetForm } from "./target.js";

const releaseLink = (one) => link({ package: `${one.package}==${one.version}` }, `${one.package} ${one.version}`);

function conflictCard({ packages, findings }) {
  const headlines = { 0: "The requirements cannot be met.", 1: `No indexed release of ${packages[0]} loads here.` };
  const headline = headlines[packages.length] ?? `No set of indexed releases loads: ${packages.join(" and ")} cannot meet.`;
  return el("div.card.fails", { id: "verdict" }, el("b", headline), el("ul", findings.map((finding) => el("li", prose(finding.summary)))));
}

function pinsCard({ pins, findings, error }) {
  const text = pins.map((pin) => `${pin.package}==${pin.version}\n`).join("");
  let [state, verdict] = ["loads", "These are the newest indexed releases that load together. They were checked against the binaries, and not run."];
  if (error) [state, verdict] = ["unknown", "Not all of the packages could be checked: see below."];
  if (findings.length) [state, verdict] = ["unknown", "These load once the system has what is missing."];
  return el(`div.card.${state}`, { id: "verdict" }, el("b", verdict), text && [el("pre", text), copyButton("Copy pins", () => text)]);
}

export async function showPick(requirements, ecosystem = filters().ecosystem) {
  const title = ["Versions of ", joined([...new Set(requirements.map(nameOf))].map(packageLink))];
  const named = requirements.map((text) => ["requirement", text]);
  if (ecosystem) named.push(["ecosystem", ecosystem]);
  let reply;
  try {
    reply = await askForTarget((target) => ask("pick", [...named, ...Object.entries(target)]));
  } catch (error) {
    return refusedForTarget(title, error);
  }
  const passedOver = reply.rejected.map((one) => [releaseLink(one), ": ", prose(one.finding.summary)]);
  return [
    el("h1", title),
    targetForm(reply),
    reply.conflict ? conflictCard(reply.conflict) : pinsCard(reply),
    reply.findings.map(findingCard),
    passedOver.length > 0 && [el("h2", "Passed over"), shortList(passedOver, 6)],
    notesOf(reply),
  ];
}
