// Loads the package as it would be installed, and gathers the facts of each failure. Where a
// placeholder or an unindexed dependency may be to blame, it says what was not checked instead.
#include <algorithm>

#include "core/abi/version_node.h"
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/records/home.h"
#include "diagnose/check/python_api.h"
#include "diagnose/check/trial_install.h"
#include "diagnose/facts/foreign_build.h"
#include "diagnose/facts/lookalike.h"
#include "judge/data/system_packages.h"
#include "judge/indexed.h"
#include "judge/system.h"

namespace symdb {
namespace {

class LayoutCheck {
 public:
  explicit LayoutCheck(Review& review) : review_(review), install_(review) {}

  Status Run() {
    RETURN_IF_ERROR(install_.Install());
    for (const Binary* binary : review_.Loadable()) {
      for (size_t i = 0; i < binary->needed.size(); ++i) {
        const std::string& name = binary->needed[i];
        const NeedKind kind = binary->KindOfNeed(i);
        if (kind != NeedKind::kWeak && kind != NeedKind::kDelayed && install_.IsAbsent(name))
          RETURN_IF_ERROR(CheckAbsentLibrary(*binary, name));
      }
    }
    const TrialInstall::Imports imports = install_.ImportAll();
    for (const std::string& path : imports.foreign_modules) CheckForeignModule(path);
    for (const Attempt& attempt : imports.attempts) {
      for (const LoadFailure& failure : attempt.failures)
        RETURN_IF_ERROR(CheckFailure(attempt, failure));
      CheckPreloads(attempt);
    }
    Unchecked of_system{Unchecked::Kind::kHostLibraries};
    std::ranges::copy_if(imports.left_to_system, std::back_inserter(of_system.names),
                         [this](const std::string& name) {
                           return KindOfLibrary(os_, name) != LibraryKind::kWindowsSystem;
                         });
    if (!of_system.names.empty()) review_.Skip(of_system);
    RETURN_IF_ERROR(CheckPythonApi(review_, install_, imports.attempts));
    NoteWhatIsAssumed();
    return install_.read_status();
  }

 private:
  std::string Inside(const std::string& path) const { return install_.Refer(path).path; }
  bool AllIndexed() const { return install_.unindexed().empty(); }
  bool IsConda() const { return review_.artifact.info.ecosystem == Ecosystem::kConda; }

  Facts FactsAbout(const std::string& path) const {
    Facts facts = review_.FactsAbout(path);
    facts.system = install_.environment().Describe();  // Its modules may have told the Python.
    if (!ModelOf(os_).IsTestedAgainstLoader()) facts.basis = Basis::kInferred;
    return facts;
  }

  void Add(const Facts& facts, std::string_view subject, std::optional<Cause> released = {}) {
    AddOnce(review_.Add(facts, subject, released).affected, facts.consumer.path);
  }

  void NoteWhatIsAssumed() {
    for (const Binary* binary : review_.Loadable()) {
      if (binary->kind == BinaryKind::kExecutable) review_.Skip({Unchecked::Kind::kPrograms});
    }
    for (const auto& [path, symbols] : install_.unseen().assumed_symbols()) {
      Unchecked skipped{.kind = Unchecked::Kind::kUnindexedLibrarySymbols, .file = Inside(path)};
      std::ranges::copy_if(
          symbols, std::back_inserter(skipped.names),
          [this](const std::string& name) { return !review_.blamed.contains(name); });
      if (install_.IsOwn(path) && !skipped.names.empty()) review_.Skip(skipped);
    }
    if (AllIndexed()) return;
    review_.Skip({.kind = Unchecked::Kind::kUnindexedDependencies,
                  .names = {install_.unindexed().begin(), install_.unindexed().end()}});
  }

  void CheckForeignModule(const std::string& path) {
    if (!install_.IsOwn(path) || review_.IsLoneLibrary()) return;
    Facts facts = FactsAbout(Inside(path));
    facts.foreign_build = ForeignModule(facts.consumer, install_.environment());
    Add(facts, LibraryStem(path), Cause::kCpythonApi);
  }

  bool IsSuppliedByPlatform(const std::string& name) const {
    if (KindOfLibrary(os_, name) == LibraryKind::kLibpython) {
      const Environment& target = install_.environment();
      // A wheel that names no Python claims them all. Anything else just does not say.
      if (target.version.minor == 0 && (IsConda() || review_.IsLoneLibrary())) return true;
      const std::string version = LibpythonVersion(name);
      return version.empty() || version == target.version.Text();
    }

    if (KindOfLibrary(os_, name) == LibraryKind::kWindowsSystem) return true;
    if (IsCLibrary(KindOfLibrary(os_, name)) || IsDriverLibrary(name) ||
        std::ranges::count(ModelOf(os_).LibrariesOfEveryPython(), name) > 0)
      return true;
    return IsOfSystem(KindOfLibrary(os_, name)) && (!IsConda() || !AllIndexed());
  }

