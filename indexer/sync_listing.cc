#include "indexer/sync_listing.h"

#include <algorithm>

#include "core/packaging/secrets.h"

namespace symdb {
namespace {

constexpr uint64_t kForbidden = 403;

}  // namespace

bool ListingWalk::Listed(const Status& listing) {
  if (listing.ok()) return true;
  if (!absl::IsCancelled(listing) && !gave_up_) observer_.on_failure("a listing", Message(listing));
  failed_ = true;
  gave_up_ = gave_up_ || absl::IsAborted(listing);
  return false;
}

bool ListingWalk::Wants(Ecosystem ecosystem) const {
  return choice_.all || (ecosystem == Ecosystem::kConda && !choice_.providers.empty()) ||
         std::ranges::any_of(choice_.requirements, [ecosystem](const auto& entry) {
           return entry.first.first == ecosystem;
         });
}

Status ListingWalk::AddAllowed(std::span<const ListedFile> files, Spool& spool) const {
  for (const ListedFile& file : files) {
    if (choice_.Allows(file.info)) RETURN_IF_ERROR(spool.Add(file));
  }
  return OkStatus();
}

std::set<std::string> ListingWalk::ProjectsToList() {
  std::set<std::string> names;
  for (const WheelSource& source : options_.wheels.general) {
    if (!choice_.all || source.is_links) continue;
    const std::string& index = source.url;
    StatusOr<std::vector<ListedProject>> projects = lister_.Projects(index);
    if (!Listed(projects.status())) continue;
    std::erase_if(*projects,
                  [this](const ListedProject& one) { return !choice_.InShard(one.name); });
    for (const ListedProject& project : *projects) names.insert(project.name);
    announced_[index] = *std::move(projects);
  }
  for (const auto& [package, requirement] : choice_.requirements) {
    if (package.first == Ecosystem::kWheel) names.insert(package.second);
  }
  return names;
}

const ListedProject* ListingWalk::Announced(const std::string& index,
                                            const std::string& name) const {
  const auto projects = announced_.find(index);
  if (projects == announced_.end()) return nullptr;
  const auto found = std::ranges::lower_bound(projects->second, name, {}, &ListedProject::name);
  return found != projects->second.end() && found->name == name ? &*found : nullptr;
}

ListingWalk::ProjectPages ListingWalk::PagesOf(const std::string& name,
                                               std::set<ListedRelease>& releases) {
  const bool first_only = options_.wheels.first_index_only;
  ProjectPages pages;
  bool is_settled = false;  // An index has it, or might have it and cannot say.
  for (const WheelSource& source : options_.wheels.For(name)) {
    if (source.is_links || (is_settled && (first_only || source.is_supplemental))) continue;
    const ListedProject* announced = Announced(source.url, name);
    // With several indexes, each would otherwise be asked for all of the others' projects.
    if (announced == nullptr && announced_.contains(source.url)) continue;
    const ListedProject project = announced != nullptr ? *announced : ListedProject{name};
    const ProjectPage& page =
        pages.emplace_back(source, lister_.Wheels(source.url, project, releases)).second;
    is_settled = is_settled || (page.ok() ? page->has_value() : !source.Ignores(page.status()));
  }
  return pages;
}

// Some indexes answer 403 for a project that they lack. That is a fault only if none has it.
Status ListingWalk::AddPages(const std::string& name, const ProjectPages& pages, Spool& spool) {
  const bool found = linked_.contains(name) || std::ranges::any_of(pages, [](const auto& one) {
                       return one.second.ok() && *one.second;
                     });
  for (const auto& [source, page] : pages) {
    const std::string& index = source.url;
    if ((found && source.Ignores(page.status())) || !Listed(page.status())) continue;
    if (*page) {
      if (observer_.on_page) RETURN_IF_ERROR(observer_.on_page(PublicAddress(index), name, **page));
      RETURN_IF_ERROR(AddAllowed(**page, spool));
    } else if (Announced(index, name) != nullptr) {
      observer_.on_failure(name, Cat(PublicAddress(index), " lists it, and has no page for it"));
    }
  }
  return OkStatus();
}

Status ListingWalk::ListProjects(std::span<const std::string> names, Spool& spool) {
  std::vector<ProjectPages> pages(names.size());
  std::vector<std::set<ListedRelease>> releases(names.size());
  http_.InParallel(names.size(), [&](size_t i) { pages[i] = PagesOf(names[i], releases[i]); });
  for (size_t i = 0; i < names.size(); ++i) {
    if (!choice_.all) releases_[names[i]].merge(releases[i]);
    RETURN_IF_ERROR(AddPages(names[i], pages[i], spool));
  }
  return OkStatus();
}

Status ListingWalk::ListLinks(const WheelSource& page, Spool& spool) {
  const auto is_for = [&](const std::string& name) {
    return std::ranges::count(options_.wheels.For(name), page.url, &WheelSource::url) > 0;
  };
  const auto is_for_requirement = [&](const auto& entry) { return is_for(entry.second.name); };
  if (!choice_.all && std::ranges::none_of(choice_.requirements, is_for_requirement))
    return OkStatus();
  StatusOr<std::vector<ListedFile>> files = lister_.Links(page.url);
  if (!Listed(files.status())) return OkStatus();
  std::erase_if(*files, [&](const ListedFile& file) { return !is_for(file.info.name); });
  for (const ListedFile& file : *files) {
    linked_.insert(file.info.name);
    if (!choice_.all) releases_[file.info.name].insert({file.info.source, file.info.version});
  }
  return AddAllowed(*files, spool);
}

Status ListingWalk::ListWheels(Spool& spool) {
  constexpr size_t kProjectsAtOnce = 64;
  for (const WheelSource& source : options_.wheels.All()) {
    if (source.is_links) RETURN_IF_ERROR(ListLinks(source, spool));
  }
  const std::set<std::string> names = ProjectsToList();
  const std::vector<std::string> all(names.begin(), names.end());
  for (size_t first = 0; first < all.size() && !Stopped(); first += kProjectsAtOnce) {
    if (options_.budget.IsListingTimeUp()) {
      unlisted_ = all.size() - first;
      break;
    }
    if (options_.index.on_progress && first > 0)
      options_.index.on_progress({.files_done = first, .files = all.size(), .listing = true});
    RETURN_IF_ERROR(ListProjects(
        std::span(all).subspan(first, std::min(kProjectsAtOnce, all.size() - first)), spool));
  }
  return OkStatus();
}

void ListingWalk::ListChannel(const std::string& channel, Spool& spool) {
  Lister::Sink sink{.wants =
                        [this](const ListedFile& file) {
                          return choice_.Allows(file.info) || choice_.IsDependant(file);
                        },
                    .take = [&spool](const ListedFile& file) { return spool.Add(file); },
                    .restart =
                        [&spool] {
                          spool.DropListing();
                          spool.BeginListing();
                        }};
  // Any package may be a dependant.
  if (choice_.providers.empty()) {
    sink.may_want = [this](std::string_view name) {
      return choice_.all ? choice_.InShard(name)
                         : choice_.requirements.contains({Ecosystem::kConda, std::string(name)});
    };
  }
  // Some stores answer 403 for a subdir that they do not have.
  Status silence = absl::UnknownError(Cat("there is no conda channel at ", PublicAddress(channel)));
  bool answers = false;
  for (const std::string_view subdir : SubdirsOf(choice_.filter)) {
    spool.BeginListing();
    const StatusOr<bool> listing = lister_.Subdir(channel, subdir, sink);
    if (!listing.ok()) sink.restart();
    if (HttpStatusOf(listing.status()) == kForbidden) {
      silence = listing.status();
      continue;
    }
    answers = answers || listing.value_or(true);
    if (!Listed(listing.status())) break;
  }
  if (!answers) Listed(silence);
}

Status ListingWalk::Run(Spool& spool) {
  if (Wants(Ecosystem::kWheel)) RETURN_IF_ERROR(ListWheels(spool));
  for (const std::string& channel : options_.channels) {
    if (Wants(Ecosystem::kConda) && !Stopped()) ListChannel(channel, spool);
  }
  return OkStatus();
}

void DropOlderFormats(std::vector<ListedFile>& files) {
  const auto build_of = [](const ListedFile& file, std::string_view extension) {
    std::string_view stem = file.info.file_name;
    const bool offered = !file.url.empty() && ConsumeSuffix(stem, extension);
    return offered ? Cat(file.info.source, '/', file.info.subdir, '/', stem) : "";
  };
  std::set<std::string> newer;
  for (const ListedFile& file : files) newer.insert(build_of(file, ".conda"));
  newer.erase("");
  std::erase_if(files,
                [&](const ListedFile& file) { return newer.contains(build_of(file, ".tar.bz2")); });
}

}  // namespace symdb
