// The causes of a missing symbol, scored by what the text and the index show for each.
#include <algorithm>

#include "core/add_once.h"
#include "core/library_name.h"
#include "core/names/demangle.h"
#include "core/names/signature.h"
#include "diagnose/case.h"
#include "diagnose/importer.h"
#include "diagnose/providers.h"
#include "diagnose/text/guesses.h"
#include "diagnose/text/ranking.h"
#include "query/occurrences.h"
#include "query/relatives.h"

namespace symdb {
namespace {

constexpr uint64_t kMostRows = 5000;

// One package that exports the symbol in some version.
struct Source {
  const Availability* availability;
  std::vector<ArtifactPtr> builds;
  std::string library;  // As the loader asks for it.
  Match match;          // In the newest build.
  const Clues::Package* installed = nullptr;
};

std::string_view PublicVersion(const Clues::Package& package) {
  return std::string_view(package.version).substr(0, package.version.find('+'));
}

// How a system's user sees what a binary links, and where its loader looks first.
struct Tools {
  std::string_view lister;
  std::string_view path_variable;
};

Tools ToolsOf(Os os) {
  if (os == Os::kMacos) return {"otool -L", "DYLD_LIBRARY_PATH"};
  if (os == Os::kWindows) return {"dumpbin /dependents", "PATH"};
  return {"ldd", "LD_LIBRARY_PATH"};
}

class SymbolGuesser {
 public:
  explicit SymbolGuesser(Guesses& guesses)
      : guesses_(guesses), error_(guesses.error), clues_(guesses.clues), name_(error_.symbol) {}

  Status Run() {
    if (guesses_.catalog != nullptr) RETURN_IF_ERROR(Ask(*guesses_.catalog));
    what_ = ShortName(name_);
    own_build_ =
        error_.kind == ReportedError::Kind::kLink ||
        (importers_.empty() &&
         (clues_.builds_from_source ||
          (!error_.consumer.empty() && PackageOfPath(error_.consumer).empty() &&
           OutsideEnvironment(clues_, error_.consumer) &&
           !error_.consumer.starts_with("/usr/lib") && !error_.consumer.starts_with("/lib"))));
    FindSources();
    for (Source& source : sources_) {
      ASSIGN_OR_RETURN(const std::optional<Binary> binary, BinaryOf(source.match));
      if (binary && !binary->soname.empty()) source.library = BaseName(binary->soname);
    }
    NoteWanted();
    if (!sources_.empty()) guesses_.NoteArch(sources_[0].availability->platform.arch);
    if (Runtime()) return OkStatus();
    Shadowing();
    StringAbi();
    for (const Source& source : sources_) {
      Versions(source);
      RETURN_IF_ERROR(Linking(source));
    }
    if (sources_.empty()) Unindexed();
    return OkStatus();
  }

 private:
  void Unindexed() {
    const bool linking = error_.kind == ReportedError::Kind::kLink;
    Finding& finding = guesses_.Add(
        45, Cause::kUnknown,
        Cat(guesses_.Consumer(), " needs ", what_,
            guesses_.catalog == nullptr
                ? ", and there is no index to say who exports it."
                : Cat(", which no library indexed for ", Name(error_.os), " exports.")));
    for (const Relative& relative :
         std::span(relatives_).first(std::min<size_t>(relatives_.size(), 3)))
      finding.evidence.push_back(RelativeLine(relative));
    if (!linking && !error_.symbol_version.empty())
      finding.evidence.push_back(
          Cat("it asks for the version ", error_.symbol_version,
              ", so it is linked with its provider, and another copy of that is loaded"));
    finding.fixes.push_back(
        {linking ? "Put the library or source file that defines it on the link command, after what "
                   "uses it."
         : error_.os == Os::kLinux
             ? "Run `symdb doctor --fetch` where it fails, or `symdb explain --fetch` on this text."
             : Cat("Index its provider with `symdb sync --os ", Name(error_.os),
                   " PACKAGE`, and ask again.")});
  }

