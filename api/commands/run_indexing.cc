// The commands index and sync.
#include "fetch/progress.h"

#include <algorithm>
#include <cmath>
#include "absl/strings/numbers.h"
#include "api/commands/handlers.h"
#include "fetch/sources.h"
#include "installers/locks/formats.h"

namespace symdb {
namespace {

Status ReadShard(const Arguments& arguments, SyncChoice& choice) {
  if (!arguments.Has("shard")) return OkStatus();
  const std::string text = arguments.Value("shard");
  const std::vector<std::string_view> parts = Split(text, '/');
  choice.shard = ParseUnsigned(parts.front()).value_or(0) - 1;
  choice.shards = ParseUnsigned(parts.back()).value_or(0);
  if (parts.size() != 2 || choice.shard >= choice.shards)
    return Invalid("--shard takes I/N, with I from 1 to N");
  return OkStatus();
}

Status ReadBudget(const Arguments& arguments, SyncBudget& budget) {
  if (arguments.Has("max-download")) {
    ASSIGN_OR_RETURN(const uint64_t megabytes, NumberOf(arguments, "max-download", 0));
    budget.bytes = std::min<uint64_t>(megabytes, UINT32_MAX) * 1'000'000;
  }
  if (!arguments.Has("max-hours")) return OkStatus();
  const std::string text = arguments.Value("max-hours");
  double hours = 0;
  if (!absl::SimpleAtod(text, &hours) || !std::isfinite(hours) || hours <= 0)
    return Invalid("--max-hours takes a number above 0, not '", text, "'");
  budget.time = std::chrono::duration<double, std::ratio<3600>>(hours);
  return OkStatus();
}

// Every build that the lock names, for any platform that the filters allow.
void AddLocked(const Call& call, const Lock& lock, PackageList& list) {
  const SyncChoice choice{.filter = call.filter};
  for (const LockedPackage& package : lock.packages) {
    if (package.origin == LockedPackage::Origin::kProject) continue;
    if (package.files.empty()) list.places.push_back(package.name);
    if (std::ranges::any_of(package.files, [&choice](const LockedFile& file) {
          return choice.PassesFilter(file.info);
        }))
      AskFor(package, package.files, !NamesSources(call.arguments, package.ecosystem), list);
  }
}

StatusOr<PackageList> RequirementsToSync(const Call& call) {
  const Arguments& given = call.arguments;
  const bool wheel_source = NamesSources(given, Ecosystem::kWheel);
  const bool names_some = given.Has("requirement") || given.Has("requirements");
  if (given.Flag("all") == (names_some || given.Flag("indexed")))
    return Invalid("name some requirements, or pass --all or --indexed");
  if (given.Flag("dependants") && !names_some)
    return Invalid("--dependants needs a package's name");
  if (given.Flag("all") && !wheel_source && !given.Has("channel"))
    return Invalid("--all needs the address as a flag, since a whole registry is terabytes");
  const bool conda = call.filter.ecosystem ? call.filter.ecosystem == Ecosystem::kConda
                                           : given.Has("channel") && !wheel_source;
  PackageList list;
  (conda ? list.conda : list.wheels) = given.List("requirement");
  for (const std::string& path : given.All("requirements"))
    RETURN_IF_ERROR(ReadPackageList(path, conda, list));
  for (const Lock& lock : list.locks) AddLocked(call, lock, list);
  for (const std::string& line : list.places) {
    call.console.Warn(line + " has no binary package in an index, and is passed over");
  }
  for (const std::string& option : list.unknown_options)
    call.console.Warn(option + " is no option of a requirements file, and is passed over");
  return list;
}

// Adds the indexed packages of an ecosystem that `wanted` accepts, as requirements by their names.
Status AddIndexed(Call& call, Ecosystem ecosystem,
                  const std::function<StatusOr<bool>(Catalog&, const Selection&)>& wanted,
                  PackageList& list, SyncOptions& options) {
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(call.arguments));
  StatusOr<db::Generation> generation = db::OpenCurrent(folder);
  if (absl::IsNotFound(generation.status())) return OkStatus();
  RETURN_IF_ERROR(generation.status());
  Catalog catalog(*std::move(generation));
  return catalog.ForEachPackage(
      {.ecosystem = ecosystem}, "", [&](const Selection& selection) -> StatusOr<bool> {
        ASSIGN_OR_RETURN(const bool taken, wanted(catalog, selection));
        const std::string& name = selection.package->artifacts[0]->name;
        if (taken && options.may_be_unlisted.emplace(ecosystem, name).second)
          (ecosystem == Ecosystem::kConda ? list.conda : list.wheels).push_back(name);
        return true;
      });
}

// A channel lists what each build requires. An index of wheels does not, so of wheels only the
// dependants that are indexed in some version can be found.
Status AddDependants(Call& call, PackageList& list, SyncOptions& options) {
  for (const Requirement& one : ParseRequirements(Ecosystem::kConda, list.conda))
    options.choice.providers.insert(one.name);
  const std::vector<Requirement> providers = ParseRequirements(Ecosystem::kWheel, list.wheels);
  if (providers.empty()) return OkStatus();
  const auto requires_one = [&providers](Catalog& catalog,
                                         const Selection& selection) -> StatusOr<bool> {
    const PackageView& package = *selection.package;
    ASSIGN_OR_RETURN(const ArtifactContents newest,
                     catalog.reader().ReadContents(package.Ref(package.artifacts.size() - 1)));
    return std::ranges::any_of(
        ParseRequirements(Ecosystem::kWheel, newest.dependencies), [&](const Requirement& one) {
          return std::ranges::count(providers, one.name, &Requirement::name) > 0;
        });
  };
  return AddIndexed(call, Ecosystem::kWheel, requires_one, list, options);
}

Status AddAllIndexed(Call& call, PackageList& list, SyncOptions& options) {
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(call.arguments));
  RETURN_IF_ERROR(db::OpenCurrent(folder).status());
  const bool by_settings = !NamesSources(call.arguments, Ecosystem::kWheel) &&
                           !NamesSources(call.arguments, Ecosystem::kConda);
  for (const Ecosystem ecosystem : kEcosystems) {
    if (call.filter.ecosystem.value_or(ecosystem) == ecosystem &&
        (by_settings || NamesSources(call.arguments, ecosystem)))
      RETURN_IF_ERROR(AddIndexed(
          call, ecosystem, [](Catalog&, const Selection&) { return true; }, list, options));
  }
  return OkStatus();
}

}  // namespace

