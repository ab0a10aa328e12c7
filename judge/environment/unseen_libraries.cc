#include "judge/environment/unseen_libraries.h"

#include <algorithm>
#include "absl/strings/ascii.h"
#include "core/abi/library_name.h"
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/records/home.h"
#include "judge/data/packages.h"
#include "judge/data/system_packages.h"
#include "judge/indexed.h"
#include "judge/requirements.h"
#include "judge/system.h"

namespace symdb {
namespace {

Tree::ObjectPtr EmptyLibrary(Platform platform, const std::string& name,
                             std::vector<std::string> versions) {
  Binary binary{.platform = platform, .soname = name, .versions_defined = std::move(versions)};
  binary.Attach({});
  return std::make_shared<const ObjectFile>(std::move(binary));
}

}  // namespace

// Answers from the index and from the files in the tree.
class UnseenLibraries::Evidence : public SuspectEvidence {
 public:
  Evidence(UnseenLibraries& libraries, const UnboundReference& reference, KnownSymbol& symbol,
           std::span<const Loaded* const> suspects)
      : libraries_(libraries),
        reference_(reference),
        symbol_(symbol),
        words_(symbol.words),
        suspects_(suspects) {}

  OtherBuilds InOtherBuilds(size_t suspect) override {
    OtherBuilds found = OtherBuilds::kLackIt;
    for (const Match* match : MatchesIn(suspect)) {
      if (found == OtherBuilds::kHaveIt) break;
      const InstalledPackage* owner = OwnerOf(*suspects_[suspect]);
      const bool is_ruled_out =
          owner != nullptr && IsRuledOut(Allows(owner->info), Allows(*match->artifact));
      found = std::max(found, is_ruled_out ? OtherBuilds::kRuledOutHaveIt : OtherBuilds::kHaveIt);
    }
    return found;
  }

  bool HasFamily(size_t suspect) override {
    const std::string word = FirstWordOf(suspects_[suspect]->real_path);
    return std::ranges::any_of(ExportsLikeIt(*suspects_[suspect]), [&](const std::string& name) {
      return IsOfFamily(words_, SymbolWords::Of(name), word);
    });
  }

  bool GainedUnseenLibrary(size_t suspect) override {
    std::set<std::string> gained;
    for (const std::string& name : suspects_[suspect]->binary().needed) {
      if (libraries_.IsUnseen(name)) gained.insert(LibraryKey(name));
    }
    for (const Match* match : MatchesIn(suspect)) {
      if (gained.empty()) break;
      const StatusOr<Binary> holder = BinaryOf(libraries_.index_, *match);
      libraries_.status_.Update(holder.status());
      for (const std::string& name : holder.value_or(Binary()).needed)
        gained.erase(LibraryKey(name));
    }
    return !gained.empty();
  }

 private:
  // Demangling is slow, and few names have the symbol's first word near their start.
  const std::vector<std::string>& ExportsLikeIt(const Loaded& library) {
    constexpr size_t kLongestLead = 10;  // Such as "_ZTVN3".
    const auto [known, first] = libraries_.exports_by_word_.try_emplace(
        {library.real_path, library.file->binary().table_hash, words_.outer});
    if (!first) return known->second;
    const auto is_same = [](char a, char b) { return absl::ascii_tolower(a) == b; };
    for (const Symbol& one : library.file->exports()) {
      const std::string_view start = one.name.substr(0, words_.outer.size() + kLongestLead);
      if (words_.outer.empty() || !std::ranges::search(start, words_.outer, is_same).empty())
        known->second.emplace_back(one.name);
    }
    return known->second;
  }

  const InstalledPackage* OwnerOf(const Loaded& library) const {
    const auto found = libraries_.owners_.find(libraries_.environment_.LoadName(library.real_path));
    return found != libraries_.owners_.end() ? found->second : nullptr;
  }

  // A package's own modules go only with its own libraries.
  std::optional<bool> Allows(const ArtifactInfo& build) const {
    const InstalledPackage* consumer = OwnerOf(reference_.consumer);
    if (consumer == nullptr) return std::nullopt;
    if (consumer->info.name == build.name) return consumer->info.version == build.version;
    const Environment& environment = libraries_.environment_;
    return DeclaredRange(consumer->info.ecosystem, consumer->dependencies,
                         environment.host.platform, build.name)
        .Allows(build, PythonsOf({}, environment.Describe().python));
  }

