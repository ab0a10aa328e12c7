#include "cli/command.h"
#include "cli/handlers.h"

namespace symdb::cli {
namespace {

using Options = std::vector<Option>;

Options operator+(Options left, const Options& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

constexpr std::string_view kPackageHelp =
    "A name, name==version, or an artifact's file name or SHA-256";
constexpr std::string_view kSymbolHelp =
    "name, name@VERSION (that version) or name@@VERSION (as the default)";

std::vector<Command> DefineCommands() {
  const Options package = {{.name = "package",
                            .value = "PACKAGE",
                            .help = "Only this package; may be repeated",
                            .repeats = true}};
  const Options artifact = {
      {.name = "ecosystem",
       .value = "NAME",
       .help = "Only this ecosystem",
       .choices = "wheel conda"},
      {.name = "os", .value = "OS", .help = "Only this system", .choices = "linux macos windows"},
      {.name = "arch",
       .value = "ARCH",
       .help = "Only this architecture",
       .choices = "x86_64 aarch64"},
      {.name = "python", .value = "X.Y", .help = "Only artifacts that install for this Python"}};
  const Options filters = artifact + Options{{.name = "kind",
                                              .value = "KIND",
                                              .help = "Only this kind of binary",
                                              .choices = "shared executable static"}};
  const Options paging = {{"limit", "N", "At most N rows (default 100; 0 for all)"},
                          {"after", "CURSOR", "Go on where a cut list ended"}};
  return {
      {"index",
       "Add wheels and conda packages to the index",
       "Reads .whl, .conda and .tar.bz2 files without unpacking them to disk or running them. "
       "Packages\n"
       "that the index has are skipped, so an interrupted run can simply be repeated.",
       {{"PATH", "A package, or a folder to search recursively", 1, -1}},
       {{"jobs", "N", "Read on N threads (default: every core)", 'j'},
        {"quiet", "", "Show no progress", 'q'}},
       {"symdb index ./wheels", "symdb index -j 4 --db /srv/symdb /srv/mirror"},
       RunIndex},
      {"who-exports",
       "Which package versions export a symbol",
       "Also lists the indexed versions of the same packages that do not.",
       {{"SYMBOL", kSymbolHelp, 1, -1}},
       package + filters + paging,
       {"symdb who-exports _ZN5torch3jit17parseSchemaOrNameERKSs",
        "symdb who-exports EVP_MD_fetch@OPENSSL_3.0.0 --arch aarch64"},
       RunWhoExports},
      {"who-imports",
       "Which package versions need a symbol",
       "Data that an executable takes by copy relocation counts as an import.",
       {{"SYMBOL", kSymbolHelp, 1, -1}},
       package + filters + paging,
       {"symdb who-imports iJIT_NotifyEvent",
        "symdb who-imports memcpy@GLIBC_2.14 --package numpy"},
       RunWhoImports},
      {"symbols",
       "List a package's exports or imports",
       "Each line has the type, the binding, for an import when it is bound, and the name.",
       {{"PACKAGE", kPackageHelp}},
       Options{{"imports", "", "List imports instead of exports"},
               {"demangle", "", "Print C++ names demangled", 'C'}} +
           filters + paging,
       {"symdb symbols torch==2.3.1 --limit 0", "symdb symbols torchtext --imports -C"},
       RunSymbols},
      {"show",
       "Describe a package's artifacts and binaries",
       "Gives dependencies and symlinks, and each binary's SONAME, needed libraries, search "
       "paths,\nversions and flags.",
       {{"PACKAGE", kPackageHelp}},
       filters + paging,
       {"symdb show mkl==2024.0.0"},
       RunShow},
      {"list",
       "List the indexed artifacts",
       "By ecosystem, package and version.",
       {{"PACKAGE", kPackageHelp, 0, -1}},
       package + filters + paging,
       {"symdb list", "symdb list torch --arch aarch64"},
       RunList},
      {"stats",
       "Count what the index holds",
       "Also gives its place, size and format.",
       {},
       {},
       {"symdb stats"},
       RunStats},
      {"remove",
       "Take artifacts out of the index",
       "Removes what `symdb list` shows for the same arguments, all at once. If one PACKAGE is "
       "not\nindexed, nothing is removed.",
       {{"PACKAGE", kPackageHelp, 1, -1}},
       Options{{"dry-run", "", "Only say what would be removed", 'n'}} + artifact,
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

}  // namespace

std::span<const Command> Commands() {
  static const std::vector<Command> kCommands = DefineCommands();
  return kCommands;
}

std::span<const Option> GlobalOptions() {
  static constexpr Option kOptions[] = {
      {"db", "DIR", "The index (default: $SYMDB_DB, else ~/.local/share/symdb)"},
      {"json", "", "Print JSON"}};
  return kOptions;
}

}  // namespace symdb::cli
