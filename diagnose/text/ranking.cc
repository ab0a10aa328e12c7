#include "diagnose/text/ranking.h"

#include <algorithm>

#include "core/library_name.h"
#include "core/path.h"
#include "diagnose/case.h"
#include "diagnose/install_command.h"
#include "diagnose/providers.h"
#include "diagnose/text/guesses.h"
#include "query/libraries.h"

namespace symdb {
namespace {

using Kind = ReportedError::Kind;
constexpr std::string_view kUnnamedConsumer = "a library";

StatusOr<std::vector<ArtifactPtr>> Holders(Guesses& guesses, std::string_view name,
                                           std::string_view stem) {
  std::vector<ArtifactPtr> builds;
  if (guesses.catalog == nullptr) return builds;
  const Arch usual = guesses.UsualArch();
  for (const Arch arch : {usual, usual == Arch::kX86 ? Arch::kArm : Arch::kX86}) {
    ASSIGN_OR_RETURN(const LibraryResult found,
                     FindLibrary(*guesses.catalog, name, Side::kExport,
                                 {.os = guesses.error.os, .arch = arch}, {.limit = 2000}));
    for (const LibraryMatch& match : found.matches) {
      if (!match.vendored && (stem.empty() || LibraryStem(match.path) == stem))
        builds.push_back(match.artifact);
    }
    if (!builds.empty()) guesses.NoteArch(arch);
    if (!builds.empty() || guesses.clues.arch) break;
  }
  return builds;
}

void Offer(const Guesses& guesses, const std::vector<ArtifactPtr>& builds, bool oldest,
           Finding& finding) {
  if (builds.empty()) return;
  finding.evidence.push_back(Cat("it is in ", BuildsPhrase(builds)));
  const ArtifactInfo* best = nullptr;
  for (const ArtifactPtr& build : builds) {
    if (build->yanked || build->ecosystem != guesses.clues.ecosystem.value_or(build->ecosystem))
      continue;
    if (best == nullptr ||
        (SameProject(best->name, build->name) &&
         (CompareVersions(build->ecosystem, build->version, best->version) < 0) == oldest))
      best = build.get();
  }
  if (best == nullptr) return;
  const Clues::Package* listed = guesses.clues.Find(best->name);
  if (oldest && listed != nullptr &&
      CompareVersions(best->ecosystem, listed->version, best->version) >= 0) {
    finding.fixes.push_back({Cat("The text shows ", listed->name, ' ', listed->version,
                                 ", which should have it: have that copy loaded.")});
  } else {
    finding.fixes.push_back(guesses.Suggest(*best));
  }
}

Status GuessAtVersion(Guesses& guesses) {
  const ReportedError& error = guesses.error;
  const std::string& node = error.symbol_version;
  if (node.empty()) {
    Finding& finding =
        guesses.Add(60, Cause::kBuildVariant,
                    Cat(error.provider, " is built without symbol versions, unlike the copy that ",
                        guesses.Consumer(), " was linked with."));
    finding.evidence.emplace_back("this is a warning: the loader goes on");
    finding.fixes.push_back(
        {"If the program works, nothing needs doing. Otherwise take that folder off "
         "LD_LIBRARY_PATH."});
    return OkStatus();
  }
  const std::string_view name = error.library;
  if (IsGlibcLibrary(name) || node.starts_with("GLIBC_")) {
    guesses
        .Add(90, Cause::kRuntimeTooOld,
             Cat(guesses.Consumer(), " needs ", node, ", and this system's glibc is older."))
        .fixes.push_back({"Use a build for an older glibc, compile it here, or move to a newer "
                          "system. Do not replace glibc."});
    return OkStatus();
  }
  ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> builds,
                   Holders(guesses, node, LibraryStem(name)));
  const bool runtime = IsCompilerRuntime(name);
  Finding& finding = guesses.Add(
      runtime ? 80 : 65, runtime ? Cause::kRuntimeTooOld : Cause::kProviderTooOld,
      Cat(guesses.Consumer(), " needs ", node, ", and ",
          error.provider.empty() ? "its library" : error.provider, " does not have it."));
  Offer(guesses, builds, /*oldest=*/true, finding);
  if (finding.fixes.empty())
    finding.fixes.push_back({Cat("Update the package that holds ", name, '.')});
  const bool winner_outside = OutsideEnvironment(guesses.clues, error.provider);
  if (!guesses.clues.prefixes.empty() && !error.consumer.empty() &&
      winner_outside != OutsideEnvironment(guesses.clues, error.consumer)) {
    // A conda environment brings its own copy of everything but glibc.
    const bool conda = guesses.clues.ecosystem == Ecosystem::kConda;
    Finding& other =
        guesses.Add(conda && (winner_outside || !runtime) ? 85 : 50, Cause::kShadowed,
                    Cat("The loader takes ", name, " from ", DirName(error.provider), ", while ",
                        guesses.Consumer(), " comes from ",
                        winner_outside ? "the environment" : "outside the environment", '.'));
    other.fixes.push_back({Cat(
        "Look for ", DirName(error.provider),
        " in LD_LIBRARY_PATH and LD_PRELOAD, and for an earlier import that loads that copy.")});
  }
  return OkStatus();
}

Status GuessAtLibrary(Guesses& guesses) {
  const ReportedError& error = guesses.error;
  const std::string name(BaseName(error.library));
  if (name.starts_with("libc.musl") || (error.reason == "musl" && name.starts_with("ld-linux"))) {
    guesses
        .Add(90, Cause::kWrongLibc,
             Cat(guesses.Consumer(), " is built for ",
                 error.reason == "musl" ? "glibc, and this system has musl."
                                        : "musl, and this system has glibc."))
        .fixes.push_back({"Install the package again on the system that runs it."});
    return OkStatus();
  }
  if (Contains(error.library, "/") && error.os == Os::kLinux) {
    guesses
        .Add(65, Cause::kWrongArch,
             Cat("If ", error.library,
                 " is there, it is for another processor: the loader words both alike."))
        .fixes.push_back({"See what the file is.", {"file", "-L", "--", error.library}});
  }
  ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> builds, Holders(guesses, name, ""));
  Finding& finding = guesses.Add(
      Contains(error.library, "/") && error.os == Os::kLinux ? 60 : 90, Cause::kMissingLibrary,
      Cat(guesses.Consumer(), " needs ", name, ", which is nowhere on its search path."));
  if (IsDriverLibrary(name)) {
    finding.fixes.push_back(
        {"It comes with the NVIDIA driver: install that, or use a build for the CPU."});
    return OkStatus();
  }
  Offer(guesses, builds, /*oldest=*/false, finding);
  for (const ImportRecipe& recipe : ImportRecipes()) {
    if (std::ranges::any_of(recipe.host_libraries,
                            [&](std::string_view pattern) { return StarMatch(pattern, name); })) {
      finding.fixes = {{Cat("Import ", recipe.folder, " first. If you do, the installed ",
                            recipe.folder, " is a build without ", name, '.')}};
    }
  }
  if (finding.fixes.empty())
    finding.fixes.push_back({Cat("Install the ", IsSystemLibrary(name) ? "system " : "",
                                 "package that holds ", name, '.')});
  return OkStatus();
}

