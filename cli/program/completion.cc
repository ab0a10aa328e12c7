// Shell completion scripts, made from the table of commands.
#include <algorithm>

#include "cli/program/commands.h"
#include "core/base/escape.h"

namespace symdb::cli {
namespace {

bool TakesPaths(const Command& command) {
  return std::ranges::count(command.operands, Takes::kPath, &Operand::takes) > 0;
}

std::string OperandChoices(const Command& command) {
  return command.operands.empty() ? "" : Join(command.operands[0].choices, " ");
}

std::string Bash() {
  std::string names;
  std::string cases;
  for (const Command& command : TerminalCommands()) {
    Append(names, command.name, ' ');
    std::string flags = "--help";
    for (const Option& option : AllOptions(command)) {
      Append(flags, " --", option.name);
      if (option.takes == Takes::kNothing) continue;
      Append(cases, "    ", command.name, ":--", option.name, ":*) ",
             option.takes == Takes::kPath ? "paths=1"
                                          : Cat("words='", Join(option.choices, " "), '\''),
             " ;;\n");
    }
    Append(cases, "    ", command.name, ":*:-*) words='", flags, "' ;;\n");
    Append(cases, "    ", command.name, ":*) ",
           TakesPaths(command) ? "paths=1" : Cat("words='", OperandChoices(command), '\''),
           " ;;\n");
  }
  return Cat(R"(_symdb() {
  local current=${COMP_WORDS[COMP_CWORD]} command='' words='' paths='' i
  for ((i = 1; i < COMP_CWORD; i++)); do
    case ${COMP_WORDS[i]} in
      --db) ((i++)) ;;
      -*) ;;
      *) command=${COMP_WORDS[i]}; break ;;
    esac
  done
  case $command:${COMP_WORDS[COMP_CWORD - 1]}:$current in
    :--db:*) paths=1 ;;
    :*:-*) words='--db --json --help --version' ;;
    :*) words=')",
             names, "' ;;\n", cases, R"(  esac
  if [[ $paths ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -f -- "$current")
  else
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  fi
}
complete -F _symdb symdb
)");
}

std::string ZshOption(const Option& option) {
  std::string spec = Cat(option.repeats ? "*--" : "--", option.name, '[',
                         ReplaceAll(option.help, ":", "\\:"), ']');
  if (option.takes != Takes::kNothing)
    Append(spec, ':', option.value, ':',
           option.takes == Takes::kPath ? "_files" : Cat('(', Join(option.choices, " "), ')'));
  return ShellWord(spec);
}

std::string Zsh() {
  std::string out = "#compdef symdb\n\n_symdb() {\n  local state line\n  local -a commands=(\n";
  for (const Command& command : TerminalCommands())
    Append(out, "    ", ShellWord(Cat(command.name, ':', command.summary)), '\n');
  out += "  )\n  _arguments -C";
  for (const Option& option : GlobalOptions()) Append(out, ' ', ZshOption(option));
  out +=
      " '1:command:->command' '*::argument:->argument'\n  case $state:$line[1] in\n    command:*) "
      "_describe command commands ;;\n";
  for (const Command& command : TerminalCommands()) {
    Append(out, "    argument:", command.name, ") _arguments");
    for (const Option& option : AllOptions(command)) Append(out, ' ', ZshOption(option));
    Append(out,
           " '*:operand:", TakesPaths(command) ? "_files" : Cat('(', OperandChoices(command), ')'),
           "' ;;\n");
  }
  return out +
         "  esac\n}\n\nif [[ $funcstack[1] == _symdb ]]; then _symdb \"$@\"; else compdef _symdb "
         "symdb; fi\n";
}

std::string Fish() {
  std::string out = "complete -c symdb -f\n";
  for (const Command& command : TerminalCommands()) {
    Append(out, "complete -c symdb -n __fish_use_subcommand -a ", command.name, " -d ",
           ShellWord(command.summary), '\n');
    const std::string within =
        Cat("complete -c symdb -n '__fish_seen_subcommand_from ", command.name, "' ");
    Append(out, within, TakesPaths(command) ? "-F" : "-a " + ShellWord(OperandChoices(command)),
           '\n');
    for (const Option& option : AllOptions(command)) {
      Append(out, within, "-l ", option.name, option.letter != 0 ? Cat(" -s ", option.letter) : "",
             " -d ", ShellWord(option.help));
      if (option.takes != Takes::kNothing)
        out += option.takes == Takes::kPath ? " -r -F"
                                            : " -x -a " + ShellWord(Join(option.choices, " "));
      out += '\n';
    }
  }
  return out;
}

}  // namespace

StatusOr<Reply> RunCompletion(Call& call) {
  const std::string shell = call.arguments.Value("shell");
  if (shell == "bash") return Reply::Verbatim(Bash());
  if (shell == "zsh") return Reply::Verbatim(Zsh());
  if (shell == "fish") return Reply::Verbatim(Fish());
  return Invalid("the shell is one of bash, zsh and fish, not '", shell, "'");
}

}  // namespace symdb::cli
