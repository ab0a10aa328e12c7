// The empty page: what symdb is for, examples to press, and the indexed packages.
import { askFiltered } from "./api.js";
import { counted, el, link, packageLink, withFilters } from "./common.js";

const MOST_LISTED_BUILDS = 3000;
const ERROR = "ImportError: torchtext/lib/libtorchtext.so: undefined symbol: _ZN5torch3jit17parseSchemaOrNameERKSs";

// Each is shown only if the index has the packages that it is about.
const EXAMPLES = [
  { needs: ["torch"], view: { q: ERROR }, label: "Why does this import fail?", shown: ERROR },
  { needs: ["torch"], view: { q: "torch::jit::parseSchemaOrName" }, label: "Which versions export a function?", shown: "torch::jit::parseSchemaOrName" },
  { needs: ["libstdcxx-ng"], view: { library: "GLIBCXX_3.4.30" }, label: "Who provides a version, and who needs it?", shown: "GLIBCXX_3.4.30" },
  { needs: ["torchvision", "torch"], view: { consumer: "torchvision", provider: "torch" }, label: "Which builds load together?", shown: "torchvision with torch" },
  { needs: ["torchcodec", "xformers", "torch"], view: { q: "torch xformers torchcodec" }, label: "Which versions should I install?", shown: "torch xformers torchcodec" },
  { needs: ["snappy==1.1.10", "snappy==1.2.2"], view: { old: "snappy==1.1.10", new: "snappy==1.2.2" }, label: "What did a release change?", shown: "snappy 1.1.10 to 1.2.2" },
  { needs: ["torch==2.4.0"], view: { impact: "torch==2.4.0" }, label: "Who breaks with a release?", shown: "torch 2.4.0" },
];

async function indexedExamples() {
  const isIndexed = async (spec) => (await askFiltered("list", { all: true, package: spec, limit: 1 })).total > 0;
  const known = await Promise.all(EXAMPLES.map((example) => Promise.all(example.needs.map(isIndexed))));
  return EXAMPLES.filter((_, i) => known[i].every(Boolean));
}

async function examplesFrom(artifacts) {
  const artifact = artifacts.findLast((one) => one.binary_count > 0);
  if (!artifact) return [];
  const [symbol] = (await askFiltered("symbols", { package: artifact.sha256, limit: 1 })).matches;
  return [
    symbol && { view: { symbol: symbol.name }, label: "Which versions export a symbol?", shown: symbol.name },
    { view: { package: artifact.package }, label: "What is in a package, and what did a release change?", shown: artifact.package },
  ].filter(Boolean);
}

// A page of the list is a thousand builds, which are of a few packages.
async function firstArtifacts() {
  const artifacts = [];
  let reply = { next: "" };
  while (reply.next !== null && artifacts.length < MOST_LISTED_BUILDS) {
    reply = await askFiltered("list", { all: true, limit: 1000, after: reply.next });
    artifacts.push(...reply.artifacts);
  }
  return { ...reply, artifacts };
}

export async function showHome() {
  const [reply, known] = await Promise.all([firstArtifacts(), indexedExamples()]);
  const examples = known.length ? known : await examplesFrom(reply.artifacts);
  const names = [...new Set(reply.artifacts.map((artifact) => artifact.package))];
  return [
    el("h1", "Find out why a Python import fails"),
    el("p", "Paste an ", el("code", "ImportError"), " about an undefined symbol or a missing library. symdb reads the binaries of wheels and conda packages, and names the versions that have what is missing. Paste pins or drop a lock file to check them before you install, or name packages to get versions that go together."),
    el("ul.examples", examples.map((example) => el("li.card", link(example.view, example.label), el("div.quiet", el("code", example.shown))))),
    el("h2", `The index has ${counted(reply.searched.artifacts, "artifact")} of ${counted(reply.searched.packages, "package")}`),
    names.length === 0 && el("p", `There are none${withFilters()}.`),
    el("ul.versions", names.map((name) => el("li.chip", packageLink(name)))),
    reply.next && el("p.quiet", "These are the first. Type a package's name to find any other."),
  ];
}