  // For a library that neither the package nor a staged dependency holds.
  Status CheckAbsentLibrary(const Binary& binary, const std::string& name) {
    if (IsSuppliedByPlatform(name) || review_.blamed.contains(name)) return OkStatus();
    if (IsOptionalModule(binary.path)) {
      review_.Skip({Unchecked::Kind::kOptionalPart, name, binary.path});
      return OkStatus();
    }
    Facts facts = FactsAbout(binary.path);
    facts.failure = NotFound{name};
    facts.library_kind = KindOfLibrary(os_, name);
    const Filter filter{.ecosystem = review_.artifact.info.ecosystem, .os = os_};
    ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> holders,
                     BuildsHolding(review_.index, filter, name));
    const bool is_dependencys = !install_.complete() && install_.IsNeededByDependency(name);
    // Some wheel has a copy of libOpenCL, and that is no reason to require the wheel.
    const bool is_of_package = !holders.empty() && (IsConda() || !HasSystemPackage(name));
    if (facts.library_kind == LibraryKind::kLibpython) {
      Add(facts, name);  // No dependency can bring another Python.
    } else if (!is_dependencys && is_of_package && !install_.MayBeInstalled(holders) &&
               AllIndexed()) {
      facts.exporters.builds = holders;
      facts.undeclared = {true, install_.complete() ? Basis::kFiles : Basis::kInferred};
      Add(facts, holders.back()->name);
    } else if (install_.complete() && !review_.IsLoneLibrary()) {
      Add(facts, LibraryStem(name));
    } else {
      review_.Skip({Unchecked::Kind::kUnindexedLibrary, name});
    }
    return OkStatus();
  }

  Status CheckFailure(const Attempt& attempt, const LoadFailure& failure) {
    if (const auto* refused = failure.As<Refused>();
        refused != nullptr && install_.IsOwn(refused->path)) {
      Facts facts = FactsAbout(Inside(refused->path));
      facts.failure = *refused;
      facts.provider = {facts.consumer, Basis::kFiles};
      review_.Add(facts, LibraryStem(refused->path), Cause::kLoaderRefusal);
    }
    if (!failure.consumer || !install_.IsOwn(failure.Consumer()->real_path)) return OkStatus();
    const Facts facts = FactsAbout(Inside(failure.Consumer()->real_path));
    if (const auto* missing = failure.As<NotFound>())
      CheckUnreachedLibrary(attempt, missing->library, facts);
    if (const auto* missing = failure.As<MissingVersion>()) CheckVersion(*missing, facts);
    if (const auto* start = failure.As<FailedStart>()) CheckEntryPoint(*start, facts);
    if (failure.As<MissingSymbols>() != nullptr) return CheckSymbols(attempt, failure, facts);
    return OkStatus();
  }

  bool IsModuleFile(const std::string& path) {
    return IsModule(install_.tree(), install_.environment(), path);
  }

  // The model has opened the package's own libraries for a module that would not find them. That
  // is a fault if no code opens any.
  void CheckPreloads(const Attempt& attempt) {
    const bool gets_no_help = review_.LoadsOnlyByImport() && IsModuleFile(attempt.path) &&
                              attempt.role == Attempt::Role::kRequired;
    for (const std::string& library : attempt.assumed) {
      if (!install_.IsOwn(library)) continue;
      if (gets_no_help && !IsModuleFile(library) && AddUnsearchedLibrary(attempt, library)) return;
    }
    if (!attempt.assumed.empty() && install_.IsOwn(attempt.assumed.back()))
      review_.Skip(
          {Unchecked::Kind::kAssumedPreload, Inside(attempt.assumed.back()), Inside(attempt.path)});
  }

  // Returns whether the module, or else another binary of the package, links the library.
  bool AddUnsearchedLibrary(const Attempt& attempt, const std::string& library) {
    std::string name = install_.tree().Object(library)->binary().soname;
    if (name.empty()) name = BaseName(library);
    std::vector<const Binary*> users = review_.Loadable();
    users.insert(users.begin(), &install_.tree().Object(attempt.path)->binary());
    const auto user = std::ranges::find_if(
        users, [&name](const Binary* binary) { return NeedsLibrary(*binary, name); });
    if (user == users.end()) return false;
    if (!AllIndexed()) {
      review_.Skip({Unchecked::Kind::kUnsearchedLibrary, name, (*user)->path});
      return true;
    }
    Facts facts = FactsAbout((*user)->path);
    facts.failure = NotFound{name};
    facts.other_copies.push_back({Inside(library)});
    Add(facts, LibraryStem(name));
    return true;
  }

  // That the file is imported, and not opened by its path, is inferred from its name.
  void CheckEntryPoint(const FailedStart& start, Facts facts) {
    if (start.reason != FailedStart::Reason::kNoEntryPoint) return;
    facts.failure = start;
    facts.start = {start, Basis::kInferred};
    Add(facts, start.wanted);
  }

