// A static model of a dynamic loader. It reads files and runs nothing. This class builds the graph,
// and asks LoaderRules wherever loaders differ.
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

#include "judge/loader/rules.h"
#include "judge/system.h"

namespace symdb {

// Copy one to branch off. The tree and the host must outlive it.
class Process {
 public:
  Process(Tree& tree, const Host& host)
      : rules_(&ModelOf(host.platform.os).LoaderOf(host)), graph_{&tree, &host} {}

  // Keeps what it could load, even if it fails.
  std::vector<LoadFailure> Start(const std::string& program);
  // Unloads what it brought in if it fails.
  std::vector<LoadFailure> Open(const std::string& name, OpenMode mode = {});

  // For the libraries of later opens, as os.add_dll_directory does.
  void AddFolder(const std::string& folder);

  // For a failure of an object that is loaded, which is not the loader's.
  LoadFailure Blame(uint32_t consumer, FailedStart failure) const;

  // The global objects, and then this one with all that it needs.
  std::vector<uint32_t> ScopeOf(uint32_t object) const;

  // Takes these for bound, where their provider is not there to read.
  void Assume(AssumedReferences assumed) { graph_.assumed = std::move(assumed); }

  const std::vector<Loaded>& objects() const { return graph_.objects; }
  const std::vector<std::string>& added_folders() const { return graph_.added_folders; }
  bool has_program() const { return graph_.program() != nullptr; }

 private:
  std::optional<uint32_t> Load(const std::string& name, std::optional<uint32_t> requester);
  std::optional<uint32_t> Admit(const Candidate& candidate, const std::string& name,
                                std::optional<uint32_t> requester);
  uint32_t Add(const Candidate& candidate, std::optional<uint32_t> requester);
  void LoadNeed(uint32_t object, const Need& need);
  void LoadNeeds(std::vector<uint32_t>& closure);
  bool LoadFurtherNeeds(std::span<const uint32_t> closure, size_t first_new);
  std::vector<LoadFailure> Link(std::vector<uint32_t> closure, size_t first_new, OpenMode mode);

  const LoaderRules* rules_;
  ProcessGraph graph_;
  std::vector<LoadFailure> failures_;  // Of the open that is under way.
};

}  // namespace symdb
