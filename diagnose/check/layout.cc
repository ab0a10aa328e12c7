// Installs the package and its dependencies into an empty tree, and loads it there. The platform's
// own libraries, and those that no indexed package holds, are stood in for by empty ones.
#include <algorithm>

#include "core/add_once.h"
#include "core/path.h"
#include "diagnose/case.h"
#include "diagnose/check/review.h"
#include "diagnose/lookalike.h"
#include "diagnose/providers.h"
#include "query/libraries.h"

namespace symdb {
namespace {

using enum Confidence;

constexpr std::string_view kStandIns = "/platform";

class Layout {
 public:
  explicit Layout(Review& review)
      : review_(review),
        environment_(review.target),
        conda_(review.artifact.info.ecosystem == Ecosystem::kConda) {}

  Status Run() {
    ChoosePython();
    RETURN_IF_ERROR(StageDependencies());
    Stage(review_.artifact, tree_, environment_);
    for (const Requirement& one : review_.requirements)
      environment_.packages.back().dependencies.push_back(one.name);
    for (const InstalledPackage& package : environment_.packages) {
      // Python code is not read here, so any package may open its own libraries.
      for (const std::string& folder : package.folders)
        environment_.sources[folder].opens_libraries = !folder.ends_with(".libs");
    }
    for (const Binary* binary : review_.Loadable())
      absent_.insert(binary->needed.begin(), binary->needed.end());
    for (const std::string& path : environment_.libraries) {
      absent_.erase(std::string(BaseName(path)));
    }
    for (const Binary* binary : review_.Loadable()) absent_.erase(binary->soname);
    std::erase_if(absent_, [](const std::string& name) { return Contains(name, "/"); });
    for (const std::string& name : absent_) StandIn(name);
    for (const Binary* binary : review_.Loadable()) {
      for (const std::string& name : binary->needed) {
        if (absent_.contains(name)) RETURN_IF_ERROR(JudgeAbsent(*binary, name));
      }
    }
    for (const Attempt& attempt : ImportAll()) {
      for (const Failure& failure : attempt.failures) RETURN_IF_ERROR(Judge(attempt, failure));
      if (!attempt.assumed.empty() && IsOwn(attempt.assumed.back()))
        review_.Skip(Cat("that Python code opens ", Inside(attempt.assumed.back()),
                         ", which is on no search path of ", Inside(attempt.path)));
    }
    NoteWhatIsAssumed();
    if (!unindexed_.empty())
      review_.Skip(
          Cat("the dependencies of which no allowed build is indexed: ", Join(unindexed_, ", ")));
    return status_;
  }

 private:
  void NoteWhatIsAssumed() {
    for (const Binary* binary : review_.Loadable()) {
      if (binary->kind == BinaryKind::kExecutable)
        review_.Skip("whether its programs find their libraries");
      if (std::ranges::any_of(binary->table->symbols(Side::kImport), IsPythonApi, &Symbol::name))
        review_.Skip("whether each Python that it claims has the API that it uses");
    }
  }

  void ChoosePython() {
    for (uint64_t minor = 6; environment_.version.minor == 0 && minor < 30; ++minor) {
      const auto built_for = [minor](const Binary* binary) {
        return ModuleTag(binary->path).starts_with(Cat("cpython-3", minor));
      };
      if (std::ranges::any_of(review_.Loadable(), built_for)) environment_.version.minor = minor;
    }
    environment_.free_threaded = std::ranges::any_of(review_.Loadable(), [](const Binary* binary) {
      return Contains(ModuleTag(binary->path), "t-");
    });
    std::string site =
        Cat(environment_.prefix, "/lib/python3.", environment_.version.minor, "/site-packages");
    for (const Binary* binary : review_.Loadable()) {
      const size_t end = binary->installed_path.find("/site-packages/");
      if (conda_ && end != std::string::npos)
        site =
            Cat(environment_.prefix, '/', binary->installed_path.substr(0, end), "/site-packages");
    }
    environment_.sites = {site};
    tree_.Put(site, {Tree::Type::kFolder});
    // conda's python has the prefix's lib on its RPATH.
    if (conda_) environment_.host.default_folders.push_back(environment_.prefix + "/lib");
    environment_.host.default_folders.emplace_back(kStandIns);
  }