  Status Ask(Catalog& catalog) {
    ASSIGN_OR_RETURN(Subject subject, Understand(catalog, name_));
    if (!subject.spec.names.empty()) name_ = subject.spec.names[0];
    for (Filter filter = guesses_.SamePlatform();; filter.arch.reset()) {
      ASSIGN_OR_RETURN(found_, FindOccurrences(catalog, subject.spec, Side::kExport, filter,
                                               {.limit = kMostRows}));
      if (!found_.matches.empty() || !filter.arch) break;
    }
    ASSIGN_OR_RETURN(std::vector<Relative> relatives, FindRelatives(catalog, subject, false));
    for (Relative& relative : relatives) {
      if (relatives_.size() == 6) break;
      ASSIGN_OR_RETURN(relative.found, FindOccurrences(catalog, {{relative.name}}, Side::kExport,
                                                       {.os = error_.os}, {.limit = kMostRows}));
      if (!relative.found.matches.empty()) relatives_.push_back(std::move(relative));
    }
    ASSIGN_OR_RETURN(Occurrences imports, FindOccurrences(catalog, subject.spec, Side::kImport,
                                                          {.os = error_.os}, {.limit = kMostRows}));
    std::ranges::copy_if(imports.matches, std::back_inserter(importers_),
                         [this](const Match& match) {
                           return LibraryStem(match.path) == LibraryStem(guesses_.Consumer());
                         });
    return OkStatus();
  }

  // Not a module, a program other than the interpreter, or another package's private copy.
  bool CanProvide(const Match& match) const {
    const std::string_view file = BaseName(match.path);
    if (match.kind == BinaryKind::kStatic || ModuleTag(file).starts_with("cpython-")) return false;
    if (match.kind == BinaryKind::kExecutable &&
        (match.artifact->name != "python" || !IsPythonApi(name_)))
      return false;
    if (WithoutVendorHash(file) != file &&
        !SameProject(match.artifact->name, PackageOfPath(error_.consumer)))
      return false;
    return error_.symbol_version.empty() || match.version == error_.symbol_version;
  }

  StatusOr<std::optional<Binary>> BinaryOf(const Match& match) const {
    db::Reader& reader = guesses_.catalog->reader();
    ASSIGN_OR_RETURN(const std::optional<db::ArtifactRef> ref,
                     reader.FindArtifact(match.artifact->sha256));
    if (!ref) return std::nullopt;
    ASSIGN_OR_RETURN(const ArtifactContents contents, reader.ReadContents(*ref));
    const auto binary = std::ranges::find(contents.binaries, match.path, &Binary::path);
    return binary != contents.binaries.end() ? std::optional(*binary) : std::nullopt;
  }

  void FindSources() {
    for (const Availability& package : found_.availability) {
      Source source{.availability = &package, .installed = clues_.Find(package.package)};
      for (const Match& match : found_.matches) {
        if (!CanProvide(match) || match.artifact->name != package.package ||
            match.artifact->ecosystem != package.ecosystem || match.platform != package.platform)
          continue;
        if (LibraryStem(match.path) == LibraryStem(guesses_.Consumer())) continue;
        source.builds.push_back(match.artifact);
        source.library = BaseName(match.path);
        source.match = match;
      }
      if (!source.builds.empty()) sources_.push_back(std::move(source));
    }
    // Those that the text mentions, of its own ecosystem, and with the newest builds.
    const auto rank = [this](const Source& source) {
      const Availability& package = *source.availability;
      const std::optional<Ecosystem> used =
          source.installed != nullptr && source.installed->ecosystem ? source.installed->ecosystem
                                                                     : clues_.ecosystem;
      const bool listed = source.installed != nullptr &&
                          std::ranges::count(package.versions, source.installed->version,
                                             &VersionStatus::version) > 0;
      return std::tuple(source.installed == nullptr, used != package.ecosystem, !listed,
                        package.platform.arch != clues_.arch.value_or(package.platform.arch),
                        std::ranges::none_of(package.versions, &VersionStatus::absent),
                        package.platform.arch != guesses_.UsualArch(),
                        SIZE_MAX - source.builds.size(), package.package);
    };
    std::ranges::sort(sources_, {}, rank);
    for (size_t i = sources_.size(); i-- > 1;) {
      const auto same = [&](const Source& other) {
        return SameProject(other.availability->package, sources_[i].availability->package) ||
               LibraryStem(other.library) == LibraryStem(sources_[i].library);
      };
      if (i >= 3 ||
          std::any_of(sources_.begin(), sources_.begin() + static_cast<ptrdiff_t>(i), same))
        sources_.erase(sources_.begin() + static_cast<ptrdiff_t>(i));
    }
  }

