#include "diagnose/facts/from_environment.h"

#include <algorithm>

#include "diagnose/facts/altered_files.h"
#include "diagnose/facts/copies.h"
#include "diagnose/facts/declared_range.h"
#include "diagnose/facts/foreign_build.h"
#include "diagnose/facts/missing_definition.h"
#include "diagnose/facts/missing_library.h"
#include "judge/abi/numpy.h"
#include "judge/indexed.h"

namespace symdb {
namespace {

// `opened_as` is the path before its links are followed, which is where its package put it.
Facts FactsAbout(const Inspection& inspection, const std::string& consumer,
                 const std::string& opened_as) {
  Facts facts{.system = inspection.environment.Describe(),
              .interpreter = inspection.owners.Refer(inspection.environment.python),
              .has_index = inspection.index.exists(),
              .consumer = inspection.owners.Refer(consumer)};
  if (const InstalledPackage* package = inspection.owners.EnclosingPackage(opened_as))
    facts.consumer_package = package->Ref();
  facts.built_by_user = !facts.consumer.package;
  return facts;
}

// A search that passed over the very file that was meant has failed because of that file.
const Refused* RefusedFileOf(const Inspection& inspection, const LoadFailure& failure) {
  const auto* missing = failure.As<NotFound>();
  if (missing == nullptr || missing->passed_over.empty()) return failure.As<Refused>();
  const Refused& last = missing->passed_over.back();
  const bool meant = !failure.consumer || inspection.owners.InEnvironment(last.path);
  return meant && last.refusal.IsForOtherArch() ? &last : nullptr;
}

void AddRefusalFacts(const Inspection& inspection, const Refused& refused, Facts& facts) {
  facts.failure = refused;
  facts.provider = {inspection.owners.Refer(refused.path), Basis::kFiles};
  if (const InstalledPackage* package = inspection.owners.EnclosingPackage(refused.path))
    facts.provider.value.package = package->Ref();
  facts.altered_file =
      LazyFact<AlteredFile>::From([&] { return FindChangedFile(inspection, refused.path); });
}

// Something in the environment was built for the release that the host happens to have. A SONAME
// gives that release's number, if the environment's own copy shows that it follows the version.
void AddHostsRelease(const Inspection& inspection, const FailedStart& start, Facts& facts) {
  const auto number = [&inspection](const std::string& path) {
    const std::string& soname = inspection.tree.Object(path)->binary().soname;
    return soname.substr(std::min(soname.find(".so."), soname.size() - 4) + 4);
  };
  const std::optional<PackageRef>& package = facts.provider->package;
  for (const std::string& path : start.copies) {
    if (!package || inspection.owners.InEnvironment(path)) continue;
    facts.mixed_origins = {{true}, Basis::kFiles};
    if (!number(path).empty() && package->version.starts_with(number(facts.provider->path) + '.'))
      facts.hosts_release = {{package->ecosystem, package->name}, Cat("==", number(path), ".*")};
  }
}

// It crashes only as it locks a mutex, which its imports make likely.
void AddOldRuntimeFacts(const Inspection& inspection, const Attempt& attempt,
                        const LoadFailure& failure, Facts& facts) {
  const FailedStart& start = *failure.As<FailedStart>();
  const Loaded* runtime =
      &*std::ranges::find(failure.process->objects, start.copies[0], &Loaded::real_path);
  facts.basis = Basis::kInferred;
  facts.start = {start, Basis::kInferred};
  facts.provider = {inspection.owners.Refer(runtime->real_path), Basis::kFiles};
  facts.library_kind = LibraryKind::kCompilerRuntime;
  const auto is_late_enough = [&start](const ObjectFile* file) {
    return file != nullptr &&
           OsRelease::Parse(file->binary().file_version) >= OsRelease::Parse(start.wanted);
  };
  FindLosingCopy(inspection, attempt, failure, {&runtime, 1}, is_late_enough, facts);
  AddSourcesOfRuntime(inspection, *runtime, facts);
}

Status AddStartFacts(const Inspection& inspection, const LoadFailure& failure, Facts& facts) {
  const Environment& environment = inspection.environment;
  const FailedStart& start = *failure.As<FailedStart>();
  facts.start = {start, Basis::kFiles};
  // Of two copies, the one that a package installed can be exchanged.
  for (const std::string& path : start.copies) {
    if (!facts.provider->package) facts.provider = {inspection.owners.Refer(path), Basis::kFiles};
  }
  AddHostsRelease(inspection, start, facts);
  const InstalledPackage* provider = environment.Find(Ecosystem::kWheel, start.provider);
  if (provider == nullptr) return OkStatus();
  facts.provider = {{.package = provider->Ref()}, Basis::kFiles};
  if (facts.consumer_package) {
    AddDeclaredRange(*facts.consumer_package,
                     environment.RequirementsOf(*environment.Find(*facts.consumer_package)),
                     *facts.provider, facts);
  }
  if (!start.IsOfNumpy()) return OkStatus();
  ASSIGN_OR_RETURN(facts.exporters.builds, inspection.index.Builds(provider->info.ecosystem, kNumpy,
                                                                   inspection.SamePlatform()));
  std::erase_if(facts.exporters.builds, [&failure](const ArtifactPtr& build) {
    return NumpyRefusal(failure.Consumer()->binary().numpy, build->version).has_value();
  });
  return OkStatus();
}

}  // namespace

StatusOr<Facts> FactsOfFailure(const Inspection& inspection, const Attempt& attempt,
                               const LoadFailure& failure, size_t examined) {
  const Host& host = inspection.environment.host;
  const Loaded* consumer = failure.Consumer();
  Facts facts = consumer != nullptr ? FactsAbout(inspection, consumer->real_path,
                                                 Absolute(host, consumer->found.path))
                                    : FactsAbout(inspection, attempt.path, attempt.path);
  facts.failure = failure.failure;
  if (!inspection.environment.model().IsTestedAgainstLoader()) facts.basis = Basis::kInferred;
  if (consumer != nullptr)
    facts.foreign_build = ForeignLibcBuild(facts.consumer, consumer->binary(), host.libc);

  if (const Refused* refused = RefusedFileOf(inspection, failure)) {
    AddRefusalFacts(inspection, *refused, facts);
  } else if (const auto* start = failure.As<FailedStart>();
             start != nullptr && start->reason == FailedStart::Reason::kOldCppRuntime) {
    AddOldRuntimeFacts(inspection, attempt, failure, facts);
  } else if (start != nullptr) {
    RETURN_IF_ERROR(AddStartFacts(inspection, failure, facts));
  } else if (const auto* library = failure.As<NotFound>()) {
    RETURN_IF_ERROR(AddMissingLibraryFacts(inspection, library->library, facts));
  } else {
    if (const auto* missing = failure.As<MissingSymbols>())
      facts.failure = MissingSymbols{{missing->symbols[examined]}};
    RETURN_IF_ERROR(AddMissingDefinitionFacts(inspection, attempt, failure, facts));
  }
  return facts;
}

Facts FactsOfForeignModule(const Inspection& inspection, const std::string& path) {
  Facts facts = FactsAbout(inspection, path, path);
  facts.foreign_build = ForeignModule(facts.consumer, inspection.environment);
  return facts;
}

Facts FactsOfGoneFile(const Inspection& inspection, const GoneFile& gone) {
  Facts facts = FactsAbout(inspection, gone.path, gone.path);
  facts.altered_file = Fact<AlteredFile>{
      {{gone.path, gone.package->Ref()}, AlteredFile::State::kGone}, Basis::kFiles};
  return facts;
}

Facts FactsOfMissingInterpreter(const Inspection& inspection) {
  const Environment& environment = inspection.environment;
  return {.system = environment.Describe(),
          .failure = NotFound(),
          .consumer = {environment.python},
          .library_kind = LibraryKind::kInterpreter};
}

}  // namespace symdb
