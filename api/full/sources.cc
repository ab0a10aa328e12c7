#include "api/full/sources.h"

#include <unistd.h>

#include <algorithm>

#include "api/full_handlers.h"
#include "api/places.h"
#include "core/base/add_once.h"
#include "core/packaging/url.h"
#include "indexer/settings/conda_settings.h"
#include "indexer/settings/wheel_settings.h"

namespace symdb {
namespace {

using MaybeEnvironment = std::optional<EnvironmentSummary>;

SettingsScope ScopeOf(const MaybeEnvironment& environment) {
  if (!environment) return {};
  SettingsScope scope{environment->imagined ? "" : environment->prefix};
  if (environment->project && environment->project->HasTool())
    scope.project = DirName(environment->project->file);
  return scope;
}

bool HasProjectTool(const MaybeEnvironment& environment) {
  return !ScopeOf(environment).project.empty();
}

// Those that the command of a fix will go by.
WheelSettings OwnersSettings(const MaybeEnvironment& environment) {
  const SettingsScope scope = ScopeOf(environment);
  if (environment && environment->is_uvs)
    return ReadUvSettings(scope, !HasProjectTool(environment));
  return HasProjectTool(environment) ? ReadProjectSettings(scope.project) : ReadPipSettings(scope);
}

// A uv project's lock says where its packages came from, even if a flag gave the address.
void AddLockedIndexes(const std::string& project, WheelSettings& settings) {
  PackageList list;
  if (!ReadPackageList(project + "/uv.lock", /*conda=*/false, list).ok() || list.locks.empty())
    return;
  for (const LockedPackage& package : list.locks[0].packages) {
    if (package.source.empty() || package.source.starts_with(kFindLinksMark)) continue;
    AddOnce(settings.sources.indexes, package.source);
    settings.sources.own_indexes[package.name] = {package.source};
    settings.uses_default_index = false;
  }
}

// The owner's if they name an index, and otherwise whichever do: a mirror serves every tool.
WheelSettings SettingsToFetchBy(const MaybeEnvironment& environment) {
  const SettingsScope scope = ScopeOf(environment);
  WheelSettings settings = OwnersSettings(environment);
  if (!settings.NamesIndexes() && environment && environment->is_uvs && HasProjectTool(environment))
    AddLockedIndexes(scope.project, settings);
  const WheelSettings pip = ReadPipSettings(scope);
  for (const WheelSettings& other : {pip, ReadUvSettings(scope, /*for_pip_commands=*/true)}) {
    for (const std::string& problem : other.problems) AddOnce(settings.problems, problem);
    if (settings.NamesIndexes() || !other.NamesIndexes()) continue;
    std::vector<std::string> links = settings.sources.find_links;
    for (const std::string& place : other.sources.find_links) AddOnce(links, place);
    settings.sources = other.sources;
    settings.sources.find_links = links;
    settings.uses_default_index = other.uses_default_index;
    settings.trusted_hosts.insert(settings.trusted_hosts.end(), other.trusted_hosts.begin(),
                                  other.trusted_hosts.end());
    if (settings.route.client_certificate.empty())
      settings.route.client_certificate = other.route.client_certificate;
  }
  if (settings.route.proxy.empty()) settings.route.proxy = pip.route.proxy;
  if (settings.route.certificates.empty()) settings.route.certificates = pip.route.certificates;
  return settings;
}

StatusOr<HttpOptions> HttpOptionsOf(const Arguments& arguments, const WheelSettings& settings) {
  HttpOptions http{.route = settings.route};
  for (const auto& [name, value, least, most] :
       {std::tuple("connections", &http.connections, 1U, 64U),
        {"retries", &http.retries, 0U, 100U},
        {"timeout", &http.timeout_seconds, 1U, 3600U}}) {
    ASSIGN_OR_RETURN(const uint64_t number, NumberOf(arguments, name, *value));
    if (number < least || number > most) return Invalid("--", name, " takes ", least, " to ", most);
    *value = static_cast<int>(number);
  }
  for (const std::string& host : settings.trusted_hosts)
    http.routes.emplace_back(host, settings.route).second.verify = false;
  return http;
}

// So that an address which a lock or a record gives without its password gets the user's.
void LendCredentials(std::span<const std::string> configured, HttpOptions& http) {
  for (const std::string& address : configured) {
    if (address.starts_with("http") && WithoutCredentials(address) != address)
      http.sources.push_back(address);
  }
}

Status ChooseWheelSources(const Arguments& arguments, const WheelSettings& settings,
                          const SettingsScope& scope, const PackageList& list,
                          WheelSources& sources) {
  const auto is_placed = [&list](const Requirement& one) {
    return list.sources.own_indexes.contains(one.name);
  };
  const bool needs_index =
      !std::ranges::all_of(ParseRequirements(Ecosystem::kWheel, list.wheels), is_placed);
  if (NamesSources(arguments, Ecosystem::kWheel)) {
    sources = {arguments.List("index-url"), arguments.List("find-links")};
  } else if (!list.wheels.empty()) {
    const bool replaced = list.replaces_index || list.no_index;
    if (!replaced) sources = settings.sources;
    sources.find_links = list.sources.find_links;
    // pip only warns of a folder that is not there.
    std::ranges::copy_if(settings.sources.find_links, std::back_inserter(sources.find_links),
                         [](const std::string& place) {
                           return Contains(place, "://") || access(place.c_str(), F_OK) == 0;
                         });
    // For uv, an extra index comes before the default one.
    if (!list.no_index)
      sources.indexes.insert(sources.indexes.begin(), list.sources.indexes.begin(),
                             list.sources.indexes.end());
    if (!replaced && settings.uses_default_index && needs_index)
      sources.indexes.push_back(DefaultIndex(scope));
    std::erase(sources.indexes, "");
    for (const auto& [package, indexes] : list.sources.own_indexes)
      sources.own_indexes[package] = indexes;
  }
  if (needs_index && sources.indexes.empty() && sources.find_links.empty() &&
      sources.own_indexes.empty())
    return Invalid("the settings of pip and uv name no index: pass --index-url URL");
  for (std::string& address : sources.indexes) address = AsUrl(address);
  for (std::string& address : sources.find_links) address = AsUrl(address);
  for (auto& [package, indexes] : sources.own_indexes)
    std::ranges::transform(indexes, indexes.begin(), AsUrl);
  return OkStatus();
}

std::vector<std::string> ConfiguredAddresses(const CondaSettings& settings) {
  std::vector<std::string> addresses;
  for (const std::string& channel : settings.channels)
    std::ranges::copy(settings.AddressesOf(channel).value_or(std::vector<std::string>()),
                      std::back_inserter(addresses));
  return addresses;
}

Status ChooseChannels(const Call& call, const CondaSettings& settings, PackageList& list,
                      SyncOptions& options) {
  if (call.arguments.Has("channel")) list.channels = call.arguments.List("channel");
  if (!list.conda.empty() && list.channels.empty()) list.channels = settings.channels;
  for (const Requirement& requirement : ParseRequirements(Ecosystem::kConda, list.conda)) {
    const std::string& channel = requirement.channel;
    const auto is_it = [&channel](const std::string& one) { return IsChannel(one, channel); };
    if (!channel.empty() && std::ranges::none_of(list.channels, is_it))
      list.channels.push_back(Contains(channel, "://") ? channel : ChannelName(channel));
  }
  if (!list.conda.empty() && list.channels.empty())
    return Invalid("conda's settings name no channel: pass --channel URL");
  std::vector<std::string> configured = ConfiguredAddresses(settings);
  for (const std::string& channel : list.channels) {
    const StatusOr<std::vector<std::string>> addresses = settings.AddressesOf(channel);
    if (absl::IsNotFound(addresses.status())) {
      if (list.channels.size() == 1)
        return Invalid(Message(addresses.status()), ": pass --channel URL");
      call.console.Warn(Message(addresses.status()) + ", so it is passed over");
      continue;
    }
    RETURN_IF_ERROR(addresses.status());
    for (const std::string& address : *addresses) {
      // The settings may have it with a token in its path.
      const auto own = std::ranges::find(configured, address, ChannelName);
      AddOnce(options.channels, own != configured.end() ? *own : address);
    }
  }
  configured.push_back(settings.alias);
  LendCredentials(configured, options.http);
  Route route = settings.route;
  if (route.proxy.empty()) route.proxy = options.http.route.proxy;
  if (route.certificates.empty()) route.certificates = options.http.route.certificates;
  // A channel may send its packages from another host.
  if (list.wheels.empty() && !NamesSources(call.arguments, Ecosystem::kWheel))
    options.http.route = route;
  for (const std::string& channel : options.channels)
    options.http.routes.emplace_back(channel, route);
  return OkStatus();
}

StatusOr<std::vector<Requirement>> Parsed(Ecosystem ecosystem, std::span<const std::string> texts) {
  std::vector<Requirement> requirements;
  for (const std::string& text : texts) {
    std::optional<Requirement> requirement = Requirement::Parse(ecosystem, text);
    if (!requirement)
      return Invalid("'", text, "' is no ", ecosystem == Ecosystem::kWheel ? "pip" : "conda",
                     " requirement");
    requirements.push_back(*std::move(requirement));
  }
  return requirements;
}

// The address under which the installer's settings have the source. Nothing if they do not.
std::optional<std::string> AsConfigured(const ArtifactInfo& build,
                                        const MaybeEnvironment& environment) {
  std::vector<std::string> addresses;
  std::string_view source = build.source;
  if (build.ecosystem == Ecosystem::kConda) {
    const CondaSettings settings = CondaSettings::Read(ScopeOf(environment));
    addresses = ConfiguredAddresses(settings);
    for (const std::string& channel : settings.channels) {
      if (!Contains(channel, "://") && IsChannel(source, channel)) addresses.emplace_back(source);
    }
  } else if (const WheelSettings settings = OwnersSettings(environment);
             ConsumePrefix(source, kFindLinksMark)) {
    addresses = settings.sources.find_links;
  } else {
    addresses = settings.sources.indexes;
    if (settings.uses_default_index) addresses.push_back(DefaultIndex(ScopeOf(environment)));
    if (settings.sources.own_indexes.contains(build.name))
      addresses = settings.sources.own_indexes.at(build.name);
  }
  const auto is_source = [source](const std::string& address) {
    return !address.empty() && (address == source || IsChannel(AsUrl(address), source));
  };
  const auto found = std::ranges::find_if(addresses, is_source);
  return found != addresses.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace

Status CheckNetworkOptions(const Arguments& arguments) {
  return HttpOptionsOf(arguments, {}).status();
}

bool NamesSources(const Arguments& arguments, Ecosystem ecosystem) {
  if (ecosystem == Ecosystem::kConda) return arguments.Has("channel");
  return arguments.Has("index-url") || arguments.Has("find-links");
}

Status ChooseSources(const Call& call, PackageList list, const MaybeEnvironment& environment,
                     SyncOptions& options) {
  WheelSettings settings = SettingsToFetchBy(environment);
  settings.trusted_hosts.insert(settings.trusted_hosts.end(), list.trusted_hosts.begin(),
                                list.trusted_hosts.end());
  ASSIGN_OR_RETURN(options.http, HttpOptionsOf(call.arguments, settings));
  LendCredentials(settings.sources.indexes, options.http);
  for (const auto& [package, indexes] : settings.sources.own_indexes)
    LendCredentials(indexes, options.http);
  RETURN_IF_ERROR(
      ChooseWheelSources(call.arguments, settings, ScopeOf(environment), list, options.wheels));
  const auto is_conda = [](const ListedFile& file) {
    return file.info.ecosystem == Ecosystem::kConda;
  };
  if (!list.conda.empty() || call.arguments.Has("channel") ||
      std::ranges::any_of(list.files, is_conda)) {
    const CondaSettings conda = CondaSettings::Read(ScopeOf(environment));
    std::ranges::copy(conda.problems, std::back_inserter(settings.problems));
    RETURN_IF_ERROR(ChooseChannels(call, conda, list, options));
  }
  for (const std::string& problem : settings.problems)
    call.console.Warn(problem + "; it is passed over");
  for (const Ecosystem ecosystem : kEcosystems) {
    ASSIGN_OR_RETURN(const std::vector<Requirement> requirements,
                     Parsed(ecosystem, ecosystem == Ecosystem::kWheel ? list.wheels : list.conda));
    for (const Requirement& one : requirements)
      options.choice.requirements.emplace(std::pair(ecosystem, one.name), one);
  }
  ASSIGN_OR_RETURN(options.choice.constraints, Parsed(Ecosystem::kWheel, list.constraints));
  options.files = std::move(list.files);
  options.cache_folder = CacheFolder();
  return OkStatus();
}

void MarkConfiguredSources(Diagnosis& diagnosis) {
  for (Finding& finding : diagnosis.findings) {
    for (Fix& fix : finding.fixes) {
      if (!fix.installation) continue;
      for (PinnedBuild& pin : fix.installation->builds) {
        if (pin.info.source.empty()) continue;
        const std::optional<std::string> address = AsConfigured(pin.info, diagnosis.environment);
        pin.source_is_configured = address.has_value();
        pin.source_needs_login = address && WithoutCredentials(*address) != *address;
      }
    }
  }
}

StatusOr<File> DownloadOperand(const Arguments& arguments, const std::string& url) {
  ASSIGN_OR_RETURN(HttpOptions options, HttpOptionsOf(arguments, ReadPipSettings({})));
  options.sources = {url};
  ASSIGN_OR_RETURN(File file, File::Temporary(""));
  ASSIGN_OR_RETURN(const HttpReply reply, HttpClient(options).Get({url}, file));
  if (reply.kind != HttpReply::Kind::kWhole)
    return absl::UnknownError("the server does not have it");
  return file;
}

}  // namespace symdb
