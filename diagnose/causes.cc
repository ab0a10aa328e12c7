// From a failure to its causes: the kinds that need no search for a symbol.
#include <algorithm>

#include "core/library_name.h"
#include "core/path.h"
#include "diagnose/case.h"
#include "diagnose/install_command.h"
#include "diagnose/providers.h"
#include "query/libraries.h"

namespace symdb {
namespace {

using Kind = Failure::Kind;

void WrongBuild(const Case& at_hand, const std::string& path, Cause cause, std::string_view what,
                Verdict& verdict) {
  const Host& host = at_hand.environment.host;
  const std::string here = Cat(Name(host.platform.arch), " with ", Name(host.libc));
  Conclude(verdict, cause, Confidence::kProved,
           Cat(at_hand.Describe(path), ' ', what, ", and this Python is for ", here, '.'));
  verdict.finding.provider = path;
  verdict.consumer = at_hand.owners.Keeper(path);
  verdict.advice.push_back({Cat("Replace it with a build for ", here, '.')});
}

void ExplainRefusal(const Case& at_hand, const Failure& failure, Verdict& verdict) {
  if (failure.reason.starts_with("it is for ") || failure.reason == "it is a 32-bit binary") {
    return WrongBuild(at_hand, failure.path, Cause::kWrongArch, failure.reason.substr(3), verdict);
  }
  verdict.finding.provider = failure.path;
  if (ExplainClobbered(at_hand, failure.path, false, verdict)) {
    verdict.finding.evidence.push_back(Cat("the loader refuses it: ", failure.reason));
    return;
  }
  Conclude(verdict, Cause::kLoaderRefusal, Confidence::kProved,
           Cat("No symbol is missing: the loader refuses ", at_hand.Describe(failure.path),
               ", because ", failure.reason, '.'));
  verdict.consumer = at_hand.owners.Keeper(failure.path);
  if (Contains(failure.reason, "static TLS")) {
    verdict.adjustments.push_back(
        {.summary = "Load it when Python starts, while there is room.",
         .preload = std::string(Trim(Cat(at_hand.environment.host.preload, ' ', failure.path)))});
  } else if (Contains(failure.reason, "executable stack")) {
    verdict.advice.push_back(
        {"Clear the request, which is nearly always an oversight (needs a patchelf that has this "
         "option).",
         {"patchelf", "--clear-execstack", failure.path}});
  } else if (verdict.consumer != nullptr) {
    verdict.advice.push_back({Cat("Install another build of ", verdict.consumer->info.name,
                                  ": this one ships the file as it is.")});
  } else {
    verdict.advice.push_back(
        {"Put a sound copy of the library in its place, or take its folder off the search path."});
  }
}

Status NameIndexedProviders(const Case& at_hand, const std::string& name, Verdict& verdict) {
  if (at_hand.catalog == nullptr) return OkStatus();
  ASSIGN_OR_RETURN(
      const LibraryResult providers,
      FindLibrary(*at_hand.catalog, name, Side::kExport, at_hand.SamePlatform(), {.limit = 2000}));
  for (const LibraryMatch& match : providers.matches) {
    if (!match.vendored) verdict.offers.push_back(match.artifact);
  }
  if (!verdict.offers.empty())
    verdict.finding.evidence.push_back(Cat("it is in ", BuildsPhrase(verdict.offers)));
  return OkStatus();
}

}  // namespace

bool ExplainClobbered(const Case& at_hand, const std::string& path, bool unowned_too,
                      Verdict& verdict) {
  const std::span<const Ownership::Claim> claims = at_hand.owners.Claims(path);
  const Environment& environment = at_hand.environment;
  const std::string real = at_hand.tree.RealPath(path);
  if (claims.empty()) {
    const InstalledPackage* keeper = at_hand.owners.Keeper(path);
    const bool in_prefix =
        environment.kind == "conda" && DirName(real) == JoinPath(environment.prefix, "lib");
    if (!unowned_too || (keeper == nullptr && !in_prefix)) return false;
    Conclude(verdict, Cause::kClobbered, Confidence::kLikely,
             Cat("No installed package owns ", real,
                 ": it may be left from an earlier release, or was copied there."));
    verdict.finding.provider = real;
    verdict.advice.push_back({"Move it aside.", {"mv", real, real + ".unowned"}});
    return true;
  }
  const InstalledPackage* lost = nullptr;
  const InstalledPackage* winner = nullptr;
  for (const auto& [package, file] : claims) {
    if (file->sha256.empty()) continue;
    const bool same_size = file->size == 0 || file->size == at_hand.tree.Find(path)->size;
    const std::string actual = same_size ? at_hand.tree.Sha256(path) : "other";
    if (!actual.empty()) (actual == file->sha256 ? winner : lost) = package;
  }
  if (lost == nullptr) return false;
  Conclude(verdict, Cause::kClobbered, Confidence::kProved,
           winner != nullptr
               ? Cat(lost->Label(), " and ", winner->Label(), " both install ", BaseName(path),
                     ", and the copy of ", winner->info.name, " has replaced the other.")
               : Cat(BaseName(path), " is not the file that ", lost->Label(), " installed."));
  verdict.finding.provider = real;
  verdict.finding.evidence.push_back(
      Cat(real, " differs from the size or SHA-256 in the record of ", lost->Label()));
  verdict.advice.push_back(
      {Cat("Reinstall ", lost->Label(),
           winner != nullptr ? Cat("; if you do not need ", winner->info.name, ", remove it first")
                             : "",
           '.'),
       InstallCommand(environment, std::span(&lost->info, 1)), lost->info.name,
       lost->info.version});
  return true;
}

Status ExplainMissingLibrary(const Case& at_hand, const Failure& failure, Verdict& verdict) {
  const Environment& environment = at_hand.environment;
  const std::string& name = failure.library;
  std::vector<std::string>& evidence = verdict.finding.evidence;
  const std::string needs = failure.consumer
                                ? Cat(at_hand.Describe(verdict.finding.consumer), " needs ", name)
                                : Cat("Python needs ", name);
  verdict.finding.library = name;

  for (const InstalledPackage& package : environment.packages) {
    for (const RecordedFile& file : package.libraries) {
      if ((BaseName(file.path) != name && file.path != name) ||
          at_hand.tree.Find(file.path) != nullptr)
        continue;
      Conclude(verdict, Cause::kClobbered, Confidence::kProved,
               Cat(needs, ", which ", package.Label(), " installed and which is gone."));
      verdict.finding.provider = file.path;
      verdict.advice.push_back({Cat("Reinstall ", package.Label(), '.'),
                                InstallCommand(environment, std::span(&package.info, 1)),
                                package.info.name, package.info.version});
      return OkStatus();
    }
  }
  if (name.starts_with("libpython") &&
      !name.starts_with(Cat("libpython", environment.version.Text())) && name != "libpython3.so") {
    Conclude(
        verdict, Cause::kCpythonApi, Confidence::kProved,
        Cat(needs, ", so it was built for another Python than ", environment.version.Text(), '.'));
    verdict.advice.push_back({"Install or compile a build of it for this Python."});
    return OkStatus();
  }

  Conclude(verdict, Cause::kMissingLibrary, Confidence::kProved,
           Cat(needs, ", which is nowhere on its search path."));
  std::vector<std::string> folders;
  for (const std::string& folder : failure.searched) {
    if (std::ranges::count(folders, NormalPath(folder)) == 0) folders.push_back(NormalPath(folder));
  }
  evidence.push_back(Cat("looked in ", Join(folders, ", "),
                         environment.host.libc == Libc::kGlibc ? " and ld.so.cache" : ""));
  if (!failure.path.empty())
    evidence.push_back(Cat("passed over ", failure.path, ": ", failure.reason));
  if (IsDriverLibrary(name)) {
    verdict.advice.push_back(
        {"It comes with the NVIDIA driver: install that, or use a build for the CPU."});
    return OkStatus();
  }
  std::set<std::string> releases;
  for (const std::string& path : environment.libraries) {
    if (BaseName(path) == name && !Contains(path, "/stubs/") &&
        at_hand.tree.Find(path) != nullptr) {
      evidence.push_back(Cat("the environment has it at ", path));
      const std::string& before = environment.host.library_path;
      verdict.adjustments.push_back({"Put its folder on the search path.",
                                     Cat(before, before.empty() ? "" : ":", DirName(path))});
    } else if (LibraryKey(BaseName(path)) == LibraryKey(name) &&
               at_hand.tree.RealPath(path) == path) {
      releases.insert(at_hand.Describe(path));
      if (const InstalledPackage* owner = at_hand.owners.Owner(path))
        verdict.providers.push_back(owner);
    }
  }
  if (!releases.empty())
    evidence.push_back(Cat("other releases cannot stand in for it: ", Join(releases, ", ")));
  if (verdict.consumer != nullptr) {
    for (const Requirement& requirement : environment.RequirementsOf(*verdict.consumer)) {
      if (environment.Find(requirement.ecosystem, requirement.name) == nullptr)
        evidence.push_back(Cat(verdict.consumer->Label(), " requires ", requirement.text,
                               ", which is not installed"));
    }
  }
  verdict.advice.push_back(
      {!verdict.adjustments.empty()
           ? "Import the package that holds it first, or put its folder on the RPATH."
       : IsSystemLibrary(name)
           ? Cat("It is the system's to supply: install the system package that holds ", name, '.')
           : Cat("Install the package that holds ", name, '.')});
  return NameIndexedProviders(at_hand, name, verdict);
}

Verdict ForeignModuleCause(const Case& at_hand, const std::string& path) {
  const Environment& environment = at_hand.environment;
  Verdict verdict{{.consumer = path}};
  const std::string_view tag = ModuleTag(path);
  const std::string own = environment.ModuleTagStart();
  if (tag.starts_with(own + '-')) {
    WrongBuild(at_hand, path,
               Contains(tag, Name(environment.host.platform.arch)) && Contains(tag, "linux")
                   ? Cause::kWrongLibc
                   : Cause::kWrongArch,
               Cat("is for ", tag.substr(own.size() + 1)), verdict);
  } else {
    Conclude(verdict, Cause::kCpythonApi, Confidence::kProved,
             Cat(at_hand.Describe(path), " is built for another Python than ",
                 environment.version.Text(), '.'));
    verdict.consumer = at_hand.owners.Keeper(path);
    verdict.advice.push_back({"Install or compile a build of it for this Python."});
  }
  verdict.finding.provider = DirName(path);
  verdict.finding.message = Cat("No module named '", LibraryStem(path), '\'');
  verdict.finding.evidence.emplace_back(
      "Python passes over a module whose file name has another interpreter's suffix");
  return verdict;
}

StatusOr<std::vector<Verdict>> FindCauses(const Case& at_hand, const Attempt& attempt,
                                          const Failure& failure) {
  const Loaded* consumer = failure.Consumer();
  Verdict first{{.message = failure.message,
                 .consumer = consumer != nullptr ? consumer->real_path : attempt.path}};
  first.consumer = at_hand.owners.Keeper(
      consumer != nullptr ? Absolute(at_hand.environment.host, consumer->lead.path) : attempt.path);
  const std::optional<Libc> libc =
      consumer != nullptr ? ForeignLibc(consumer->binary(), at_hand.environment.host.libc)
                          : std::nullopt;
  if (libc) {
    WrongBuild(at_hand, consumer->real_path, Cause::kWrongLibc, Cat("is built for ", Name(*libc)),
               first);
    for (const Symbol& symbol : failure.symbols) first.finding.symbols.emplace_back(symbol.name);
    return std::vector{first};
  }
  if (failure.kind == Kind::kRefused ||
      (failure.kind == Kind::kNotFound &&
       (failure.reason.starts_with("it is ") &&
        (!failure.consumer || at_hand.owners.InEnvironment(failure.path))))) {
    ExplainRefusal(at_hand, failure, first);
    return std::vector{first};
  }
  if (failure.kind == Kind::kNotFound) {
    RETURN_IF_ERROR(ExplainMissingLibrary(at_hand, failure, first));
    return std::vector{first};
  }

  // Symbols that go missing together nearly always share a cause, so only a few are looked into.
  constexpr size_t kMostExamined = 6;
  const size_t examined =
      failure.kind == Kind::kVersion ? 1 : std::min(failure.symbols.size(), kMostExamined);
  std::vector<Verdict> verdicts;
  std::vector<Symbol> rest = failure.symbols;
  for (size_t i = 0; i < examined; ++i) {
    Verdict verdict = first;
    const std::optional<Symbol> symbol =
        failure.symbols.empty()
            ? std::nullopt
            : std::optional(failure.symbols[i * failure.symbols.size() / examined]);
    RETURN_IF_ERROR(ExplainMissingSymbol(at_hand, attempt, failure, symbol, verdict));
    auto same = std::ranges::find_if(verdicts, [&](const Verdict& other) {
      return other.finding.cause == verdict.finding.cause &&
             other.finding.provider == verdict.finding.provider;
    });
    if (same == verdicts.end()) same = verdicts.insert(same, std::move(verdict));
    if (symbol) {
      same->symbols.push_back(*symbol);
      std::erase(rest, *symbol);
    }
  }
  // A guess gives way to a firmer cause of the same failure.
  const auto firmest = std::ranges::min_element(
      verdicts, {}, [](const Verdict& verdict) { return verdict.finding.confidence; });
  std::rotate(verdicts.begin(), firmest, firmest + 1);
  for (size_t i = verdicts.size(); i-- > 1;) {
    if (verdicts[i].finding.confidence == Confidence::kProved) continue;
    rest.insert(rest.end(), verdicts[i].symbols.begin(), verdicts[i].symbols.end());
    verdicts.erase(verdicts.begin() + static_cast<ptrdiff_t>(i));
  }
  verdicts[0].symbols.insert(verdicts[0].symbols.end(), rest.begin(), rest.end());
  for (Verdict& verdict : verdicts) {
    for (const Symbol& symbol : verdict.symbols) verdict.finding.symbols.emplace_back(symbol.name);
  }
  return verdicts;
}

}  // namespace symdb
