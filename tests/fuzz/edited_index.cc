#include "edited_index.h"

#include <map>

#include "core/base/bytes.h"
#include "core/os/temporary_folder.h"
#include "db/verify.h"
#include "query/history.h"
#include "query/lookup.h"
#include "transfer/merge.h"

namespace symdb {
namespace {

using Records = std::map<std::string, std::string, std::less<>>;

class RecordWalker : public db::Cursor::Walker {
 public:
  explicit RecordWalker(const Records& records) : records_(records), at_(records.end()) {}

  void Seek(std::string_view key) override { at_ = records_.lower_bound(key); }
  void Next() override { ++at_; }
  bool valid() const override { return at_ != records_.end(); }
  std::string_view key() const override { return at_->first; }
  std::string_view value() const override { return at_->second; }
  Status status() const override { return OkStatus(); }

 private:
  const Records& records_;
  Records::const_iterator at_;
};

class RecordStore : public db::Store {
 public:
  explicit RecordStore(Records records) : records_(std::move(records)) {}

  StatusOr<bool> Get(std::string_view key, std::string& value) const override {
    const auto found = records_.find(key);
    if (found != records_.end()) value = found->second;
    return found != records_.end();
  }
  db::Cursor NewCursor() const override {
    return db::Cursor(std::make_unique<RecordWalker>(records_));
  }

 private:
  Records records_;
};

struct SoundIndex {
  db::Meta meta;
  Records records;
  std::vector<std::string> names;
};

StatusOr<SoundIndex> MakeSoundIndex() {
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  const std::string snapshots[] = {SYMDB_FUZZ_SNAPSHOT};
  RETURN_IF_ERROR(Merge(folder.path(), snapshots, nullptr).status());
  ASSIGN_OR_RETURN(const db::Generation generation, db::OpenCurrent(folder.path()));
  SoundIndex index{generation.meta};
  RETURN_IF_ERROR(generation.store->Scan("", [&index](auto key, auto value) {
    index.records.emplace(key, value);
    return OkStatus();
  }));
  RETURN_IF_ERROR(db::Reader(generation).ForEachName([&index](auto /*id*/, std::string_view name) {
    index.names.emplace_back(name);
    return OkStatus();
  }));
  return index;
}

Records Changed(Records records, std::string_view changes) {
  constexpr size_t kChangeBytes = 5;
  constexpr size_t kPlacesPastEnd = 4;
  for (; changes.size() >= kChangeBytes; changes.remove_prefix(kChangeBytes)) {
    const auto chosen = static_cast<ptrdiff_t>(StructAt<uint16_t>(changes, 0) % records.size());
    std::string& value = std::next(records.begin(), chosen)->second;
    const size_t place = StructAt<uint16_t>(changes, 2) % (value.size() + kPlacesPastEnd);
    if (place < value.size()) {
      value[place] = changes[4];
    } else {
      value.resize(static_cast<uint8_t>(changes[4]) % (value.size() + 1));
    }
  }
  return records;
}

}  // namespace

void FuzzEditedIndex(std::string_view changes) {
  static const SoundIndex kSound = MakeSoundIndex().value();
  const db::Generation generation{
      .meta = kSound.meta,
      .store = std::make_shared<const RecordStore>(Changed(kSound.records, changes))};
  db::Verify(generation).IgnoreError();
  Catalog catalog(generation);
  for (const std::string& name : kSound.names) {
    Lookup(catalog, name, {}).IgnoreError();
    History(catalog, name, {}, {}).IgnoreError();
  }
}

}  // namespace symdb