  Status StageDependencies() {
    std::vector<Requirement> open = review_.requirements;
    std::set<std::string> seen = {review_.artifact.info.name, "python", "python_abi"};
    for (size_t next = 0; next < open.size(); ++next) {
      const Requirement requirement = open[next];
      if (!seen.insert(requirement.name).second) continue;
      std::vector<Build> builds;
      if (review_.best.contains(requirement.name)) {
        builds = {review_.best[requirement.name]};
      } else if (review_.catalog != nullptr && !requirement.by_url) {
        ASSIGN_OR_RETURN(builds, InstallableBuilds(*review_.catalog, review_.target,
                                                   requirement.ecosystem, requirement.name));
        std::erase_if(builds,
                      [&](const Build& build) { return !requirement.Allows(build.info()); });
      }
      if (builds.empty()) {
        if (next < review_.requirements.size() && !Contains(requirement.marker, "extra"))
          unindexed_.insert(requirement.name);
        maybe_installed_.insert(requirement.name);
        continue;
      }
      Stage(*review_.catalog, builds.back(), tree_, environment_, status_);
      for (const Binary& binary : builds.back().contents->binaries)
        absent_.insert(binary.needed.begin(), binary.needed.end());
      std::ranges::move(environment_.RequirementsOf(environment_.packages.back()),
                        std::back_inserter(open));
    }
    return OkStatus();
  }

  void StandIn(const std::string& name) {
    const std::string path = JoinPath(kStandIns, name);
    if (tree_.Find(path) != nullptr) return;
    Binary binary{.platform = environment_.host.platform, .soname = name};
    binary.Attach({});
    tree_.Put(path, {.type = Tree::Type::kFile,
                     .object = std::make_shared<const ObjectFile>(std::move(binary))});
  }

  // This machine's copy tells which names without a version a platform library has.
  const ObjectFile* LocalCopy(const std::string& name) {
    if (!local_host_) local_host_ = ReadHost(local_, "/bin/sh", {});
    const auto cached = local_host_->cache.find(name);
    const ObjectFile* file = local_.Object(cached != local_host_->cache.end() ? cached->second
                                           : local_host_->libc == Libc::kMusl && name == "libc.so.6"
                                               ? local_host_->linker
                                               : "");
    return file != nullptr && file->sound() ? file : nullptr;
  }

  bool IsPlatforms(const Symbol& symbol) {
    if (!symbol.attributes.origin.empty())
      return absent_.contains(std::string(symbol.attributes.origin));
    std::vector<std::string> names = {"libc.so.6", "libm.so.6", "libgcc_s.so.1",
                                      "ld-linux-x86-64.so.2",
                                      "ld-linux-aarch64.so.1"};  // Every Python has these.
    std::ranges::copy_if(absent_, std::back_inserter(names), IsSystemLibrary);
    return std::ranges::any_of(names, [&](const std::string& name) {
      return LocalCopy(name) != nullptr && LocalCopy(name)->Exports(symbol.name);
    });
  }

  bool IsOwn(const std::string& path) const {
    return std::ranges::count(environment_.packages.back().libraries, path, &RecordedFile::path) >
           0;
  }

  std::string Inside(std::string_view path) const {
    return std::string(ConsumePrefix(path, environment_.sites[0] + '/') ||
                               ConsumePrefix(path, environment_.prefix + '/')
                           ? path
                           : BaseName(path));
  }

  std::vector<Attempt> ImportAll() {
    Importer importer(tree_, environment_,
                      [this](const Symbol& symbol) { return IsPlatforms(symbol); });
    std::vector<std::string> own;
    std::set<std::string> linked;
    for (const RecordedFile& file : environment_.packages.back().libraries) {
      const ObjectFile* object =
          tree_.RealPath(file.path) == file.path ? tree_.Object(file.path) : nullptr;
      if (object == nullptr || object->binary().kind != BinaryKind::kShared ||
          object->binary().platform != environment_.host.platform)
        continue;
      own.push_back(file.path);
      linked.insert(object->binary().needed.begin(), object->binary().needed.end());
    }
    for (const std::string& path : importer.ForeignModules()) {
      if (IsOwn(path) && !review_.artifact.info.name.empty())
        Add(Cause::kCpythonApi, kProved, LibraryStem(path), Inside(path),
            Cat("is named for another interpreter than ", environment_.PythonName(), " on ",
                Name(environment_.host.platform.arch), ", which passes it over."));
    }
    std::vector<Attempt> attempts;
    for (const std::string& path : own) {
      // One that others link is loaded with them, and may rely on that.
      const ObjectFile& file = *tree_.Object(path);
      const bool module = file.Exports(Cat("PyInit_", LibraryStem(path)));
      if (!module &&
          (linked.contains(std::string(BaseName(path))) || linked.contains(file.binary().soname)))
        continue;
      attempts.push_back(importer.Import(path));
      const bool is_product = module || review_.artifact.info.name.empty() ||
                              environment_.SiteOf(path).empty() || own.size() == 1;
      if (!is_product && !attempts.back().failures.empty() &&
          std::ranges::none_of(attempts.back().failures, [](const Failure& one) {
            return one.kind == Failure::Kind::kNotFound;
          }))
        attempts.back().role = Attempt::Role::kSpare;
    }
    return attempts;
  }

