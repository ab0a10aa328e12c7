// The man page, made from the table of commands.
#include "cli/program/commands.h"

namespace symdb::cli {
namespace {

// One line of text that roff will not take for a request.
std::string Roff(std::string_view text) {
  std::string out = ReplaceAll(ReplaceAll(text, "\\", "\\e"), "-", "\\-");
  out = ReplaceAll(ReplaceAll(ReplaceAll(out, "\n", " "), "'", "\\(aq"), "`", "\\(ga");
  return Cat(out.starts_with('.') ? "\\&" : "", out, '\n');
}

std::string OptionItems(std::span<const Option> options) {
  std::string out;
  for (const Option& option : options) {
    Append(out, ".TP\n.B ",
           Roff(Trim(Cat(option.letter != 0 ? Cat('-', option.letter, ", ") : "", "--", option.name,
                         ' ', option.value))),
           Roff(HelpOf(option)));
  }
  return out;
}

}  // namespace

StatusOr<Reply> RunManPage(Call& /*call*/) {
  std::string out = Cat(".TH SYMDB 1 \"\" symdb\n.nh\n.ad l\n.SH NAME\nsymdb \\- ", Roff(kTagline),
                        ".SH SYNOPSIS\n.B symdb\n", Roff("[--db DIR] [--json] COMMAND ..."),
                        ".SH OPTIONS\n", OptionItems(GlobalOptions()), ".SH COMMANDS\n");
  for (const Command& command : TerminalCommands()) {
    std::string usage = Cat("symdb ", command.name);
    std::string operands;
    for (const Operand& operand : command.operands) {
      const std::string word = Cat(operand.name, operand.repeats() ? "..." : "");
      Append(usage, ' ', operand.required() ? word : Cat('[', word, ']'));
      Append(operands, ".TP\n.I ", Roff(operand.name), Roff(operand.help));
    }
    Append(out, ".SS ", Roff(usage), Roff(Cat(command.summary, ". ", command.description)),
           operands, OptionItems(command.options), ".PP\n.EX\n");
    for (const std::string_view example : command.examples) out += Roff(example);
    out += ".EE\n";
  }
  return Reply::Verbatim(Cat(out, ".SH EXIT STATUS\n", Roff(kExitStatusHelp)));
}

}  // namespace symdb::cli
