// The commands that say what fails to load, and why.
#include <algorithm>
#include <filesystem>
#include "api/full_handlers.h"
#include "api/options.h"
#include "query/compat.h"

namespace symdb {
namespace {

using enum Operand::Count;

Option RootOption() {
  return Only(
      kTerminal | kLibrary,
      PathOption("root", "DIR",
                 "Take DIR for the root of the file system, as of an image or another machine"));
}

// None is for a server, which must not download what its visitors ask for.
Options DiagnosisOptions() {
  Options options =
      Options{
          Only(kTerminal,
               Flag("verbose",
                    "Cut no list short; for doctor, show each library and the rule that found it",
                    'v')),
          Flag("fetch", "Index other builds of the packages in question, in search of a fix"),
          NumberOption("max-download", "MB",
                       "With --fetch, ask before downloading more than this (default 1000)")} +
      ReadingOptions() + SourceOptions();
  for (Option& option : options) option.offered &= kTerminal | kLibrary;
  return options;
}

Command DoctorCommand() {
  return {
      .name = "doctor",
      .summary = "Find what will fail to load in an environment, why, and the fix",
      .description =
          "Loads every extension module in a model of the Linux loader. Runs nothing from the "
          "environment,\nand changes nothing. An index adds versions to install.",
      .operands =
          {{.name = "ENV",
            .help = "A prefix, a project, an interpreter, a conda environment's name or a report "
                    "(default: the active one, or the project's)",
            .count = kOptional,
            .takes = Takes::kPath}},
      .options =
          Options{
              Repeating(TextOption(
                  "import", "MODULE",
                  "Check only what importing it loads, optional or not; may be repeated")),
              Repeating(PathOption("load", "FILE",
                                   "Check only this library, after the packages that it needs")),
              Only(kTerminal, PathOption("report", "FILE",
                                         "Save the environment's link facts, for a bug report")),
              RootOption()} +
          DiagnosisOptions(),
      .examples = {"symdb doctor", "symdb doctor --fetch", "symdb doctor --import torchvision",
                   "symdb doctor .venv --load build/ext.so", "symdb doctor --report report.gz"},
      .offered = kTerminal | kLibrary,
      .run = RunDoctor,
      .examines_loader_variables = true};
}

Command ExplainCommand() {
  return {
      .name = "explain",
      .summary = "Find the cause of a pasted error",
      .description =
          "Takes a traceback, a build log or a whole post. If its environment is on this machine, "
          "proves\nthe cause there; otherwise ranks causes from the text and the index.",
      .operands = {{.name = "FILE",
                    .help = "The text (default: standard input)",
                    .count = kOptional,
                    .takes = Takes::kPath,
                    .offered = kTerminal},
                   {.name = "TEXT",
                    .help = "The text",
                    .count = kOptional,
                    .offered = kLibrary | kHttp,
                    .may_be_body = true}},
      .options = Options{Only(kTerminal | kLibrary,
                              PathOption("env", "ENV", "Where it happened: as for doctor")),
                         RootOption()} +
                 DiagnosisOptions(),
      .examples = {"python -c 'import torch' 2>&1 | symdb explain",
                   "symdb explain post.txt --env report.gz"},
      .offered = kTerminal | kLibrary | kHttp,
      .run = RunExplain,
      .examines_loader_variables = true};
}

Command TracedCommand() {
  return {
      .name = "run",
      .summary = "Run a command, and find the cause of what fails to load in it",
      .description =
          "For what no file shows: errors that a package swallows, crashes, and libraries that are "
          "opened\nby a computed name. This is the only command that runs anything. With --json, "
          "the "
          "command's\noutput goes to standard error.",
      .operands = {{.name = "COMMAND",
                    .help = "After --, with its arguments",
                    .count = kRest,
                    .takes = Takes::kPath}},
      .options = DiagnosisOptions(),
      .examples = {"symdb run -- python -c 'import torchvision'", "symdb run --fetch -- pytest"},
      .run = RunTraced,
      .examines_loader_variables = true};
}

Command CheckCommand() {
  return {
      .name = "check",
      .summary =
          "Find out if a lock file's packages will import, or what a package cannot load with",
      .description =
          "Of a lock file: builds its environment from the index, and says what doctor would. "
          "Takes uv.lock,\n"
          "pylock.toml, poetry.lock, pdm.lock, pixi.lock, pinned requirements and explicit conda "
          "lists.\n"
          "Of a package: finds the builds of its dependencies that it cannot load with, imports "
          "that nobody\n"
          "supplies, needs above its platform tag, and other flaws.",
      .operands = {{.name = "PACKAGE-FILE",
                    .help = "A lock file, or a Linux wheel, conda package or library",
                    .takes = Takes::kPath}},
      .options =
          Options{
              TextOption(
                  "python", "X.Y",
                  "Check for this Python (default: the one that the file or its project is for)"),
              ArchOption("For a lock file: check for this architecture (default: this machine's)"),
              TextOption("glibc", "2.N",
                         "For a lock file: check for this glibc (default: this machine's)"),
              Flag("strict", "Fail if a package cannot be checked, since it is not indexed"),
              PathOption("baseline", "FILE", "Accept the findings that this file lists"),
              Flag("update-baseline", "Write all findings to the baseline")} +
          DiagnosisOptions(),
      .examples = {"symdb check uv.lock --fetch",
                   "symdb check requirements.txt --python 3.12 --glibc 2.28",
                   "symdb check dist/ext-1.0-cp311-cp311-manylinux_2_28_x86_64.whl --baseline "
                   "accepted.txt"},
      .offered = kTerminal | kLibrary,
      .run = RunCheck};
}

bool ConsumerIsFile(const Arguments& arguments) {
  const std::string consumer = arguments.Value("consumer");
  std::error_code ignored;
  return Contains(consumer, "/") ||
         (Contains(consumer, ".") && std::filesystem::is_regular_file(consumer, ignored));
}

StatusOr<Reply> AskCompat(Call& call) {
  constexpr uint64_t kExplainedForPeople = 5;
  constexpr uint64_t kMostCellsOverHttp = 140'000;  // More would not fit in a reply.
  const Arguments& given = call.arguments;
  const bool terminal = call.front_end == kTerminal;
  CompatQuestion question{.filter = call.filter, .explained = call.page.limit};
  if (terminal && !given.Has("limit") && !given.Flag("json"))
    question.explained = kExplainedForPeople;
  if (call.front_end == kHttp) question.most_cells = kMostCellsOverHttp;
  Artifact file;
  if (terminal && ConsumerIsFile(given)) {
    ASSIGN_OR_RETURN(file, ReadOperandFile(given.Value("consumer")));
    question.file = &file;
  } else {
    ASSIGN_OR_RETURN(question.consumer, PackageSpec::Parse(given.Value("consumer")));
  }
  ASSIGN_OR_RETURN(question.provider, PackageSpec::Parse(given.Value("provider")));
  ASSIGN_OR_RETURN(Catalog* const catalog, call.OpenIndex());
  ASSIGN_OR_RETURN(CompatResult result, Compat(*catalog, question));
  const bool loads =
      std::ranges::count(result.cells, CompatCell::State::kLoads, &CompatCell::state) > 0;
  if (given.Flag("markdown")) return Reply(loads, std::move(result), ToMarkdown);
  return Reply(loads, std::move(result));
}

Command CompatCommand() {
  return {.name = "compat",
          .summary = "Show which builds of a provider each build of a package can load with",
          .description =
              "A cell fails if the provider's build lacks a symbol, version or library that is "
              "needed of "
              "it.",
          .operands = {{.name = "CONSUMER",
                        .help = "An indexed package, or the path of a package or library file",
                        .takes = Takes::kPath},
                       {"PROVIDER", kPackageHelp}},
          .options = ArtifactFilters() +
                     Options{Only(kTerminal, Flag("markdown", "Print Markdown")),
                             NumberOption("limit", "N",
                                          "Describe the N symbols that are missed most (default 5, "
                                          "with --json 100; 0 for all)")},
          .examples = {"symdb compat pytorch_scatter libtorch", "symdb compat ./ext.so torch"},
          .offered = kQuestion,
          .run = AskCompat,
          .needs_full_program = ConsumerIsFile};
}

}  // namespace

std::vector<Command> DiagnosisCommands() {
  return {DoctorCommand(), ExplainCommand(), TracedCommand(), CheckCommand(), CompatCommand()};
}

}  // namespace symdb
