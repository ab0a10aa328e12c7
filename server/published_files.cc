#include "server/published_files.h"

#include <algorithm>

#include "api/index_choice.h"

namespace symdb {

bool PublishedFiles::IsOne(std::string_view path) {
  return path == db::kPublishedHeadFile || db::DigestOfPath(path).has_value();
}

Status PublishedFiles::Follow(const db::Generation& generation) {
  if (store_.lock() == generation.store) return OkStatus();
  ASSIGN_OR_RETURN(db::Edition edition, db::MakeEdition(generation, files_));
  edition.head.serial = generation.meta.generation;
  edition.head.date = DatedOrigin(generation).date;
  for (const auto& file : files_) {
    if (std::ranges::count(edition.files, file) == 0)
      retired_.push_back({file, std::chrono::steady_clock::now()});
  }
  head_ = edition.head.Encode(key_ ? &*key_ : nullptr);
  files_ = std::move(edition.files);
  store_ = generation.store;
  return OkStatus();
}

StatusOr<std::optional<std::string>> PublishedFiles::Read(const db::Generation& generation,
                                                          std::string_view path) {
  if (generation.store->is_remote()) return std::optional<std::string>();
  const std::optional<db::Digest> digest = db::DigestOfPath(path);
  db::CutFiles files;
  {
    const std::lock_guard lock(mutex_);
    if (!digest || head_.empty()) RETURN_IF_ERROR(Follow(generation));
    if (!digest) return std::optional(head_);
    files = files_;
    for (const Retired& retired : retired_) files.push_back(retired.file);
  }
  for (const auto& file : files) {
    if (std::optional<std::string> bytes = file->Read(*digest)) return bytes;
  }
  return std::optional<std::string>();
}

bool PublishedFiles::IsReady(const db::Generation& generation) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  return lock.owns_lock() && store_.lock() == generation.store;
}

void PublishedFiles::DropOldFiles() {
  constexpr std::chrono::minutes kKept(10);
  const std::lock_guard lock(mutex_);
  std::erase_if(retired_, [&](const Retired& retired) {
    return std::chrono::steady_clock::now() - retired.since > kKept;
  });
}

}  // namespace symdb
