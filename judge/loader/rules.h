// What differs from one loader to another. Process asks these questions, and a system's folder
// answers them; see judge/system.h.
#pragma once

#include <functional>
#include <span>

#include "judge/loader/graph.h"

namespace symdb {

// Returns whether the search should go on.
using CandidateVisitor = std::function<bool(const Candidate&)>;

// The objects that one open has brought together, once all of them are loaded.
struct Linkage {
  std::span<const uint32_t> closure;  // The object that was opened, and its needs at any depth.
  std::span<const uint32_t> scope;    // Where their symbols are looked for, in order.
  size_t first_new = 0;               // Objects before this position were bound earlier.
  bool lazy = false;
};

// What a process has before any module is opened.
struct StartUp {
  std::string program;              // If the one that was started only launches it.
  std::string linker;               // The loader's own file, if it is one of the objects.
  bool linker_is_in_scope = false;  // Even if nothing needs it.
  std::vector<std::string> preloads;
  bool lazy = false;
};

// A library that is loaded along with a binary.
struct Need {
  std::string name;
  bool is_optional = false;
};

class LoaderRules {
 public:
  virtual ~LoaderRules() = default;

  // --- Starting a program.
  virtual StartUp StartUpOf(const Host& host) const = 0;

  // --- Finding a library.
  // The loaded object that answers to the name, so that no search takes place.
  virtual std::optional<uint32_t> FindLoaded(const ProcessGraph& graph,
                                             std::string_view name) const = 0;
  // The places to look in, in order. Without a requester, the program asks.
  virtual void ForEachCandidate(const ProcessGraph& graph, std::optional<uint32_t> requester,
                                const std::string& name, const CandidateVisitor& visit) const = 0;
  // Whether the search goes on past such a file.
  virtual bool PassesOver(const Refusal& refusal) const = 0;
  // Whether the search may have ended among the system's files, had they been there to read.
  virtual bool MayBeOnSystem(const Host& /*host*/, const NotFound& /*failure*/) const {
    return false;
  }

  // --- Loading it.
  // For a sound file of the process's own platform.
  virtual std::optional<Refusal> Refuse(const ProcessGraph& graph, const Binary& binary) const = 0;
  virtual void LearnName(Loaded& object, const std::string& name) const = 0;
  virtual std::vector<Need> NeedsOf(const ProcessGraph& graph, const Binary& binary) const = 0;
  // Those that it turns out to have once the others are loaded, and that were not yet looked for.
  virtual std::vector<Need> FurtherNeedsOf(const ProcessGraph& /*graph*/,
                                           const Loaded& /*object*/) const {
    return {};
  }

  // --- Binding: in the scope or, where an import names its library, in that one.
  // The first failure is the one that the loader would print.
  virtual std::vector<LoadFailure> Bind(const ProcessGraph& graph,
                                        const Linkage& linkage) const = 0;

  // --- The loader's own words, which tests compare with the real one's.
  virtual std::string Message(const NotFound& failure, const Loaded* requester) const = 0;
  virtual std::string Message(const Refused& failure, const Candidate& candidate,
                              const ObjectFile* file) const = 0;
};

}  // namespace symdb
