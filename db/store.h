// The keys and values of one generation, wherever they are kept.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/base/status.h"

namespace symdb::db {

// Walks keys in order. Not thread-safe; must not outlive its Store.
class Cursor {
 public:
  // What each kind of store supplies.
  class Walker {
   public:
    virtual ~Walker() = default;
    virtual void Seek(std::string_view key) = 0;
    virtual void Next() = 0;
    virtual bool valid() const = 0;
    virtual std::string_view key() const = 0;
    virtual std::string_view value() const = 0;
    virtual Status status() const = 0;
  };

  explicit Cursor(std::unique_ptr<Walker> walker = nullptr) : walker_(std::move(walker)) {}

  void Seek(std::string_view key) {
    if (walker_) walker_->Seek(key);
  }
  void Next() { walker_->Next(); }
  // Whether it stands on a key with this prefix. Once that is false, check status().
  bool Within(std::string_view prefix) const {
    return walker_ && walker_->valid() && key().starts_with(prefix);
  }
  std::string_view key() const { return walker_->key(); }
  std::string_view value() const { return walker_->value(); }
  Status status() const { return walker_ ? walker_->status() : OkStatus(); }

 private:
  std::unique_ptr<Walker> walker_;  // Null for an empty store.
};

// It never changes, and is thread-safe. This base class is the empty store.
class Store {
 public:
  virtual ~Store() = default;

  // Returns whether the key is there.
  virtual StatusOr<bool> Get(std::string_view key, std::string& value) const;
  virtual Cursor NewCursor() const;
  using Visitor = std::function<Status(std::string_view key, std::string_view value)>;
  Status Scan(std::string_view prefix, const Visitor& visit) const;

  // A store at an address takes a round trip for each read that it was not told to expect.
  virtual bool is_remote() const { return false; }
  // The keys with these prefixes are about to be read, or the first of them. Changes no answer.
  enum class Extent : uint8_t { kStart, kAll };
  virtual Status Expect(std::span<const std::string> prefixes, Extent extent) const;
  // What follows reads much of the store, so fewer and larger requests are better.
  virtual void ExpectBulk() const {}

  // Reads every block of every file.
  virtual Status VerifyChecksums() const { return OkStatus(); }
  virtual std::vector<uint64_t> RunSizes() const { return {}; }  // In bytes, newest first.
  // Their paths, newest first. Empty for a store at an address.
  virtual std::vector<std::string> SortedFiles() const { return {}; }
};

}  // namespace symdb::db
