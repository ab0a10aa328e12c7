// Each commit arrives as one sorted file, so there is no log to replay and no memtable. It overlaps
// all earlier ones, so RocksDB puts it on the level above them: each level is one sorted run, and
// the writer itself picks the runs to merge. Level 0 stays empty, because RocksDB reads the whole
// block index of a file there when it opens it.
#include "db/rocks_store.h"

#include <rocksdb/cache.h>
#include <rocksdb/compaction_filter.h>
#include <rocksdb/db.h>
#include <rocksdb/merge_operator.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>

#include <rocksdb/version.h>
#include "core/base/path.h"
#include "core/os/path_changes.h"
#include "core/os/paths.h"
#include "db/id_list.h"
#include "db/keys.h"
#include "db/reader_env.h"
#include "db/run_list.h"

namespace symdb::db {
namespace {

class IdListOperator : public rocksdb::MergeOperator {
 public:
  const char* Name() const override { return "symdb.IdList"; }

  bool FullMergeV2(const MergeOperationInput& input, MergeOperationOutput* output) const override {
    return Join(input.existing_value, input.operand_list, output->new_value);
  }

  bool PartialMergeMulti(const rocksdb::Slice& /*key*/, const std::deque<rocksdb::Slice>& operands,
                         std::string* merged, rocksdb::Logger* /*logger*/) const override {
    return Join(nullptr, operands, *merged);
  }

