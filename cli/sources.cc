#include "cli/sources.h"

#include <unistd.h>
#include <algorithm>
#include "cli/handlers.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "core/url.h"

namespace symdb::cli {

namespace {

StatusOr<HttpOptions> HttpOptionsOf(const Invocation& invocation, const PipSettings& pip) {
  HttpOptions http{.proxy = pip.proxy, .certificates = pip.certificates};
  for (const auto& [name, value, least, most] :
       {std::tuple("connections", &http.connections, 1U, 64U),
        {"retries", &http.retries, 0U, 100U},
        {"timeout", &http.timeout_seconds, 1U, 3600U}}) {
    ASSIGN_OR_RETURN(const uint64_t number, NumberOption(invocation, name, *value));
    if (number < least || number > most) return Invalid("--", name, " takes ", least, " to ", most);
    *value = static_cast<int>(number);
  }
  return http;
}

}  // namespace

Status ChooseSources(const Invocation& invocation, WishList list, const std::string& prefix,
                     SyncOptions& options) {
  const PipSettings settings = ReadPipSettings(prefix);
  ASSIGN_OR_RETURN(options.http, HttpOptionsOf(invocation, settings));
  const auto given = [&](std::string_view name) {
    return std::vector(invocation.All(name).begin(), invocation.All(name).end());
  };
  if (invocation.Has("index-url") || invocation.Has("find-links")) {
    list.pip = {given("index-url"), given("find-links")};
  } else if (!list.wheels.empty() && !list.replaces_index) {
    list.pip.indexes.insert(list.pip.indexes.begin(), settings.indexes.begin(),
                            settings.indexes.end());
    std::ranges::copy_if(settings.find_links, std::back_inserter(list.pip.find_links),
                         [](const std::string& place) {
                           return Contains(place, "://") || access(place.c_str(), F_OK) == 0;
                         });
  }
  if (!list.wheels.empty() && list.pip.indexes.empty() && list.pip.find_links.empty())
    return Invalid("pip's settings name no index: pass --index-url URL");
  if (invocation.Has("channel")) list.channels = given("channel");
  if (!list.conda.empty() && list.channels.empty()) list.channels = ConfiguredChannels(prefix);
  for (const Requirement& requirement : ParseRequirements(Ecosystem::kConda, list.conda)) {
    if (!requirement.channel.empty() &&
        std::ranges::none_of(list.channels, [&](const std::string& one) {
          return IsChannel(one, requirement.channel);
        }))
      list.channels.push_back(Contains(requirement.channel, "://")
                                  ? requirement.channel
                                  : ChannelName(requirement.channel));
  }
  if (!list.conda.empty() && list.channels.empty())
    return Invalid("conda's settings name no channel: pass --channel URL");
  std::ranges::transform(list.pip.indexes, std::back_inserter(options.indexes), AsUrl);
  std::ranges::transform(list.pip.find_links, std::back_inserter(options.find_links), AsUrl);
  for (const std::string& channel : list.channels) {
    if (channel == "defaults" && list.channels.size() > 1) {
      PrintError(
          "warning: \"defaults\" stands for channels that only conda knows, and is passed over\n");
      continue;
    }
    ASSIGN_OR_RETURN(options.channels.emplace_back(), ChannelUrl(channel, prefix));
  }
  for (const auto& [ecosystem, texts] :
       {std::pair(Ecosystem::kWheel, &list.wheels), {Ecosystem::kConda, &list.conda}}) {
    for (const std::string& text : *texts) {
      const std::optional<Requirement> requirement = Requirement::Parse(ecosystem, text);
      if (!requirement)
        return Invalid("'", text, "' is no ", ecosystem == Ecosystem::kWheel ? "pip" : "conda",
                       " requirement");
      options.wishes.requirements.emplace(std::pair(ecosystem, requirement->name), *requirement);
    }
  }
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  options.cache_folder = cache != nullptr && *cache == '/' ? Cat(cache, "/symdb")
                         : home != nullptr                 ? Cat(home, "/.cache/symdb")
                                                           : "";
  return OkStatus();
}

StatusOr<SyncResult> SyncWithProgress(const Invocation& invocation, SyncOptions& options) {
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(invocation));
  ProgressDisplay display(invocation.Has("quiet"));
  ASSIGN_OR_RETURN(options.index, display.Options(invocation));
  if (!invocation.Has("quiet"))
    options.on_plan = [](const SyncPlan& plan) {
      PrintError(Cat("Fetching ", ToText(plan), ".\n"));
    };
  return Sync(folder, options);
}

StatusOr<File> DownloadOperand(const Invocation& invocation, const std::string& url) {
  ASSIGN_OR_RETURN(HttpOptions options, HttpOptionsOf(invocation, ReadPipSettings("")));
  options.sources = {url};
  ASSIGN_OR_RETURN(File file, File::Temporary(""));
  ASSIGN_OR_RETURN(const HttpReply reply, HttpClient(options).Get({url}, file));
  if (reply.kind != HttpReply::Kind::kWhole)
    return absl::UnknownError("the server does not have it");
  return file;
}

}  // namespace symdb::cli
