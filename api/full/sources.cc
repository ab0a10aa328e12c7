#include "api/full/sources.h"

#include <unistd.h>

#include <algorithm>

#include "api/full_handlers.h"
#include "api/places.h"
#include "core/packaging/url.h"

namespace symdb {
namespace {

StatusOr<HttpOptions> HttpOptionsOf(const Arguments& arguments, const PipSettings& pip) {
  HttpOptions http{.proxy = pip.proxy, .certificates = pip.certificates};
  for (const auto& [name, value, least, most] :
       {std::tuple("connections", &http.connections, 1U, 64U),
        {"retries", &http.retries, 0U, 100U},
        {"timeout", &http.timeout_seconds, 1U, 3600U}}) {
    ASSIGN_OR_RETURN(const uint64_t number, NumberOf(arguments, name, *value));
    if (number < least || number > most) return Invalid("--", name, " takes ", least, " to ", most);
    *value = static_cast<int>(number);
  }
  return http;
}

Status ChooseWheelSources(const Arguments& arguments, const PipSettings& settings,
                          RequirementList& list, SyncOptions& options) {
  if (arguments.Has("index-url") || arguments.Has("find-links")) {
    list.pip = {arguments.List("index-url"), arguments.List("find-links")};
  } else if (!list.wheels.empty() && !list.replaces_index) {
    list.pip.indexes.insert(list.pip.indexes.begin(), settings.indexes.begin(),
                            settings.indexes.end());
    for (const std::string& place : settings.find_links) {
      if (Contains(place, "://") || access(place.c_str(), F_OK) == 0)
        list.pip.find_links.push_back(place);
    }
  }
  if (!list.wheels.empty() && list.pip.indexes.empty() && list.pip.find_links.empty())
    return Invalid("pip's settings name no index: pass --index-url URL");
  std::ranges::transform(list.pip.indexes, std::back_inserter(options.indexes), AsUrl);
  std::ranges::transform(list.pip.find_links, std::back_inserter(options.find_links), AsUrl);
  return OkStatus();
}

Status ChooseChannels(const Call& call, const std::string& prefix, RequirementList& list,
                      SyncOptions& options) {
  if (call.arguments.Has("channel")) list.channels = call.arguments.List("channel");
  if (!list.conda.empty() && list.channels.empty()) list.channels = ConfiguredChannels(prefix);
  for (const Requirement& requirement : ParseRequirements(Ecosystem::kConda, list.conda)) {
    const std::string& channel = requirement.channel;
    const auto is_it = [&channel](const std::string& one) { return IsChannel(one, channel); };
    if (!channel.empty() && std::ranges::none_of(list.channels, is_it))
      list.channels.push_back(Contains(channel, "://") ? channel : ChannelName(channel));
  }
  if (!list.conda.empty() && list.channels.empty())
    return Invalid("conda's settings name no channel: pass --channel URL");
  for (const std::string& channel : list.channels) {
    if (channel == "defaults" && list.channels.size() > 1) {
      call.console.Warn(
          "\"defaults\" stands for channels that only conda knows, and is passed over");
      continue;
    }
    ASSIGN_OR_RETURN(options.channels.emplace_back(), ChannelUrl(channel, prefix));
  }
  return OkStatus();
}

Status AddRequirements(Ecosystem ecosystem, std::span<const std::string> texts,
                       SyncChoice& choice) {
  for (const std::string& text : texts) {
    const std::optional<Requirement> requirement = Requirement::Parse(ecosystem, text);
    if (!requirement)
      return Invalid("'", text, "' is no ", ecosystem == Ecosystem::kWheel ? "pip" : "conda",
                     " requirement");
    choice.requirements.emplace(std::pair(ecosystem, requirement->name), *requirement);
  }
  return OkStatus();
}

}  // namespace

Status ChooseSources(const Call& call, RequirementList list, const std::string& prefix,
                     SyncOptions& options) {
  const PipSettings settings = ReadPipSettings(prefix);
  ASSIGN_OR_RETURN(options.http, HttpOptionsOf(call.arguments, settings));
  RETURN_IF_ERROR(ChooseWheelSources(call.arguments, settings, list, options));
  RETURN_IF_ERROR(ChooseChannels(call, prefix, list, options));
  RETURN_IF_ERROR(AddRequirements(Ecosystem::kWheel, list.wheels, options.choice));
  RETURN_IF_ERROR(AddRequirements(Ecosystem::kConda, list.conda, options.choice));
  options.cache_folder = CacheFolder();
  return OkStatus();
}

StatusOr<File> DownloadOperand(const Arguments& arguments, const std::string& url) {
  ASSIGN_OR_RETURN(HttpOptions options, HttpOptionsOf(arguments, ReadPipSettings("")));
  options.sources = {url};
  ASSIGN_OR_RETURN(File file, File::Temporary(""));
  ASSIGN_OR_RETURN(const HttpReply reply, HttpClient(options).Get({url}, file));
  if (reply.kind != HttpReply::Kind::kWhole)
    return absl::UnknownError("the server does not have it");
  return file;
}

}  // namespace symdb