  void NoteWanted() {
    std::vector<std::string> names;
    const Signature signature = Signature::Of(name_);
    if (!sources_.empty()) names.push_back(sources_[0].availability->package);
    if (signature.path.size() > 1 && clues_.Find(signature.path[0].name) != nullptr)
      names.push_back(clues_.Find(signature.path[0].name)->name);
    for (const ImportRecipe& recipe : ImportRecipes()) {
      if (names.empty() &&
          (clues_.Find(recipe.folder) != nullptr || signature.path[0].name == recipe.folder))
        names.emplace_back(recipe.folder);
    }
    if (names.empty() && !PackageOfPath(error_.consumer).empty())
      names.push_back(PackageOfPath(error_.consumer));
    if (names.empty()) return;
    const Clues::Package* listed = clues_.Find(names[0]);
    const Ecosystem ecosystem = !sources_.empty()   ? sources_[0].availability->ecosystem
                                : listed != nullptr ? listed->ecosystem.value_or(Ecosystem::kWheel)
                                                    : Ecosystem::kWheel;
    const WantedPackage wanted{ecosystem,
                               listed != nullptr && sources_.empty() ? listed->name : names[0],
                               listed != nullptr ? listed->version : ""};
    AddOnce(guesses_.wanted, wanted);
  }

  std::string RelativeLine(const Relative& relative) const {
    std::vector<ArtifactPtr> builds;
    builds.reserve(relative.found.matches.size());
    for (const Match& match : relative.found.matches) builds.push_back(match.artifact);
    const bool foreign =
        clues_.arch && std::ranges::none_of(relative.found.matches, [this](const Match& match) {
          return match.platform.arch == clues_.arch;
        });
    return Cat("a name that ", Join(relative.comparison.details, " and "), " is in ",
               BuildsPhrase(builds), foreign ? ", for another architecture" : "");
  }

  // The interpreter, glibc and the compiler's libraries.
  bool Runtime() {
    const std::string_view version = error_.symbol_version;
    const auto from = [this](auto test) { return !sources_.empty() && test(sources_[0]); };
    Finding* finding = nullptr;
    if (IsPythonApi(name_) && error_.kind != ReportedError::Kind::kLink &&
        (sources_.empty() ||
         from([](const Source& one) { return one.availability->package == "python"; }))) {
      finding = &guesses_.Add(
          sources_.empty() ? 70 : 90, Cause::kCpythonApi,
          Cat(guesses_.Consumer(), " needs ", what_, ", which this Python does not export."));
      finding->fixes.push_back(
          {"Install or compile a build of it for this Python, or use a Python that has it."});
    } else if (error_.reason == "musl" && (name_.starts_with("__") || name_.ends_with("64")) &&
               sources_.empty()) {
      finding = &guesses_.Add(
          70, Cause::kWrongLibc,
          Cat(guesses_.Consumer(), " seems to be built for glibc, and this system has musl."));
      finding->fixes.push_back({"Install a musllinux wheel, or compile it on this system."});
    } else if (error_.os == Os::kMacos && (error_.provider.starts_with("/usr/lib/") ||
                                           error_.provider.starts_with("/System/"))) {
      finding = &guesses_.Add(
          80, Cause::kRuntimeTooOld,
          Cat(guesses_.Consumer(), " needs ", what_, " from ", BaseName(error_.provider),
              ", a part of macOS, and this release of macOS lacks it."));
      finding->fixes.push_back(
          {"Use a build for this release of macOS, compile it here, or update macOS."});
    } else if (version == "GLIBC_PRIVATE") {
      finding = &guesses_.Add(90, Cause::kShadowed,
                              Cat("Parts of two glibc releases are loaded: ", guesses_.Consumer(),
                                  " needs ", what_, ", which is private to its own."));
      finding->fixes.push_back(
          {"Take every folder that holds a part of another glibc off LD_LIBRARY_PATH and out of "
           "LD_PRELOAD."});
    } else if (version.starts_with("GLIBC_")) {
      finding = &guesses_.Add(80, Cause::kRuntimeTooOld,
                              Cat(guesses_.Consumer(), " needs ", what_, " of ", version,
                                  ", which the glibc in use lacks."));
      finding->fixes.push_back(
          {"Use a build for this system's glibc, and take any other glibc off LD_LIBRARY_PATH. Do "
           "not replace glibc."});
    } else if (version.starts_with("GLIBCXX_") || version.starts_with("CXXABI_") ||
               (name_.starts_with("_Z") && from([](const Source& one) {
                  return IsCompilerRuntime(one.library) && one.availability->versions[0].absent();
                }))) {
      finding = &guesses_.Add(80, Cause::kRuntimeTooOld,
                              Cat(guesses_.Consumer(), " needs ", what_,
                                  ", and the libstdc++ in use is too old to have it."));
      finding->fixes.push_back(
          !sources_.empty() && clues_.ecosystem == Ecosystem::kConda
              ? guesses_.Suggest(*sources_[0].builds[0])
              : Fix{"Update libstdc++, or use a build made with an older compiler."});
    }
    if (finding != nullptr && !sources_.empty())
      finding->evidence.push_back(Cat("it is in ", BuildsPhrase(sources_[0].builds)));
    return finding != nullptr;
  }

