// What uv, Poetry, PDM and pixi have to be told to change a project's requirements.
//
// Each has an `add`, which changes one list of the manifest and then locks. So it needs the options
// that name that list, and it fails while another list still has the old range. uv can put the
// locking off. For the others, and wherever `add` would lose a part of an entry, sed replaces the
// range in the file.
#include <algorithm>
#include <map>
#include <set>

#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/base/sort_stably.h"
#include "installers/steps/tools.h"

namespace symdb {
namespace {

using ToolKind = Project::Kind;
using ListKind = Declaration::Place;

// A requirement, and the entry that it is to replace.
struct Edit {
  Requirement wanted;
  const Declaration* entry = nullptr;
};

// The name, the extras and the range, without the marker.
std::string RequirementText(const Edit& edit) {
  const std::vector<std::string>& extras = edit.entry->requirement.extras;
  return Cat(edit.wanted.name, extras.empty() ? "" : Cat('[', Join(extras, ","), ']'),
             edit.wanted.text.substr(edit.wanted.name.size()));
}

std::string WithMarker(const std::string& requirement, const Declaration& entry) {
  const std::string& marker = entry.requirement.marker;
  return marker.empty() ? requirement : Cat(requirement, "; ", marker);
}

std::string OperandOf(const Project& project, const Edit& edit) {
  if (project.kind != ToolKind::kPixi) return WithMarker(RequirementText(edit), *edit.entry);
  const std::string& channel = edit.entry->source;
  return Cat(channel, channel.empty() ? "" : "::", RequirementText(edit));
}

std::string PoetrySourceOf(const Installation& installation, const Edit& edit) {
  if (!edit.entry->source.empty()) return edit.entry->source;
  for (const PinnedBuild& pin : installation.builds) {
    if (pin.info.name == edit.wanted.name) return pin.source.name;
  }
  return "";
}

// Those that make `add` write into the entry's own list.
Step ListOptions(const Installation& installation, const Edit& edit) {
  const Declaration& entry = *edit.entry;
  const ToolKind tool = installation.project->kind;
  Step words;
  if (tool == ToolKind::kPixi) {
    if (installation.ecosystem == Ecosystem::kWheel) words.emplace_back("--pypi");
    if (!entry.group.empty()) AddWords(words, {"--feature", entry.group});
    const bool is_for_one = entry.is_for_one_platform &&
                            (!entry.requirement.marker.empty() || !edit.wanted.build.empty());
    if (is_for_one) AddWords(words, {"--platform", installation.subdir});
    return words;
  }
  if (!entry.member.empty()) AddWords(words, {"--package", entry.member});
  if (entry.place == ListKind::kUvDev) words.emplace_back("--dev");
  if (entry.place == ListKind::kGroup && tool == ToolKind::kPdm) words.emplace_back("--dev");
  if (entry.place == ListKind::kGroup) AddWords(words, {"--group", entry.group});
  if (entry.place == ListKind::kExtra)
    AddWords(words, {tool == ToolKind::kPdm ? "--group" : "--optional", entry.group});
  const std::string source = tool == ToolKind::kPoetry ? PoetrySourceOf(installation, edit) : "";
  if (!source.empty()) AddWords(words, {"--source", source});
  return words;
}

Step SedStep(const Project& project, const Edit& edit) {
  const WrittenRange& written = *edit.entry->written;
  std::string text = written.has_name ? RequirementText(edit) : edit.wanted.versions;
  if (IsDigit(text[0])) text = "==" + text;
  const std::string folder = Cat(DirName(project.file), '/');
  Step step = ReplacingStep(written, text);
  if (project.is_here && written.file.starts_with(folder))
    step.back() = "./" + written.file.substr(folder.size());
  return step;
}

std::string_view PixiEnvironmentOf(const Installation& installation) {
  return installation.prefix.empty() ? "default" : BaseName(installation.prefix);
}

// Those that make a sync install the packages that only an extra or an optional group has.
Step PartOptions(const Installation& installation) {
  const ToolKind tool = installation.project->kind;
  std::map<std::string, const Declaration*> by_name;
  for (const Declaration& entry : installation.declarations) {
    const Declaration*& chosen = by_name[entry.requirement.name];
    if (entry.place != ListKind::kConstraint &&
        (chosen == nullptr || (entry.is_default && !chosen->is_default)))
      chosen = &entry;
  }
  Steps parts;
  for (const ProjectPart& part : installation.parts) {
    if (!part.member.empty()) AddOnce(parts, {"--package", part.member});
    AddOnce(parts, {part.place == ListKind::kExtra ? "--extra" : "--group", part.group});
  }
  for (const auto& [name, entry] : by_name) {
    if (entry != nullptr && !entry->member.empty()) AddOnce(parts, {"--package", entry->member});
    if (entry == nullptr || entry->is_default) continue;
    const bool is_extra = entry->place == ListKind::kExtra;
    std::string flag = "--group";
    if (tool == ToolKind::kUv && is_extra) flag = "--extra";
    if (tool == ToolKind::kPoetry) flag = is_extra ? "--extras" : "--with";
    AddOnce(parts, {flag, entry->group});
  }
  Step words;
  for (const Step& part : parts) AddWords(words, part);
  return words;
}

// uv is given the address of a source that the project lacks, and records it. The others cannot be.
Step UvSourceWords(const Installation& installation) {
  Step words;
  for (const PackageSource& source : SourcesToName(installation))
    AddWords(words, {source.is_links ? "--find-links" : "--index", source.address});
  return words;
}

Step UvLockingWords(const Installation& installation, std::span<const Edit> edits) {
  Step words;
  for (const PinnedBuild& pin : installation.builds) {
    const std::string exact = ExactRequirement(pin, /*with_build=*/true);
    const auto edit = std::ranges::find_if(
        edits, [&pin](const Edit& one) { return one.wanted.name == pin.info.name; });
    if (!pin.IsExact() || pin.is_left_to_tool ||
        (edit != edits.end() && edit->wanted.text == exact))
      continue;
    // Under another marker, the project may want another version.
    AddWords(words,
             {"--upgrade-package", edit != edits.end() ? WithMarker(exact, *edit->entry) : exact});
  }
  return words;
}

// By the options that name each list: what `add` is to write there.
using Additions = std::map<Step, Step>;

Steps UvSteps(const Installation& installation, const Additions& additions, const Step& locking) {
  const Project& project = *installation.project;
  // `uv add` syncs only the part that it writes in.
  const bool is_one_step = additions.size() == 1 && installation.parts.empty();
  Step last = locking;
  AddWords(last, UvSourceWords(installation));
  Steps steps;
  for (const auto& [options, operands] : additions) {
    Step words = {"add"};
    for (const Step& part : {options, operands, is_one_step ? last : Step{"--frozen"}})
      AddWords(words, part);
    steps.push_back(ProjectStep(project, words));
  }
  if (is_one_step) return steps;
  AddWords(steps.emplace_back(SyncSteps(installation)[0]), last);
  return steps;
}

Steps OtherToolSteps(const Installation& installation, const Additions& additions,
                     std::span<const Edit> edits, bool installs) {
  const Project& project = *installation.project;
  Steps steps;
  for (const auto& [options, operands] : additions) {
    Step words = {"add"};
    for (const Step& part : {options, operands}) AddWords(words, part);
    steps.push_back(ProjectStep(project, words));
  }
  if (additions.empty()) {
    Step words = project.kind == ToolKind::kPdm ? Step{"lock", "--update-reuse"} : Step{"update"};
    if (project.kind == ToolKind::kPoetry) words.emplace_back("--lock");
    for (const Edit& edit : edits) {
      if (project.kind != ToolKind::kPdm) AddOnce(words, edit.wanted.name);
    }
    steps.push_back(ProjectStep(project, words));
  }
  // `pixi add` installs nothing in a project that has several environments.
  const bool is_installed =
      !additions.empty() && project.kind != ToolKind::kPixi && PartOptions(installation).empty();
  if (installs && !is_installed) steps.push_back(SyncSteps(installation)[0]);
  return steps;
}

bool HasPlainNames(const Declaration& entry) {
  return IsPlainWord(entry.group) && IsPlainWord(entry.member) && !entry.source.starts_with('-') &&
         (entry.place != ListKind::kExtra || !entry.group.empty());
}

}  // namespace

Step ProjectStep(const Project& project, Step words) {
  words.insert(words.begin(), std::string(Name(project.kind)));
  if (project.IsScript()) {
    AddWords(words, {"--script", project.file});
  } else if (!project.is_here && project.kind == ToolKind::kPixi) {
    AddWords(words, {"--manifest-path", project.file});
  } else if (!project.is_here) {
    AddWords(words, {project.kind == ToolKind::kPoetry ? "--directory" : "--project",
                     std::string(DirName(project.file))});
  }
  return words;
}

Step ProjectRemovalStep(const Project& project, const std::string& package) {
  Step words = {"remove", package, "--no-sync"};
  if (project.kind == ToolKind::kPoetry) words.back() = "--lock";
  if (project.kind == ToolKind::kPixi) words.back() = "--pypi";
  return ProjectStep(project, words);
}

Steps SyncSteps(const Installation& installation) {
  const ToolKind tool = installation.project->kind;
  // None of these removes what the lock does not have, but for pixi, which always does.
  Step words = {tool == ToolKind::kUv || tool == ToolKind::kPdm ? "sync" : "install"};
  if (tool == ToolKind::kUv) words.emplace_back("--inexact");
  if (tool == ToolKind::kPoetry) words.emplace_back("--no-root");
  const std::string_view environment = PixiEnvironmentOf(installation);
  if (tool != ToolKind::kPixi) {
    AddWords(words, PartOptions(installation));
  } else if (environment != "default") {
    words.push_back(Cat("--environment=", environment));
  }
  return {ProjectStep(*installation.project, words)};
}

Steps RecordingSteps(const Installation& installation, std::span<const std::string> requirements,
                     bool installs) {
  const Project& project = *installation.project;
  const bool is_uv = project.kind == ToolKind::kUv;
  if (requirements.empty() || !std::ranges::all_of(installation.declarations, HasPlainNames))
    return {};
  std::vector<Edit> edits;
  std::set<Step> lists;
  for (const Requirement& wanted :
       ParseRequirements(installation.ecosystem, {requirements.begin(), requirements.end()})) {
    for (const Declaration& entry : installation.declarations) {
      if (entry.requirement.name != wanted.name) continue;
      edits.push_back({wanted, &entry});
      if (entry.tool_can_edit) lists.insert(ListOptions(installation, edits.back()));
    }
  }
  std::vector<Edit> by_sed;
  Additions additions;
  for (const Edit& edit : edits) {
    const Declaration& entry = *edit.entry;
    const bool has_to_wait = !is_uv && lists.size() > 1 && entry.written;
    if (entry.tool_can_edit && !has_to_wait) {
      AddOnce(additions[ListOptions(installation, edit)], OperandOf(project, edit));
    } else if (entry.written) {
      by_sed.push_back(edit);
    } else {
      return {};
    }
  }
  // From the right, so that no edit changes which occurrence the next one means.
  SortStably(by_sed, std::greater(), [](const Edit& edit) { return edit.entry->written->column; });
  Steps steps;
  for (const Edit& edit : by_sed) steps.push_back(SedStep(project, edit));
  const Step locking = installs ? UvLockingWords(installation, edits) : Step();
  std::ranges::move(is_uv ? UvSteps(installation, additions, locking)
                          : OtherToolSteps(installation, additions, edits, installs),
                    std::back_inserter(steps));
  return steps;
}

}  // namespace symdb