void GuessAtRefusal(Guesses& guesses) {
  const ReportedError& error = guesses.error;
  const std::string reason = Lower(error.reason);
  const bool arch =
      Contains(reason, "architecture") || Contains(reason, "class") || Contains(reason, "format");
  Finding& finding = guesses.Add(
      90, arch ? Cause::kWrongArch : Cause::kLoaderRefusal,
      Cat("No symbol is missing: the loader refuses ", error.library, " (", error.reason, ")."));
  const std::string& path = error.provider;
  if (Contains(reason, "static tls")) {
    finding.fixes.push_back({"Import its package first, or load it when Python starts."});
    if (path.starts_with('/')) finding.fixes.back().command = {"export", "LD_PRELOAD=" + path};
  } else if (Contains(reason, "stack")) {
    finding.fixes.push_back(
        {"glibc 2.41 and later refuse such a library. Install a newer build, or clear its request "
         "with `patchelf --clear-execstack`."});
  } else if (Contains(reason, "aligned")) {
    finding.fixes.push_back(
        {"It is linked for smaller pages than this kernel has, or is damaged. Install another "
         "build."});
  } else {
    finding.fixes.push_back(
        {"The file is for another system, or is damaged. Install its package again on the machine "
         "that runs it."});
  }
}

// The reason is in the user's language, so one that is not known is only passed on.
void GuessAtWindowsReason(Guesses& guesses) {
  const ReportedError& error = guesses.error;
  if (Contains(error.reason, "Win32")) {
    guesses
        .Add(80, Cause::kWrongArch,
             Cat("Windows refuses ", error.library,
                 " or a DLL that it needs: it is for another processor, or is damaged."))
        .fixes.push_back({"Install its package again with the Python that runs it."});
    return;
  }
  const std::string_view lacked = Contains(error.reason, "procedure")          ? "symbol"
                                  : Contains(error.reason, "specified module") ? "DLL"
                                                                               : "";
  Finding& finding = guesses.Add(
      0, Cause::kUnknown,
      lacked.empty() ? Cat("Windows does not load ", error.library, ", and names no symbol or DLL.")
                     : Cat("Windows does not say which ", lacked, ' ', error.library, " lacks."));
  if (!error.reason.empty()) finding.evidence.push_back(Cat("its reason: ", error.reason));
  if (Contains(error.reason, "initialization routine")) {
    finding.fixes.push_back(
        {"Nothing is missing: a DLL's own start-up code fails. Import its package before any "
         "other, and update the Visual C++ runtime."});
  } else {
    finding.fixes.push_back(
        {"List what it imports with `dumpbin /imports`, or index its package and use `symdb compat "
         "PACKAGE PROVIDER --os windows`."});
  }
}

}  // namespace