  // A line of ldd shows a library from outside the environment, and from no folder of the system's.
  void Shadowing() {
    for (const auto& [name, path, subject] : clues_.resolutions) {
      const bool exports = std::ranges::any_of(found_.matches, [&](const Match& match) {
        return LibraryStem(match.path) == LibraryStem(name);
      });
      const bool system = path.starts_with("/lib") || path.starts_with("/usr/lib") ||
                          IsSystemLibrary(name) || IsDriverLibrary(name);
      if (clues_.prefixes.empty() || !OutsideEnvironment(clues_, path) || (system && !exports))
        continue;
      // Libraries of one package would all come from one place.
      const bool sibling = std::ranges::any_of(ImportRecipes(), [&](const ImportRecipe& recipe) {
        return std::ranges::any_of(recipe.host_libraries, [&](std::string_view pattern) {
          return StarMatch(pattern, name);
        });
      });
      Finding& finding = guesses_.Add(
          exports            ? 98
          : sibling          ? 96
          : sources_.empty() ? 72
                             : 50,
          Cause::kShadowed,
          Cat("The loader takes ", name, " from ", DirName(path), ", outside the environment."));
      finding.provider = path;
      finding.evidence.push_back(Cat("ldd shows ", name, " => ", path));
      if (exports) finding.evidence.push_back(Cat("indexed builds of ", name, " export it"));
      finding.fixes.push_back({Cat("Take ", DirName(path),
                                   " off LD_LIBRARY_PATH, or unload the module that puts it there. "
                                   "Reinstalling cannot help.")});
    }
  }

  void StringAbi() {
    const bool old = MentionsOldString(name_);
    if (error_.os != Os::kLinux || (!old && !Contains(name_, "cxx11"))) return;
    const Signature signature = Signature::Of(name_);
    const auto twin = std::ranges::find_if(relatives_, [](const Relative& one) {
      return one.comparison.Only(Difference::kStringAbi);
    });
    const bool shown = std::ranges::any_of(clues_.exports, [&](const std::string& other) {
      return other != name_ && AnalyzeName(other).key.base == RelativeKey::Of(signature).base &&
             Compare(signature, Signature::Of(other)).Only(Difference::kStringAbi);
    });
    int score = old ? 62 : 48;
    if (twin != relatives_.end() && sources_.empty()) score = 68;
    if (own_build_ && twin != relatives_.end()) score = 89;
    std::string remark;
    for (const Match& match :
         twin != relatives_.end() ? std::span(twin->found.matches) : std::span<Match>()) {
      const Clues::Package* installed = clues_.Find(match.artifact->name);
      if (installed == nullptr || !installed->version.starts_with(match.artifact->version))
        continue;
      // The version alone does not tell a vendor's build from the published one.
      const bool certain = PublicVersion(*installed) == match.artifact->version &&
                           clues_.EcosystemOf(*installed) == match.artifact->ecosystem;
      score = std::max(score, certain ? 92 : 69);
      remark = Cat("the text shows ", installed->name, ' ', installed->version,
                   ", and builds of that version have the other name");
    }
    Finding& finding = guesses_.Add(
        shown ? 99 : score, Cause::kDualAbi,
        Cat(guesses_.Consumer(), " is built with the ", old ? "old" : "new",
            " std::string ABI, and its provider may be built with the ", old ? "new" : "old", '.'));
    if (twin != relatives_.end()) finding.evidence.push_back(RelativeLine(*twin));
    if (!remark.empty()) finding.evidence.push_back(remark);
    finding.evidence.push_back(shown ? "the text lists an export of the same name in the other ABI"
                                     : Cat("to decide, run `nm -D` on the provider and look for ",
                                           signature.path.back().name,
                                           ": this is the cause if it is there ",
                                           old ? "with" : "without", " __cxx11"));
    finding.fixes.push_back({Cat(
        "Rebuild it against the installed provider, with -D_GLIBCXX_USE_CXX11_ABI=", old ? 1 : 0,
        '.')});
  }

