// Puts a key's value together as RocksDB would: going from the newest run to the oldest, id lists
// to be merged are collected until a change sets the key or deletes it.
#pragma once

#include "db/batch.h"
#include "db/store.h"

namespace symdb::db {

// Walks the changes of one run, which it reads in parts. All changes of a key are in one part.
class RunWalker {
 public:
  virtual ~RunWalker() = default;

  // Stays within the part that would hold the key.
  virtual Status SeekWithinPart(std::string_view key) = 0;
  // From the end of a part, goes to the start of the next.
  virtual Status LeavePart() = 0;
  // Null at the end of a part. Its value lasts until the walker leaves the part.
  virtual const Batch::Change* change() const = 0;
  virtual Status Step() = 0;
};

using RunWalkers = std::vector<std::unique_ptr<RunWalker>>;  // Newest first.

// Returns whether the key is there. Reads no older run than it must.
StatusOr<bool> GetFromRuns(const RunWalkers& runs, std::string_view key, std::string& value);

class MergingWalker : public Cursor::Walker {
 public:
  explicit MergingWalker(RunWalkers runs) : runs_(std::move(runs)) {}

  void Seek(std::string_view key) override;
  void Next() override { status_ = FindNextValue(); }
  bool valid() const override { return valid_; }
  std::string_view key() const override { return key_; }
  std::string_view value() const override { return value_; }
  Status status() const override { return status_; }

 private:
  virtual Status BeforeSeek(std::string_view /*key*/) { return OkStatus(); }
  Status FindNextValue();

  RunWalkers runs_;
  bool valid_ = false;
  std::string key_;
  std::string value_;
  Status status_;
};

}  // namespace symdb::db
