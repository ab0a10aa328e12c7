// What each installer has to be told to install just the builds that were tested, and to keep them.
#include <set>

#include "core/base/path.h"
#include "core/packaging/install_target.h"
#include "core/packaging/url.h"
#include "report/diagnosis/shell_words.h"
#include "report/diagnosis/wording.h"

namespace symdb {
namespace {

using Tool = Installation::Tool;

bool IsPlainRequirement(const std::string& text) { return IsPlainWord(text, "<>=~*,| "); }

bool IsSafe(const Fix& fix) {
  const auto is_plain = [](const PinnedBuild& pin) {
    const ArtifactInfo& build = pin.info;
    return IsPlainWord(build.name) && IsPlainWord(build.version) && IsPlainWord(build.build) &&
           IsPlainWord(build.file_name) && IsPlainWord(build.subdir) && IsPlainWord(pin.tag);
  };
  return std::ranges::all_of(fix.requirements, IsPlainRequirement) &&
         (!fix.installation ||
          (std::ranges::all_of(fix.installation->builds, is_plain) &&
           std::ranges::all_of(fix.installation->requirements, IsPlainRequirement)));
}

// pip's --index-url replaces the user's index, which the companions need. uv asks the user's own
// first, unless the flag is --index.
std::string IndexFlag(const Installation& installation, bool first) {
  if (installation.ecosystem == Ecosystem::kConda) return "-c";
  if (installation.tool == Tool::kUv) return "--index";
  const bool replaces = first && (!installation.solves || installation.prefix.empty()) &&
                        std::ranges::none_of(installation.builds, [](const PinnedBuild& pin) {
                          return pin.source_is_configured || pin.info.source.empty();
                        });
  return replaces ? "--index-url" : "--extra-index-url";
}

// A source that the settings give needs no flag, and would lose its password by one.
ShellWords SourceWords(const Installation& installation) {
  ShellWords words;
  std::set<std::string_view> seen;
  for (const PinnedBuild& pin : installation.builds) {
    std::string_view source = pin.info.source;
    if (pin.source_is_configured || source.empty() || source.starts_with('-') ||
        source.starts_with('<') || !seen.insert(source).second)
      continue;
    const bool links = ConsumePrefix(source, kFindLinksMark);
    AddWords(words, {links ? "--find-links" : IndexFlag(installation, seen.size() == 1),
                     std::string(source)});
  }
  return words;
}

// Empty if it does not follow from the source.
std::string AddressOfBuild(const ArtifactInfo& build) {
  std::string_view source = build.source;
  if (build.file_name.empty() || !Contains(source, "://") || source.starts_with('-')) return "";
  if (build.ecosystem == Ecosystem::kConda)
    return JoinPath(source, Cat(build.subdir, '/', build.file_name));
  if (!ConsumePrefix(source, kFindLinksMark) || !source.starts_with("file:") ||
      source.ends_with(".html"))
    return "";
  return JoinPath(source, build.file_name);
}

ShellWords PinWords(const Installation& installation) {
  ShellWords words;
  for (const PinnedBuild& pin : installation.builds) {
    if (!pin.info.name.empty()) words.push_back(ExactRequirement(pin, /*with_build=*/true));
  }
  AddWords(words, installation.requirements);
  return words;
}

// conda solves in spite of --no-deps, and mamba looks for what a package requires. None of them
// does for a package that is given by its address. An address lacks the channel's password, so such
// a package is first downloaded by its name.
std::string CondaCommand(const Installation& installation) {
  const std::string tool(Name(installation.tool));
  ShellWords words = {tool, "install"};
  if (!installation.prefix.empty()) AddWords(words, {"-p", installation.prefix});
  if (!installation.solves) words.emplace_back("--no-deps");
  if (installation.again) words.emplace_back("--force-reinstall");
  ShellWords addresses;
  for (const PinnedBuild& pin : installation.builds)
    addresses.push_back(pin.info.build.empty() ? "" : AddressOfBuild(pin.info));
  const bool needs_login =
      std::ranges::any_of(installation.builds, &PinnedBuild::source_needs_login);
  const bool is_conda = installation.tool == Tool::kConda;
  if (!installation.breaks_requirements || std::ranges::count(addresses, "") > 0 ||
      (needs_login && !is_conda)) {
    AddWords(words, SourceWords(installation));
    AddWords(words, PinWords(installation));
    return installation.breaks_requirements && is_conda ? "" : ShellLine(words);
  }
  const std::string folder = JoinPath(installation.prefix, "pkgs");
  for (const std::string& address : addresses)
    words.push_back(needs_login ? JoinPath(folder, BaseName(address)) : address);
  if (!needs_login) return ShellLine(words);
  ShellWords download = {"env",    "CONDA_PKGS_DIRS=" + folder, tool,       "create", "-y", "-n",
                         "unused", "--download-only",           "--no-deps"};
  AddWords(download, PinWords(installation));
  return Cat(ShellLine(download), " && ", ShellLine(words));
}

ShellWords PipWords(const Installation& installation, const std::string& action) {
  if (installation.tool == Tool::kUv) return {"uv", "pip", action, "--python", installation.python};
  if (!installation.has_pip) return {"pip", "--python", installation.python, action};
  return {installation.python, "-m", "pip", action};
}

ShellWords PipInstallWords(const Installation& installation) {
  ShellWords words = PipWords(installation, "install");
  if (!installation.target.empty()) AddWords(words, {"--upgrade", "--target", installation.target});
  if (installation.for_user) words.emplace_back("--user");
  // Whoever put the package there had to say this too.
  if (installation.externally_managed) words.emplace_back("--break-system-packages");
  // The solver must not bring in what the model has not seen.
  if (!installation.solves) words.emplace_back("--no-deps");
  return words;
}

// Where the installer would take another wheel of the same version, uv is told of an older glibc,
// and pip first downloads by the tag.
std::string CommandByTag(Installation installation, const PinnedBuild& pin) {
  const std::vector<std::string_view> tag = Split(pin.tag, '-');
  const std::string requirement = ExactRequirement(pin, /*with_build=*/true);
  ShellWords install = PipInstallWords(installation);
  if (installation.again) install.emplace_back("--force-reinstall");
  std::string place = AddressOfBuild(pin.info);
  std::string download;
  if (place.empty() && installation.tool == Tool::kUv) {
    const uint64_t glibc = std::max<uint64_t>(GlibcOfTag(pin.tag), 17);
    if (glibc != 17 && glibc != 28 && glibc < 31) return "";
    AddWords(install, {"--python-platform", Cat(tag[2].ends_with("aarch64") ? "aarch64" : "x86_64",
                                                "-manylinux_2_", glibc)});
    place = requirement;
  } else if (place.empty()) {
    ShellWords words = PipWords(installation, "download");
    AddWords(words, {"--no-deps", "--only-binary", ":all:", "--abi", std::string(tag[1]),
                     "--platform", std::string(tag[2])});
    AddWords(words, SourceWords(installation));
    words.push_back(requirement);
    download = ShellLine(words) + " && ";
    place = "./" + pin.info.file_name;
  }
  AddWords(install, SourceWords(installation));
  std::erase_if(installation.builds,
                [&pin](const PinnedBuild& one) { return one.info.name == pin.info.name; });
  install.push_back(place);
  AddWords(install, PinWords(installation));
  return download + ShellLine(install);
}

std::string WheelCommand(const Installation& installation) {
  for (const PinnedBuild& pin : installation.builds) {
    if (!pin.tag.empty()) return CommandByTag(installation, pin);
  }
  ShellWords words = PipInstallWords(installation);
  AddWords(words, SourceWords(installation));
  if (installation.again) words.emplace_back("--force-reinstall");
  AddWords(words, PinWords(installation));
  return ShellLine(words);
}

ShellWords ProjectWords(const Project& project, const std::string& action,
                        const ShellWords& operands) {
  ShellWords words = {std::string(Name(project.kind)), action};
  AddWords(words, operands);
  if (project.is_here) return words;
  if (project.kind == Project::Kind::kPixi) {
    AddWords(words, {"--manifest-path", project.file});
  } else {
    AddWords(words, {project.kind == Project::Kind::kPoetry ? "--directory" : "--project",
                     std::string(DirName(project.file))});
  }
  return words;
}

ShellWords AddingWords(const Project& project, const Installation& installation,
                       ShellWords requirements) {
  if (project.kind == Project::Kind::kPixi && installation.ecosystem == Ecosystem::kWheel)
    requirements.insert(requirements.begin(), "--pypi");
  if (project.kind == Project::Kind::kUv) AddWords(requirements, SourceWords(installation));
  return ProjectWords(project, "add", requirements);
}

std::string ReinstallInProject(const Installation& installation) {
  const Project& project = *installation.project;
  if (project.kind != Project::Kind::kPixi) return WheelCommand(installation);
  return ShellLine(ProjectWords(project, "reinstall", {installation.builds[0].info.name}));
}

// uv can record a range and lock one version in it. The others are given the version itself.
std::string ProjectCommand(const Fix& fix) {
  const Installation& installation = *fix.installation;
  const Project& project = *installation.project;
  if (fix.requirements.empty()) return ReinstallInProject(installation);
  const bool uv = project.kind == Project::Kind::kUv;
  ShellWords operands = uv ? fix.requirements : ShellWords();
  AddWords(operands, uv && installation.builds[0].info.name.empty() ? ShellWords()
                                                                    : installation.requirements);
  for (const PinnedBuild& pin : installation.builds) {
    const std::string exact = ExactRequirement(pin, /*with_build=*/true);
    if (pin.info.name.empty() || std::ranges::count(operands, exact) > 0) continue;
    if (uv) operands.emplace_back("--upgrade-package");
    if (uv || pin.is_recorded) operands.push_back(exact);
  }
  return ShellLine(AddingWords(project, installation, operands));
}

// The wheel goes only once the channel is known to have the package.
std::string SwapCommand(const Installation& installation, const UseCondaPackage& swap) {
  if (installation.project) return "";
  Installation of_wheel = installation;
  of_wheel.tool = swap.by_uv ? Tool::kUv : Tool::kPip;
  ShellWords remove = PipWords(of_wheel, "uninstall");
  if (!swap.by_uv) remove.emplace_back("-y");
  remove.push_back(swap.name);
  const std::string install = CondaCommand(installation);
  return Cat(install, " --dry-run -y && ", ShellLine(remove), " && ", install);
}

}  // namespace

std::string InstallCommand(const Fix& fix) {
  const Installation& installation = *fix.installation;
  if (!IsSafe(fix)) return "";
  if (const auto* swap = std::get_if<UseCondaPackage>(&fix.remedy))
    return SwapCommand(installation, *swap);
  if (installation.project) return ProjectCommand(fix);
  if (installation.ecosystem == Ecosystem::kConda) return CondaCommand(installation);
  return WheelCommand(installation);
}

std::string PersistOf(const Fix& fix) {
  if (!fix.project || fix.requirements.empty() || !IsSafe(fix)) return "";
  if (fix.project->HasTool()) {
    if (!fix.installation || !fix.installation->project) return "";
    return ShellLine(AddingWords(*fix.project, *fix.installation, fix.requirements));
  }
  const bool conda = fix.Package()
                         ? fix.Package()->ecosystem == Ecosystem::kConda
                         : fix.installation && fix.installation->ecosystem == Ecosystem::kConda;
  if (fix.project->kind == Project::Kind::kRequirementsFile)
    return conda ? "" : Join(fix.requirements, "\n");
  return Cat(conda ? "- " : "- pip:\n  - ", Join(fix.requirements, conda ? "\n- " : "\n  - "));
}

}  // namespace symdb
