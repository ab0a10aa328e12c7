#include "indexer/discover.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/os/paths.h"
#include "core/packaging/package_file_name.h"

namespace symdb {
namespace {

namespace fs = std::filesystem;

// macOS leaves a "._NAME" beside each file that it copies to another file system.
bool NamedLikePackage(const fs::path& path) {
  const std::string name = path.filename();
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

  void Fail(const fs::path& path, std::string cause) {
    result_.failed.push_back({FileOutcome::Kind::kFailed, path, std::move(cause)});
  }

  void Add(const fs::path& path, const FileFacts& facts, bool named) {
    if (facts.type == FileType::kFolder) {
      if (FirstVisit(facts)) AddFolder(path);
    } else if (facts.type != FileType::kRegular || (!named && !NamedLikePackage(path))) {
      ++result_.other_files;
    } else if (FirstVisit(facts)) {
      std::error_code error;
      const fs::path real = fs::canonical(path, error);
      if (error) return Fail(path, error.message());
      result_.files.push_back({path, real, facts.size, facts.modified_ns, named});
    }
  }

  void AddFolder(const fs::path& folder) {
    std::error_code error;
    std::vector<fs::path> children;
    for (fs::directory_iterator child(folder, error), end; !error && child != end;
         child.increment(error)) {
      children.push_back(child->path());
    }
    if (error) Fail(folder, Cat("the folder cannot be read: ", error.message()));
    std::sort(children.begin(), children.end());
    for (const fs::path& child : children) {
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