  // In the indexed builds of that library, and of its own project if it has one.
  std::vector<const Match*> MatchesIn(size_t suspect) {
    if (!symbol_.exports) {
      const Platform platform = libraries_.environment_.host.platform;
      StatusOr<std::vector<Match>> found = LoadableExports(
          libraries_.index_, {.os = platform.os, .arch = platform.arch}, reference_.symbol);
      libraries_.status_.Update(found.status());
      symbol_.exports.emplace();
      for (const Match& match : std::move(found).value_or(std::vector<Match>()))
        symbol_.exports->emplace(LibraryStem(match.path), match);
    }
    std::vector<const Match*> own;
    if (symbol_.exports->empty()) return own;
    const Loaded& library = *suspects_[suspect];
    for (auto [one, end] = symbol_.exports->equal_range(LibraryStem(library.real_path)); one != end;
         ++one) {
      const InstalledPackage* owner = OwnerOf(library);
      if (owner == nullptr || SameProject(owner->info.name, one->second.artifact->name))
        own.push_back(&one->second);
    }
    return own;
  }

  UnseenLibraries& libraries_;
  const UnboundReference& reference_;
  KnownSymbol& symbol_;
  const SymbolWords& words_;
  const std::span<const Loaded* const> suspects_;
};

UnseenLibraries::UnseenLibraries(Tree& tree, const Environment& environment, Index& index,
                                 LocalSystem& local, std::set<std::string> unseen)
    : tree_(tree),
      environment_(environment),
      os_(environment.host.platform.os),
      index_(index),
      local_(local),
      unseen_(std::move(unseen)) {
  for (const InstalledPackage& package : environment.packages) {
    for (const RecordedFile& file : package.libraries) {
      owners_.emplace(environment.LoadName(file.path), &package);
      paths_.emplace(environment.LoadName(file.path), file.path);
    }
  }
}

const std::vector<ArtifactPtr>& UnseenLibraries::HoldersOf(const std::string& name) {
  const auto [holders, first] = holders_.try_emplace(name);
  if (!first) return holders->second;
  StatusOr<std::vector<ArtifactPtr>> found =
      BuildsHolding(index_, {.os = os_, .arch = environment_.host.platform.arch}, name);
  status_.Update(found.status());
  return holders->second = std::move(found).value_or(std::vector<ArtifactPtr>());
}

// The seen package that the library is of. Null if there is none.
const InstalledPackage* UnseenLibraries::HomeOf(const std::string& name) {
  const auto seen = [this](std::string_view package) {
    const InstalledPackage* installed = environment_.Find(Ecosystem::kWheel, package);
    return installed != nullptr && !unseen_.contains(installed->info.name) ? installed : nullptr;
  };
  for (const ArtifactPtr& holder : HoldersOf(name)) {
    if (const InstalledPackage* home = seen(holder->name)) return home;
  }
  if (!HostPackageOf(name).empty()) return seen(HostPackageOf(name));
  // Another release of it tells too, unless that is a wheel's private copy.
  const std::string key = LibraryKey(name);
  for (const auto& [other, path] : paths_) {
    if (!other.starts_with(key.substr(0, 4)) || LibraryKey(other) != key || IsVendored(path))
      continue;
    const InstalledPackage* owner = owners_[other];
    const auto requires_it = [&](const InstalledPackage& one) {
      return std::ranges::count(environment_.RequirementsOf(one), owner->info.name,
                                &Requirement::name) > 0;
    };
    if (IsNamesakeOfPackage(name, owner->info.name) ||
        std::ranges::any_of(environment_.packages, requires_it))
      return owner;
  }
  return nullptr;
}

std::vector<Requirement> UnseenLibraries::UnseenRequirementsOf(
    const InstalledPackage& package) const {
  std::vector<Requirement> requirements = environment_.RequirementsOf(package);
  std::erase_if(requirements, [this](const Requirement& direct) {
    std::vector<std::string> reached = {direct.name};
    for (size_t next = 0; next < reached.size(); ++next) {
      if (unseen_.contains(reached[next])) return false;
      const InstalledPackage* found = environment_.Find(direct.ecosystem, reached[next]);
      if (found == nullptr) continue;
      for (const Requirement& further : environment_.RequirementsOf(*found))
        AddOnce(reached, further.name);
    }
    return true;
  });
  return requirements;
}

// It is of a seen package, which lacks it.
bool UnseenLibraries::IsLost(const std::string& name) {
  const auto is_unseen = [this](const ArtifactPtr& build) { return unseen_.contains(build->name); };
  const InstalledPackage* home = HomeOf(name);
  if (home == nullptr || std::ranges::any_of(HoldersOf(name), is_unseen)) return false;
  const auto is_other_release = [&name](const RecordedFile& file) {
    return LibraryKey(BaseName(file.path)) == LibraryKey(name) && !IsVendored(file.path);
  };
  LostLibrary lost{.name = name,
                   .build = home->info,
                   .has_other_release = std::ranges::any_of(home->libraries, is_other_release),
                   .unseen_requirements = UnseenRequirementsOf(*home),
                   .others_are_unseen = !unseen_.empty()};
  for (const ArtifactPtr& holder : HoldersOf(name)) {
    if (lost.unseen_requirements.empty() || holder->name != home->info.name) continue;
    const StatusOr<ArtifactContents> contents = index_.Contents(*holder);
    status_.Update(contents.status());
    if (contents.ok())
      lost.required_by_holders.push_back(
          NamesRequired(holder->ecosystem, contents->dependencies, environment_.ForMarkers()));
  }
  return VerdictOnLibrary(lost) == Verdict::kFails;
}

bool UnseenLibraries::MayBeOfUnseenPackage(const std::string& name) {
  if (unseen_.empty() || paths_.contains(name) || IsLost(name)) return false;
  const auto is_unseen = [this](const ArtifactPtr& build) { return unseen_.contains(build->name); };
  // conda packages the system's libraries too.
  return environment_.kind == EnvironmentKind::kConda ||
         std::ranges::any_of(HoldersOf(name), is_unseen) ||
         (!IsOfSystem(KindOfLibrary(os_, name)) && !HasSystemPackage(name));
}

// The loader falls back on the system's copy, if the target is this machine and that has one.
Tree::ObjectPtr UnseenLibraries::HostsCopy(const std::string& name) {
  const Host& host = environment_.host;
  const bool is_local =
      host.platform == local_.host().platform && host.glibc_minor == local_.host().glibc_minor;
  const ObjectFile* copy = is_local ? local_.CopyOf(name) : nullptr;
  if (copy == nullptr) return nullptr;
  of_host_.insert(name);
  return std::make_shared<const ObjectFile>(*copy);
}

Tree::ObjectPtr UnseenLibraries::PlaceholderFor(const std::string& name, bool even_if_missing) {
  const LibraryKind kind = KindOfLibrary(os_, name);
  // Such a loader's own rules say what is left to the system.
  if (RulesOf(os_).BindsOnlyInNamedLibrary() && kind != LibraryKind::kOrdinary) return nullptr;
  if (even_if_missing) {
    if (paths_.contains(name) && !IsOfSystem(kind)) return nullptr;
  } else if (!NamedLikeSharedLibrary(name)) {
    return nullptr;
  } else if (local_.is_target()) {
    // A container gets the driver only as it starts.
    if (kind != LibraryKind::kGpuDriver && !MayBeOfUnseenPackage(name)) return nullptr;
    of_host_.insert(name);
  } else if (kind == LibraryKind::kGpuDriver ||
             (kind == LibraryKind::kSystem && !paths_.contains(name))) {
    of_host_.insert(name);
  } else if (!IsOfSystem(kind)) {
    if (paths_.contains(name)) return nullptr;
    // A machine of another architecture may well have it.
    const bool may_be_there = environment_.host.platform != local_.host().platform &&
                              environment_.kind != EnvironmentKind::kConda &&
                              HasSystemPackage(name);
    if (IsLost(name) && !may_be_there) return HostsCopy(name);
    const bool of_system = HasSystemPackage(name) || local_.CopyOf(name) != nullptr;
    if (!of_system && unseen_.empty()) return nullptr;
    if (unseen_.empty() || (of_system && environment_.kind != EnvironmentKind::kConda))
      of_host_.insert(name);
  }
  placeholders_.insert(name);
  return EmptyLibrary(environment_.host.platform, name,
                      ModelOf(os_).VersionsOfSystemLibrary(environment_.host, name));
}

// It has a placeholder, and no copy on this machine says what it would define.
bool UnseenLibraries::IsUnseen(const std::string& placeholder) {
  const LibraryKind kind = KindOfLibrary(os_, placeholder);
  if (!placeholders_.contains(placeholder) || kind == LibraryKind::kGlibc ||
      kind == LibraryKind::kLibpython)
    return false;
  // conda packages the system's libraries too, and in later versions than this machine may have.
  if (environment_.kind == EnvironmentKind::kConda && !unseen_.empty()) return true;
  return !IsOfSystem(kind) || local_.CopyOf(placeholder) == nullptr;
}

bool UnseenLibraries::HasUnknownNames(const Loaded& consumer, const std::string& placeholder) {
  const auto [known, first] = unknown_names_.try_emplace({consumer.real_path, placeholder});
  const Binary& binary = consumer.binary();
  if (!first || std::ranges::count(binary.needed, placeholder) == 0 ||
      IsCLibrary(KindOfLibrary(os_, placeholder)))
    return known->second;
  std::vector<const SymbolWords*> imports;
  for (const Symbol& symbol : binary.table->symbols(Side::kImport)) {
    if (symbol.attributes.version.empty()) imports.push_back(&Know(symbol).words);
  }
  return known->second =
             MayHaveAnyName(binary, placeholder, imports, !HoldersOf(placeholder).empty());
}

UnseenLibraries::KnownSymbol& UnseenLibraries::Know(const Symbol& symbol) {
  const auto [known, first] =
      symbols_.try_emplace({std::string(symbol.name), std::string(symbol.attributes.version)});
  if (first) known->second.words = SymbolWords::Of(symbol.name);
  return known->second;
}

const UnseenLibraries::Scope& UnseenLibraries::ScopeOf(const UnboundReference& reference) {
  const std::vector<Loaded>& objects = reference.graph.objects;
  const auto is_at = [&objects](uint32_t index, const std::string& path) {
    return objects[index].real_path == path;
  };
  if (last_scope_.consumer == reference.consumer.real_path &&
      std::ranges::equal(reference.scope, last_scope_.paths, is_at))
    return last_scope_;

  Scope scope{.consumer = reference.consumer.real_path};
  for (const uint32_t index : reference.scope) {
    const Loaded& object = objects[index];
    scope.paths.push_back(object.real_path);
    const std::string name(BaseName(object.real_path));
    const bool is_placeholder =
        IsUnder(object.real_path, kPlaceholderFolder) && placeholders_.contains(name);
    if (is_placeholder && IsOfSystem(KindOfLibrary(os_, name))) scope.of_system.push_back(name);
    if (&object == &reference.consumer || (is_placeholder && !IsUnseen(name))) continue;
    scope.suspects.push_back(is_placeholder
                                 ? Suspect::Unseen(name, HasUnknownNames(reference.consumer, name))
                                 : Suspect::Seen(name));
    scope.positions.push_back(scope.paths.size() - 1);
  }
  return last_scope_ = std::move(scope);
}

bool UnseenLibraries::MayDefine(const UnboundReference& reference) {
  const Symbol& symbol = reference.symbol;
  if (const std::string origin = environment_.LoadName(symbol.attributes.origin); !origin.empty()) {
    const bool is_installed =
        paths_.contains(origin) && environment_.kind == EnvironmentKind::kConda;
    return placeholders_.contains(origin) && !is_installed;
  }
  // A conda environment's own Python answers for its API.
  if (IsPythonApi(symbol.name) && tree_.Find(environment_.python) == nullptr) return true;

  const Scope& scope = ScopeOf(reference);
  if (local_.Exports(scope.of_system, symbol)) return true;
  // On Windows no file says which names the C library has. Only a package's library can then be
  // blamed for one such as `sqrt`.
  const bool may_be_of_libc = os_ == Os::kLinux && !local_.has_linux_libraries() &&
                              !symbol.name.starts_with("_Z") && !IsPythonApi(symbol.name);
  if (!may_be_of_libc && std::ranges::all_of(scope.suspects, &Suspect::is_seen)) return false;

  std::vector<const Loaded*> objects;
  objects.reserve(scope.positions.size());
  for (const size_t position : scope.positions)
    objects.push_back(&reference.graph.objects[reference.scope[position]]);
  KnownSymbol& known = Know(symbol);
  Evidence evidence(*this, reference, known, objects);
  const Provider provider = FindProvider(known.words, "", scope.suspects, evidence);
  const bool is_left_to_libc = may_be_of_libc && provider.kind == Provider::Kind::kNobody;
  if (!is_left_to_libc && VerdictOnSymbol(provider) == Verdict::kFails) return false;
  assumed_symbols_[reference.consumer.real_path].emplace(symbol.name);
  return true;
}

}  // namespace symdb
