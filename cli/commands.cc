#include <algorithm>

#include "cli/command.h"
#include "cli/handlers.h"

namespace symdb::cli {
namespace {

using Options = std::vector<Option>;

template <class T>
std::vector<T> operator+(std::vector<T> left, std::vector<T> right) {
  std::ranges::move(right, std::back_inserter(left));
  return left;
}

constexpr std::string_view kPackageHelp =
    "A name, name==version, or an artifact's file name or SHA-256";
constexpr std::string_view kSymbolHelp =
    "Mangled, demangled or a qualified name; may end in @VERSION or @@VERSION";
constexpr std::string_view kSymbolsHelp =
    "Mangled, demangled or qualified, with @VERSION or not; - reads standard input";
constexpr std::string_view kLibraryHelp = "A SONAME, a library's file name, or a version node";

Options PackageOption() {
  return {{.name = "package",
           .value = "PACKAGE",
           .help = "Only this package; may be repeated",
           .repeats = true}};
}

Options ArtifactOptions() {
  return {{"ecosystem", "NAME", "Only this ecosystem", 0, "wheel conda"},
          {"os", "OS", "Only this system", 0, "linux macos windows"},
          {"arch", "ARCH", "Only this architecture", 0, "x86_64 aarch64"},
          {"python", "X.Y", "Only artifacts that install for this Python"}};
}

Options Filters() {
  return ArtifactOptions() +
         Options{{"kind", "KIND", "Only this kind of binary", 0, "shared executable static"}};
}

Options NetworkOptions() {
  return {{"connections", "N", "At most N connections at a time (default 4)"},
          {"retries", "N", "Try a failed request N more times (default 5)"},
          {"timeout", "SECONDS", "Give a silent connection up after so long (default 30)"}};
}

Options SourceOptions() {
  return Options{
             {.name = "index-url",
              .value = "URL",
              .help = "A Simple API index; may be repeated (default: pip's settings)",
              .repeats = true},
             {.name = "find-links",
              .value = "URL",
              .help = "A page of links to wheels, or a folder; may be repeated",
              .repeats = true},
             {.name = "channel",
              .value = "URL",
              .help =
                  "A conda channel's address or name; may be repeated (default: conda's settings)",
              .letter = 'c',
              .repeats = true}} +
         NetworkOptions();
}

Options ReadingOptions() {
  return {{"jobs", "N", "Read on N threads (default: every core)", 'j'},
          {"quiet", "", "Show no progress", 'q'}};
}

Options Fetching() {
  return Options{{"fetch", "", "First index the nearest builds of the packages in question"}} +
         ReadingOptions() + SourceOptions();
}

Options Paging() {
  return {{"limit", "N", "At most N rows (default 100; 0 for all)"},
          {"after", "CURSOR", "Go on where a cut list ended"}};
}

std::vector<Command> LookupCommands() {
  const Options narrowing = PackageOption() + Filters() + Paging();
  return {
      {"who-exports",
       "Which package versions export a symbol",
       "Also lists the versions of the same packages that do not, and the related names that they "
       "have.",
       {{"SYMBOL", kSymbolsHelp, 1, -1}},
       narrowing,
       {"symdb who-exports _ZN5torch3jit17parseSchemaOrNameERKSs",
        "symdb who-exports torch::jit::parseSchemaOrName --arch aarch64",
        "nm -Du ext.so | symdb who-exports -"},
       RunLookup},
      {"who-imports",
       "Which package versions need a symbol",
       "Data that an executable takes by copy relocation counts as an import.",
       {{"SYMBOL", kSymbolsHelp, 1, -1}},
       narrowing,
       {"symdb who-imports iJIT_NotifyEvent",
        "symdb who-imports memcpy@GLIBC_2.14 --package numpy"},
       RunLookup},
      {"who-provides",
       "Which package versions hold a library or a version node",
       "Also finds symlinks, and the copies that auditwheel has renamed.",
       {{"NAME", kLibraryHelp}},
       narrowing,
       {"symdb who-provides libtiff.so.5", "symdb who-provides GLIBCXX_3.4.30"},
       RunQuestion},
      {"who-needs",
       "Which package versions need a library or a version node",
       "Also finds those that need a copy that auditwheel has renamed.",
       {{"NAME", kLibraryHelp}},
       narrowing,
       {"symdb who-needs libmkl_core.so.2"},
       RunQuestion},
      {"search",
       "Find names by a part of their text",
       "Looks at mangled and demangled names. A pattern with *, ? or [ also matches whole names as "
       "a glob.",
       {{"PATTERN", "A substring, a glob or a regular expression"}},
       Options{{"regex", "", "Read the pattern as an RE2 regular expression", 'E'},
               {"ignore-case", "", "Disregard upper and lower case", 'i'}} +
           narrowing,
       {"symdb search TensorImpl::size", "symdb search 'EVP_KDF*'",
        "symdb search --regex '^cu.*_v2$'"},
       RunQuestion},
      {"history",
       "Follow a symbol through each package's versions",
       "Shows which builds have it, which have a related name instead, and which leave it to a "
       "dependency.",
       {{"SYMBOL", kSymbolHelp}},
       PackageOption() + Filters() +
           Options{{"limit", "N", "At most N packages (default 100; 0 for all)"}},
       {"symdb history torch::jit::parseSchemaOrName"},
       RunQuestion},
      {"diff",
       "Compare the exports of two versions",
       "Lists removed, changed and added exports, SONAME changes, and who imports what is gone. "
       "Of\nseveral builds it takes the two that are most alike.",
       {{"OLD", kPackageHelp}, {"NEW", kPackageHelp}},
       Filters() +
           Options{{"limit", "N", "At most N exports in each list (default 100; 0 for all)"}},
       {"symdb diff libtorch==2.3.1 libtorch==2.4.0"},
       RunQuestion},
  };
}

std::vector<Command> DiagnosisCommands() {
  const Option root = {
      "root", "DIR", "Take DIR for the root of the file system, as of an image or another machine"};
  const Option verbose = {
      "verbose", "", "Cut no list short; for doctor, show each library and the rule that found it",
      'v'};
  return {
      {"doctor",
       "Find what will fail to load in an environment, why, and the fix",
       "Loads every extension module in a model of the Linux loader. Runs nothing from the "
       "environment,\nand changes nothing. An index adds versions to install.",
       {{"ENV",
         "A prefix, an interpreter, a conda environment's name or a report (default: the active "
         "one)",
         0, 1}},
       Options{{.name = "load",
                .value = "FILE",
                .help = "Check only this library, after the packages that it needs",
                .repeats = true},
               {"report", "FILE", "Save the environment's link facts, for a bug report"},
               root,
               verbose} +
           Fetching(),
       {"symdb doctor", "symdb doctor --fetch", "symdb doctor .venv --load build/ext.so",
        "symdb doctor --report report.gz"},
       RunDoctor},
      {"explain",
       "Find the cause of a pasted error",
       "Takes a traceback, a build log or a whole post. If its environment is on this machine, "
       "proves\nthe cause there; otherwise ranks causes from the text and the index.",
       {{"FILE", "The text (default: standard input)", 0, 1}},
       Options{{"env", "ENV", "Where it happened: as for doctor"}, root, verbose} + Fetching(),
       {"python -c 'import torch' 2>&1 | symdb explain", "symdb explain post.txt --env report.gz"},
       RunExplain},
      {"check",
       "Find the builds of its dependencies that a package cannot load with",
       "Also finds imports that nobody supplies, underlinking, undeclared providers, needs above "
       "the\nplatform tag, a mixed string ABI and search paths that leave the installation.",
       {{"PACKAGE-FILE", "A Linux wheel, conda package or library; it need not be indexed"}},
       Options{{"python", "X.Y",
                "Check for this Python (default: the one that the package is built for, or any)"},
               {"baseline", "FILE", "Accept the findings that this file lists"},
               {"update-baseline", "", "Write all findings to the baseline"},
               verbose} +
           Fetching(),
       {"symdb check dist/ext-1.0-cp311-cp311-manylinux_2_28_x86_64.whl --baseline accepted.txt"},
       RunCheck},
      {"compat",
       "Show which builds of a provider each build of a package can load with",
       "A cell fails if the provider's build lacks a symbol, version or library that is needed of "
       "it.",
       {{"CONSUMER", "An indexed package, or the path of a package or library file"},
        {"PROVIDER", kPackageHelp}},
       ArtifactOptions() + Options{{"markdown", "", "Print Markdown"},
                                   {"limit", "N",
                                    "Describe the N symbols that are missed most (default 5, with "
                                    "--json 100; 0 for all)"}},
       {"symdb compat pytorch_scatter libtorch", "symdb compat ./ext.so torch"},
       RunCompat},
  };
}

std::vector<Command> IndexCommands() {
  return {
      {"index",
       "Add wheels and conda packages to the index",
       "Reads .whl, .conda and .tar.bz2 files without unpacking them to disk or running "
       "them.\nPackages that the index has are skipped, so an interrupted run can simply be "
       "repeated.",
       {{"PATH", "A package, or a folder to search recursively", 1, -1}},
       ReadingOptions(),
       {"symdb index ./wheels", "symdb index -j 4 --db /srv/symdb /srv/mirror"},
       RunIndex},
      {"sync",
       "Add packages straight from an index or a channel",
       "Keeps no packages. A second run fetches only what is new, and notes what was yanked. "
       "Requirements\nare conda's if only --channel is given, or with --ecosystem conda.",
       {{"REQUIREMENT", "As for pip or conda", 0, -1}},
       Options{{.name = "requirements",
                .value = "FILE",
                .help = "A requirements or environment file; may be repeated",
                .letter = 'r',
                .repeats = true},
               {"all", "", "Every package of the given index or channel"},
               {"newest", "N", "Only the newest N versions of each package"},
               {"shard", "I/N", "Only share I of N, from 1; a file's share never changes"},
               {"dry-run", "", "Only count the files and bytes; --json lists them", 'n'}} +
           ReadingOptions() + ArtifactOptions() + SourceOptions(),
       {"symdb sync 'torch>=2.1' --os linux --python 3.11 --dry-run",
        "symdb sync -c conda-forge mkl --newest 5"},
       RunSync},
      {"export",
       "Write a snapshot",
       "One compact file with checksums, which `symdb merge` takes.",
       {{"FILE", "The snapshot to write"}},
       PackageOption() + ArtifactOptions(),
       {"symdb export torch.symdb --package torch"},
       RunExport},
      {"dump",
       "Write the index as CSV tables",
       "Gzipped, for DuckDB, pandas and their like.",
       {{"DIR", "The folder to write them in"}},
       PackageOption() + Filters(),
       {"symdb dump tables --package torch"},
       RunDump},
      {"merge",
       "Add snapshots or other indexes",
       "Adds all or, on any error, nothing. Their order changes no answer.",
       {{"SOURCE", "A snapshot, its URL, or an index folder", 1, -1}},
       NetworkOptions(),
       {"symdb merge torch.symdb /srv/other-index"},
       RunMerge},
  };
}

std::vector<Command> InventoryCommands() {
  return {
      {"list",
       "List the indexed artifacts",
       "By ecosystem, package and version.",
       {{"PACKAGE", kPackageHelp, 0, -1}},
       PackageOption() + Filters() + Paging(),
       {"symdb list", "symdb list torch --arch aarch64"},
       RunQuestion},
      {"show",
       "Describe a package's artifacts and binaries",
       "Gives dependencies and symlinks, and each binary's SONAME, needed libraries, search "
       "paths,\nversions, flags and string ABI.",
       {{"PACKAGE", kPackageHelp}},
       Filters() + Paging(),
       {"symdb show mkl==2024.0.0"},
       RunQuestion},
      {"symbols",
       "List a package's exports or imports",
       "Each line has the type, the binding, for an import when it is bound, and the name.",
       {{"PACKAGE", kPackageHelp}},
       Options{{"imports", "", "List imports instead of exports"},
               {"demangle", "", "Print C++ names demangled", 'C'}} +
           Filters() + Paging(),
       {"symdb symbols torch==2.3.1 --limit 0", "symdb symbols torchtext --imports -C"},
       RunQuestion},
      {"stats",
       "Count what the index holds",
       "Also gives its place, size and format.",
       {},
       {},
       {"symdb stats"},
       RunQuestion},
      {"remove",
       "Take artifacts out of the index",
       "Removes what `symdb list` shows for the same arguments, all at once. If one PACKAGE is "
       "not\nindexed, nothing is removed.",
       {{"PACKAGE", kPackageHelp, 1, -1}},
       Options{{"dry-run", "", "Only say what would be removed", 'n'}} + ArtifactOptions(),
       {"symdb remove torch==1.0.0", "symdb remove numpy --arch aarch64 --dry-run"},
       RunRemove},
      {"verify",
       "Check the index for damage",
       "Checks every block's checksum, and rebuilds every symbol table to compare it with its "
       "hash.",
       {},
       {},
       {"symdb verify"},
       RunVerify},
  };
}

std::vector<Command> OtherCommands() {
  return {
      {"serve",
       "Answer over HTTP, with a web page",
       "Read-only. Follows the index as it is written. /api/v1/openapi.json describes the routes.",
       {},
       {{"port", "N", "The port (default 8080; 0 for a free one)"},
        {"bind", "ADDRESS", "The IP address to listen on (default 127.0.0.1)"},
        {"time-limit-ms", "MS", "For one question (default 2000)"}},
       {"symdb serve --port 8080"},
       RunServe},
      {"completion",
       "Print a shell's completion script",
       "`cmake --install` installs these too.",
       {{"SHELL", "bash, zsh or fish", 1, 1, "bash zsh fish"}},
       {},
       {"source <(symdb completion bash)"},
       RunCompletion},
      {"man", "Print the man page", "In roff.", {}, {}, {"symdb man | man -l -"}, RunManPage},
  };
}

}  // namespace

std::span<const Command> Commands() {
  static const std::vector<Command> kCommands = DiagnosisCommands() + LookupCommands() +
                                                IndexCommands() + InventoryCommands() +
                                                OtherCommands();
  return kCommands;
}

std::span<const Option> GlobalOptions() {
  static constexpr Option kOptions[] = {
      {"db", "DIR", "The index (default: $SYMDB_DB, else ~/.local/share/symdb)"},
      {"json", "", "Print JSON"}};
  return kOptions;
}

std::vector<Option> AllOptions(const Command& command) {
  return command.options + Options(GlobalOptions().begin(), GlobalOptions().end());
}

std::string HelpOf(const Option& option) {
  return Cat(option.help, option.choices.empty() ? "" : ": ",
             ReplaceAll(option.choices, " ", ", "));
}

}  // namespace symdb::cli
