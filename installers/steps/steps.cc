#include "installers/steps/steps.h"

#include <algorithm>

#include "installers/steps/tools.h"

namespace symdb {
namespace {

bool IsPlainRequirement(const std::string& text) { return IsPlainWord(text, "<>=~*,| "); }

bool HasOnlyPlainWords(const Installation& installation) {
  const auto is_plain = [](const PinnedBuild& pin) {
    const ArtifactInfo& build = pin.info;
    return IsPlainWord(build.name) && IsPlainWord(build.version) && IsPlainWord(build.build) &&
           IsPlainWord(build.file_name) && IsPlainWord(build.subdir) && IsPlainWord(pin.tag);
  };
  const auto has_plain_name = [](const ProjectPart& part) {
    return IsPlainWord(part.group) && IsPlainWord(part.member);
  };
  return std::ranges::all_of(installation.builds, is_plain) &&
         std::ranges::all_of(installation.parts, has_plain_name) &&
         std::ranges::all_of(installation.requirements, IsPlainRequirement) &&
         std::ranges::all_of(installation.dependants, IsPlainRequirement);
}

bool CanBeCarriedOut(const Installation& installation) {
  const auto can_be_named = [](const PackageSource& source) {
    return !source.address.empty() && !source.address.starts_with('-');
  };
  return HasOnlyPlainWords(installation) && !installation.may_reach_namesake &&
         std::ranges::all_of(SourcesToName(installation), can_be_named);
}

// The wheel goes only once the channel is known to have the package.
Steps SwapSteps(const Installation& installation, const UseCondaPackage& swap) {
  const Steps install = InstallSteps(installation);
  if (installation.project || install.size() != 1) return {};
  Installation of_wheel = installation;
  of_wheel.tool = swap.by_uv ? Installation::Tool::kUv : Installation::Tool::kPip;
  Step remove = PipStep(of_wheel, "uninstall");
  if (!swap.by_uv) remove.emplace_back("-y");
  remove.push_back(swap.name);
  Step rehearsal = install[0];
  AddWords(rehearsal, {"--dry-run", "-y"});
  return {rehearsal, remove, install[0]};
}

// uv can record a range and lock one version in it. The others are given the version itself.
Steps ProjectSteps(const Fix& fix) {
  const Installation& installation = *fix.installation;
  const Project& project = *installation.project;
  if (std::holds_alternative<SyncProject>(fix.remedy)) return SyncSteps(installation);
  if (fix.requirements.empty() && project.kind == Project::Kind::kPixi)
    return {ProjectStep(project, {"reinstall", installation.builds[0].info.name})};
  if (project.kind == Project::Kind::kUv)
    return RecordingSteps(installation, fix.requirements, /*installs=*/true);
  std::vector<std::string> requirements = installation.requirements;
  for (const PinnedBuild& pin : installation.builds) {
    if (pin.IsExact() && pin.is_recorded)
      requirements.push_back(ExactRequirement(pin, /*with_build=*/true));
  }
  return RecordingSteps(installation, requirements, /*installs=*/true);
}

std::vector<std::string> LinesForFile(const Fix& fix) {
  const bool conda = fix.Package()
                         ? fix.Package()->ecosystem == Ecosystem::kConda
                         : fix.installation && fix.installation->ecosystem == Ecosystem::kConda;
  if (fix.project->kind == Project::Kind::kRequirementsFile)
    return conda ? std::vector<std::string>() : fix.requirements;
  std::vector<std::string> lines;
  if (!conda) lines.emplace_back("- pip:");
  for (const std::string& requirement : fix.requirements)
    lines.push_back(Cat(conda ? "- " : "  - ", requirement));
  return lines;
}

std::string EscapedForSed(std::string_view text, std::string_view special) {
  std::string out;
  for (const char c : text) Append(out, Contains(special, {&c, 1}) ? "\\" : "", c);
  return out;
}

// conda refuses what an environment's own pins rule out.
Steps RepinningSteps(const Fix& fix) {
  Steps steps;
  for (const Requirement& wanted : ParseRequirements(Ecosystem::kConda, fix.requirements)) {
    for (const Declaration& pin : fix.installation->declarations) {
      if (pin.requirement.name == wanted.name && pin.written)
        steps.push_back(ReplacingStep(*pin.written, wanted.text));
    }
  }
  return steps;
}

void AddUnixSteps(const Finding& finding, Fix& fix) {
  if (!std::ranges::all_of(fix.requirements, IsPlainRequirement)) return;
  if (fix.project && !fix.project->HasTool() && !fix.requirements.empty())
    fix.lasting_lines = LinesForFile(fix);
  if (!fix.installation) {
    fix.steps = SystemSteps(fix, finding);
    return;
  }
  const Installation& installation = *fix.installation;
  if (!CanBeCarriedOut(installation)) return;
  fix.lacks_login = std::ranges::any_of(SourcesToName(installation), &PackageSource::needs_login);
  if (const auto* swap = std::get_if<UseCondaPackage>(&fix.remedy)) {
    fix.steps = SwapSteps(installation, *swap);
  } else if (installation.project) {
    fix.steps = ProjectSteps(fix);
    fix.lasting_steps = RecordingSteps(installation, fix.requirements, /*installs=*/false);
  } else {
    fix.steps = InstallSteps(installation);
    const Steps repinning = RepinningSteps(fix);
    if (!fix.steps.empty()) fix.steps.insert(fix.steps.begin(), repinning.begin(), repinning.end());
  }
}

}  // namespace

Step ReplacingStep(const WrittenRange& written, std::string_view text) {
  const std::string occurrence = written.occurrence > 1 ? Cat(written.occurrence) : "";
  return {"sed", "-i",
          Cat(written.line, "s/", EscapedForSed(written.text, "\\/.*[^$"), '/',
              EscapedForSed(text, "\\/&"), '/', occurrence),
          written.file};
}

void AddWords(Step& step, const Step& more) { step.insert(step.end(), more.begin(), more.end()); }

bool IsPlainWord(std::string_view text, std::string_view also) {
  return !text.starts_with('-') && std::ranges::all_of(text, [also](char c) {
    return IsWordChar(c) || Contains("-.+!", {&c, 1}) || Contains(also, {&c, 1});
  });
}

Step PinWords(const Installation& installation) {
  Step words;
  for (const PinnedBuild& pin : installation.builds) {
    if (pin.IsExact()) words.push_back(ExactRequirement(pin, /*with_build=*/true));
  }
  AddWords(words, installation.requirements);
  AddWords(words, installation.dependants);
  return words;
}

std::vector<PackageSource> SourcesToName(const Installation& installation) {
  std::vector<PackageSource> sources;
  const auto add = [&sources](const PackageSource& source) {
    if (!source.is_configured &&
        std::ranges::count(sources, source.address, &PackageSource::address) == 0)
      sources.push_back(source);
  };
  for (const PackageSource& source : installation.file_sources) add(source);
  for (const PinnedBuild& pin : installation.builds) add(pin.source);
  return sources;
}

std::vector<Step> InstallSteps(const Installation& installation) {
  if (!CanBeCarriedOut(installation)) return {};
  return installation.ecosystem == Ecosystem::kConda ? CondaSteps(installation)
                                                     : PipSteps(installation);
}

std::vector<Step> RemovalSteps(const Installation& installation) {
  if (!HasOnlyPlainWords(installation)) return {};
  Step step = PipStep(installation, "uninstall");
  if (installation.tool == Installation::Tool::kPip) step.emplace_back("-y");
  for (const PinnedBuild& pin : installation.builds) step.push_back(pin.info.name);
  return {step};
}

void AddSteps(const Finding& finding, Fix& fix) {
  fix.os = finding.system.os;
  AddUnixSteps(finding, fix);
  fix.steps = StepsForSystem(std::move(fix.steps), finding);
  fix.lasting_steps = StepsForSystem(std::move(fix.lasting_steps), finding);
}

}  // namespace symdb
