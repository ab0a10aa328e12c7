#include "indexer/discover.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/packaging/package_file_name.h"

namespace symdb {
namespace {

namespace fs = std::filesystem;

uint64_t ModifiedNs(const struct stat& facts) {
  return static_cast<uint64_t>(facts.st_mtim.tv_sec) * 1'000'000'000 + facts.st_mtim.tv_nsec;
}

// macOS leaves a "._NAME" beside each file that it copies to another file system.
bool NamedLikePackage(const fs::path& path) {
  const std::string name = path.filename();
  return !name.starts_with("._") && ParsePackageFileName(name).has_value();
}

class Walker {
 public:
  explicit Walker(const std::string& index_folder) {
    struct stat facts{};
    if (stat(index_folder.c_str(), &facts) == 0) FirstVisit(facts);
  }

  Status AddArgument(const std::string& path) {
    struct stat facts{};
    if (stat(path.c_str(), &facts) != 0) return SystemError("cannot read ", path);
    if (!S_ISDIR(facts.st_mode) && !S_ISREG(facts.st_mode)) {
      return Invalid(path, " is neither a folder nor a regular file");
    }
    Add(path, facts, true);
    return OkStatus();
  }

  Discovery& result() { return result_; }

 private:
  bool FirstVisit(const struct stat& facts) {
    return visited_.emplace(facts.st_dev, facts.st_ino).second;
  }

  void Fail(const fs::path& path, std::string cause) {
    result_.failed.push_back({FileOutcome::Kind::kFailed, path, std::move(cause)});
  }

  void Add(const fs::path& path, const struct stat& facts, bool named) {
    if (S_ISDIR(facts.st_mode)) {
      if (FirstVisit(facts)) AddFolder(path);
    } else if (!S_ISREG(facts.st_mode) || (!named && !NamedLikePackage(path))) {
      ++result_.other_files;
    } else if (FirstVisit(facts)) {
      std::error_code error;
      const fs::path real = fs::canonical(path, error);
      if (error) return Fail(path, error.message());
      result_.files.push_back(
          {path, real, static_cast<uint64_t>(facts.st_size), ModifiedNs(facts), named});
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
      struct stat facts{};
      if (stat(child.c_str(), &facts) == 0) {
        Add(child, facts, false);
      } else if (const Status status = SystemError("it cannot be read"); NamedLikePackage(child)) {
        Fail(child, Message(status));
      } else {
        ++result_.other_files;
      }
    }
  }

  std::set<std::pair<dev_t, ino_t>> visited_;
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
  struct stat facts{};
  return stat(file.real_path.c_str(), &facts) == 0 &&
         static_cast<uint64_t>(facts.st_size) == file.size && ModifiedNs(facts) == file.modified_ns;
}

}  // namespace symdb