bool OutsideEnvironment(const Clues& clues, std::string_view path) {
  return path.starts_with('/') && !Contains(path, "-packages/") &&
         std::ranges::none_of(clues.prefixes, [path](const std::string& prefix) {
           return prefix != "/usr" && IsUnder(path, prefix);
         });
}

std::string PackageOfPath(std::string_view path) {
  const std::string plain = ReplaceAll(path, "\\", "/");
  const size_t at = plain.rfind("-packages/");
  if (at == std::string::npos) return "";
  std::string_view rest = std::string_view(plain).substr(at + 10);
  return NormalizeName(ConsumeWhile(rest, IsWordChar));
}

Finding& Guesses::Add(int score, Cause cause, std::string summary) {
  if (summary.starts_with(kUnnamedConsumer)) summary[0] = 'A';
  Finding finding{cause,
                  score >= kLikely ? Confidence::kLikely : Confidence::kUnknown,
                  std::move(summary),
                  "",
                  {},
                  error.library,
                  error.consumer,
                  error.provider};
  if (!error.symbol.empty()) finding.symbols = {error.symbol};
  return scored.emplace_back(score, std::move(finding)).second;
}

Fix Guesses::Suggest(const ArtifactInfo& build) const {
  ArtifactInfo any_build = build;
  any_build.build.clear();
  const Clues::Package* listed = clues.Find(build.name);
  const std::optional<Ecosystem> used =
      listed != nullptr ? clues.EcosystemOf(*listed) : clues.ecosystem;
  std::string remark;
  if (used == Ecosystem::kWheel && build.ecosystem == Ecosystem::kConda) {
    // conda cannot install into a venv, and pip may know the project by another name.
    if (listed == nullptr)
      return {Cat("Look for a build that matches conda's ", build.name, ' ', build.version, '.')};
    any_build = {.name = listed->name, .version = build.version};
    remark = Cat(" (going by conda's ", build.name, " of that version)");
  }
  return {Cat("Try ", any_build.name, ' ', build.version, remark, '.'),
          InstallCommand({.python = "python", .conda_tool = "conda"}, std::span(&any_build, 1)),
          any_build.name, build.version};
}

std::string Guesses::Consumer() const {
  const std::string plain = ReplaceAll(error.consumer, "\\", "/");
  return std::string(plain.empty() ? kUnnamedConsumer : BaseName(plain));
}

void Guesses::NoteArch(Arch used) {
  const std::string builds = Cat("this goes by builds for ", PlatformName({error.os, used}));
  if (!clues.arch) {
    caveat = Cat("the text names no architecture: ", builds);
  } else if (clues.arch != used) {
    caveat = Cat("no indexed build for ", PlatformName({error.os, *clues.arch}),
                 " has it: ", builds, ", and yours may differ or not exist");
  }
}

StatusOr<std::vector<Finding>> RankCauses(const ReportedError& error, const Clues& clues,
                                          Catalog* catalog, std::vector<WantedPackage>& wanted) {
  Guesses guesses{error, clues, catalog, wanted};
  if (error.kind == Kind::kSymbol || error.kind == Kind::kLink)
    RETURN_IF_ERROR(GuessAtSymbol(guesses));
  if (error.kind == Kind::kVersion) RETURN_IF_ERROR(GuessAtVersion(guesses));
  if (error.kind == Kind::kLibrary) RETURN_IF_ERROR(GuessAtLibrary(guesses));
  if (error.kind == Kind::kRefusal) GuessAtRefusal(guesses);
  if (error.kind == Kind::kUnnamed) GuessAtWindowsReason(guesses);

  constexpr size_t kMostCauses = 4;
  std::vector<Finding> findings;
  while (!guesses.scored.empty() && findings.size() < kMostCauses) {
    const auto best =
        std::ranges::max_element(guesses.scored, {}, [](const auto& one) { return one.first; });
    const Cause cause = best->second.cause;
    // Only the first can be called likely.
    if (!findings.empty()) best->second.confidence = Confidence::kUnknown;
    if (!guesses.caveat.empty()) best->second.evidence.push_back(guesses.caveat);
    findings.push_back(std::move(best->second));
    std::erase_if(guesses.scored, [cause](const auto& one) { return one.second.cause == cause; });
  }
  return findings;
}

}  // namespace symdb
