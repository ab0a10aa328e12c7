#include <map>
#include "core/abi/signature.h"
#include "core/base/path.h"
#include "report/diagnosis/terms.h"
#include "report/diagnosis/wording.h"
#include "report/names.h"

namespace symdb {
namespace {

std::string_view NeedsLister(Os os) {
  if (os == Os::kMacos) return "otool -L";
  return os == Os::kWindows ? "dumpbin /dependents" : "ldd";
}

// A visitor that adds the lines of each kind of evidence.
class EvidenceWriter {
 public:
  explicit EvidenceWriter(const Finding& finding) : finding_(finding) {}
  std::vector<std::string> Take() { return std::move(lines_); }

  // The summary states these.
  void operator()(const EarlierImport&) {}
  void operator()(const AllowedBuilds&) {}
  void operator()(const ExceededPromise&) {}
  void operator()(const EscapingPath&) {}

  void operator()(const MixedOrigins&) {
    if (finding_.cause != Cause::kDuplicateLibrary) return;  // Otherwise the summary states it.
    Add("a package is built for another release than ", Label(*finding_.provider.package),
        ", and so takes the host's");
  }

  void operator()(const SearchedFolders& searched) {
    std::string places = Join(searched.folders, ", ");
    if (finding_.system.libc == Libc::kGlibc)
      Append(places, places.empty() ? "" : " and ", "ld.so.cache");
    if (!places.empty()) Add("looked in ", places);
  }
  void operator()(const RefusedFile& refused) {
    const std::string reason = RefusalPhrase(refused.refusal);
    if (refused.passed_over) Add("passed over ", refused.file.path, ": ", reason);
    if (finding_.cause == Cause::kClobbered) Add("the loader refuses it: ", reason);
    if (finding_.cause == Cause::kUnknown && !reason.empty()) Add("its reason: ", reason);
  }
  void operator()(const LoadedCopy& copy) {
    if (!copy.rule) return Add("ldd shows ", copy.name, " => ", copy.path);
    if (finding_.Get<FailedStart>() != nullptr)
      return Add(copy.path, " is loaded, by ", Name(*copy.rule));
    Add(copy.path, " is loaded, by ", Name(*copy.rule),
        copy.entry.empty() ? "" : Cat(" (", copy.entry, ')'), ", and lacks it");
  }
  void operator()(const OtherCopy& copy) {
    if (finding_.setting == Setting::kPackage) return Add("a file of that name is ", copy.path);
    if (finding_.cause == Cause::kMissingLibrary)
      return Add("the environment has it at ", copy.path);
    if (finding_.Get<FailedStart>() != nullptr) return Add(copy.path, " would do");
    if (copy.on_search_path) return Add(copy.path, " has it");
    Add(copy.path, " has it, and is on no search path of ", FileName(finding_.consumer.path));
  }
  void operator()(const FailedPreload& preload) {
    Add("its package tries to load that first, and fails silently: ", preload.message);
  }
  void operator()(const FailedStart& start) {
    if (start.reason == FailedStart::Reason::kNoEntryPoint) return;  // The summary says it all.
    if (start.reason == FailedStart::Reason::kOldCppRuntime) {
      Add(FileName(finding_.consumer.path),
          " imports _Mtx_lock and not _Mtx_init_in_situ, which such a runtime relies on");
    } else if (finding_.setting == Setting::kPackage ||
               (start.IsOfNumpy() && !IsFromText(finding_))) {
      Add(FileName(finding_.consumer.path), " was compiled with the headers of NumPy ",
          start.reason == FailedStart::Reason::kNumpyTooNew
              ? "1.x"
              : "2, for " + start.wanted + " or later");
    } else if (start.reason == FailedStart::Reason::kSecondCopy && !IsFromText(finding_)) {
      Add(FileName(finding_.consumer.path),
          " brings in both, and each registers the same things as it starts");
    }
  }
  void operator()(const MissingLibraries& missing) {
    if (!missing.going_by) return;
    Add("in the indexed wheel of ", Label(*missing.going_by),
        " it needs these, which that wheel does not ship: ", Join(missing.names, ", "));
  }
  void operator()(const HiddenVersion& hidden) {
    Add(hidden.path, " keeps the name only for what was linked with it under ", hidden.version);
  }
  void operator()(const LowerBound& bound) {
    Add(Label(bound.package), " requires ", bound.requirement,
        ", so it may have been built against that lowest version");
  }
  void operator()(const NotInScope& scope) {
    if (finding_.setting == Setting::kPackage) return;  // Some of its libraries are stand-ins.
    Add("none of the ", Counted(scope.libraries, "library", "libraries"),
        " in its scope has it, nor any other of the environment");
  }
  void operator()(const NotLinked&) { Add("ldd does not list ", ProviderName()); }
  void operator()(const ForeignBuild& build) {
    if (build.by_its_name && finding_.setting == Setting::kEnvironment)
      Add("Python passes over a module whose file name has another interpreter's suffix");
  }
  void operator()(const AlteredFile& altered) {
    if (altered.state == AlteredFile::State::kChanged)
      Add(altered.file.path, " differs from the size or SHA-256 in the record of ",
          Label(*altered.file.package));
    if (altered.state == AlteredFile::State::kGone && !finding_.symbols.empty())
      Add("a copy from elsewhere is loaded in its place, and lacks ", MissingPhrase(finding_));
    if (altered.lacks_it)
      Add("it lacks ", MissingPhrase(finding_), ", which ", ConsumerPhrase(finding_), " needs");
  }
  void operator()(const UnlinkedHolder& holder) {
    if (finding_.setting == Setting::kPackage) return;
    Add(holder.file.path, " exports it, and is neither among its needs nor loaded globally");
    if (holder.others.empty()) return;
    Add("so does ", holder.others[0], holder.others.size() > 1 ? ", among others" : "",
        ": only its source tells which is meant");
  }
  void operator()(const OtherReleases& releases) {
    std::vector<std::string> files;
    files.reserve(releases.files.size());
    for (const FileRef& file : releases.files) files.push_back(FilePhrase(file, finding_.setting));
    Add("other releases cannot stand in for it: ", Join(files, ", "));
  }
  void operator()(const NewestVersion& newest) {
    Add(finding_.provider.path, " goes up to ", newest.version);
  }
  void operator()(const OtherSymbolVersion& other) {
    Add(finding_.provider.path, " has ", finding_.symbols.empty() ? "it" : finding_.symbols[0],
        ", but not under the version ", other.wanted);
  }
  void operator()(const RelatedName& relative) {
    const std::vector<std::string> details = DetailsOf(relative.comparison);
    if (!relative.builds.empty()) {
      Add("a name that ", Join(details, " and "), " is in ", BuildsPhrase(relative.builds),
          relative.other_arch ? ", for another architecture" : "");
    } else if (IsFromText(finding_)) {
      Add("the text lists an export of the same name in the other ABI");
    } else if (finding_.Get<BuildLacks>() == nullptr) {  // That line has the nearest name in it.
      Add(ProviderName(), " has ", relative.name, " instead, which ", Join(details, "; "));
    }
  }
  void operator()(const VersionedReference& reference) {
    if (finding_.cause != Cause::kUnknown) return;
    Add("it asks for the version ", reference.version,
        ", so it is linked with its provider, and another copy of that is loaded");
  }
  void operator()(const BrokenRequirement& broken) { Add(RequirementPhrase(broken)); }
  void operator()(const ExportedBy& exporters) {
    constexpr size_t kMostFiles = 3;
    std::map<std::string, std::vector<ArtifactPtr>> by_file;
    for (size_t i = 0; i < exporters.files.size(); ++i)
      by_file[exporters.files[i]].push_back(exporters.builds[i]);
    if (!by_file.empty() && by_file.size() <= kMostFiles) {
      for (const auto& [file, builds] : by_file)
        Add("it is in ", file, " of ", BuildsPhrase(builds));
      return;
    }
    Add("it is in ", exporters.library.empty() ? "" : exporters.library + " of ",
        BuildsPhrase(exporters.builds),
        exporters.platform ? ", on " + PlatformName(*exporters.platform) : "");
  }
  void operator()(const AbsentFrom& absent) {
    Add("it is absent from ", VersionsPhrase(absent.package.ecosystem, absent.versions));
  }
  void operator()(const BuildLacks& lack) {
    Add(lack.build.version, " lacks ", lack.symbol.empty() ? lack.library : ShortName(lack.symbol),
        lack.nearest ? "; its nearest name " + Join(DetailsOf(*lack.nearest), " and ") : "");
  }
  void operator()(const NotIndexed&) {
    if (!IsFromText(finding_)) Add("no indexed build exports it");
  }
  void operator()(const IdentifiedBuild& build) {
    if (!build.artifact.empty())
      return Add("the installed file has the symbols of ", build.artifact);
    Add("the installed file is of no indexed build of ",
        finding_.provider.package.value_or(PackageRef()).name, ", so its version is its record's");
  }
  void operator()(const ListedPackage& listed) {
    if (finding_.cause == Cause::kDualAbi)
      Add("the text shows ", Label(listed.package),
          ", and builds of that version have the other name");
  }
  void operator()(const OtherPython& other) {
    Add("this goes by builds for another Python, such as ", other.artifact,
        ", and yours may differ");
  }
  void operator()(const AssumedPlatform& assumed) {
    const std::string builds = "this goes by builds for " + PlatformName(assumed.platform);
    if (!finding_.system.arch) return Add("the text names no architecture: ", builds);
    Add("no indexed build for ", PlatformName({finding_.system.os, *finding_.system.arch}),
        " has it: ", builds, ", and yours may differ or not exist");
  }
  void operator()(const RejectedBuild& rejected) {
    Add(Label(rejected.build), " has it, but then ", RejectionPhrase(rejected));
  }
  void operator()(const OpenQuestion& question) { Add("to decide, ", HowToDecide(question.topic)); }
  void operator()(const Flaw& flaw) {
    if (flaw.kind == Flaw::Kind::kAbsentRequirement)
      Add("its code always runs `import ", flaw.path, '`');
  }
  void operator()(const MadeForOther&) {}
  void operator()(const OnlyAWarning&) { Add("this is a warning: the loader goes on"); }

