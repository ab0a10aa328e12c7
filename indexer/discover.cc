#include "indexer/discover.h"

#include <algorithm>
#include <set>

#include "core/base/path.h"
#include "core/os/paths.h"
#include "core/packaging/package_file_name.h"

namespace symdb {
namespace {

// macOS leaves a "._NAME" beside each file that it copies to another file system.
bool NamedLikePackage(const std::string& path) {
  const std::string_view name = BaseName(path);
  return !name.starts_with("._") && ParsePackageFileName(name).has_value();
}

class Walker {
 public:
  explicit Walker(const std::string& index_folder) {
    if (const std::optional<FileFacts> facts = FactsOfFile(index_folder)) FirstVisit(*facts);
  }

  Status AddArgument(const std::string& path) {
    const std::optional<FileFacts> facts = FactsOfFile(path);
    if (!facts) return SystemError("cannot read ", path);
    if (facts->type == FileType::kOther) {
      return Invalid(path, " is neither a folder nor a regular file");
    }
    Add(path, *facts, true);
    return OkStatus();
  }

  Discovery& result() { return result_; }

 private:
  bool FirstVisit(const FileFacts& facts) { return visited_.insert(facts.identity).second; }

  void Fail(const std::string& path, std::string cause) {
    result_.failed.push_back({FileOutcome::Kind::kFailed, path, std::move(cause)});
  }

  void Add(const std::string& path, const FileFacts& facts, bool named) {
    if (facts.type == FileType::kFolder) {
      if (FirstVisit(facts)) AddFolder(path);
    } else if (facts.type != FileType::kRegular || (!named && !NamedLikePackage(path))) {
      ++result_.other_files;
    } else if (FirstVisit(facts)) {
      const std::string real = RealPathOf(path);
      if (real.empty()) return Fail(path, Message(SystemError("it cannot be read")));
      result_.files.push_back({path, real, facts.size, facts.modified_ns, named});
    }
  }

  void AddFolder(const std::string& folder) {
    std::optional<FolderEntries> entries = ReadFolder(folder);
    if (!entries) return Fail(folder, Message(SystemError("the folder cannot be read")));
    std::ranges::sort(*entries);
    for (const auto& [name, type] : *entries) {
      const std::string child = JoinPath(folder, name);
      if (const std::optional<FileFacts> facts = FactsOfFile(child)) {
        Add(child, *facts, false);
      } else if (const Status status = SystemError("it cannot be read"); NamedLikePackage(child)) {
        Fail(child, Message(status));
      } else {
        ++result_.other_files;
      }
    }
  }

  std::set<std::pair<uint64_t, uint64_t>> visited_;
  Discovery result_;
};

}  // namespace

StatusOr<Discovery> Discover(const std::vector<std::string>& paths,
                             const std::string& index_folder) {
  Walker walker(index_folder);
  for (const std::string& path : paths) RETURN_IF_ERROR(walker.AddArgument(path));
  return std::move(walker.result());
}

bool IsUnchanged(const PackageFile& file) {
  const std::optional<FileFacts> facts = FactsOfFile(file.real_path);
  return facts && facts->size == file.size && facts->modified_ns == file.modified_ns;
}

}  // namespace symdb
