// The commands that say what fails to load, and why.
#include <algorithm>
#include "api/commands/handlers.h"
#include "api/commands/table.h"
#include "api/options.h"

namespace symdb {
namespace {

using enum Operand::Count;

Option RootOption() {
  return Only(
      kTerminal | kLibrary,
      PathOption("root", "DIR",
                 "Take DIR for the root of the file system, as of an image or another machine"));
}

Option ImageOption() {
  return Only(kTerminal | kLibrary,
              PathOption("image", "FILE", "The same for a saved Docker or OCI image"));
}

// Where the packages of a lock file or of a pick are to run.
Options TargetOptions() {
  return {TextOption("python", "X.Y",
                     "For this Python (default: that of the image, the file or its project)"),
          OsOption("For this system (default: this machine's)"),
          ArchOption("For this architecture (default: this machine's, or that system's usual one)"),
          TextOption("glibc", "2.N", "For this glibc (default: this machine's)"),
          TextOption("macos", "N", "For this release of macOS (default: the newest)"),
          Only(kTerminal | kLibrary,
               PathOption("root", "DIR",
                          "For the system whose files are in DIR, and with just its libraries")),
          ImageOption()};
}

Options DiagnosisOptions() {
  return Options{Only(
             kTerminal,
             Flag("verbose",
                  "Cut no list short; for doctor, show each library and the rule that found it",
                  'v'))} +
         FetchingOptions("Index other builds of the packages in question, in search of a fix");
}

Command FixCommand() {
  return {
      .name = "fix",
      .summary = "Import for real, try cures in a copy, and apply the one that works",
      .description =
          "Runs the import in a child process. If it fails, tries other packages in a copy of "
          "the\nenvironment, with your own installer. Asks before it tries, and before it changes "
          "anything.",
      .operands = {{.name = "MODULE",
                    .help = "As in `import a.b` (default: the project's requirements, and what "
                            "doctor suspects)",
                    .count = kAny},
                   {.name = "COMMAND",
                    .help =
                        "After --: the test, in place of an import. It runs again for each trial",
                    .count = kRest,
                    .takes = Takes::kPath}},
      .options = {PathOption("env", "ENV", "Which environment: as for doctor"),
                  Flag("yes", "Do not ask", 'y'),
                  Flag("dry-run", "Find the cure, and only show it"),
                  Flag("undo", "Put back what the last fix changed"),
                  NumberOption("max-trials", "N", "Stop after so many trials (default 40)"),
                  NumberOption(
                      "max-download", "MB",
                      "Stop once the trials have installed so much, unpacked (default 10000)"),
                  NumberOption("time-limit", "SECONDS",
                               "An import that takes longer has failed (default 120)")},
      .examples = {"symdb fix pandas", "symdb fix --yes -- python train.py --help",
                   "symdb fix --undo"},
      .run = RunFix};
}

Command DoctorCommand() {
  return {
      .name = "doctor",
      .summary = "Find what will fail to load in an environment, why, and the fix",
      .description =
          "Loads every extension module in a model of its system's loader. Runs nothing from the "
          "environment,\nand changes nothing. An index adds versions to install.",
      .operands =
          {{.name = "ENV",
            .help = "A prefix, a project, an interpreter, a conda environment's name or a report "
                    "(default: the active one, or the project's)",
            .count = kOptional,
            .takes = Takes::kPath,
            .offered = kTerminal | kLibrary},
           {.name = "SAVED-REPORT",
            .help = "What doctor --report saved",
            .offered = kHttp,
            .may_be_body = true,
            .is_file = true}},
      .options =
          Options{
              Repeating(TextOption(
                  "import", "MODULE",
                  "Check only what importing it loads, optional or not; may be repeated")),
              Only(kTerminal | kLibrary,
                   Repeating(
                       PathOption("load", "FILE",
                                  "Check only this library, after the packages that it needs"))),
              Only(kTerminal, PathOption("report", "FILE",
                                         "Save the environment's link facts, for a bug report")),
              RootOption(), ImageOption()} +
          DiagnosisOptions(),
      .examples = {"symdb doctor", "symdb doctor --fetch", "symdb doctor --import torchvision",
                   "symdb doctor .venv --load build/ext.so", "symdb doctor --report report.gz"},
      .offered = kTerminal | kLibrary | kHttp,
      .run = RunDoctor,
      .agent_tool = "doctor"};
}

Command ExplainCommand() {
  return {
      .name = "explain",
      .summary = "Find the cause of a pasted error",
      .description =
          "Takes a traceback, a build log or a whole post. If its environment is on this machine, "
          "proves\nthe cause there; otherwise ranks causes from the text and the index.",
      .operands =
          {{.name = "FILE",
            .help = "A file with the text, or the error itself in quotes (default: standard input)",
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
      .agent_tool = "explain"};
}

Command TracedCommand() {
  return {
      .name = "run",
      .summary = "Run a command, and find the cause of what fails to load in it (on Linux)",
      .description =
          "For what no file shows: errors that a package swallows, crashes, and libraries that are "
          "opened\nby a computed name. Only this and fix run a package's code. With --json, the "
          "command's\noutput goes to standard error.",
      .operands = {{.name = "COMMAND",
                    .help = "After --, with its arguments",
                    .count = kRest,
                    .takes = Takes::kPath}},
      .options = DiagnosisOptions(),
      .examples = {"symdb run -- python -c 'import torchvision'", "symdb run --fetch -- pytest"},
      .run = RunTraced};
}

Command CheckCommand() {
  static constexpr std::string_view kFormats[] = {"markdown", "github", "sarif"};
  return {
      .name = "check",
      .summary =
          "Find out if a lock file's packages will import, or what a package cannot load with",
      .description =
          "Of a lock file: builds its environment from the index, and says what doctor would. "
          "Takes uv.lock,\n"
          "pylock.toml, poetry.lock, pdm.lock, Pipfile.lock, pixi.lock, conda-lock.yml, pinned "
          "requirements,\n"
          "explicit conda lists and what `pip list` prints.\n"
          "Of a package: finds the builds of its dependencies that it cannot load with, imports "
          "that nobody\n"
          "supplies, needs above its platform tag, and other flaws.",
      .operands = {{.name = "PACKAGE-FILE",
                    .help =
                        "A lock file, a wheel, conda package or library, or a folder of packages",
                    .count = kOneOrMore,
                    .takes = Takes::kPath,
                    .offered = kTerminal | kLibrary},
                   {.name = "TEXT",
                    .help = "A lock file's text",
                    .offered = kHttp,
                    .may_be_body = true,
                    .is_file = true}},
      .options =
          TargetOptions() +
          Options{
              Only(kTerminal | kLibrary,
                   Flag("strict",
                        "Exit with 1, and not 2, if a locked or linked package cannot be checked")),
              Flag("allow-unchecked", "Pass even if a locked or linked package cannot be checked"),
              Only(kTerminal | kLibrary,
                   PathOption("baseline", "FILE", "Accept the findings that this file lists")),
              Only(kTerminal | kLibrary,
                   Flag("update-baseline", "Write all findings to the baseline")),
              Option{.name = "format",
                     .takes = Takes::kText,
                     .value = "FORMAT",
                     .help = "Print this in place of text",
                     .choices = kFormats,
                     .offered = kTerminal}} +
          DiagnosisOptions(),
      .examples = {"symdb check uv.lock --fetch",
                   "symdb check requirements.txt --python 3.12 --glibc 2.28",
                   "symdb check uv.lock --image base.tar",
                   "symdb check dist/ext-1.0-cp311-cp311-manylinux_2_28_x86_64.whl --baseline "
                   "accepted.txt"},
      .offered = kTerminal | kLibrary | kHttp,
      .run = RunCheck,
      .agent_tool = "check"};
}

Command PickCommand() {
  constexpr FrontEnds kOwnMachine = kTerminal | kLibrary;
  static constexpr auto kEcosystems = Spellings(Ecosystem{});
  return {
      .name = "pick",
      .summary = "Choose the newest versions that load together",
      .description =
          "Prints them as pins, and says why each newer release was passed over. Asks your own uv, "
          "pip or\nmicromamba for a solution, judges it by its binaries, and asks again until one "
          "loads. Without\na resolver it chooses among the indexed builds. Runs no package's code.",
      .operands = {{.name = "REQUIREMENT",
                    .help = "A package, perhaps with a range: torch, 'torch>=2.4'",
                    .count = kAny}},
      .options =
          Options{
              Only(kOwnMachine,
                   PathOption("file", "FILE",
                              "Also those of a requirements file, an environment.yml or a project",
                              'r')),
              Only(kOwnMachine, PathOption("env", "ENV",
                                           "For this environment, as for doctor: what it has "
                                           "stays, unless it is named")),
              Option{.name = "ecosystem",
                     .takes = Takes::kText,
                     .value = "NAME",
                     .help = "Wheels or conda packages (default: those of the file or the "
                             "environment, else wheels)",
                     .choices = kEcosystems}} +
          TargetOptions() +
          Options{Only(kOwnMachine, Flag("no-resolver",
                                         "Choose among the indexed builds, and ask no installer")),
                  Flag("allow-unchecked",
                       "Take releases that are not indexed, and pass all the same")} +
          FetchingOptions("Index the candidates that are not indexed yet"),
      .examples = {"symdb pick torch xformers torchcodec", "symdb pick xformers --env .venv",
                   "symdb pick -r requirements.txt --image base.tar --fetch"},
      .offered = kEveryFrontEnd,
      .run = RunPick,
      .agent_tool = "pick"};
}

}  // namespace

std::vector<Command> DiagnosisCommands() {
  return {FixCommand(),    DoctorCommand(), ExplainCommand(),
          TracedCommand(), CheckCommand(),  PickCommand()};
}

}  // namespace symdb