StatusOr<Reply> RunIndex(Call& call) {
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(call.arguments));
  ASSIGN_OR_RETURN(IndexOptions options, BeginIndexing(call));
  options.paths = call.arguments.List("path");
  options.skim = call.arguments.Flag("skim");
  StatusOr<IndexResult> result = IndexPackages(folder, options);
  call.console.EndProgress();
  RETURN_IF_ERROR(result.status());
  const bool done = result->failed.empty();
  return Reply(done, *std::move(result));
}

StatusOr<Reply> RunSync(Call& call) {
  SyncOptions options{.choice = {.all = call.arguments.Flag("all"), .filter = call.filter},
                      .dry_run = call.arguments.Flag("dry-run")};
  ASSIGN_OR_RETURN(options.choice.newest, NumberOf(call.arguments, "newest", 0));
  options.choice.one_python = call.arguments.Flag("one-python");
  RETURN_IF_ERROR(ReadShard(call.arguments, options.choice));
  RETURN_IF_ERROR(ReadBudget(call.arguments, options.budget));
  ASSIGN_OR_RETURN(PackageList list, RequirementsToSync(call));
  for (const auto& [text, hashes] : list.hashes) {
    if (std::vector<std::string> known = Sha256sIn(hashes); !known.empty())
      options.choice.hashes[text] = std::move(known);
  }
  if (call.arguments.Flag("dependants")) RETURN_IF_ERROR(AddDependants(call, list, options));
  if (call.arguments.Flag("indexed")) RETURN_IF_ERROR(AddAllIndexed(call, list, options));
  options.names_files = call.front_end != kTerminal || call.arguments.Flag("json");
  Sources sources(call, list);
  RETURN_IF_ERROR(sources.Choose(list, Sources::Purpose::kNamed, options));
  ASSIGN_OR_RETURN(SyncResult result, SyncWithProgress(call, options));
  if (!options.dry_run) sources.Remember();
  const bool done = result.index.failed.empty();
  return Reply(done, std::move(result));
}

}  // namespace symdb
