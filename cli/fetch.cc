#include "cli/fetch.h"

#include <algorithm>
#include "cli/progress.h"
#include "cli/sources.h"

namespace symdb::cli {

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

}  // namespace symdb::cli
