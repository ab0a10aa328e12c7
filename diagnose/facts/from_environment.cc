#include "diagnose/facts/from_environment.h"

#include <algorithm>

#include "diagnose/facts/altered_files.h"
#include "diagnose/facts/foreign_build.h"
#include "diagnose/facts/indexed.h"
#include "diagnose/facts/missing_definition.h"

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

Status AddMissingLibraryFacts(const Inspection& inspection, const std::string& name, Facts& facts) {
  const Environment& environment = inspection.environment;
  facts.library_kind = KindOfLibrary(name);
  facts.altered_file = FindDeletedLibrary(inspection, name);
  for (const std::string& path : environment.libraries) {
    if (BaseName(path) == name && !Contains(path, "/stubs/") &&
        inspection.tree.Find(path) != nullptr) {
      facts.other_copies.push_back({path});
    } else if (LibraryKey(BaseName(path)) == LibraryKey(name) &&
               inspection.tree.RealPath(path) == path) {
      facts.other_releases.push_back(inspection.owners.Refer(path));
    }
  }
  if (facts.consumer_package) {
    for (const Requirement& one :
         environment.RequirementsOf(*environment.Find(*facts.consumer_package))) {
      if (environment.Find(one.ecosystem, one.name) == nullptr)
        facts.absent_requirements.push_back({*facts.consumer_package, one.text, false});
    }
  }
  ASSIGN_OR_RETURN(facts.exporters.builds,
                   BuildsHolding(inspection.index, inspection.SamePlatform(), name));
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
  if (consumer != nullptr)
    facts.foreign_build = ForeignLibcBuild(facts.consumer, consumer->binary(), host.libc);

  if (const Refused* refused = RefusedFileOf(inspection, failure)) {
    AddRefusalFacts(inspection, *refused, facts);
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

Facts FactsOfMissingInterpreter(const Inspection& inspection) {
  const Environment& environment = inspection.environment;
  return {.system = environment.Describe(),
          .failure = NotFound(),
          .consumer = {environment.python},
          .library_kind = LibraryKind::kInterpreter};
}

}  // namespace symdb
