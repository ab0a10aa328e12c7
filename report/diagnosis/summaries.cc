// One function for each row of the table of causes. A sentence claims no more than its evidence:
// from a pasted text, a cause "may" be.
#include "core/abi/library_name.h"
#include "core/base/path.h"
#include "report/diagnosis/terms.h"
#include "report/diagnosis/wording.h"

namespace symdb {
namespace {

// The consumer at the start of a sentence, where a file's name keeps its case.
std::string Subject(const Finding& finding) {
  return finding.consumer.path.empty() ? "A library" : ConsumerPhrase(finding);
}

// "_C.so (torchvision 0.20.1) needs f(int)".
std::string Needs(const Finding& finding) {
  return Cat(Subject(finding), " needs ", MissingPhrase(finding));
}

std::string Uses(const Finding& finding) {
  return Cat(Subject(finding), " uses ", MissingPhrase(finding));
}

std::string PythonPhrase(const Finding& finding) {
  const bool known = finding.system.python && !IsFromText(finding);
  return known ? Cat("Python ", finding.system.python->Text()) : "this Python";
}

std::string ForeignBuildSummary(const Finding& finding, const ForeignBuild& build) {
  if (finding.setting == Setting::kPackage) {
    return Cat(FileName(build.file.path), " is named for another interpreter than ",
               PythonPhrase(finding), " on ", SystemPhrase(finding.system),
               ", which passes it over.");
  }
  return Cat(FilePhrase(build.file, finding.setting),
             build.by_its_name ? " is for " : " is built for ", build.built_for,
             ", and this Python is for ", SystemPhrase(finding.system), '.');
}

// The loader's own words are all that a text gives.
std::string QuotedRefusalSummary(const Finding& finding, const Refusal& refusal) {
  return Cat("No symbol is missing: the loader refuses ",
             finding.library.empty() ? "a library" : FileName(finding.library), " (",
             RefusalPhrase(refusal), ").");
}

std::string FlawSummary(const Finding& finding) {
  const Flaw& flaw = *finding.Get<Flaw>();
  const std::string package = Label(finding.consumer_package.value_or(PackageRef()));
  switch (flaw.kind) {
    case Flaw::Kind::kPythonChanged:
      return Cat("This venv was made with Python ", flaw.detail, ", and its Python is now ",
                 finding.system.python->Text(), ", which sees none of its packages.");
    case Flaw::Kind::kPythonHome:
      return Cat("The variable PYTHONHOME names ", flaw.path,
                 ", which is not this Python's, so Python cannot start.");
    case Flaw::Kind::kUnreadable:
      return Cat("You are not allowed to read ", flaw.path,
                 ", so neither is your Python. Nothing in it was checked.");
    case Flaw::Kind::kBrokenLinks:
      return Cat("The files of ", package,
                 " are links that lead nowhere, as after `uv cache clean`.");
    case Flaw::Kind::kTwoOwners:
      return Cat(package, " and ", Label(*flaw.other), " both install ", FileName(flaw.path),
                 ", and its folder now has files of each.");
    case Flaw::Kind::kAbsentRequirement:
      break;
  }
  return Cat(package, " requires ", flaw.detail, ", which is not installed.");
}

std::string StaleVenvSummary(const Finding& finding) { return FlawSummary(finding); }
std::string PythonHomeSummary(const Finding& finding) { return FlawSummary(finding); }
std::string UnreadableSummary(const Finding& finding) { return FlawSummary(finding); }
std::string AbsentRequirementSummary(const Finding& finding) { return FlawSummary(finding); }

std::string WrongLibcSummary(const Finding& finding) {
  const auto* build = finding.Get<ForeignBuild>();
  if (build == nullptr)
    return Cat(Subject(finding), " seems to be built for glibc, and this system has musl.");
  const std::string_view own = Name(finding.system.libc.value_or(Libc::kGlibc));
  if (IsFromText(finding))
    return Cat(Subject(finding), " is built for ", build->built_for, ", and this system has ", own,
               '.');
  if (finding.setting == Setting::kPackage && !build->by_its_name)
    return Cat("It claims ", own, ", and has binaries that are built for the other C library.");
  return ForeignBuildSummary(finding, *build);
}

std::string WrongArchSummary(const Finding& finding) {
  if (const auto* build = finding.Get<ForeignBuild>()) {
    if (build->by_its_name || finding.setting != Setting::kPackage)
      return ForeignBuildSummary(finding, *build);
    return Cat("It claims ", Name(*finding.system.arch), ", and its binaries are for ",
               build->built_for, '.');
  }
  const auto* refused = finding.Get<RefusedFile>();
  if (refused == nullptr)
    return Cat("If ", finding.library,
               " is there, it is for another processor: the loader words both alike.");
  if (finding.system.os == Os::kWindows && IsFromText(finding)) {
    return Cat("Windows refuses ", finding.library.empty() ? "a module" : finding.library,
               " or a DLL that it needs: it is for another processor, or is damaged.");
  }
  if (finding.system.os == Os::kMacos && IsFromText(finding))
    return Cat(finding.library, " is for another architecture (", refused->refusal.quoted, ").");
  if (IsFromText(finding)) return QuotedRefusalSummary(finding, refused->refusal);
  const std::optional<Arch> arch = refused->refusal.arch;
  std::string built = Cat(" is for ", arch ? Name(*arch) : "another processor");
  if (refused->refusal.reason == Refusal::Reason::kThirtyTwoBit) built = " is a 32-bit binary";
  return Cat(FilePhrase(refused->file, finding.setting), built, ", and this Python is for ",
             SystemPhrase(finding.system), '.');
}

std::string LoadOrderSummary(const Finding& finding) {
  return Cat("Once ", FilePhrase(finding.Get<EarlierImport>()->module, finding.setting),
             " has loaded its ", finding.Get<LoadedCopy>()->name, ", ", ConsumerPhrase(finding),
             " gets that copy, which lacks ", MissingPhrase(finding), '.');
}

std::string ShadowedSummary(const Finding& finding) {
  if (const auto* loaded = finding.Get<LoadedCopy>()) {
    const std::string takes =
        Cat("The loader takes ", loaded->name, " from ", DirName(loaded->path));
    const auto* other = finding.Get<OtherCopy>();
    if (other == nullptr) return takes + ", outside the environment.";
    if (!other->on_search_path)
      return Cat(takes, " and not from the environment, and that copy lacks ",
                 MissingPhrase(finding), '.');
    return Cat(takes, ", and that copy lacks ", MissingPhrase(finding), ", which ",
               ConsumerPhrase(finding), " needs.");
  }
  if (const auto* origins = finding.Get<MixedOrigins>()) {
    return Cat("The loader takes ", finding.library, " from ", DirName(finding.provider.path),
               ", while ", ConsumerPhrase(finding), " comes from ",
               origins->provider_outside ? "the environment." : "outside the environment.");
  }
  if (finding.Get<VersionedReference>() != nullptr)
    return Cat("Parts of two glibc releases are loaded: ", ConsumerPhrase(finding), " needs ",
               MissingPhrase(finding), ", which is private to its own.");
  const std::string loaded = Cat("The ", FileName(finding.provider.path), " that is loaded may ");
  if (const auto* listed = finding.Get<ListedPackage>())
    return Cat(loaded, "not be that of ", Label(listed->package),
               ", whose indexed builds have it.");
  return Cat(loaded, "be another copy than ", ConsumerPhrase(finding), " was linked with.");
}

std::string CpythonApiSummary(const Finding& finding) {
  const auto* build = finding.Get<ForeignBuild>();
  if (build == nullptr)
    return Cat(Needs(finding), ", which ", PythonPhrase(finding), " does not export.");
  if (build->by_its_name && finding.setting == Setting::kPackage)
    return ForeignBuildSummary(finding, *build);
  if (!finding.system.python)
    return Cat(Needs(finding), ", so it loads only in Python ", build->built_for, '.');
  const std::string other =
      Cat(" built for another Python than ", finding.system.python->Text(), '.');
  if (build->by_its_name) return Cat(Subject(finding), " is", other);
  return Cat(Needs(finding), ", so it was", other);
}

std::string NumpyAbiSummary(const Finding& finding) {
  return SummaryOf(finding, *finding.Get<FailedStart>());
}

std::string DuplicateLibrarySummary(const Finding& finding) {
  return SummaryOf(finding, *finding.Get<FailedStart>());
}

std::string ClobberedSummary(const Finding& finding) {
  if (finding.Get<Flaw>() != nullptr) return FlawSummary(finding);
  const AlteredFile& altered = *finding.Get<AlteredFile>();
  if (altered.state == AlteredFile::State::kUnowned) {
    return Cat("No installed package owns ", altered.file.path,
               ": it may be left from an earlier release, or was copied there.");
  }
  const std::string owner = Label(*altered.file.package);
  if (altered.state == AlteredFile::State::kGone && finding.library != BaseName(altered.file.path))
    return Cat(FileName(altered.file.path), ", which ", owner, " installed, is gone.");
  if (altered.state == AlteredFile::State::kGone)
    return Cat(Needs(finding), ", which ", owner, " installed and which is gone.");
  const std::string name = FileName(altered.file.path);
  if (!altered.replaced_by) return Cat(name, " is not the file that ", owner, " installed.");
  return Cat(owner, " and ", Label(*altered.replaced_by), " both install ", name,
             ", and the copy of ", altered.replaced_by->name, " has replaced the other.");
}

std::string LoaderRefusalSummary(const Finding& finding) {
  const Refusal& refusal = finding.Get<RefusedFile>()->refusal;
  if (IsFromText(finding)) return QuotedRefusalSummary(finding, refusal);
  const std::string file = ProviderPhrase(finding);
  if (finding.setting == Setting::kEnvironment)
    return Cat("No symbol is missing: the loader refuses ", file, ", because ",
               RefusalPhrase(refusal), '.');
  if (refusal.reason == Refusal::Reason::kDamaged)
    return Cat(file, " cannot be read: ", RefusalPhrase(refusal), '.');
  return Cat("The loader refuses ", file, ", because ", RefusalPhrase(refusal), '.');
}

std::string UndeclaredProviderSummary(const Finding& finding) {
  if (finding.symbols.empty()) return Needs(finding) + ", and no declared dependency holds that.";
  return Uses(finding) + ", which nothing that it links has.";
}

// By the wheel that has the library, such as nvidia-cublas-cu11. Empty if it is none of CUDA's.
std::string CudaOfLibrary(const Finding& finding) {
  for (const Fix& fix : finding.fixes) {
    const auto* install = std::get_if<InstallSystemPackages>(&fix.remedy);
    if (install == nullptr || install->installer != Installer::kPip) continue;
    const std::string& wheel = install->packages[0];
    const std::string_view last = std::string_view(wheel).substr(wheel.rfind('-') + 1);
    if (last.starts_with("cu") && ParseUnsigned(last.substr(2))) return std::string(last.substr(2));
  }
  return "";
}

std::string MissingLibrarySummary(const Finding& finding) {
  if (finding.library_kind == LibraryKind::kInterpreter)
    return Cat("The interpreter ", finding.consumer.path, " is missing, or is no program.");
  const auto* all = finding.Get<MissingLibraries>();
  if (all != nullptr && all->going_by && finding.system.os == Os::kWindows)
    return Cat(finding.library, " needs ", Join(all->names, ", "),
               ", which its wheel does not ship.");
  if (all != nullptr && all->names.size() > 1 && !IsFromText(finding))
    return Cat("These are nowhere on the search path: ", Join(all->names, ", "), '.');
  if (const std::string cuda = CudaOfLibrary(finding);
      !cuda.empty() && IsFromText(finding) && !finding.consumer.path.empty()) {
    return Cat(finding.consumer_package ? Label(*finding.consumer_package) : Subject(finding),
               " is built for CUDA ", cuda, ": it needs ", finding.library,
               ", which is nowhere on its search path.");
  }
  if (finding.setting != Setting::kPackage)
    return Needs(finding) + ", which is nowhere on its search path.";
  if (Contains(finding.library, "/"))
    return Needs(finding) + ", which is a path outside the installation.";
  if (finding.Get<OtherCopy>() != nullptr)
    return Needs(finding) + ", which is installed, but on no search path.";
  return Needs(finding) +
         ", which neither the package, its dependencies nor the platform supplies.";
}

std::string RuntimeTooOldSummary(const Finding& finding) {
  if (const auto* refused = finding.Get<RefusedFile>())
    return Cat(finding.library, " is built for a later macOS (", refused->refusal.quoted, ").");
  if (!IsFromText(finding))
    return Cat(Needs(finding), ", and ", ProviderPhrase(finding), " is too old to have it.");
  if (finding.library_kind == LibraryKind::kMacosSystem) {
    return Cat(Needs(finding), " from ", FileName(finding.provider.path),
               ", a part of macOS, and this release of macOS lacks it.");
  }
  if (finding.library_kind == LibraryKind::kGlibc) {
    return Needs(finding) + (finding.version_node.empty() ? ", which the glibc in use lacks."
                                                          : ", and this system's glibc is older.");
  }
  if (finding.version_node.empty())
    return Needs(finding) + ", and the libstdc++ in use is too old to have it.";
  return Cat(Needs(finding), ", and ", ProviderPhrase(finding), " does not have it.");
}

std::string DualAbiSummary(const Finding& finding) {
  if (finding.symbols.empty()) {
    return Cat(Subject(finding), " calls C++ code in ", FileName(finding.provider.path),
               ", which is built with the other std::string ABI.");
  }
  const bool old = NeedsOldStringAbi(finding);
  std::string provider = ProviderPhrase(finding);
  std::string subject = Subject(finding);
  if (IsFromText(finding)) {
    const std::optional<PackageRef>& package = finding.provider.package;
    provider = Cat(package ? package->name : "its provider", " may be built");
    if (finding.consumer_package) subject = Label(*finding.consumer_package);
  }
  return Cat(subject, " is built with the ", old ? "old" : "new", " std::string ABI, and ",
             provider, " with the ", old ? "new." : "old.");
}

// `age` is "new" or "old".
std::string AgeFromText(const Finding& finding, std::string_view age) {
  const auto* absent = finding.Get<AbsentFrom>();
  if (absent == nullptr && finding.Get<BrokenRequirement>() != nullptr)
    return Cat(Needs(finding), ", and ", ProviderPhrase(finding), " does not have it.");
  if (absent == nullptr && finding.Get<ExportedBy>() == nullptr) {
    return Cat(FileName(finding.provider.path), " lacks ", MissingPhrase(finding),
               ", so it may be too ", age, " for ", ConsumerPhrase(finding), '.');
  }
  if (absent == nullptr) {
    return Cat("The ", FileName(finding.provider.path),
               " that is loaded may be older than any indexed one: it lacks ",
               MissingPhrase(finding), '.');
  }
  return Cat(Label(finding.provider.package.value_or(absent->package)),
             finding.Get<ListedPackage>() != nullptr ? " is too " : " may be too ", age, " for ",
             ConsumerPhrase(finding), ", which needs ", MissingPhrase(finding), '.');
}

std::string ProviderTooNewSummary(const Finding& finding) {
  if (IsFromText(finding)) return AgeFromText(finding, "new");
  if (finding.provider.path.empty() || finding.confidence == Confidence::kUnknown)
    return Cat(Needs(finding), ", and ", ProviderPhrase(finding), " does not have it.");
  return Cat(ProviderPhrase(finding), " is too new for ", ConsumerPhrase(finding),
             ": it no longer has ", MissingPhrase(finding), '.');
}

std::string ProviderTooOldSummary(const Finding& finding) {
  if (IsFromText(finding) && finding.version_node.empty()) return AgeFromText(finding, "old");
  if (finding.confidence == Confidence::kUnknown || IsFromText(finding) ||
      finding.provider.path.empty())
    return Cat(Needs(finding), ", and ", ProviderPhrase(finding), " does not have it.");
  return Cat(ProviderPhrase(finding), " is too old for ", ConsumerPhrase(finding),
             ": it does not yet have ", MissingPhrase(finding), '.');
}

std::string BuildVariantSummary(const Finding& finding) {
  if (finding.Get<OnlyAWarning>() != nullptr) {
    return Cat(ProviderPhrase(finding), " is built without symbol versions, unlike the copy that ",
               ConsumerPhrase(finding), " was linked with.");
  }
  if (finding.Get<IdentifiedBuild>() != nullptr && finding.provider.package) {
    return Cat("This build of ", Label(*finding.provider.package), " lacks ",
               MissingPhrase(finding), ", which ", ConsumerPhrase(finding),
               " needs and other builds have.");
  }
  return Cat(ProviderPhrase(finding), " is built differently from the one that ",
             ConsumerPhrase(finding), " was linked with: it lacks ", MissingPhrase(finding), '.');
}

std::string UnderlinkedSummary(const Finding& finding) {
  if (finding.Get<HiddenVersion>() != nullptr)
    return Cat(Uses(finding), " from ", FileName(finding.provider.path),
               ", and was built without linking it.");
  if (IsFromText(finding) && finding.provider.path.empty())
    return Uses(finding) + ", and was built without linking a library that has it.";
  if (IsFromText(finding))
    return Cat(Uses(finding), " from ", FileName(finding.provider.path), ", and may not link it.");
  if (finding.Get<UnlinkedHolder>() != nullptr)
    return Cat(Uses(finding), " from ", ProviderPhrase(finding), ", but does not link it.");
  if (finding.setting == Setting::kPackage)
    return Uses(finding) + ", which nothing that it links has.";
  return Cat(Uses(finding), " from ", finding.Get<ExportedBy>()->library,
             ", which it does not link and the environment lacks.");
}

std::string NeverDefinedSummary(const Finding& finding) {
  return Uses(finding) + ", which looks like its own and was never defined.";
}

std::string PlatformTagSummary(const Finding& finding) {
  const ExceededPromise& promise = *finding.Get<ExceededPromise>();
  std::string promiser = promise.tag_glibc_minor == 0
                             ? "its tag (musllinux)"
                             : Cat("its tag (manylinux for glibc 2.", promise.tag_glibc_minor, ')');
  if (!promise.requirement.empty()) promiser = Cat('`', promise.requirement, '`');
  if (promise.ceiling.empty())
    return Cat("It needs the system's ", promise.needed, ", which ", promiser,
               " does not promise.");
  return Cat("It needs ", promise.needed, ", and ", promiser, " promises no more than ",
             promise.ceiling, '.');
}

std::string WrongReleaseSummary(const Finding& finding) {
  if (const auto* broken = finding.Get<BrokenRequirement>())
    return RequirementPhrase(*broken) + '.';
  const MadeFor& made_for = finding.Get<MadeForOther>()->made_for;
  const std::string consumer = Label(*finding.consumer_package);
  const PackageRef& provider = *finding.provider.package;
  if (made_for.series.empty())
    return Cat(consumer, " was built before ", Label(provider), " existed.");
  return Cat(consumer, " was made for ", provider.name, ' ', made_for.series,
             made_for.basis == MadeFor::Basis::kDate ? ", going by when it was built." : ".");
}

std::string SearchPathSummary(const Finding& finding) {
  const EscapingPath& path = *finding.Get<EscapingPath>();
  return Cat("The search path entry \"", path.entry, "\" makes the loader look ",
             path.in_working_folder ? "in the working folder." : "outside the installation.");
}

std::string UnknownSummary(const Finding& finding) {
  if (finding.Get<RefusedFile>() != nullptr) {
    const std::string module = finding.library.empty() ? "a module" : finding.library;
    return Cat("The loader did not take ", module, ", and its trace does not say why.");
  }
  if (IsFromText(finding)) {
    const auto* unindexed = finding.Get<NotIndexed>();
    if (unindexed == nullptr)
      return Needs(finding) + ", and the text does not show why it is missing.";
    if (!unindexed->has_index)
      return Needs(finding) + ", and there is no index to say who exports it.";
    return Cat(Needs(finding), ", which no library indexed for ", Name(finding.system.os),
               " exports.");
  }
  if (finding.setting == Setting::kPackage) return Uses(finding) + ", which nobody supplies.";
  if (finding.provider.path.empty()) return Needs(finding) + ", which nothing here exports.";
  return Cat(Needs(finding), ", which ", ProviderPhrase(finding), " lacks.");
}

// Whatever the cause, a maintainer needs to hear first which requirement is too wide.
std::string AllowedBuildsSummary(const Finding& finding, const AllowedBuilds& allowed) {
  if (allowed.none_works) {
    return Cat(ConsumerPhrase(finding), " loads with no indexed build that `", allowed.requirement,
               "` allows: ", allowed.package.name, ' ',
               VersionsPhrase(allowed.package.ecosystem, allowed.versions), '.');
  }
  return Cat("The requirement `", allowed.requirement, "` allows ",
             allowed.some_builds_work ? "builds of " : "", allowed.package.name, ' ',
             VersionsPhrase(allowed.package.ecosystem, allowed.versions), ", with which ",
             ConsumerPhrase(finding), " cannot load.");
}

}  // namespace

std::string SummaryOf(const Finding& finding) {
  if (const auto* allowed = finding.Get<AllowedBuilds>())
    return AllowedBuildsSummary(finding, *allowed);
  // Several causes can lie behind one such failure, and its sentence is the same for each.
  if (const auto* start = finding.Get<FailedStart>()) return SummaryOf(finding, *start);
  if (const auto* refused = finding.Get<RefusedFile>();
      refused != nullptr && refused->refusal.IsUnexplained() && finding.system.os == Os::kWindows)
    return UnnamedSummary(finding, refused->refusal);
#define SYMDB_SUMMARY_ROW(name, code) name##Summary,
  constexpr std::string (*kSummaries[])(const Finding&) = {SYMDB_CAUSES(SYMDB_SUMMARY_ROW)};
  return kSummaries[static_cast<size_t>(finding.cause)](finding);
}

std::string MessageOf(const Finding& finding) {
  const auto* build = finding.Get<ForeignBuild>();
  if (build != nullptr && build->by_its_name && finding.setting == Setting::kEnvironment)
    return Cat("No module named '", LibraryStem(build->file.path), '\'');
  return finding.message;
}

}  // namespace symdb
