#include "installers/sources/conda_origins.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/packaging/secrets.h"
#include "core/packaging/url.h"

namespace symdb {
namespace {

// Someone else's record is believed only as to its channel's name. The user's settings give the
// address.
std::string NameOfChannel(const std::string& source) {
  const bool is_name = !source.empty() && IsLetter(source[0]) && !Contains(source, "://") &&
                       !LacksScheme(".", source);
  const std::string_view name = is_name ? std::string_view(source) : BaseName(source);
  return !name.empty() && IsWordChar(name[0]) ? std::string(name) : "";
}

std::map<std::string, std::string> HomesOfCondaPackages(const Owner& owner) {
  std::map<std::string, std::string> homes;
  if (owner.environment) {
    homes = owner.environment->channels;
    for (const ArtifactInfo& package : owner.environment->installed) {
      if (package.ecosystem == Ecosystem::kConda && !owner.environment->imagined)
        homes.try_emplace(package.name, NameOfChannel(package.source));
    }
  }
  for (const Lock& lock : owner.list.locks) {
    for (const LockedPackage& package : lock.packages) {
      if (package.ecosystem == Ecosystem::kConda) homes.try_emplace(package.name, package.source);
    }
  }
  std::erase_if(homes, [](const auto& entry) { return entry.second.empty(); });
  return homes;
}

}  // namespace

CondaOrigins::CondaOrigins(const Owner& owner, const NamedSources& named)
    : owner_(owner),
      named_(named),
      settings_(CondaSettings::Read(owner.scope)),
      general_(named.channels),
      homes_(HomesOfCondaPackages(owner)) {
  for (const std::string& channel : settings_.channels) {
    for (const std::string& address :
         settings_.AddressesOf(channel).value_or(std::vector<std::string>()))
      configured_.push_back(address);
  }
  if (!general_.empty()) return;
  general_ = owner.list.channels;
  for (const std::string& channel : settings_.channels) {
    if (!owner.list.replaces_channels) AddOnce(general_, channel);
  }
  // A list may name no package's channel. The build that stands for it was read from one.
  for (const ArtifactInfo& package :
       owner.environment ? owner.environment->installed : std::vector<ArtifactInfo>()) {
    const auto has_it = [&](const std::string& channel) { return IsFrom(package, channel); };
    if (package.ecosystem != Ecosystem::kConda || homes_.contains(package.name)) continue;
    if (const auto home = std::ranges::find_if(general_, has_it); home != general_.end())
      homes_[package.name] = *home;
  }
  // An environment that was made with -c has its channels nowhere else.
  for (const auto& [package, home] : homes_) {
    const auto is_it = [&home](const std::string& channel) { return IsChannel(home, channel); };
    if (std::ranges::none_of(general_, is_it)) general_.push_back(home);
  }
}

std::string CondaOrigins::ChannelOf(const std::string& package) const {
  const auto home = homes_.find(package);
  return home != homes_.end() && named_.channels.empty() ? home->second : "";
}

std::string CondaOrigins::WithCredentials(const std::string& url) const {
  if (WithoutCredentials(url) != url) return url;
  std::vector<std::string> known = configured_;
  known.insert(known.end(), owner_.list.channels.begin(), owner_.list.channels.end());
  for (const auto& [name, address] : settings_.custom_channels) known.push_back(address);
  known.push_back(settings_.alias);
  for (const std::string& address : known) {
    if (!Contains(address, "://") || WithoutCredentials(address) == address) continue;
    const std::string start = ChannelName(address) + '/';
    if (url + '/' == start) return address;
    if (url.starts_with(start)) return Below(address, url.substr(start.size()));
  }
  return url;
}

StatusOr<std::vector<std::string>> CondaOrigins::AddressesOf(const std::string& channel) const {
  ASSIGN_OR_RETURN(std::vector<std::string> addresses, settings_.AddressesOf(channel));
  for (std::string& address : addresses) address = WithCredentials(address);
  return addresses;
}

bool CondaOrigins::IsFrom(const ArtifactInfo& build, const std::string& channel) const {
  if (build.source.empty()) return false;
  if (!Contains(build.source, "://")) return IsChannel(channel, build.source);
  const auto is_its = [&build](const std::string& address) {
    return IsSameSource(address, build.source);
  };
  const StatusOr<std::vector<std::string>> addresses = settings_.AddressesOf(channel);
  return addresses.ok() ? std::ranges::any_of(*addresses, is_its)
                        : IsChannel(build.source, channel);
}

// The one of the package's channels that the build was read from.
std::optional<std::string> CondaOrigins::KnownChannelOf(const ArtifactInfo& build) const {
  const std::string home = ChannelOf(build.name);
  std::vector<std::string> channels = home.empty() ? general_ : std::vector{home};
  if (channels.empty()) channels.assign(named_.earlier.begin(), named_.earlier.end());
  const auto found = std::ranges::find_if(
      channels, [&](const std::string& channel) { return IsFrom(build, channel); });
  return found != channels.end() ? std::optional(*found) : std::nullopt;
}

std::vector<SourceMatch> CondaOrigins::Match(std::span<const ArtifactPtr> builds) const {
  std::map<std::string, SourceMatch> by_source;
  std::vector<SourceMatch> matches;
  for (const ArtifactPtr& build : builds) {
    const auto [known, is_new] = by_source.try_emplace(build->source);
    SourceMatch& match = known->second;
    if (is_new) {
      const std::string home = ChannelOf(build->name);
      const auto is_mirror_of = [&build](const std::string& channel) {
        return NameOfChannel(ChannelName(channel)) == NameOfChannel(build->source);
      };
      match.is_from_there = KnownChannelOf(*build).has_value();
      const bool is_mirrored =
          home.empty() ? std::ranges::any_of(general_, is_mirror_of) : is_mirror_of(home);
      if (!match.is_from_there && !build->source.empty() && !is_mirrored)
        match.kind = general_.empty() ? SourceMatch::Kind::kUnsure : SourceMatch::Kind::kOther;
    }
    matches.push_back(match);
  }
  return matches;
}

PackageSource CondaOrigins::AsCommandNames(const std::string& channel) const {
  const std::vector<std::string> addresses =
      AddressesOf(channel).value_or(std::vector<std::string>());
  const std::string address = addresses.size() == 1 ? addresses[0] : channel;
  const auto is_it = [&address](const std::string& one) { return IsSameSource(one, address); };
  const auto is_its_name = [&channel](const std::string& one) {
    return !Contains(one, "://") && IsChannel(channel, one);
  };
  PackageSource source{.name = Contains(channel, "://") ? "" : channel,
                       .address = AddressForCommand(address).value_or(""),
                       .is_configured = std::ranges::any_of(configured_, is_it) ||
                                        std::ranges::any_of(settings_.channels, is_its_name),
                       .needs_login = WithoutCredentials(address) != address};
  if (Contains(source.name, "/")) source.name.clear();
  return source;
}

void CondaOrigins::FillIn(Installation& installation) const {
  for (PinnedBuild& pin : installation.builds) {
    std::string channel = KnownChannelOf(pin.info).value_or(ChannelOf(pin.info.name));
    if (channel.empty()) channel = installation.channel;
    if (channel.empty()) continue;
    pin.source = AsCommandNames(channel);
    // The name of a private channel would lead to a public one of that name.
    const ArtifactInfo* installed = owner_.Installed(Ecosystem::kConda, pin.info.name);
    if (installed != nullptr && owner_.environment->is_elsewhere && !IsFrom(*installed, channel))
      pin.source = {};
  }
  if (installation.project || !named_.channels.empty()) return;
  for (const std::string& channel : owner_.list.channels)
    installation.file_sources.push_back(AsCommandNames(channel));
}

}  // namespace symdb
