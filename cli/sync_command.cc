#include <unistd.h>

#include <algorithm>

#include "cli/fetch.h"
#include "cli/handlers.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "core/limits.h"
#include "core/url.h"
#include "indexer/remote/settings.h"
#include "indexer/sync.h"
#include "query/transfer.h"
#include "report/escape.h"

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

// Flags come first, then what a file of requirements names, then the user's settings.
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

Status ReadShard(const Invocation& invocation, Wishes& wishes) {
  if (!invocation.Has("shard")) return OkStatus();
  const std::string text = invocation.Value("shard");
  const std::vector<std::string_view> parts = Split(text, '/');
  wishes.shard = ParseUnsigned(parts.front()).value_or(0) - 1;
  wishes.shards = ParseUnsigned(parts.back()).value_or(0);
  return parts.size() == 2 && wishes.shard < wishes.shards
             ? OkStatus()
             : Invalid("--shard takes I/N, with I from 1 to N");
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

}  // namespace

StatusOr<Exit> RunSync(const Invocation& invocation) {
  SyncOptions options{.dry_run = invocation.Has("dry-run")};
  Wishes& wishes = options.wishes;
  ASSIGN_OR_RETURN(wishes.filter, FilterOf(invocation));
  ASSIGN_OR_RETURN(wishes.newest, NumberOption(invocation, "newest", 0));
  RETURN_IF_ERROR(ReadShard(invocation, wishes));
  wishes.all = invocation.Has("all");
  const bool wheel_source = invocation.Has("index-url") || invocation.Has("find-links");
  if (wishes.all == (invocation.Has("requirement") || invocation.Has("requirements")))
    return Invalid("name some requirements, or pass --all");
  if (wishes.all && !wheel_source && !invocation.Has("channel"))
    return Invalid("--all needs the address as a flag, since a whole registry is terabytes");
  const bool conda = wishes.filter.ecosystem ? wishes.filter.ecosystem == Ecosystem::kConda
                                             : invocation.Has("channel") && !wheel_source;
  WishList list;
  (conda ? list.conda : list.wheels)
      .assign(invocation.All("requirement").begin(), invocation.All("requirement").end());
  for (const std::string& path : invocation.All("requirements"))
    RETURN_IF_ERROR(ReadWishList(path, conda, list));
  for (const std::string& line : list.passed_over)
    PrintError(Cat("warning: ", Printable(line), " is in no index, and is passed over\n"));
  RETURN_IF_ERROR(ChooseSources(invocation, list, "", options));
  ASSIGN_OR_RETURN(const SyncResult result, SyncWithProgress(invocation, options));
  const Exit exit = Answer(invocation, result.index.failed.empty(), result);
  DieIfInterrupted();
  return exit;
}

StatusOr<bool> FetchWanted(const Invocation& invocation, const Diagnosis& diagnosis,
                           uint64_t versions) {
  SyncOptions options;
  Wishes& wishes = options.wishes;
  wishes.newest = versions;
  wishes.platform_tag = diagnosis.platform_tag;
  const Platform platform = diagnosis.platform.value_or(
      Platform{diagnosis.errors.empty() ? Os::kLinux : diagnosis.errors[0].os});
  wishes.filter = {.os = platform.os, .arch = platform.arch};
  if (const StatusOr<PythonVersion> python = PythonVersion::Parse(diagnosis.python); python.ok())
    wishes.filter.python = *python;
  WishList list;
  for (const WantedPackage& wanted : diagnosis.wanted) {
    const std::string text = Cat(wanted.name, ' ', wanted.versions);
    if (!Requirement::Parse(wanted.ecosystem, text) || wanted.name == "python" ||
        wanted.name == "python_abi")
      continue;
    (wanted.ecosystem == Ecosystem::kConda ? list.conda : list.wheels).push_back(text);
    wishes.near.emplace(wanted.name, wanted.near);
    // A saved report is someone else's word, so only a channel's name is taken from it.
    const std::string channel =
        Contains(wanted.channel, "://") ? std::string(BaseName(wanted.channel)) : wanted.channel;
    if (!channel.empty() && IsLetter(channel[0]) && std::ranges::count(list.channels, channel) == 0)
      list.channels.push_back(channel);
  }
  RETURN_IF_ERROR(ChooseSources(
      invocation, list, diagnosis.environment ? diagnosis.environment->prefix : "", options));
  ASSIGN_OR_RETURN(const SyncResult result, SyncWithProgress(invocation, options));
  DieIfInterrupted();
  return result.index.indexed > 0 || result.index.unchanged > 0;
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