 private:
  static bool Join(const rocksdb::Slice* first, const auto& operands, std::string& merged) {
    std::vector<std::string_view> lists;
    if (first != nullptr) lists.push_back(first->ToStringView());
    for (const rocksdb::Slice& operand : operands) lists.push_back(operand.ToStringView());
    if (lists.size() > 1) return MergeIdLists(lists, merged);
    merged = lists.front();
    return true;
  }
};

// They are millions, and a deletion for each would have to be held in memory.
class NamedRowsDropper : public rocksdb::CompactionFilter {
 public:
  const char* Name() const override { return "symdb.NamedRows"; }
  bool Filter(int /*level*/, const rocksdb::Slice& key, const rocksdb::Slice& /*value*/,
              std::string* /*new_value*/, bool* /*value_changed*/) const override {
    return key.starts_with(keys::kNamedRows);
  }
};

#if ROCKSDB_MAJOR < 10
using OpenedDb = rocksdb::DB*;
std::unique_ptr<rocksdb::DB> Own(OpenedDb db) { return std::unique_ptr<rocksdb::DB>(db); }
#else
using OpenedDb = std::unique_ptr<rocksdb::DB>;
OpenedDb Own(OpenedDb& db) { return std::move(db); }
#endif

class SilentLogger : public rocksdb::Logger {
 public:
  using rocksdb::Logger::Logv;
  SilentLogger() : rocksdb::Logger(rocksdb::NUM_INFO_LOG_LEVELS) {}
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

// From RocksDB 11.1 on, a block can say in a bit of its restart count that its keys are evenly
// spread. db/block_format.cc, in this release and in earlier ones, would take that for damage.
void MarkNoBlockAsUniform(auto& table) {
  if constexpr (requires { table.uniform_cv_threshold; }) table.uniform_cv_threshold = -1;
}

// Readers and the writer must agree on these, and so must db/block_format.cc.
rocksdb::Options StoreOptions(Packing packing = Packing::kForMoreCommits) {
  constexpr int kFinalLevel = 13;
  rocksdb::BlockBasedTableOptions table;
  table.format_version = 5;
  table.checksum = rocksdb::kXXH3;
  table.block_size = size_t{packing == Packing::kFinal ? 48U : 16U} << 10;
  table.block_restart_interval = packing == Packing::kFinal ? 128 : 32;
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;  // Loaded on demand.
  table.block_cache = rocksdb::NewLRUCache(size_t{96} << 20, /*num_shard_bits=*/2);
  table.enable_index_compression = false;  // Unpacking them would be a tenth of a lookup.
  table.cache_index_and_filter_blocks = true;
  MarkNoBlockAsUniform(table);
  table.pin_top_level_index_and_filter = false;

  rocksdb::Options options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.merge_operator = std::make_shared<IdListOperator>();
  options.info_log = std::make_shared<SilentLogger>();
  options.compression = rocksdb::kZSTD;
  if (packing == Packing::kFinal) options.compression_opts.level = kFinalLevel;
  options.num_levels = 32;
  options.level_compaction_dynamic_level_bytes = false;  // Or every ingested file stays on level 0.
  options.max_bytes_for_level_multiplier = 1;
  options.max_compaction_bytes = uint64_t{1} << 60;
  options.disable_auto_compactions = true;
  options.max_open_files = -1;
  options.max_file_opening_threads = 1;
  options.table_cache_numshardbits = 0;
  options.skip_stats_update_on_db_open = true;
#if ROCKSDB_MAJOR < 10
  options.skip_checking_sst_file_sizes_on_db_open = true;
#endif
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  options.allow_fallocate = false;
  options.max_bgerror_resume_count = 0;
  options.advise_random_on_open = false;
  return options;
}

Status Convert(const rocksdb::Status& status) {
  if (status.ok()) return OkStatus();
  if (status.IsCorruption() || status.IsPathNotFound() || status.IsNotFound()) {
    return IndexDamaged(status.ToString());
  }
  return absl::UnknownError(status.ToString());
}

// Newest first.
std::vector<rocksdb::LevelMetaData> Runs(rocksdb::DB& db) {
  rocksdb::ColumnFamilyMetaData all;
  db.GetColumnFamilyMetaData(&all);
  std::vector<rocksdb::LevelMetaData> runs;
  for (const rocksdb::LevelMetaData& level : all.levels) {
    if (!level.files.empty()) runs.push_back(level);
  }
  return runs;
}

// Sorted files never change, so they are linked where the file system allows it.
Status CopyDatabase(const std::string& from, const std::string& to) {
  const std::optional<FolderEntries> entries = ReadFolder(from);
  if (!entries) return SystemError("cannot copy ", from);
  for (const auto& [name, type] : *entries) {
    const std::string original = JoinPath(from, name);
    const std::string copy = JoinPath(to, name);
    if (name == kRunListFile || (name.ends_with(".sst") && MakeHardLink(original, copy))) continue;
    if (!MakeCopy(original, copy)) return SystemError("cannot copy ", from);
    RETURN_IF_ERROR(SyncPath(copy));
  }
  return OkStatus();
}

Status WriteSortedFile(const rocksdb::Options& options, Batch& batch, const std::string& path) {
  rocksdb::SstFileWriter file(rocksdb::EnvOptions(), options, nullptr,
                              /*invalidate_page_cache=*/false);
  rocksdb::Status status = file.Open(path);
  RETURN_IF_ERROR(Convert(status));
  batch.ForEach([&](const Batch::Change& change) {
    switch (change.action) {
      case Batch::Action::kPut:
        status = file.Put(change.key, change.value);
        break;
      case Batch::Action::kMerge:
        status = file.Merge(change.key, change.value);
        break;
      case Batch::Action::kDelete:
        status = file.Delete(change.key);
        break;
    }
    return status.ok();
  });
  return Convert(status.ok() ? file.Finish() : status);
}

// A lookup visits every run, and a merge rewrites what it takes in. Merging the newest runs once
// they are half the size of the next keeps both the number of runs and the rewrites logarithmic.
// A large run, whose rewriting takes seconds, waits until they have its whole size.
// Deletions are small and free much, so they weigh by their number.
Status MergeRuns(rocksdb::DB& db, Packing packing) {
  constexpr size_t kRunsLeftAlone = 4;
  constexpr uint64_t kLargeRun = uint64_t{32} << 20;
  const std::vector<rocksdb::LevelMetaData> runs = Runs(db);
  rocksdb::TablePropertiesCollection properties;
  RETURN_IF_ERROR(Convert(db.GetPropertiesOfAllTables(&properties)));
  uint64_t entries = 0;
  uint64_t deletions = 0;
  for (const auto& [path, table] : properties) {
    entries += table->num_entries;
    deletions += table->num_deletions;
  }
  size_t count = 0;
  uint64_t newer_bytes = 0;
  for (size_t i = 0; i < runs.size() && runs.size() > kRunsLeftAlone; ++i) {
    if (runs[i].size <= (runs[i].size < kLargeRun ? 2 : 1) * newer_bytes) count = i + 1;
    newer_bytes += runs[i].size;
  }
  if (deletions > entries / 16 || packing == Packing::kRewritten) count = runs.size();
  if (count < 2) return OkStatus();
  std::vector<std::string> names;
  for (size_t i = 0; i < count; ++i) {
    for (const rocksdb::SstFileMetaData& file : runs[i].files) names.push_back(file.name);
  }
  rocksdb::CompactionOptions options;
  options.compression = rocksdb::kZSTD;
  return Convert(db.CompactFiles(options, names, runs[count - 1].level));
}

// Writes no list if the changes of a key straddle two blocks, which SortedFile does not follow.
Status ListRuns(rocksdb::DB& db, const std::string& folder) {
  rocksdb::TablePropertiesCollection properties;
  RETURN_IF_ERROR(Convert(db.GetPropertiesOfAllTables(&properties)));
  for (const auto& [path, table] : properties) {
    if (table->index_key_is_user_key == 0) return OkStatus();
  }
  const std::vector<rocksdb::LevelMetaData> runs = Runs(db);
  std::vector<std::string_view> names;
  for (const rocksdb::LevelMetaData& run : runs) {
    for (const rocksdb::SstFileMetaData& file : run.files) names.push_back(BaseName(file.name));
  }
  return WriteRunList(folder, names);
}

class RocksWalker : public Cursor::Walker {
 public:
  explicit RocksWalker(rocksdb::Iterator* iterator) : iterator_(iterator) {}