  Finding& Add(Cause cause, Confidence confidence, std::string_view subject, const Failure& failure,
               std::string_view rest) {
    return Add(cause, confidence, subject, Inside(failure.Consumer()->real_path), rest);
  }

  Finding& Add(Cause cause, Confidence confidence, std::string_view subject,
               const std::string& consumer, std::string_view rest) {
    Finding& finding = review_.Add(cause, confidence, subject, Cat(BaseName(consumer), ' ', rest));
    if (finding.consumer.empty()) finding.consumer = consumer;
    AddOnce(finding.affected, consumer);
    return finding;
  }

  // Whether one of these may come with a dependency that is not indexed.
  bool MayBeInstalled(std::span<const ArtifactPtr> builds) const {
    return std::ranges::any_of(builds, [this](const ArtifactPtr& build) {
      return std::ranges::any_of(
                 maybe_installed_,
                 [&](const std::string& name) { return SameProject(name, build->name); }) ||
             environment_.Find(build->ecosystem, build->name) != nullptr;
    });
  }

  Status JudgeAbsent(const Binary& binary, const std::string& name) {
    const bool musl = name.starts_with("libc.musl-");
    const bool platforms = IsGlibcLibrary(name) || musl || IsDriverLibrary(name) ||
                           name.starts_with("libpython") ||
                           (IsSystemLibrary(name) && (!conda_ || !unindexed_.empty()));
    if (platforms || review_.blamed.contains(name)) return OkStatus();
    std::vector<ArtifactPtr> holders;
    if (review_.catalog != nullptr) {
      ASSIGN_OR_RETURN(const LibraryResult found,
                       FindLibrary(*review_.catalog, name, Side::kExport,
                                   {.ecosystem = review_.artifact.info.ecosystem, .os = Os::kLinux},
                                   {.limit = 1000}));
      for (const LibraryMatch& match : found.matches) {
        if (!match.vendored) holders.push_back(match.artifact);
      }
    }
    if (IsOptionalModule(binary.path)) {
      review_.Skip(Cat(binary.path, ", an optional part that needs ", name));
    } else if (!holders.empty() && !MayBeInstalled(holders) && (unindexed_.empty() || !conda_)) {
      Finding& finding = Add(Cause::kUndeclaredProvider, unindexed_.empty() ? kProved : kLikely,
                             holders.back()->name, binary.path,
                             Cat("needs ", name, ", and no declared dependency holds that."));
      finding.evidence = {Cat("it is in ", BuildsPhrase(holders))};
      finding.fixes = {
          {Cat("Require ", holders.back()->name, "; `symdb compat` shows which versions."),
           {},
           holders.back()->name}};
    } else if (unindexed_.empty() && maybe_installed_.empty() &&
               !review_.artifact.info.name.empty()) {
      Add(Cause::kMissingLibrary, kProved, LibraryStem(name), binary.path,
          Cat("needs ", name,
              ", which neither the package, its dependencies nor the platform supplies."))
          .fixes = {
          {"Ship it in the package (auditwheel repair does that), or require a package that holds "
           "it."}};
    } else {
      review_.Skip(
          Cat(name, ", which no indexed dependency holds, and the imports that may be its"));
    }
    return OkStatus();
  }

  // Whether a stand-in for a library that is not known at all is in the failure's scope.
  bool HasUnknownLibrary(const Failure& failure) {
    return std::ranges::any_of(failure.wreck->scope, [&](uint32_t i) {
      const Loaded& object = failure.wreck->objects[i];
      const std::string& name = object.binary().soname;
      return IsUnder(object.real_path, kStandIns) && !IsGlibcLibrary(name) &&
             !name.starts_with("libpython") &&
             (!IsSystemLibrary(name) || LocalCopy(name) == nullptr);
    });
  }

