// A static model of the dynamic loaders of glibc and musl. It reads files and runs nothing.
//
// Checking each library alone, as `ldd -r` does, raises false alarms by the thousand: a module gets
// Python's symbols from the program, and finds libtorch only because it is already loaded. So the
// model keeps a process, and opens libraries in it as dlopen does:
//
//   1. load the library and its needs, breadth first;
//   2. check that each needed version is defined by the library that it names (glibc);
//   3. bind every reference in the global scope and the closure of the library that was opened.
//
// The loader stops at the first failure. The model goes on to the end of that step, and of step 3
// after step 2. The first failure in its list is the one that the loader would print.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "diagnose/loader/search.h"

namespace symdb {

// A process at the moment that an open failed.
struct Wreck {
  std::vector<Loaded> objects;
  std::vector<uint32_t> scope;  // Where symbols were looked for.
};

struct Failure {
  enum class Kind : uint8_t { kNotFound, kRefused, kVersion, kSymbols };
  Kind kind = Kind::kNotFound;
  std::string message;
  std::optional<uint32_t> consumer;  // None if the file that was opened is itself the trouble.
  std::string library;               // The name that was asked for.
  std::string path;    // Of a file that was refused or passed over, or that lacks the version.
  std::string reason;  // Why it was refused or passed over.
  std::string version;
  std::vector<Symbol> symbols;  // That cannot be bound.
  std::vector<std::string> searched;
  std::shared_ptr<const Wreck> wreck;

  const Loaded* Consumer() const { return consumer ? &wreck->objects[*consumer] : nullptr; }
};

struct OpenMode {
  bool global = false;
  bool lazy = false;
};

// Whether the reference can bind to a definition in `file`.
bool Binds(const Symbol& reference, const ObjectFile& file, Libc libc);

// Copy one to branch off. The tree and the host must outlive it.
class Process {
 public:
  Process(Tree& tree, const Host& host) : tree_(&tree), host_(&host) {}

  // Keeps what it could load, even if it fails.
  std::vector<Failure> Start(const std::string& program);
  // Unloads what it brought in if it fails.
  std::vector<Failure> Open(const std::string& name, OpenMode mode = {});

  // Takes these for bound, where their provider is not at hand.
  void Assume(std::function<bool(const Symbol&)> assumed) { assumed_ = std::move(assumed); }

  const std::vector<Loaded>& objects() const { return objects_; }

 private:
  std::optional<uint32_t> FindLoaded(const std::string& name) const;
  std::optional<uint32_t> Load(const std::string& name, std::optional<uint32_t> requester);
  std::optional<uint32_t> Admit(const Lead& lead, const std::string& name,
                                std::optional<uint32_t> requester);
  uint32_t Add(const Lead& lead, std::optional<uint32_t> requester);
  void LoadNeeds(std::vector<uint32_t>& closure);
  void CheckVersions(uint32_t consumer);
  void CheckStaticTls(uint32_t consumer);
  void Relocate(uint32_t consumer, const std::vector<uint32_t>& scope, bool lazy);
  std::vector<uint32_t> RelocationOrder(const std::vector<uint32_t>& closure) const;
  std::vector<Failure> Link(std::vector<uint32_t> closure, size_t first_new, OpenMode mode);

  bool musl() const { return host_->libc == Libc::kMusl; }

  Tree* tree_;
  const Host* host_;
  std::vector<Loaded> objects_;
  std::vector<Failure> failures_;  // Of the open that is under way.
  std::optional<uint32_t> linker_;
  uint64_t static_tls_bytes_ = 0;  // Taken since the start.
  bool starting_ = false;
  std::function<bool(const Symbol&)> assumed_;
};

}  // namespace symdb
