#include "db/lookup_store.h"

#include "db/sorted_file.h"

namespace symdb::db {
namespace {

class LookupStore : public Store {
 public:
  LookupStore(File pin, std::vector<std::unique_ptr<SortedFile>> files)
      : pin_(std::move(pin)), files_(std::move(files)) {}

  StatusOr<bool> Get(std::string_view key, std::string& value) const override {
    return GetFromRuns(NewWalkers(), key, value);
  }

  Cursor NewCursor() const override {
    return Cursor(std::make_unique<MergingWalker>(NewWalkers()));
  }

  Status VerifyChecksums() const override {
    return Scan("", [](std::string_view, std::string_view) { return OkStatus(); });
  }

  std::vector<uint64_t> RunSizes() const override {
    std::vector<uint64_t> sizes;
    sizes.reserve(files_.size());
    for (const std::unique_ptr<SortedFile>& file : files_) sizes.push_back(file->size());
    return sizes;
  }

  std::vector<std::string> SortedFiles() const override {
    std::vector<std::string> paths;
    paths.reserve(files_.size());
    for (const std::unique_ptr<SortedFile>& file : files_) paths.push_back(file->path());
    return paths;
  }

 private:
  RunWalkers NewWalkers() const {
    RunWalkers walkers;
    walkers.reserve(files_.size());
    for (const std::unique_ptr<SortedFile>& file : files_) walkers.push_back(file->NewWalker());
    return walkers;
  }

  File pin_;
  std::vector<std::unique_ptr<SortedFile>> files_;
};

}  // namespace

StatusOr<std::shared_ptr<const Store>> OpenLookupStore(std::span<const std::string> runs,
                                                       File pin) {
  std::vector<std::unique_ptr<SortedFile>> files;
  for (const std::string& path : runs) {
    ASSIGN_OR_RETURN(files.emplace_back(), SortedFile::Open(path));
  }
  return std::make_shared<const LookupStore>(std::move(pin), std::move(files));
}

}  // namespace symdb::db
