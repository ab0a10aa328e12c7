#include "judge/matrix/row.h"

#include <algorithm>
#include "core/abi/library_name.h"
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "judge/abi/numpy.h"
#include "judge/data/packages.h"
#include "judge/data/system_packages.h"
#include "judge/indexed.h"
#include "judge/system.h"

namespace symdb::matrix {
namespace {

// Makes the cell's state no better than the verdict.
void Worsen(CompatCell& cell, Verdict verdict, const Binary& culprit) {
  using State = CompatCell::State;
  constexpr State kStates[] = {State::kLoads, State::kUnknown, State::kFails};
  const State state = kStates[static_cast<size_t>(verdict)];
  if (cell.state == State::kFails || (cell.state == State::kUnknown && verdict != Verdict::kFails))
    return;
  cell.state = state;
  if (verdict != Verdict::kLoads) cell.consumer_path = culprit.path;
}

// bitsandbytes has a library for each CUDA, and opens the one whose libraries are there.
bool MayLackLibraries(const LoadGroup& group) {
  std::string_view path = group.libraries[0]->binary.installed_path;
  return ConsumePrefix(path, "site-packages/") && IsOptionalModule(path) &&
         !MatchesAny(Packages().one_must_load, path);
}

// The first of its libraries that cannot do without that one. Null if the loader goes on without
// it.
const Library* FirstToNeed(const LoadGroup& group, const std::string& name) {
  for (const Library* library : group.libraries) {
    const Binary& binary = library->binary;
    const size_t position = std::ranges::find(binary.needed, name) - binary.needed.begin();
    if (position < binary.needed.size() && binary.KindOfNeed(position) != NeedKind::kWeak)
      return library;
  }
  return nullptr;
}

}  // namespace

// Answers from the provider's other builds. Which of its libraries has the symbol makes no
// difference to a cell.
class Row::Evidence : public SuspectEvidence {
 public:
  Evidence(Row& row, Group& group, size_t build, const Import& import,
           std::span<const Suspect> suspects)
      : row_(row),
        finder_(row.context_.finder),
        group_(group),
        build_(build),
        import_(import),
        suspects_(suspects) {}

  OtherBuilds InOtherBuilds(size_t suspect) override {
    if (!suspects_[suspect].is_seen)
      return IsExporter(suspects_[suspect]) ? OtherBuilds::kHaveIt : OtherBuilds::kLackIt;
    if (!in_other_builds_) in_other_builds_ = AskOtherBuilds();
    return *in_other_builds_;
  }

  bool HasOtherForm(size_t /*suspect*/) override {
    return std::ranges::any_of(finder_.OtherFormsOf(import_.name), [this](NameNumber form) {
      return group_.scopes->Holders({form}, /*of_all=*/true)[build_];
    });
  }

  // Of a library that is too large to read whole, the consumer's other imports show the prefixes.
  bool HasFamily(size_t suspect) override {
    const std::vector<const Library*>& libraries = group_.scopes->Of(build_).libraries;
    if (suspect >= libraries.size()) return false;
    const SymbolWords& words = finder_.WordsOf(import_.name);
    const auto is_relative = [&](const SymbolWords& known) {
      return IsOfFamily(words, known, suspects_[suspect].word);
    };
    if (!group_.by_first_word) {
      group_.by_first_word.emplace();
      for (const Asked& one : group_.asked)
        group_.by_first_word->emplace(finder_.WordsOf(one.import->name).outer, &one);
    }
    for (auto [one, end] = group_.by_first_word->equal_range(words.outer); one != end; ++one) {
      const Import& other = *one->second->import;
      if (is_relative(finder_.WordsOf(other.name)) &&
          finder_.Has(*libraries[suspect], other, group_.load.libc))
        return true;
    }
    const std::vector<SymbolWords>* families = finder_.FamiliesOf(*libraries[suspect]);
    return families != nullptr && std::ranges::any_of(*families, is_relative);
  }

