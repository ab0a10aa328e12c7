#include "core/base/add_once.h"
#include "core/base/limits.h"
#include "report/diagnosis/terms.h"
#include "report/diagnosis/wording.h"
#include "report/names.h"

namespace symdb {
namespace {

std::string UncheckedPhrase(const Unchecked& item) {
  using enum Unchecked::Kind;
  switch (item.kind) {
    case kNoBinaries:
      if (!item.subject.empty()) return Cat("anything, since symdb does not model ", item.subject);
      return "it has no libraries or programs for x86_64 or aarch64";
    case kOtherPlatform:
      return Cat(item.subject, ", which is for ", item.names[0]);
    case kPrograms:
      return "whether its programs find their libraries";
    case kPythonApi:
      return "whether each Python that it claims has the API that it uses";
    case kAssumedPreload:
      return Cat("that Python code opens ", item.subject, ", which is on no search path of ",
                 item.file);
    case kOptionalPart:
      return Cat(item.file, ", an optional part that needs ", item.subject);
    case kUnindexedDependencies:
      return "the dependencies of which no allowed build is indexed: " + Join(item.names, ", ");
    case kUnindexedVersions:
      return Cat("every version of ", item.subject, " other than ", Join(item.names, ", "),
                 ": no other that is allowed is indexed");
    case kIncompleteBuild:
      return Cat(item.subject, ' ', VersionsPhrase(Ecosystem::kWheel, item.names),
                 ": what it lacks may be in a library that is not indexed or cannot be read");
    case kUnindexedLibrary:
      return item.subject + ", which no indexed dependency holds, and the imports that may be its";
    case kUnsearchedLibrary:
      return Cat(item.subject, ", which is on no search path of ", item.file,
                 ", and may load with a dependency that is not indexed");
    case kUnindexedLibrarySymbols:
      return Cat(SymbolsPhrase(item.names), " of ", FileName(item.file),
                 ", which a library that is not indexed may have");
    case kOpenersSymbols:
      return Cat(SymbolsPhrase(item.names), " of ", FileName(item.file),
                 ", which whatever opens it may have");
    case kMadeForOther:
      return Cat(
          "whether ", item.subject, ' ', item.names[0], " works with ", item.names[1],
          ": it links, but was made for another release, and may crash. `symdb pick` finds a pair");
    case kRunTime:
      return "what modules do once they run, such as calls between Cython modules and libraries "
             "that are opened by a computed name";
    case kUnindexedPackage:
      return Cat("builds of ", item.subject, " that are not indexed");
    case kUnreadableIndex:
      return "other versions, since " + item.subject;
    case kNoModules:
      return "anything: no extension module was found";
    case kLaterImports:
      return Cat("what ", item.subject, " imports from within functions or compiled code");
    case kFailingOutsideImports:
      return Cat("whether the import reaches ", FileName(item.names[0]),
                 item.names.size() > 1 ? Cat(" or ", item.names.size() - 1, " more") : "",
                 ", which cannot load: doctor says why without --import");
    case kGoneFile:
      return item.subject + ", which its package installed and which is gone";
    case kUnloadableFile:
      return item.subject + ", which cannot load and may not be needed";
    case kBrokenRequirement:
      return Cat("whether the Python code of ", item.subject, ", which requires ", item.names[0],
                 item.names[1].empty() ? ", works without it: it is not installed"
                                       : ", works with " + item.names[1]);
    case kNoTrace:
      return Cat(
          "errors that were swallowed: the loader left no trace of ", item.subject,
          ", as for a static or musl program, or one that is started with an empty environment");
    case kNoRoomForTrace:
      return Cat(
          "errors that were swallowed: there was no room for the loader's whole trace, of which at "
          "most ",
          limits::kTraceBytes / limits::kMiB, " MiB are read");
    case kOwnTrace:
      return "errors that were swallowed: LD_DEBUG was set already, and was left as it is";
    case kLaterFailedOpens:
      return Cat("the libraries that failed to open after the first ", limits::kFailedOpens);
    case kEarlierErrorText:
      return Cat("what the command wrote before its last ", limits::kKeptErrorBytes / limits::kMiB,
                 " MiB");
    case kEnvironment:
      return "the environment itself";
    case kFailedFetch:
      return "what --fetch would have indexed, since " + item.subject;
    case kUnindexedLocked:
      return Cat(item.subject, ' ', item.names[0], ", which is not indexed");
    case kOtherBuildOfLocked:
      return Cat("the locked build of ", item.subject, ' ', item.names[0], ", for which ",
                 item.file, " stood in");
    case kUnbuiltLocked:
      return Cat(Trim(Cat(item.subject, ' ', item.names[0])),
                 ", which has no wheel for this target");
    case kUnreadableLocked:
      return Cat("the binaries of ", item.subject, ' ', item.names[0], " that cannot be read");
    case kLocalLocked:
      return Cat(Trim(Cat(item.subject, ' ', item.names[0])), ", which is built from a folder");
    case kUnlockedDependency:
      return Cat(item.subject, ", which ", item.names[0], " requires and the file does not pin");
    case kLeftOutOfLock:
      return Cat("what a plain installation leaves out (", Join(item.names, ", "),
                 "); export that as a list, and check the list");
    case kHostLibraries:
      return "whether the system has " + Join(item.names, ", ");
    case kDelayedLibraries:
      return Cat("whether PATH leads to ", Join(item.names, ", "),
                 ", which the environment lacks and which is loaded only at its first call");
    case kUnresolved:
      return Cat("what else the packages require, since no resolver was asked",
                 item.names.empty() ? "" : Cat(" (", Join(item.names, ", "), ')'));
    case kNewerUnindexed:
      return Cat("newer releases of ", item.subject, " that are not indexed, such as ",
                 item.names[0], "; --fetch reads them");
    case kNewerNotOffered:
      return Cat(item.subject, ' ', Join(item.names, ", "),
                 ", which cannot be had from the sources together with the rest");
    case kLeftOutOfPick:
      return Cat(Join(item.names, ", "),
                 ": pick takes only wheels or only conda packages, and each by its name");
    case kEarlierProblems:
      return Cat("the problems that ", Join(item.names, ", "),
                 " had already; `symdb doctor` shows them");
  }
  return "";
}

// A visitor that gives the code and the words of each kind of note.
struct NoteWriter {
  NoteWords operator()(const UnloadableFiles& note) const {
    NoteWords words{"optional", Counted(note.files.size(), "file")};
    if (note.for_want_of_driver) {
      words.code = "gpu-driver";
      words.summary += " cannot load without the NVIDIA driver, which is not installed.";
    } else {
      words.summary += " cannot load, in optional parts or in what nothing is known to open.";
    }
    for (const auto& [path, message] : note.files)
      words.details.push_back(Cat(path, ": ", message));
    return words;
  }
  NoteWords operator()(const AssumedPreloads& note) const {
    NoteWords words{
        "assumed",
        Counted(note.files.size(), "file") +
            " can load only after another, which the package's code seems to open first."};
    for (const auto& [path, after] : note.files)
      words.details.push_back(Cat(path, " after ", after));
    return words;
  }
  NoteWords operator()(const MissedByLdd& note) const {
    return {"assumed",
            Cat("ldd does not find ", Join(note.libraries, ", "),
                ", but the import got further than that: its package loads them first.")};
  }
  NoteWords operator()(const TooManyErrors& note) const {
    return {"not-checked", Cat("Only the first ", limits::kPastedErrors, " of ",
                               Counted(note.count, "error"), " are explained.")};
  }
  NoteWords operator()(const NoErrorFound&) const {
    return {
        "next-step",
        "symdb recognises no error of a loader or a linker in the text.",
        {"`symdb doctor`, run in the environment, checks every module without needing the error.",
         "On Linux, `symdb run -- python -c 'import PACKAGE'` finds an error that a package "
         "hides."}};
  }
  NoteWords operator()(const OnlyTextWasRead&) const {
    return {"next-step",
            "Text alone proves nothing: `symdb doctor`, run where it fails, finds the cause and "
            "tests the fix."};
  }
  NoteWords operator()(const NotReproduced& note) const {
    return {
        "not-checked",
        Cat("Some errors do not happen in ", note.prefix,
            " as it is now, with this shell's variables. Their causes are ranked from the text.")};
  }
  NoteWords operator()(const AcceptedFindings& note) const {
    return {"accepted", Cat("The baseline accepts ", Counted(note.ids.size(), "finding"), '.'),
            note.ids};
  }
  NoteWords operator()(const HazardousPaths& note) const {
    NoteWords words{"hazard", "Some search paths leave the installation."};
    for (const auto& [entry, path] : note.entries)
      words.details.push_back(Cat('"', entry, "\" in ", path));
    return words;
  }
  NoteWords operator()(const UnrelatedStringAbis& note) const {
    return {"hazard",
            "It mixes both std::string ABIs, in binaries that call no C++ code of each other's.",
            {"old: " + note.old_path, "new: " + note.new_path}};
  }
  NoteWords operator()(const FailingPreReleases& note) const {
    return {"pre-release", Cat("It cannot load with ", note.package, ' ',
                               VersionsPhrase(Ecosystem::kWheel, note.versions),
                               ". Installers take a pre-release only on request.")};
  }
  NoteWords operator()(const NotChecked& note) const {
    NoteWords words{"not-checked", "Not checked:"};
    for (const Unchecked& item : note.items) words.details.push_back(UncheckedPhrase(item));
    return words;
  }
};

}  // namespace

NoteWords WordsOf(const Note& note) { return std::visit(NoteWriter(), note); }

std::string WordsOf(const Unchecked& item) { return UncheckedPhrase(item); }

std::vector<Unchecked> AllUnchecked(const Diagnosis& result) {
  std::vector<Unchecked> all = result.unchecked;
  for (const Note& note : result.notes) {
    const auto* list = std::get_if<NotChecked>(&note);
    if (list != nullptr) all.insert(all.end(), list->items.begin(), list->items.end());
  }
  if (result.command == Diagnosis::Command::kCheck || result.fetched) return all;
  for (const WantedPackage& wanted : result.wanted) {
    if (!wanted.has_fix) AddOnce(all, {Unchecked::Kind::kUnindexedPackage, wanted.name});
  }
  return all;
}

std::string WordsOf(const TextRepair& repair) {
  using enum TextRepair::Kind;
  switch (repair.kind) {
    case kJoinedSymbol:
      return "joined the lines that the symbol was broken over";
    case kJoinedLines:
      return "joined the lines that the window had wrapped";
    case kCutShort:
      return "the symbol is cut short";
    case kFullStop:
      return "took a full stop off the symbol";
    case kUnderscore:
      return "put back an underscore that Markdown may have eaten";
    case kGluedText:
      return Cat("took \"", repair.text, "\" off the end of the symbol");
    case kIndexedName:
      return Cat("took ", repair.text, " for the one indexed name that ",
                 Join(DetailsOf(repair.comparison), " and "));
  }
  return "";
}

}  // namespace symdb