  // Negative if the installed version is older than all that have it, positive if newer, and
  // nothing if an indexed version in between does not bear that out.
  static std::optional<int> SideOf(const Source& source) {
    const Availability& package = *source.availability;
    const std::string_view version = PublicVersion(*source.installed);
    const auto order = [&](std::string_view other) {
      return Cat(other, '.').starts_with(Cat(version, '.'))
                 ? 0
                 : CompareVersions(package.ecosystem, version, other);
    };
    const int first = order(source.builds.front()->version);
    const int last = order(source.builds.back()->version);
    if (first >= 0 && last <= 0) return 0;
    for (const VersionStatus& status : package.versions) {
      const int to_builds =
          CompareVersions(package.ecosystem, status.version,
                          (last > 0 ? source.builds.back() : source.builds.front())->version);
      if (status.absent() && (last > 0 ? to_builds > 0 && order(status.version) >= 0
                                       : to_builds < 0 && order(status.version) <= 0))
        return last > 0 ? 1 : -1;
    }
    return std::nullopt;
  }

  void Versions(const Source& source) {
    const Availability& package = *source.availability;
    const std::optional<int> side = source.installed != nullptr ? SideOf(source) : std::nullopt;
    for (const bool too_new : {true, false}) {
      std::vector<std::string> absent;
      const ArtifactInfo& edge = *(too_new ? source.builds.back() : source.builds.front());
      for (const VersionStatus& status : package.versions) {
        if (status.absent() &&
            (CompareVersions(package.ecosystem, status.version, edge.version) > 0) == too_new)
          absent.push_back(status.version);
      }
      if (absent.empty() || side == (too_new ? -1 : 1)) continue;
      int score = too_new ? 66 : 55;
      if (too_new && !importers_.empty()) score = 74;
      if (side) score = side == 0 ? 20 : 90;
      const std::string label = source.installed != nullptr
                                    ? Cat(source.installed->name, ' ', source.installed->version)
                                    : package.package;
      Finding& finding =
          guesses_.Add(score, too_new ? Cause::kProviderTooNew : Cause::kProviderTooOld,
                       Cat(label, score >= 90 ? " is" : " may be", " too ", too_new ? "new" : "old",
                           " for ", guesses_.Consumer(), ", which needs ", what_, '.'));
      finding.provider = source.library;
      finding.evidence.push_back(Cat("it is in ", source.library, " of ",
                                     BuildsPhrase(source.builds), ", on ",
                                     PlatformName(package.platform)));
      finding.evidence.push_back(
          Cat("it is absent from ", VersionsPhrase(package.ecosystem, absent)));
      if (source.installed == nullptr)
        finding.evidence.push_back(
            Cat("to decide, see which version of ", package.package, " is installed"));
      if (side == 0)
        finding.evidence.emplace_back(
            "the version in the text has it, so this holds only if another is loaded");
      if (!edge.yanked && side != 0) finding.fixes.push_back(guesses_.Suggest(edge));
    }
  }

  // Whether the consumer's needs name the library, if the text or the index shows them.
  StatusOr<std::optional<bool>> Links(const Source& source) {
    const auto same = [&](std::string_view name) {
      return LibraryStem(name) == LibraryStem(source.library);
    };
    if (error_.kind == ReportedError::Kind::kLink) return std::nullopt;
    // A version, or the name of the library that dyld expected, comes from linking.
    if (!error_.symbol_version.empty() || !error_.provider.empty()) return true;
    size_t found = 0;
    bool complete = true;  // ldd cannot list the needs of a library that it does not find.
    for (const Clues::Resolution& line : clues_.resolutions) {
      if (!line.subject.empty() && LibraryStem(line.subject) != LibraryStem(guesses_.Consumer()))
        continue;
      if (same(line.name)) return true;
      ++found;
      complete = complete && !line.path.empty();
    }
    if (complete && found > 3) return false;
    if (importers_.empty()) return std::nullopt;
    ASSIGN_OR_RETURN(const std::optional<Binary> importer, BinaryOf(importers_.back()));
    // It may come by way of another library, which another package may hold.
    return importer && std::ranges::any_of(importer->needed, same) ? std::optional(true)
                                                                   : std::nullopt;
  }