  // Thousands of missing symbols are held by the same few sets of builds.
  bool GainedUnseenLibrary(size_t /*suspect*/) override {
    const std::vector<bool>& holders = group_.scopes->Holders(import_, /*of_all=*/true);
    const auto [known, first] = row_.context_.gains.try_emplace({group_.scopes, build_, holders});
    if (first) known->second = LinksMoreThan(holders);
    return known->second;
  }

  const Status& status() const { return status_; }

 private:
  // Whether this build links an unseen library that none of those builds does.
  bool LinksMoreThan(const std::vector<bool>& holders) {
    std::set<std::string> gained;
    for (const Suspect& one : group_.scopes->Of(build_).suspects) {
      if (one.is_seen) continue;
      // The index has already been asked whether such a library has the symbol.
      const StatusOr<bool> is_indexed = row_.context_.providers.BringsLibrary(build_, one.library);
      status_.Update(is_indexed.status());
      if (!is_indexed.value_or(false)) gained.insert(LibraryKey(one.library));
    }
    for (size_t other = 0; other < holders.size() && !gained.empty(); ++other) {
      if (!holders[other]) continue;
      for (const Suspect& one : group_.scopes->Of(other).suspects)
        gained.erase(LibraryKey(one.library));
    }
    return !gained.empty();
  }

  bool IsExporter(const Suspect& unseen) {
    const auto is_its_stem = [&unseen](const std::string& stem) {
      return Contains(unseen.library, stem) && LibraryStem(unseen.library) == stem;
    };
    return std::ranges::any_of(finder_.ExportersOf(import_.name, row_.consumer_.build.platform),
                               is_its_stem);
  }

  // A build may also pass on a symbol of a library that it links.
  bool PassesItOn(size_t build) {
    const SymbolWords& words = finder_.WordsOf(import_.name);
    return std::ranges::any_of(group_.scopes->Of(build).suspects, [&](const Suspect& one) {
      return !one.is_seen && (FitOfName(words, one.word) >= NameFit::kOuter || IsExporter(one));
    });
  }

  OtherBuilds AskOtherBuilds() {
    const std::vector<bool>& holders = group_.scopes->Holders(import_, /*of_all=*/true);
    const bool none_has_it = std::ranges::count(holders, true) == 0;
    OtherBuilds found = OtherBuilds::kLackIt;
    for (size_t other = 0; other < holders.size() && found != OtherBuilds::kHaveIt; ++other) {
      const bool offers_it =
          holders[other] || (none_has_it && other != build_ && PassesItOn(other));
      if (!offers_it) continue;
      found = IsRuledOut(row_.Allows(build_), row_.Allows(other)) ? OtherBuilds::kRuledOutHaveIt
                                                                  : OtherBuilds::kHaveIt;
    }
    return found;
  }