  // It has no placeholder, so it is either installed or named by a path.
  void CheckUnreachedLibrary(const Attempt& attempt, const std::string& name, Facts facts) {
    if (install_.IsAbsent(name)) return;  // That was looked into before.
    if (attempt.role != Attempt::Role::kRequired) return;
    if (!AllIndexed() && (!Contains(name, "/") || name.starts_with("@rpath/")))
      return review_.Skip({Unchecked::Kind::kUnsearchedLibrary, name, facts.consumer.path});
    facts.failure = NotFound{name};
    for (const std::string& path : install_.environment().libraries) {
      const bool by_soname = install_.IsOwn(path) && install_.tree().Object(path) != nullptr &&
                             install_.tree().Object(path)->binary().soname == name;
      if (BaseName(path) == name || by_soname) facts.other_copies.push_back({Inside(path)});
    }
    Add(facts, LibraryStem(name));
  }

  void CheckVersion(const MissingVersion& missing, Facts facts) {
    if (review_.blamed.contains(Cat(missing.library, ' ', missing.version))) return;
    facts.failure = MissingVersion{missing.library, missing.path, missing.version};
    facts.provider = {install_.Refer(missing.path), Basis::kFiles};
    facts.linked = {true, Basis::kFiles};
    facts.library_kind = KindOfLibrary(os_, missing.library);
    if (const ObjectFile* provider = install_.tree().Object(missing.path)) {
      const std::string newest =
          NewestVersionNode(provider->binary().versions_defined, missing.version);
      if (!newest.empty()) facts.newest_version = {newest, Basis::kFiles};
    }
    Add(facts, missing.version, Cause::kProviderTooOld);
  }

  Status CheckSymbols(const Attempt& attempt, const LoadFailure& failure, Facts facts) {
    std::vector<Symbol> symbols = SymbolsOf(failure.failure);
    std::erase_if(symbols, [this](const Symbol& one) {
      return review_.blamed.contains(std::string(one.name));
    });
    if (symbols.empty()) return OkStatus();
    const std::string holder = install_.HolderOf(symbols[0]);
    const bool is_spare = attempt.role != Attempt::Role::kRequired;
    // usearch opens the library of a dependency with RTLD_GLOBAL, and links nothing of it.
    const bool may_be_opened = holder.empty() && review_.OpensGlobally() && !AllIndexed();
    if (is_spare || may_be_opened) {
      Unchecked skipped{.kind = is_spare ? Unchecked::Kind::kOpenersSymbols
                                         : Unchecked::Kind::kUnindexedLibrarySymbols,
                        .file = facts.consumer.path};
      for (const Symbol& symbol : symbols) skipped.names.emplace_back(symbol.name);
      review_.Skip(skipped);
      return OkStatus();
    }

    facts.failure = MissingSymbols{symbols};
    facts.libraries_in_scope = failure.process->scope.size();
    std::string subject(LibraryStem(facts.consumer.path));
    if (!holder.empty()) {
      const Holder found{.evidence = {install_.Refer(holder)}, .related = true};
      facts.holder = Fact<Holder>{found, AllIndexed() ? Basis::kFiles : Basis::kInferred};
      Add(facts, Cat(subject, ' ', LibraryStem(holder)));
      return OkStatus();
    }
    ASSIGN_OR_RETURN(const std::vector<Match> exports,
                     LoadableExports(review_.index, {.os = os_}, Symbol{symbols[0].name}));
    facts.exporters.builds = BuildsOf(exports);
    std::optional<Cause> released;
    if (!exports.empty()) {
      Append(subject, ' ', exports.back().artifact->name);
      if (!install_.MayBeInstalled(facts.exporters.builds)) {
        released = Cause::kUndeclaredProvider;
        AddUndeclaredHome(*failure.Consumer(), symbols[0], exports, facts);
      }
    }
    facts.looks_like_own =
        Fact<bool>{LooksLikeOwn(*failure.Consumer()->file, symbols[0].name), Basis::kInferred};
    Add(facts, subject, released);
    return OkStatus();
  }

  // A module that was linked without -lz is not cured by requiring a wheel with a copy of zlib.
  void AddUndeclaredHome(const Loaded& consumer, const Symbol& symbol, std::vector<Match> exports,
                         Facts& facts) const {
    std::erase_if(exports, [&](const Match& one) {
      if (one.artifact->ecosystem != review_.artifact.info.ecosystem) return true;
      if (NeedsLibrary(consumer.binary(), std::string(BaseName(one.path)))) return false;
      return IsVendored(one.path) || !IsNamedAfter(symbol.name, one.path);
    });
    if (exports.empty()) return;
    facts.exporters.builds = BuildsOf(exports);
    facts.undeclared = {true, Basis::kInferred};
  }

  Review& review_;
  const Os os_ = review_.target.host.platform.os;
  TrialInstall install_;
};

}  // namespace

Status CheckLayout(Review& review) { return LayoutCheck(review).Run(); }

}  // namespace symdb
