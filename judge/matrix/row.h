// One consumer against the builds of a provider.
//
// A cell says whether the provider's build has all that the consumer needs of it. It goes through
// the loader's steps on records alone: find each library, check its versions, bind each import.
// What is then missing goes to judge/provider.h and judge/verdict.h, as it does from the loader
// model.
#pragma once

#include <deque>
#include <map>
#include "judge/environment/local_system.h"
#include "judge/matrix/consumer.h"
#include "judge/matrix/scopes.h"
#include "judge/requirements.h"

namespace symdb::matrix {

// What the rows of one matrix share.
struct MatrixContext {
  Index& index;
  ProviderBuilds& providers;
  SymbolFinder& finder;
  std::optional<PythonVersion> python;  // If the question is for one.
  bool compares_providers = false;
  bool lists_missing = true;
  std::vector<PythonSet> pythons;  // Of each of the provider's builds.
  LocalSystem local;
  std::map<Linking, Scopes> scopes;
  std::map<std::pair<Platform, std::string>, bool> indexed_libraries;
  // Whether a build has gained an unseen library over the builds that hold some name.
  std::map<std::tuple<const Scopes*, size_t, std::vector<bool>>, bool> gains;
};

struct JudgedCell {
  CompatCell cell;  // Without its symbols.
  std::vector<NameNumber> symbols;
};

class Row {
 public:
  // The consumer has its imports. Both must outlive it.
  Row(MatrixContext& context, const BuildView& consumer);

  // For any of the provider's builds, judged or not.
  StatusOr<JudgedCell> Judge(size_t build);
  // Whether some import that the provider has or lacks is a C++ name.
  bool TakesCxxNames();
  const DeclaredRange& RangeOf(const std::string& provider);
  PythonSet pythons() const { return pythons_; }

 private:
  // An import that may be the provider's.
  struct Asked {
    const Library* library = nullptr;
    const Import* import = nullptr;
    const std::vector<bool>* holders = nullptr;
    std::optional<bool> is_supplied;  // By the consumer itself, by Python or by the system.
  };
  struct Group {
    LoadGroup load;
    Scopes* scopes = nullptr;
    std::vector<std::string> other_needs;   // That are not the provider's.
    std::vector<std::string> system_needs;  // Among those.
    std::vector<Asked> asked;
    std::map<const Library*, std::vector<Suspect>>
        other_suspects;  // Those needs, for each importer.
    std::optional<std::multimap<std::string, const Asked*>> by_first_word;
  };
  // A library that the consumer needs, and does not get from one build.
  struct Absent {
    std::string name;
    Verdict verdict = Verdict::kFails;
  };
  class Evidence;

  std::optional<bool> Allows(size_t build);
  StatusOr<const Dependencies*> OwnDependencies();
  StatusOr<bool> IsIndexed(const std::string& library);
  const Binary* FindLibrary(const Dependencies& dependencies, const std::string& name) const;
  StatusOr<Verdict> VerdictOnNeed(size_t build, const std::string& name);
  StatusOr<bool> MayBeProviders(size_t build, const std::string& name);
  StatusOr<std::vector<Absent>> FindLibraries(const Group& group, size_t build);
  void CheckVersions(const Group& group, size_t build, CompatCell& cell) const;
  bool IsSupplied(const Group& group, Asked& asked);
  StatusOr<const std::vector<Suspect>*> OtherSuspects(Group& group, const Library& library);
  StatusOr<Verdict> VerdictByWayOfOthers(const Group& group, size_t build, const Import& import);
  Status BindImports(Group& group, size_t build, std::span<const Absent> absent,
                     JudgedCell& judged);
  void CheckNumpy(const ArtifactInfo& numpy, CompatCell& cell) const;

  MatrixContext& context_;
  const BuildView& consumer_;
  const Os os_;
  const PythonSet pythons_;
  std::deque<Group> groups_;  // Those that take something of the provider.
  std::map<std::string, DeclaredRange> ranges_;
  std::map<size_t, std::optional<bool>> allowed_;
  std::optional<Dependencies> own_dependencies_;
};

}  // namespace symdb::matrix