  Status Judge(const Attempt& attempt, const Failure& failure) {
    if (failure.kind == Failure::Kind::kRefused && IsOwn(failure.path)) {
      review_
          .Add(Cause::kLoaderRefusal, kProved, LibraryStem(failure.path),
               Cat("The loader refuses ", Inside(failure.path), ", because ", failure.reason, '.'))
          .consumer = Inside(failure.path);
    }
    if (!failure.consumer || !IsOwn(failure.Consumer()->real_path)) return OkStatus();
    const std::string stem(LibraryStem(failure.Consumer()->real_path));
    if (failure.kind == Failure::Kind::kNotFound && !unindexed_.empty() &&
        !Contains(failure.library, "/")) {
      review_.Skip(Cat(failure.library, ", which is on no search path of ",
                       Inside(failure.Consumer()->real_path),
                       ", and may load with a dependency that is not indexed"));
    } else if (failure.kind == Failure::Kind::kNotFound &&
               attempt.role == Attempt::Role::kRequired) {
      const std::string_view where = Contains(failure.library, "/")
                                         ? "a path outside the installation"
                                         : "installed, but on no search path";
      Add(Cause::kMissingLibrary, kProved, LibraryStem(failure.library), failure,
          Cat("needs ", failure.library, ", which is ", where, '.'))
          .fixes = {
          {"Name it by its SONAME, and put its folder on the RPATH, relative to $ORIGIN."}};
    }
    if (failure.kind == Failure::Kind::kVersion &&
        !review_.blamed.contains(Cat(failure.library, ' ', failure.version))) {
      Add(Cause::kProviderTooOld, kProved, failure.version, failure,
          Cat("needs ", failure.version, ", which ", Inside(failure.path), " lacks."));
    }
    if (failure.kind != Failure::Kind::kSymbols) return OkStatus();
    std::vector<Symbol> symbols = failure.symbols;
    std::erase_if(symbols, [this](const Symbol& symbol) {
      return review_.blamed.contains(std::string(symbol.name));
    });
    if (symbols.empty()) return OkStatus();
    const std::string what =
        Cat(ShortName(symbols[0].name),
            symbols.size() > 1 ? Cat(" and ", Counted(symbols.size() - 1, "more symbol")) : "");
    const auto holder = std::ranges::find_if(environment_.libraries, [&](const std::string& path) {
      return tree_.Object(path) != nullptr &&
             Binds(symbols[0], *tree_.Object(path), environment_.host.libc);
    });
    const bool unknown = HasUnknownLibrary(failure);
    if (attempt.role != Attempt::Role::kRequired ||
        (unknown && holder == environment_.libraries.end())) {
      review_.Skip(Cat(what, " of ", BaseName(failure.Consumer()->real_path),
                       unknown ? ", which a library that is not indexed may have"
                               : ", which whatever opens it may have"));
      return OkStatus();
    }
    std::vector<ArtifactPtr> builds;
    if (review_.catalog != nullptr) {
      ASSIGN_OR_RETURN(const std::vector<Match> matches,
                       LoadableExports(*review_.catalog, {.os = Os::kLinux}, symbols[0].name, ""));
      for (const Match& match : matches) builds.push_back(match.artifact);
    }
    Finding* finding = nullptr;
    const Confidence confidence = unindexed_.empty() && !unknown ? kProved : kLikely;
    if (holder != environment_.libraries.end()) {
      finding = &Add(Cause::kUnderlinked, confidence, Cat(stem, ' ', LibraryStem(*holder)), failure,
                     Cat("uses ", what, " from ", Inside(*holder), ", but does not link it."));
      finding->provider = Inside(*holder);
      finding->fixes = {{Cat("Link it with ", BaseName(*holder), '.')}};
    } else if (!builds.empty()) {
      finding = &Add(MayBeInstalled(builds) ? Cause::kUnderlinked : Cause::kUndeclaredProvider,
                     kLikely, Cat(stem, ' ', builds.back()->name), failure,
                     Cat("uses ", what, ", which nothing that it links has."));
      finding->evidence = {Cat("it is in ", BuildsPhrase(builds))};
    } else {
      const bool own = LooksLikeOwn(*failure.Consumer()->file, symbols[0].name);
      finding = &Add(own ? Cause::kNeverDefined : Cause::kUnknown, own ? kLikely : kUnknown, stem,
                     failure, Cat("uses ", what, ", which nobody supplies."));
    }
    for (const Symbol& symbol : symbols) AddOnce(finding->symbols, std::string(symbol.name));
    return OkStatus();
  }

  Review& review_;
  Status status_;
  Tree tree_;
  Environment environment_;
  const bool conda_;
  Tree local_ = Tree::OnDisk("");
  std::optional<Host> local_host_;
  std::set<std::string> absent_;           // Libraries that have a stand-in.
  std::set<std::string> unindexed_;        // Among the package's own requirements.
  std::set<std::string> maybe_installed_;  // Those, its extras' and its dependencies'.
};

}  // namespace

Status CheckLayout(Review& review) { return Layout(review).Run(); }

}  // namespace symdb