 private:
  template <class... Parts>
  void Add(const Parts&... parts) {
    lines_.push_back(Cat(parts...));
  }

  std::string ProviderName() const { return FileName(finding_.provider.path); }

  std::string HowToDecide(OpenQuestion::Topic topic) const {
    const bool linking = finding_.setting == Setting::kLinkError;
    switch (topic) {
      case OpenQuestion::Topic::kInstalledVersion:
        return Cat("see which version of ", finding_.Get<AbsentFrom>()->package.name,
                   " is installed");
      case OpenQuestion::Topic::kLinked:
        if (linking) return "see whether the link command lists " + ProviderName();
        return Cat("see whether `", NeedsLister(finding_.system.os), "` on it lists ",
                   ProviderName());
      case OpenQuestion::Topic::kLoadedCopy:
        if (linking) return "see which copy the link command takes";
        return finding_.system.os == Os::kLinux ? "see where `ldd` finds it"
                                                : "see which copy is loaded";
      case OpenQuestion::Topic::kStringAbi:
        break;
    }
    return Cat("run `nm -D` on the provider and look for ",
               Signature::Of(finding_.symbols[0]).path.back().name,
               ": this is the cause if it is there ",
               NeedsOldStringAbi(finding_) ? "with" : "without", " __cxx11");
  }

  const Finding& finding_;
  std::vector<std::string> lines_;
};

}  // namespace

std::vector<std::string> EvidenceLines(const Finding& finding) {
  if (finding.library_kind == LibraryKind::kInterpreter)
    return {"the modules were checked as if it exported all of Python's API"};
  EvidenceWriter writer(finding);
  for (const Evidence& evidence : finding.evidence) std::visit(writer, evidence);
  return writer.Take();
}

}  // namespace symdb
