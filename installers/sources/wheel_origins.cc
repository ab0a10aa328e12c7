#include "installers/sources/wheel_origins.h"

#include <algorithm>

#include "core/packaging/secrets.h"
#include "core/packaging/url.h"
#include "installers/sources/fixed_sources.h"

namespace symdb {
namespace {

using MatchKind = SourceMatch::Kind;

bool IsLocalLinks(const WheelSource& source) {
  return source.is_links && source.url.starts_with("file:");
}

const WheelSource* FindSource(std::span<const WheelSource> sources, std::string_view label) {
  const auto found = std::ranges::find_if(
      sources, [label](const WheelSource& one) { return IsSameWheelSource(one, label); });
  return found != sources.end() ? &*found : nullptr;
}

WheelSources WithFlags(const WheelSources& configured, const std::vector<WheelSource>& flags) {
  if (flags.empty()) return configured;
  WheelSources sources{.general = flags};
  for (auto [name, own] : configured.by_package) {
    if (std::ranges::any_of(own, &WheelSource::is_default)) continue;
    // A flag may have the password that the project lacks.
    for (WheelSource& source : own) {
      if (const WheelSource* flag = FindSource(flags, source.url)) source.url = flag->url;
    }
    sources.by_package[name] = own;
  }
  return sources;
}

std::set<std::string> LockedHashesOf(const PackageList& list, const std::string& name) {
  std::set<std::string> hashes;
  for (const Lock& lock : list.locks) {
    for (const LockedPackage& package : lock.packages) {
      if (package.name != name) continue;
      hashes.insert(package.hashes.begin(), package.hashes.end());
      for (const LockedFile& file : package.files) hashes.insert(file.info.sha256);
    }
  }
  hashes.erase("");
  return hashes;
}

bool AreDifferentFiles(const ArtifactInfo& a, const ArtifactInfo& b) {
  return !a.sha256.empty() && !b.sha256.empty() && a.sha256 != b.sha256;
}

// Whether two sources have different files under one name, of which either may be the installed
// one.
bool HasRivalFiles(const std::string& version, std::span<const ListedFile> files) {
  std::map<std::string, const ArtifactInfo*> by_name;
  return std::ranges::any_of(files, [&](const ListedFile& file) {
    return file.info.version == version &&
           AreDifferentFiles(*by_name.try_emplace(file.info.file_name, &file.info).first->second,
                             file.info);
  });
}

PackageSource AsCommandNames(const WheelSource& source) {
  return {.address = AddressForCommand(source.url).value_or(""),
          .is_links = source.is_links,
          .is_configured = source.is_configured,
          .replaces_default = source.is_default && !source.is_links,
          .needs_login = WithoutCredentials(source.url) != source.url};
}

}  // namespace

WheelOrigins::WheelOrigins(const Owner& owner, const NamedSources& named)
    : owner_(owner),
      named_(named),
      settings_(SettingsWithFixedSources(owner)),
      sources_(WithFlags(settings_.sources, named.wheels)) {}

std::vector<ListedFile> WheelOrigins::LocalFilesOf(const std::string& name) const {
  if (!local_files_) {
    local_files_.emplace();
    HttpClient reader({.sources = {"file:///"}});
    for (const WheelSource& source : sources_.All()) {
      if (!IsLocalLinks(source)) continue;
      std::ranges::move(Lister(reader, "").Links(source.url).value_or(std::vector<ListedFile>()),
                        std::back_inserter(*local_files_));
    }
  }
  const std::vector<WheelSource> own = sources_.For(name);
  std::vector<ListedFile> files;
  std::ranges::copy_if(*local_files_, std::back_inserter(files), [&](const ListedFile& file) {
    return file.info.name == name && FindSource(own, file.info.source) != nullptr;
  });
  return files;
}

// The sources that have the package, or may have it.
std::vector<WheelSource> WheelOrigins::RivalsFor(const std::string& name) const {
  std::vector<WheelSource> rivals = sources_.For(name);
  if (rivals.size() < 2) return rivals;
  const std::vector<ListedFile> local = LocalFilesOf(name);
  const auto lacks_it = [&local](const WheelSource& source) {
    return IsLocalLinks(source) && std::ranges::none_of(local, [&source](const ListedFile& file) {
             return IsSameWheelSource(source, file.info.source);
           });
  };
  if (!std::ranges::all_of(rivals, lacks_it)) std::erase_if(rivals, lacks_it);
  return rivals;
}

// No stranger can upload to it, for all that the settings tell.
bool WheelOrigins::IsPrivate(const WheelSource& source) const {
  return !source.is_default && !IsSameWheelSource(source, settings_.public_index);
}

bool WheelOrigins::NamesNoIndex() const {
  return std::ranges::all_of(sources_.general, [this](const WheelSource& source) {
    return source.is_links || source.url == settings_.public_index;
  });
}

// The sources that have the locked file, or else the installed version.
std::set<std::string> WheelOrigins::HomesByListing(const ArtifactInfo& installed,
                                                   const std::set<ListedRelease>& releases,
                                                   std::span<const ListedFile> files) const {
  const std::set<std::string> locked = LockedHashesOf(owner_.list, installed.name);
  std::set<std::string> homes;
  for (const ListedFile& file : files) {
    if (locked.contains(file.info.sha256)) homes.insert(file.info.source);
  }
  if (!homes.empty() || HasRivalFiles(installed.version, files)) return homes;
  // torch 2.5.1+cpu is the same project as 2.5.1.
  for (const std::string_view version :
       {std::string_view(installed.version), PublicVersion(installed.version)}) {
    for (const auto& [source, listed] : releases) {
      if (CompareVersions(Ecosystem::kWheel, listed, version) == 0) homes.insert(source);
    }
    if (!homes.empty()) return homes;
  }
  // None has it, so it came from an index that only a flag named, or it is a nightly build.
  const std::vector<WheelSource> rivals = RivalsFor(installed.name);
  const bool is_nightly = IsPreRelease(Ecosystem::kWheel, installed.version) && rivals.size() == 1;
  for (const WheelSource& source : rivals) {
    const bool has_login = WithoutCredentials(source.url) != source.url;
    if (IsPrivate(source) || has_login || is_nightly) homes.insert(source.Label());
  }
  return homes;
}

void WheelOrigins::NarrowListing(const std::string& name, const std::set<ListedRelease>& releases,
                                 std::vector<ListedFile>& files) {
  const ArtifactInfo* installed = owner_.Installed(Ecosystem::kWheel, name);
  const bool is_named =
      RivalsFor(name).size() == 1 && (sources_.by_package.contains(name) || !named_.wheels.empty());
  if (installed != nullptr && !is_named) {
    const std::set<std::string> homes = HomesByListing(*installed, releases, files);
    // A folder of the user's own holds no stranger's package.
    const auto is_home = [&homes](const ListedFile& file) {
      return homes.contains(file.info.source) || file.url.starts_with("file:");
    };
    // Of a version that a stranger has too, the installer might take the stranger's.
    std::set<std::string> contested;
    for (const ListedFile& file : files) {
      const auto is_mirrored = [&](const ListedFile& other) {
        return is_home(other) && other.info.file_name == file.info.file_name &&
               !AreDifferentFiles(other.info, file.info);
      };
      if (!is_home(file) && std::ranges::none_of(files, is_mirrored))
        contested.insert(file.info.version);
    }
    std::erase_if(files, [&](const ListedFile& file) {
      return !is_home(file) || contested.contains(file.info.version);
    });
  }
  listings_[name] = files;
}

// The one of the package's sources that is known to have this very build.
std::optional<WheelSource> WheelOrigins::KnownSourceOf(const ArtifactInfo& build) const {
  const std::vector<WheelSource> own = sources_.For(build.name);
  const auto listing = listings_.find(build.name);
  for (const ListedFile& file :
       listing != listings_.end() ? listing->second : LocalFilesOf(build.name)) {
    const bool is_it = file.info.sha256.empty()
                           ? file.url.starts_with("file:") && build.source.empty() &&
                                 file.info.file_name == build.file_name
                           : file.info.sha256 == build.sha256;
    if (const WheelSource* source = is_it ? FindSource(own, file.info.source) : nullptr)
      return *source;
  }
  const WheelSource* source = FindSource(own, build.source);
  return source != nullptr ? std::optional(*source) : std::nullopt;
}

// `homes` are the sources of the indexed builds of the installed version.
MatchKind WheelOrigins::KindOf(const ArtifactInfo& build,
                               const std::set<std::string>& homes) const {
  const std::vector<WheelSource> rivals = RivalsFor(build.name);
  const std::optional<WheelSource> source = KnownSourceOf(build);
  if (rivals.empty() && sources_.by_package.contains(build.name)) return MatchKind::kOther;
  if (const auto listing = listings_.find(build.name); listing != listings_.end()) {
    // A build for another Python is not listed, and may stand in for the one that is.
    const auto may_be_it = [&build](const ListedFile& file) {
      return file.info.version == build.version &&
             (file.info.file_name != build.file_name || !AreDifferentFiles(file.info, build));
    };
    if (std::ranges::none_of(listing->second, may_be_it)) return MatchKind::kOther;
    if (source) return MatchKind::kSame;
  } else if (std::ranges::count_if(rivals, std::not_fn(IsLocalLinks)) > 1 &&
             owner_.Installed(Ecosystem::kWheel, build.name) != nullptr) {
    const bool is_home =
        homes.empty() ? source && IsPrivate(*source) : homes.contains(build.source);
    if (!is_home) return MatchKind::kOther;
  }
  if (source) return MatchKind::kSame;
  if (sources_.by_package.contains(build.name) &&
      std::ranges::none_of(rivals, &WheelSource::is_default))
    return build.source.empty() ? MatchKind::kUnsure : MatchKind::kOther;
  const bool is_named = NamesNoIndex() && named_.earlier.contains(build.source);
  return build.source.empty() || named_.index_is_published || is_named ? MatchKind::kSame
                                                                       : MatchKind::kUnsure;
}

std::vector<SourceMatch> WheelOrigins::Match(std::span<const ArtifactPtr> builds) const {
  if (builds.empty()) return {};
  const std::string& name = builds[0]->name;
  const ArtifactInfo* installed = owner_.Installed(Ecosystem::kWheel, name);
  std::set<std::string> homes;
  for (const ArtifactPtr& build : builds) {
    if (installed != nullptr && build->version == installed->version) homes.insert(build->source);
  }
  const std::vector<WheelSource> rivals = RivalsFor(name);
  std::vector<SourceMatch> matches;
  for (const ArtifactPtr& build : builds) {
    const std::optional<WheelSource> source = KnownSourceOf(*build);
    // The public index takes no local versions, and the folders have been read.
    const auto is_unread = [&](const WheelSource& other) {
      const bool is_usual = other.is_default && other.is_configured;
      return !is_usual && !IsLocalLinks(other) &&
             !IsSameWheelSource(other, settings_.public_index) &&
             !(source && source->url == other.url);
    };
    matches.push_back(
        {.kind = KindOf(*build, homes),
         .is_from_there = source.has_value(),
         .may_have_rival = !listings_.contains(name) && std::ranges::any_of(rivals, is_unread)});
  }
  return matches;
}

std::optional<WheelSource> WheelOrigins::SourceToInstallFrom(const ArtifactInfo& build) const {
  if (std::optional<WheelSource> known = KnownSourceOf(build)) return known;
  const std::vector<WheelSource> own = sources_.For(build.name);
  const bool is_tied = sources_.by_package.contains(build.name);
  if (is_tied && !own.empty()) return own[0];
  std::string_view label = build.source;
  if (NamesNoIndex() && named_.earlier.contains(build.source)) {
    const bool is_links = ConsumePrefix(label, kFindLinksMark);
    return WheelSource{.url = std::string(label), .is_links = is_links, .is_configured = false};
  }
  const auto usual = std::ranges::find_if(own, &WheelSource::is_default);
  if (usual != own.end()) return *usual;
  return own.empty() ? std::nullopt : std::optional(own[0]);
}

void WheelOrigins::FillIn(Installation& installation) const {
  const WheelSettings of_tool =
      installation.project ? owner_.ReadWheelSettings() : owner_.ReadSettingsOf(installation.tool);
  for (const WheelSource& source : settings_.sources.general) {
    const bool is_of_file = named_.wheels.empty() && !source.is_configured && !installation.project;
    if (is_of_file && FindSource(of_tool.sources.general, source.url) == nullptr)
      installation.file_sources.push_back(AsCommandNames(source));
  }
  for (PinnedBuild& pin : installation.builds) {
    const std::string& name = pin.info.name;
    const bool is_tied = sources_.by_package.contains(name);
    const std::optional<WheelSource> source = SourceToInstallFrom(pin.info);
    if (!source) {
      installation.may_reach_namesake |= is_tied;
      continue;
    }
    const std::vector<WheelSource> asked = of_tool.sources.For(name);
    const WheelSource* configured = FindSource(asked, source->url);
    const bool has_rivals = std::ranges::count_if(asked, std::not_fn(IsLocalLinks)) > 1;
    pin.source = AsCommandNames(configured != nullptr ? *configured : *source);
    pin.source.is_configured = configured != nullptr || source->url.empty();
    pin.source.replaces_default = !pin.source.is_configured &&
                                  (is_tied || settings_.sources.For(name).size() == 1) &&
                                  named_.wheels.empty() && !NamesNoIndex();
    if (configured != nullptr && has_rivals && is_tied) pin.source.name = configured->name;
    // The settings name no source, so the command would ask the public index for a package of
    // another.
    const bool is_from_unknown_place =
        !pin.info.source.empty() && !IsSameWheelSource(*source, pin.info.source) &&
        !KnownSourceOf(pin.info) && NamesNoIndex() && !is_tied && !named_.index_is_published;
    // pip cannot be told to take one package from one index alone.
    const bool is_pip_among_rivals = is_tied && IsPrivate(*source) && !installation.project &&
                                     installation.tool == Installation::Tool::kPip &&
                                     (has_rivals || installation.solves);
    installation.may_reach_namesake |= is_from_unknown_place || is_pip_among_rivals;
    if (is_tied && IsPrivate(*source))
      pin.source.replaces_default = installation.tool == Installation::Tool::kPip;
  }
}

}  // namespace symdb
