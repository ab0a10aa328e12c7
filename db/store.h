// Keys and values in RocksDB. This is the only part of symdb that knows RocksDB.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/base/file.h"
#include "core/base/status.h"
#include "db/batch.h"

namespace rocksdb {
class DB;
class Iterator;
}  // namespace rocksdb

namespace symdb::db {

// Walks keys in order. Not thread-safe; must not outlive its Store.
class Cursor {
 public:
  explicit Cursor(rocksdb::Iterator* iterator);
  Cursor(Cursor&&) noexcept;
  ~Cursor();

  void Seek(std::string_view key);
  void Next();
  // Whether it stands on a key with this prefix. Once that is false, check status().
  bool Within(std::string_view prefix) const;
  std::string_view key() const;
  std::string_view value() const;
  Status status() const;

 private:
  std::unique_ptr<rocksdb::Iterator> iterator_;  // Null for an empty store.
};

// One generation: a RocksDB database that never changes. Thread-safe.
class Store {
 public:
  Store();  // Empty.
  ~Store();

  // Needs no write permission. `pin` is held for as long as the store is open.
  static StatusOr<std::shared_ptr<const Store>> Open(const std::string& folder, File pin);

  // Makes `to`, which must not exist, a durable database with the content of `from` and `batch`.
  // `from` is left as it is, and may be empty text. The two share the files that do not change.
  static Status Derive(const std::string& from, Batch& batch, const std::string& to);

  // Returns whether the key is there.
  StatusOr<bool> Get(std::string_view key, std::string& value) const;
  // With `one_name`, each seek is to the rows of a whole name and sees only those. Bloom filters
  // then spare the runs that lack it, which pays for thousands of seeks and not for a few.
  Cursor NewCursor(bool one_name = false) const;
  using Visitor = std::function<Status(std::string_view key, std::string_view value)>;
  Status Scan(std::string_view prefix, const Visitor& visit) const;

  // Reads every block of every file.
  Status VerifyChecksums() const;
  std::vector<uint64_t> RunSizes() const;  // In bytes, newest first.

 private:
  File pin_;
  std::unique_ptr<rocksdb::DB> db_;
};

}  // namespace symdb::db
