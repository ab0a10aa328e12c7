#include "db/reader_env.h"

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <algorithm>

#include "core/base/limits.h"
#include "core/os/file.h"

namespace symdb::db {
namespace {

class FileInMemory : public rocksdb::FSSequentialFile {
 public:
  explicit FileInMemory(std::string bytes) : bytes_(std::move(bytes)) {}

  rocksdb::IOStatus Read(size_t count, const rocksdb::IOOptions& /*options*/,
                         rocksdb::Slice* result, char* scratch,
                         rocksdb::IODebugContext* /*debug*/) override {
    *result = {scratch, bytes_.copy(scratch, count, position_)};
    return Skip(result->size());
  }

  rocksdb::IOStatus Skip(uint64_t count) override {
    position_ += std::min<uint64_t>(count, bytes_.size() - position_);
    return rocksdb::IOStatus::OK();
  }

 private:
  std::string bytes_;
  size_t position_ = 0;
};

// The files that are read in sequence are the small ones that list the others. RocksDB's own way to
// open them asks /sys for the disk's block size.
class ReaderFiles : public rocksdb::FileSystemWrapper {
 public:
  ReaderFiles() : rocksdb::FileSystemWrapper(rocksdb::FileSystem::Default()) {}
  const char* Name() const override { return "symdb.ReaderFiles"; }

  rocksdb::IOStatus NewSequentialFile(const std::string& path, const rocksdb::FileOptions& options,
                                      std::unique_ptr<rocksdb::FSSequentialFile>* file,
                                      rocksdb::IODebugContext* debug) override {
    StatusOr<std::string> bytes = ReadFile(path, limits::kMetadataBytes);
    // RocksDB then meets the same fault, and reports it in the kinds that it tells apart.
    if (!bytes.ok()) return target()->NewSequentialFile(path, options, file, debug);
    *file = std::make_unique<FileInMemory>(*std::move(bytes));
    return rocksdb::IOStatus::OK();
  }
};

class WithoutThreads : public rocksdb::EnvWrapper {
 public:
  WithoutThreads()
      : rocksdb::EnvWrapper(rocksdb::NewCompositeEnv(std::make_shared<ReaderFiles>())) {}
  void IncBackgroundThreadsIfNeeded(int /*count*/, Priority /*priority*/) override {}
};

}  // namespace

rocksdb::Env* ReaderEnv() {
  static auto* const kEnv = new WithoutThreads();
  return kEnv;
}

}  // namespace symdb::db