  Row& row_;
  SymbolFinder& finder_;
  Group& group_;
  const size_t build_;
  const Import& import_;
  const std::span<const Suspect> suspects_;
  std::optional<OtherBuilds> in_other_builds_;
  Status status_;
};

Row::Row(MatrixContext& context, const BuildView& consumer)
    : context_(context),
      consumer_(consumer),
      os_(consumer.build.platform.os),
      pythons_(PythonsOf(consumer.info(), context.python)) {
  const ProviderBuilds& providers = context.providers;
  if (providers.all().empty()) return;
  const bool declares_it = !RangeOf(providers.all()[0].info().name).For(pythons_).empty();
  for (LoadGroup& load : LoadGroupsOf(consumer)) {
    Group group{std::move(load)};
    Linking linking{consumer.build.platform, group.load.libc};
    for (const std::string& name : group.load.outside_needs)
      (providers.Owns(consumer.KeyOf(name)) ? linking.needs : group.other_needs).push_back(name);
    std::ranges::copy_if(
        group.other_needs, std::back_inserter(group.system_needs),
        [this](const std::string& need) { return IsOfSystem(KindOfLibrary(os_, need)); });
    std::ranges::sort(linking.needs);
    linking.is_plugin = linking.needs.empty() && declares_it &&
                        group.load.libraries[0]->binary.kind == BinaryKind::kShared;
    group.scopes =
        &context.scopes.try_emplace(linking, providers, context.finder, context.local, linking)
             .first->second;
    if (!group.scopes->has_any_library()) continue;
    bool takes_any = !linking.needs.empty();
    for (const Library* library : group.load.libraries) {
      for (const Import& import : library->imports) {
        if (!import.library.empty() && !providers.Owns(LibraryKey(import.library))) continue;
        const std::vector<bool>& holders =
            group.scopes->Holders(import, /*of_all=*/linking.needs.empty());
        const bool is_held = std::ranges::count(holders, true) > 0;
        takes_any = takes_any || is_held;
        if (is_held || !context.compares_providers)
          group.asked.push_back({library, &import, &holders});
      }
    }
    if (takes_any) groups_.push_back(std::move(group));
  }
}

const DeclaredRange& Row::RangeOf(const std::string& provider) {
  return ranges_
      .try_emplace(provider, consumer_.info().ecosystem, consumer_.dependencies,
                   consumer_.build.platform, provider)
      .first->second;
}

std::optional<bool> Row::Allows(size_t build) {
  const auto [allowed, first] = allowed_.try_emplace(build);
  const ArtifactInfo& provider = context_.providers.all()[build].info();
  if (first && provider.ecosystem == consumer_.info().ecosystem) {
    // For a build of another Python it still says whether the version would do.
    const PythonSet shared = pythons_ & context_.pythons[build];
    allowed->second = RangeOf(provider.name).Allows(provider, shared != 0 ? shared : pythons_);
  }
  return allowed->second;
}

StatusOr<const Dependencies*> Row::OwnDependencies() {
  if (!own_dependencies_) {
    ASSIGN_OR_RETURN(Brought brought, DependenciesOf(context_.index, consumer_, context_.python,
                                                     context_.providers.all()[0].info().name));
    own_dependencies_ = std::move(brought.dependencies);
  }
  return &*own_dependencies_;
}

StatusOr<bool> Row::IsIndexed(const std::string& library) {
  const Platform platform = consumer_.build.platform;
  const auto [known, first] = context_.indexed_libraries.try_emplace({platform, library});
  if (!first) return known->second;
  ASSIGN_OR_RETURN(
      const std::vector<ArtifactPtr> holders,
      BuildsHolding(context_.index, {.os = platform.os, .arch = platform.arch}, BaseName(library)));
  return known->second = !holders.empty();
}

const Binary* Row::FindLibrary(const Dependencies& dependencies, const std::string& name) const {
  const std::string wanted = consumer_.LoadName(name);
  for (const Build& dependency : dependencies.builds) {
    for (const Binary& binary : dependency.contents->binaries) {
      if (consumer_.LoadName(binary.path) == wanted || binary.soname == name) return &binary;
    }
  }
  return nullptr;
}

// For a library that other builds of the provider have.
StatusOr<Verdict> Row::VerdictOnNeed(size_t build, const std::string& name) {
  ASSIGN_OR_RETURN(const Dependencies* own, OwnDependencies());
  if (FindLibrary(*own, name) != nullptr) return Verdict::kLoads;
  return context_.providers.VerdictOnLacking(build, name, !own->unseen.empty());
}

// For a library that no indexed build of the provider has: whether one that is not indexed may be
// its only source.
StatusOr<bool> Row::MayBeProviders(size_t build, const std::string& name) {
  if (KindOfLibrary(os_, name) != LibraryKind::kOrdinary || RulesOf(os_).MayHaveOwnCopy(name) ||
      HasSystemPackage(name) || consumer_.info().name.empty())
    return false;
  ASSIGN_OR_RETURN(const bool is_indexed, IsIndexed(name));
  if (is_indexed) return false;
  ASSIGN_OR_RETURN(const Dependencies* own, OwnDependencies());
  const std::string& provider = context_.providers.all()[build].info().name;
  if (IsNamesakeOfPackage(name, provider)) {
    // libarrow_flight is no part of libarrow for a consumer that also requires libarrow-flight.
    return std::ranges::none_of(own->unseen, [&name](const UnseenDependency& one) {
      return IsNamesakeOfPackage(name, one.requirement.name);
    });
  }
  if (!own->unseen.empty()) return false;
  ASSIGN_OR_RETURN(const bool may_be_brought, context_.providers.HasUnseenDependency(build));
  return !may_be_brought;
}

StatusOr<std::vector<Row::Absent>> Row::FindLibraries(const Group& group, size_t build) {
  const BuildView& provider = context_.providers.all()[build];
  std::vector<Absent> absent;
  for (const std::string& name : group.scopes->linking().needs) {
    if (FirstToNeed(group.load, name) == nullptr) continue;
    if (!provider.Holds(name)) {
      ASSIGN_OR_RETURN(const Verdict verdict, VerdictOnNeed(build, name));
      absent.push_back({name, verdict});
    } else if (!ReachesLibrary(consumer_, group.load, provider, name)) {
      absent.push_back({name, Verdict::kFails});
    }
  }
  for (const std::string& name : group.other_needs) {
    if (group.scopes->linking().needs.empty() || provider.Holds(name) ||
        FirstToNeed(group.load, name) == nullptr)
      continue;
    ASSIGN_OR_RETURN(const bool may_be_providers, MayBeProviders(build, name));
    if (may_be_providers) absent.push_back({name, Verdict::kUnknown});
  }
  return absent;
}

// No other library can make up for a version that the one of that name lacks.
void Row::CheckVersions(const Group& group, size_t build, CompatCell& cell) const {
  const BuildView& provider = context_.providers.all()[build];
  for (const Library* library : group.load.libraries) {
    for (const VersionNeed& need : library->binary.versions_needed) {
      const auto found = provider.names.find(need.library);
      if (found == provider.names.end() || need.weak || consumer_.Holds(need.library)) continue;
      if (SatisfiesVersionNeed(provider.libraries[found->second].binary.versions_defined,
                               need.version, group.load.libc))
        continue;
      AddOnce(cell.libraries, Cat(need.library, ' ', need.version));
      Worsen(cell, Verdict::kFails, library->binary);
    }
  }
}

bool Row::IsSupplied(const Group& group, Asked& asked) {
  if (asked.is_supplied) return *asked.is_supplied;
  SymbolFinder& finder = context_.finder;
  const Import& import = *asked.import;
  const std::string& name = finder.TextOf(import.name);
  const auto judges_python = [&] {
    return context_.providers.all()[0].info().name == "python" ||
           std::ranges::any_of(group.scopes->Of(0).libraries, [this](const Library* one) {
             return KindOfLibrary(os_, BaseName(one->binary.path)) == LibraryKind::kLibpython;
           });
  };
  // A library may also rely on the one of its package that opens it.
  const auto has_it = [&](const Library& own) { return finder.Has(own, import, group.load.libc); };
  const bool names_none = import.library.empty();
  asked.is_supplied =
      (names_none && IsPythonApi(name) && !judges_python()) ||
      (names_none && os_ == kOwnOs && context_.local.Exports(group.system_needs, {name})) ||
      std::ranges::any_of(group.load.libraries, [&](const Library* own) { return has_it(*own); }) ||
      std::ranges::any_of(consumer_.libraries, has_it);
  return *asked.is_supplied;
}

StatusOr<const std::vector<Suspect>*> Row::OtherSuspects(Group& group, const Library& library) {
  const auto [suspects, first] = group.other_suspects.try_emplace(&library);
  if (!first) return &suspects->second;
  std::vector<const SymbolWords*> imports;
  for (const std::string& name : group.other_needs) {
    const LibraryKind kind = KindOfLibrary(os_, name);
    const bool is_known =
        kind == LibraryKind::kLibpython ||
        (IsOfSystem(kind) && os_ == kOwnOs && context_.local.CopyOf(name) != nullptr);
    if (is_known || kind == LibraryKind::kGlibc) continue;
    for (size_t i = imports.empty() ? 0 : library.imports.size(); i < library.imports.size(); ++i) {
      if (library.imports[i].version.empty())
        imports.push_back(&context_.finder.WordsOf(library.imports[i].name));
    }
    ASSIGN_OR_RETURN(const bool is_indexed, IsIndexed(name));
    suspects->second.push_back(Suspect::Unseen(
        consumer_.LoadName(name),
        !IsCLibrary(kind) && MayHaveAnyName(library.binary, name, imports, is_indexed)));
  }
  return &suspects->second;
}

// libarrow_substrait takes Abseil's Status from a library that only libprotobuf links.
StatusOr<Verdict> Row::VerdictByWayOfOthers(const Group& group, size_t build,
                                            const Import& import) {
  const BuildView& provider = context_.providers.all()[build];
  const auto has_it = [&](const Library& one) {
    return context_.finder.Has(one, import, group.load.libc);
  };
  if (RulesOf(os_).BindsOnlyInNamedLibrary() ||
      group.other_needs.size() == group.system_needs.size() ||
      std::ranges::none_of(provider.libraries, has_it))
    return Verdict::kFails;
  ASSIGN_OR_RETURN(const Dependencies* own, OwnDependencies());
  const auto is_providers = [&provider](const std::string& name) { return provider.Holds(name); };
  for (const std::string& name : group.other_needs) {
    if (KindOfLibrary(os_, name) != LibraryKind::kOrdinary) continue;
    const Binary* library = FindLibrary(*own, name);
    const bool may_link_it = library != nullptr ? std::ranges::any_of(library->needed, is_providers)
                                                : !own->unseen.empty();
    if (may_link_it) return Verdict::kUnknown;
  }
  return Verdict::kFails;
}

Status Row::BindImports(Group& group, size_t build, std::span<const Absent> absent,
                        JudgedCell& judged) {
  const BuildView& provider = context_.providers.all()[build];
  const bool is_judged = build < context_.providers.judged().size();
  std::vector<Suspect> suspects;
  const Library* suspects_for = nullptr;
  for (Asked& asked : group.asked) {
    if (!context_.lists_missing && judged.cell.state == CompatCell::State::kFails) break;
    const Import& import = *asked.import;
    if ((is_judged ? *asked.holders : group.scopes->Holders(import, /*of_all=*/true))[build] ||
        IsSupplied(group, asked))
      continue;
    if (std::exchange(suspects_for, asked.library) != asked.library) {
      suspects = group.scopes->Of(build).suspects;
      for (const Absent& one : absent) {
        const std::string name = consumer_.LoadName(one.name);
        suspects.push_back(one.verdict == Verdict::kFails
                               ? Suspect::Seen(name)
                               : Suspect::Unseen(name, one.verdict == Verdict::kUnknown));
      }
      ASSIGN_OR_RETURN(const std::vector<Suspect>* others, OtherSuspects(group, *asked.library));
      std::ranges::copy_if(*others, std::back_inserter(suspects), [&provider](const Suspect& one) {
        return !provider.Holds(one.library);
      });
    }
    Evidence evidence(*this, group, build, import, suspects);
    const Provider found =
        FindProvider(context_.finder.WordsOf(import.name), import.library, suspects, evidence);
    RETURN_IF_ERROR(evidence.status());
    // A plug-in takes most of its names from elsewhere.
    if (group.scopes->linking().is_plugin &&
        (found.kind != Provider::Kind::kSeen || found.is_by_name_alone))
      continue;
    const bool lacks_ordinals =
        context_.finder.TextOf(import.name).starts_with('#') && provider.info().reader_version < 3;
    Verdict verdict = VerdictOnPair(found, !lacks_ordinals && !provider.has_unreadable);
    if (verdict == Verdict::kFails && judged.cell.state != CompatCell::State::kFails) {
      ASSIGN_OR_RETURN(verdict, VerdictByWayOfOthers(group, build, import));
    }
    if (verdict == Verdict::kLoads) continue;
    judged.symbols.push_back(import.name);
    Worsen(judged.cell, verdict, asked.library->binary);
  }
  return OkStatus();
}

// A module takes no symbol from NumPy, and may refuse it all the same.
void Row::CheckNumpy(const ArtifactInfo& numpy, CompatCell& cell) const {
  const bool is_meant_for_it =
      cell.allowed != false && std::ranges::any_of(consumer_.libraries, [&](const Library& one) {
        return TakesNumpy(one.binary.numpy, numpy.version);
      });
  for (const Library& library : consumer_.libraries) {
    const NumpyBuild& build = library.binary.numpy;
    const std::optional<FailedStart> refusal = NumpyRefusal(build, numpy.version);
    if (refusal && !(is_meant_for_it && IsOnlyForLaterNumpy(*refusal))) {
      cell.numpy = build;
      return Worsen(cell, Verdict::kFails, library.binary);
    }
    if (build.UsesNumpy()) Worsen(cell, Verdict::kLoads, library.binary);
    if (build.headers == NumpyBuild::Headers::kUnknown)
      Worsen(cell, Verdict::kUnknown, library.binary);
  }
}

StatusOr<JudgedCell> Row::Judge(size_t build) {
  const BuildView& provider = context_.providers.all()[build];
  JudgedCell judged{{.allowed = Allows(build)}};
  if (provider.build.platform != consumer_.build.platform ||
      (pythons_ & context_.pythons[build]) == 0 || !SharesLibc(consumer_.info(), provider.info()))
    return judged;
  CompatCell& cell = judged.cell;
  for (Group& group : groups_) {
    if (!context_.lists_missing && cell.state == CompatCell::State::kFails) break;
    ASSIGN_OR_RETURN(const std::vector<Absent> absent, FindLibraries(group, build));
    // A torch for CUDA 13 has its cuDNN from another package, and takes nothing of CUDA 12's.
    const auto from_elsewhere = std::ranges::count(absent, Verdict::kLoads, &Absent::verdict);
    if (!cell.allowed.has_value() && from_elsewhere > 0 &&
        from_elsewhere == std::ssize(group.scopes->linking().needs))
      continue;
    Worsen(cell, consumer_.has_unreadable ? Verdict::kUnknown : Verdict::kLoads,
           group.load.libraries[0]->binary);

    if (MayLackLibraries(group.load) &&
        std::ranges::count(absent, Verdict::kFails, &Absent::verdict) > 0)
      continue;
    for (const Absent& one : absent) {
      if (one.verdict == Verdict::kLoads) continue;
      AddOnce(cell.libraries, consumer_.LoadName(one.name));
      Worsen(cell, one.verdict, FirstToNeed(group.load, one.name)->binary);
    }
    CheckVersions(group, build, cell);
    RETURN_IF_ERROR(BindImports(group, build, absent, judged));
  }
  if (provider.info().name == kNumpy) CheckNumpy(provider.info(), cell);
  RETURN_IF_ERROR(context_.finder.status());
  return judged;
}

bool Row::TakesCxxNames() {
  for (Group& group : groups_) {
    for (Asked& asked : group.asked) {
      const SymbolWords& words = context_.finder.WordsOf(asked.import->name);
      if (words.is_scoped && !words.is_standard && !IsSupplied(group, asked)) return true;
    }
  }
  return false;
}

}  // namespace symdb::matrix