  void Seek(std::string_view key) override { iterator_->Seek(key); }
  void Next() override { iterator_->Next(); }
  bool valid() const override { return iterator_->Valid(); }
  std::string_view key() const override { return iterator_->key().ToStringView(); }
  std::string_view value() const override { return iterator_->value().ToStringView(); }
  Status status() const override { return Convert(iterator_->status()); }

 private:
  std::unique_ptr<rocksdb::Iterator> iterator_;
};

class RocksStore : public Store {
 public:
  RocksStore(File pin, std::unique_ptr<rocksdb::DB> db)
      : pin_(std::move(pin)), db_(std::move(db)) {}

  StatusOr<bool> Get(std::string_view key, std::string& value) const override {
    const rocksdb::Status status = db_->Get(rocksdb::ReadOptions(), key, &value);
    if (status.IsNotFound()) return false;
    RETURN_IF_ERROR(Convert(status));
    return true;
  }

  Cursor NewCursor() const override {
    return Cursor(std::make_unique<RocksWalker>(db_->NewIterator(rocksdb::ReadOptions())));
  }

  Status VerifyChecksums() const override { return Convert(db_->VerifyChecksum()); }

  std::vector<uint64_t> RunSizes() const override {
    std::vector<uint64_t> sizes;
    for (const rocksdb::LevelMetaData& run : Runs(*db_)) sizes.push_back(run.size);
    return sizes;
  }

  std::vector<std::string> SortedFiles() const override {
    std::vector<std::string> paths;
    for (const rocksdb::LevelMetaData& run : Runs(*db_)) {
      for (const rocksdb::SstFileMetaData& file : run.files)
        paths.push_back(file.db_path + file.name);
    }
    return paths;
  }

 private:
  File pin_;
  std::unique_ptr<rocksdb::DB> db_;
};

}  // namespace

StatusOr<std::shared_ptr<const Store>> OpenRocksStore(const std::string& folder, File pin) {
  rocksdb::Options options = StoreOptions();
  options.env = ReaderEnv();
  OpenedDb db{};
  RETURN_IF_ERROR(Convert(rocksdb::DB::OpenForReadOnly(options, folder, &db)));
  return std::make_shared<const RocksStore>(std::move(pin), Own(db));
}

Status DeriveRocksStore(const std::string& from, Batch& batch, const std::string& to,
                        Packing packing) {
  if (!MakeFolder(to)) return SystemError("cannot create ", to);
  rocksdb::Options options = StoreOptions(packing);
  const NamedRowsDropper dropper;
  if (packing == Packing::kRewritten) options.compaction_filter = &dropper;
  options.create_if_missing = from.empty();
  if (!from.empty()) RETURN_IF_ERROR(CopyDatabase(from, to));
  const std::string incoming = to + "/incoming";
  RETURN_IF_ERROR(WriteSortedFile(options, batch, incoming));

  OpenedDb opened{};
  RETURN_IF_ERROR(Convert(rocksdb::DB::Open(options, to, &opened)));
  const std::unique_ptr<rocksdb::DB> db = Own(opened);
  rocksdb::IngestExternalFileOptions ingest;
  ingest.move_files = true;
  ingest.write_global_seqno = false;
  RETURN_IF_ERROR(Convert(db->IngestExternalFile({incoming}, ingest)));
  RETURN_IF_ERROR(MergeRuns(*db, packing));
  RETURN_IF_ERROR(ListRuns(*db, to));
  RETURN_IF_ERROR(Convert(db->Close()));

  // Readers need neither the empty log nor the record of options.
  for (const auto& [name, type] : ListFolder(to)) {
    if (name.ends_with(".log") || name.starts_with("OPTIONS") || name == "LOCK")
      RemoveFile(JoinPath(to, name));
  }
  return SyncPath(to);
}

}  // namespace symdb::db
