#include "fetch/sources.h"

#include <algorithm>

#include "api/index_choice.h"
#include "api/options.h"
#include "api/places.h"
#include "core/base/add_once.h"
#include "core/packaging/secrets.h"
#include "core/packaging/url.h"
#include "fetch/named_sources.h"

namespace symdb {
namespace {

NamedSources SourcesOfFlags(const Arguments& arguments) {
  NamedSources named{.channels = arguments.List("channel"),
                     .index_is_published = NamesPublishedIndex(arguments)};
  if (const StatusOr<std::string> folder = IndexFolder(arguments); folder.ok())
    named.earlier = ReadNamedSources(*folder);
  for (const char* flag : {"index-url", "find-links"}) {
    for (const std::string& place : arguments.List(flag)) {
      named.wheels.push_back({.url = LacksScheme(".", place) ? place : AsUrl(place),
                              .is_links = flag == std::string_view("find-links"),
                              .is_default = named.wheels.empty(),
                              .is_configured = false});
    }
  }
  return named;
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
void LendCredentials(const std::string& address, HttpOptions& http) {
  if (address.starts_with("http") && WithoutCredentials(address) != address)
    http.sources.push_back(address);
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

// Also drops the public index, if its address is not known.
Status CheckWheelSources(std::span<const Requirement> requirements, WheelSources& sources) {
  const auto is_unknown = [](const WheelSource& source) { return source.url.empty(); };
  std::erase_if(sources.general, is_unknown);
  for (auto& [name, own] : sources.by_package) std::erase_if(own, is_unknown);
  for (const WheelSource& source : sources.All()) {
    if (!Contains(source.url, "://"))
      return Invalid(
          "the address of an index lacks its scheme, or is no folder: start it with https://");
  }
  const auto has_source = [&sources](const Requirement& one) {
    return sources.by_package.contains(one.name);
  };
  if (sources.general.empty() && !std::ranges::all_of(requirements, has_source))
    return Invalid("the settings of pip and uv name no index: pass --index-url URL");
  return OkStatus();
}

}  // namespace

void Sources::SetEnvironment(const std::optional<EnvironmentSummary>& environment) {
  const bool is_same_place = environment.has_value() == environment_.has_value() &&
                             (!environment || environment->prefix == environment_->prefix);
  if (is_same_place &&
      (!environment || std::ranges::equal(environment->installed, environment_->installed, {},
                                          &ArtifactInfo::sha256, &ArtifactInfo::sha256)))
    return;
  environment_ = environment;
  conda_.reset();
  // More of a lock's packages have been indexed. What the listings of wheels said still holds.
  if (is_same_place && owner_) {
    owner_->environment = environment;
    return;
  }
  wheels_.reset();
  owner_.reset();
}

const Owner& Sources::owner() {
  if (!owner_) {
    named_ = SourcesOfFlags(call_.arguments);
    owner_ = Owner::Of(environment_, list_);
  }
  return *owner_;
}

WheelOrigins& Sources::wheels() { return wheels_ ? *wheels_ : wheels_.emplace(owner(), named_); }
CondaOrigins& Sources::conda() { return conda_ ? *conda_ : conda_.emplace(owner(), named_); }

void Sources::WarnOnce(const std::string& warning) {
  if (warnings_.insert(warning).second) call_.console.Warn(warning);
}

void Sources::ChooseWheels(const PackageList& asked, Purpose purpose, SyncOptions& options) {
  const WheelSettings& settings = wheels().settings();
  if (!named_.wheels.empty() && purpose == Purpose::kNamed) {
    options.wheels = {.general = named_.wheels};
  } else if (!asked.wheels.empty()) {
    options.wheels = wheels().sources();
  }
  for (const WheelSource& source : settings.sources.All())
    LendCredentials(source.url, options.http);
  for (const WheelSource& source : settings.explicit_sources)
    LendCredentials(source.url, options.http);
  for (const std::string& problem : settings.problems) WarnOnce(problem + "; it is passed over");
}

Status Sources::ChooseChannels(const PackageList& asked, std::vector<Requirement>& requirements,
                               SyncOptions& options) {
  const CondaOrigins& origins = conda();
  const CondaSettings& settings = origins.settings();
  for (const std::string& problem : settings.problems) WarnOnce(problem + "; it is passed over");
  for (Requirement& one : requirements) {
    if (one.channel.empty()) one.channel = origins.ChannelOf(one.name);
  }
  std::vector<std::string> channels = named_.channels;
  if (std::ranges::count(requirements, "", &Requirement::channel) > 0) channels = origins.general();
  for (Requirement& one : requirements) {
    const auto is_it = [&one](const std::string& channel) {
      return IsChannel(channel, one.channel);
    };
    if (!one.channel.empty() && std::ranges::none_of(channels, is_it))
      channels.push_back(IsCondaSubdir(BaseName(one.channel)) ? std::string(DirName(one.channel))
                                                              : one.channel);
    if (settings.multichannels.contains(one.channel)) one.channel.clear();
  }
  if (!requirements.empty() && channels.empty())
    return Invalid("conda's settings name no channel: pass --channel URL");
  for (const std::string& channel : channels) {
    const StatusOr<std::vector<std::string>> addresses = origins.AddressesOf(channel);
    if (absl::IsNotFound(addresses.status())) {
      if (channels.size() == 1) return Invalid(Message(addresses.status()), ": pass --channel URL");
      WarnOnce(Message(addresses.status()) + ", so it is passed over");
      continue;
    }
    RETURN_IF_ERROR(addresses.status());
    for (const std::string& address : *addresses) AddOnce(options.channels, address);
  }
  for (const std::string& address : origins.configured_addresses())
    LendCredentials(address, options.http);
  LendCredentials(settings.alias, options.http);
  for (ListedFile& file : options.files) {
    if (file.info.ecosystem == Ecosystem::kConda) file.url = origins.WithCredentials(file.url);
  }
  Route route = settings.route;
  if (route.proxy.empty()) route.proxy = options.http.route.proxy;
  if (route.certificates.empty()) route.certificates = options.http.route.certificates;
  // A channel may send its packages from another host.
  if (asked.wheels.empty() && named_.wheels.empty()) options.http.route = route;
  for (const std::string& channel : options.channels)
    options.http.routes.emplace_back(channel, route);
  return OkStatus();
}

Status Sources::Choose(const PackageList& asked, Purpose purpose, SyncOptions& options) {
  ASSIGN_OR_RETURN(const std::vector<Requirement> of_wheels,
                   Parsed(Ecosystem::kWheel, asked.wheels));
  ASSIGN_OR_RETURN(std::vector<Requirement> of_conda, Parsed(Ecosystem::kConda, asked.conda));
  ASSIGN_OR_RETURN(options.choice.constraints, Parsed(Ecosystem::kWheel, asked.constraints));
  ASSIGN_OR_RETURN(options.http, HttpOptionsOf(call_.arguments, wheels().settings()));
  options.files = asked.files;
  options.cache_folder = CacheFolder();
  ChooseWheels(asked, purpose, options);
  RETURN_IF_ERROR(CheckWheelSources(of_wheels, options.wheels));
  const auto is_conda = [](const ListedFile& file) {
    return file.info.ecosystem == Ecosystem::kConda;
  };
  if (!of_conda.empty() || !named_.channels.empty() || std::ranges::any_of(asked.files, is_conda))
    RETURN_IF_ERROR(ChooseChannels(asked, of_conda, options));
  for (const std::vector<Requirement>& requirements : {of_wheels, of_conda}) {
    for (const Requirement& one : requirements)
      options.choice.requirements.emplace(std::pair(one.ecosystem, one.name), one);
  }
  return OkStatus();
}

void Sources::Remember() {
  owner();
  std::set<std::string> labels = named_.earlier;
  for (const WheelSource& source : named_.wheels) labels.insert(source.Label());
  for (const std::string& channel : named_.channels) {
    for (const std::string& address :
         conda().AddressesOf(channel).value_or(std::vector<std::string>()))
      labels.insert(PublicAddress(ChannelName(address)));
  }
  const StatusOr<std::string> folder = IndexFolder(call_.arguments);
  if (labels != named_.earlier && folder.ok() && !db::HeadStamp(*folder).empty())
    WriteNamedSources(*folder, labels);
}

Status CheckNetworkOptions(const Arguments& arguments) {
  return HttpOptionsOf(arguments, {}).status();
}

bool NamesSources(const Arguments& arguments, Ecosystem ecosystem) {
  if (ecosystem == Ecosystem::kConda) return arguments.Has("channel");
  return arguments.Has("index-url") || arguments.Has("find-links");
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