  Status Linking(const Source& source) {
    ASSIGN_OR_RETURN(const std::optional<bool> links, Links(source));
    const Availability& package = *source.availability;
    // Another ecosystem's builds of a version do not speak for the installed one.
    const bool has_it =
        source.installed != nullptr && SideOf(source) == 0 &&
        clues_.EcosystemOf(*source.installed).value_or(package.ecosystem) == package.ecosystem;
    const bool lacks_it = source.installed != nullptr && SideOf(source).value_or(0) != 0;
    const std::string where = Cat("it is in ", source.library, " of ", BuildsPhrase(source.builds));
    const Tools tools = ToolsOf(error_.os);
    const bool linking = error_.kind == ReportedError::Kind::kLink;
    const std::string which_copy = linking ? "to decide, see which copy the link command takes"
                                   : error_.os == Os::kLinux
                                       ? "to decide, see where `ldd` finds it"
                                       : "to decide, see which copy is loaded";
    const Fix other_copy{Cat("Look for another copy of it in the folders of ",
                             linking ? "the link command" : tools.path_variable, '.')};
    if (links != true) {
      int score = has_it ? 60 : 58;
      if (package.versions.back().with > 0 && !MentionsOldString(name_)) score += 8;
      if (own_build_ && !lacks_it) score = 88;
      if (links == false || !error_.provider.empty()) score = 95;
      Finding& finding = guesses_.Add(score, Cause::kUnderlinked,
                                      Cat(guesses_.Consumer(), " uses ", what_, " from ",
                                          source.library, ", and may not link it."));
      finding.provider = source.library;
      finding.evidence = {where, links == false ? Cat("ldd does not list ", source.library)
                                                : Cat("to decide, see whether ",
                                                      linking ? "the link command"
                                                              : Cat('`', tools.lister, "` on it"),
                                                      " lists ", source.library)};
      finding.fixes.push_back(
          {own_build_ ? Cat("Link it with ", source.library, '.')
                      : Cat("Load ", source.library, " before it.",
                            error_.os == Os::kLinux
                                ? " If its package tries that and fails, `symdb doctor` shows why."
                                : "")});
    }
    if (has_it) {
      Finding& finding = guesses_.Add(
          links == true ? 69 : 40, Cause::kShadowed,
          Cat("The ", source.library, " that is loaded may not be that of ", source.installed->name,
              ' ', source.installed->version, ", whose indexed builds have it."));
      finding.evidence.push_back(which_copy);
      finding.fixes.push_back(other_copy);
    } else if (links == true && !lacks_it) {
      Finding& finding =
          guesses_.Add(45, Cause::kShadowed,
                       Cat("The ", source.library, " that is loaded may be another copy than ",
                           guesses_.Consumer(), " was linked with."));
      finding.evidence = {where, which_copy};
      finding.fixes.push_back(other_copy);
    }
    if (links == true && !has_it &&
        std::ranges::none_of(package.versions, &VersionStatus::absent)) {
      Finding& finding = guesses_.Add(
          50, Cause::kProviderTooOld,
          Cat("The ", source.library,
              " that is loaded may be older than any indexed one: it lacks ", what_, '.'));
      finding.evidence = {where};
      finding.fixes.push_back(guesses_.Suggest(*source.builds.back()));
    }
    return OkStatus();
  }

  Guesses& guesses_;
  const ReportedError& error_;
  const Clues& clues_;
  std::string name_;
  std::string what_;
  Occurrences found_;
  std::vector<Relative> relatives_;
  std::vector<Match> importers_;  // Indexed builds of the consumer.
  std::vector<Source> sources_;
  bool own_build_ = false;  // Compiled by the user, and so against the headers that are installed.
};

}  // namespace

Status GuessAtSymbol(Guesses& guesses) { return SymbolGuesser(guesses).Run(); }

}  // namespace symdb
