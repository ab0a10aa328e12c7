// The only file that includes CLI11.
#include "cli/parser.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "api/options.h"
#include "cli/output.h"
#include "core/os/conventions.h"

namespace symdb::cli {
namespace {

using Bindings = std::vector<std::pair<std::string_view, const CLI::Option*>>;

void AddOptions(CLI::App& app, std::span<const Option> options, Bindings& bindings) {
  for (const Option& option : options) {
    const std::string names =
        Cat(option.letter != 0 ? Cat('-', option.letter, ',') : "", "--", option.name);
    const std::string help = HelpOf(option);
    CLI::Option* added = option.takes == Takes::kNothing
                             ? app.add_flag(names, help)->disable_flag_override()
                             : app.add_option(names, help)->type_name(std::string(option.value));
    bindings.emplace_back(option.name, added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll));
  }
}

std::string Footer(const Command& command) {
  std::string footer = "Examples:\n";
  for (const std::string_view example : command.examples) Append(footer, "  ", example, '\n');
  return Cat(footer, '\n', kExitStatusHelp);
}

void Define(CLI::App& app, const Command& command, Bindings& bindings) {
  app.description(Cat(command.summary, ".\n\n", command.description, '\n'));
  app.footer(Footer(command));
  for (const Operand& operand : command.operands) {
    CLI::Option* added =
        app.add_option(std::string(operand.name))->description(std::string(operand.help));
    // After another operand, the words after -- are here only for the help.
    const bool repeats = operand.repeats() &&
                         (operand.count != Operand::Count::kRest || command.operands.size() == 1);
    added->type_name("")->expected(1, repeats ? -1 : 1);
    added->required(operand.required() && operand.count != Operand::Count::kRest);
    if (repeats) added->allow_extra_args();
    bindings.emplace_back(operand.name, added);
  }
  AddOptions(app, AllOptions(command), bindings);
}

// The first word that is neither an option nor the value of one that all commands take.
char** FindCommandWord(char** begin, char** end) {
  while (begin < end && **begin == '-') {
    const std::string_view word = *begin;
    begin += word == "--db" || word == "--public-key" ? 2 : 1;
  }
  return std::min(begin, end);
}

constexpr std::string_view kFirstScreen =
    "symdb finds out why a Python import fails, and cures it.\n\n"
    "  symdb fix pandas    import it, find the packages with which it works, and ask to install "
    "them\n"
    "  symdb doctor        look for what will fail in this environment, and run nothing\n"
    "  symdb explain       paste an error, also one from another machine\n\n"
    "`symdb --help` lists all commands.\n";

std::string Overview(std::span<const Command> commands) {
  std::string out = Cat("symdb: ", kTagline,
                        ".\n\nUsage: symdb [--db INDEX] [--json] COMMAND ...\n\nCommands:\n");
  for (const Command& command : commands) {
    Append(out, "  ", command.name, std::string(14 - command.name.size(), ' '), command.summary,
           '\n');
  }
  return Cat(out,
             "\nThe index is --db or $SYMDB_DB: a folder, an address or @builtin. Otherwise it is "
             "your own,\n",
             kIsWindows ? "%LOCALAPPDATA%\\symdb" : "$XDG_DATA_HOME/symdb (~/.local/share/symdb)",
             ", together with the built-in "
             "one and any that your\nsettings name.\n",
             "`symdb COMMAND --help` has each command's options and examples; `symdb --version` "
             "the version.\n",
             kExitStatusHelp, '\n');
}

}  // namespace

std::vector<Option> AllOptions(const Command& command) {
  return command.options + Options(GlobalOptions().begin(), GlobalOptions().end());
}

std::string HelpOf(const Option& option) {
  return Cat(option.help, option.choices.empty() ? "" : ": ", Join(option.choices, ", "));
}

std::vector<Command> ForTerminal(std::vector<Command> commands) {
  const auto elsewhere = [](const auto& part) { return (part.offered & kTerminal) == 0; };
  for (Command& command : commands) {
    std::erase_if(command.operands, elsewhere);
    std::erase_if(command.options, elsewhere);
  }
  return commands;
}

std::string_view CommandWord(std::span<char*> words) {
  char** const end = words.data() + words.size();
  char** const word = FindCommandWord(words.data() + 1, end);
  return word != end ? *word : "";
}

// Only the command that is used gets a parser, since building them all shows in a lookup's time.
StatusOr<CommandLine> ParseCommandLine(std::span<char*> words, std::span<const Command> commands) {
  char** const argv = words.data();
  char** const end = argv + words.size();
  char** word = FindCommandWord(argv + 1, end);
  std::vector<std::string> arguments(argv + 1, word);
  if (word != end && std::string_view(*word) == "help") {
    arguments.emplace_back("--help");
    ++word;
  }
  const auto given = [&arguments](std::string_view flag) {
    return std::ranges::count(arguments, flag) > 0;
  };
  if (given("--version") || (word == end && (given("--help") || given("-h")))) {
    Print(given("--version") ? Cat("symdb ", SYMDB_VERSION, '\n') : Overview(commands));
    return CommandLine();
  }
  if (word == end) {
    if (!given("--json")) PrintError(std::string(kFirstScreen));
    return Invalid("no command was given");
  }
  const auto command = std::ranges::find(commands, std::string_view(*word), &Command::name);
  if (command == commands.end())
    return Invalid("'", *word, "' is not a command; `symdb --help` lists them");

  // CLI11 would split a word such as "[a,b]", so it does not see another program's words.
  const bool takes_rest =
      !command->operands.empty() && command->operands.back().count == Operand::Count::kRest;
  const bool needs_rest = takes_rest && command->operands.size() == 1;
  char** const own_end = takes_rest ? std::find(word, end, std::string_view("--")) : end;
  arguments.insert(arguments.end(), word + 1, own_end);
  const auto lacks_rest = [&] {
    const auto has_rest = [](std::string_view example) { return Contains(example, " -- "); };
    return Invalid("give the command after --, as in `",
                   *std::ranges::find_if(command->examples, has_rest), '`');
  };
  std::ranges::reverse(arguments);  // As CLI11 wants them.
  CLI::App app("", Cat("symdb ", command->name));
  Bindings bindings;
  Define(app, *command, bindings);
  try {
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    Print(app.help());
    return CommandLine();
  } catch (const CLI::ParseError& error) {
    if (needs_rest && own_end == end) return lacks_rest();
    return Invalid(error.what(), "; see `symdb ", command->name, " --help`");
  }
  CommandLine line{&*command};
  for (const auto& [name, option] : bindings) {
    for (const std::string& value : option->results())
      line.arguments.values[Lower(name)].push_back(value);
  }
  if (needs_rest || own_end != end) {
    std::vector<std::string>& rest = line.arguments.values[Lower(command->operands.back().name)];
    if (!rest.empty() || end - own_end < 2) return lacks_rest();
    rest.assign(own_end + 1, end);
  }
  // A later --db overrides that of a shell alias.
  if (line.arguments.Has("db")) line.arguments.values["db"] = {line.arguments.Value("db")};
  return line;
}

}  // namespace symdb::cli
