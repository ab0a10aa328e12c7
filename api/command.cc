#include "api/command.h"

#include <algorithm>

#include "api/options.h"
#include "core/os/paths.h"

namespace symdb {
namespace {

Status CheckOperand(const Command& command, const Operand& operand, const Arguments& arguments) {
  const std::string name = Lower(operand.name);
  if (operand.count == Operand::Count::kOptional) return ExpectOneValue(arguments, name);
  const bool just_one =
      operand.count == Operand::Count::kOne || operand.count == Operand::Count::kEach;
  if (just_one && arguments.All(name).size() != 1)
    return Invalid(command.name, " takes one ", name);
  return OkStatus();
}

Status CheckOption(const Option& option, const Arguments& arguments) {
  if (!option.repeats) RETURN_IF_ERROR(ExpectOneValue(arguments, option.name));
  if (option.takes != Takes::kNothing) return OkStatus();
  const std::string value = Lower(arguments.Value(option.name));
  if (value.empty() || value == "true" || value == "false" || value == "1" || value == "0")
    return OkStatus();
  return Invalid("'", option.name, "' takes true or false, not '", arguments.Value(option.name),
                 "'");
}

void ExpandPaths(std::vector<std::string>& words, bool takes_several) {
  for (const std::string& word : std::exchange(words, {})) {
    std::vector<std::string> paths = PathsOfArgument(word);
    if (paths.size() > 1 && !takes_several) paths = {word};
    words.insert(words.end(), paths.begin(), paths.end());
  }
}

// From here on, each path has the form that the rest of symdb expects.
void ExpandPathArguments(const Command& command, Arguments& arguments) {
  for (const Operand& operand : command.operands) {
    const std::string name = Lower(operand.name);
    if (operand.takes != Takes::kPath || operand.count == Operand::Count::kRest ||
        !arguments.Has(name))
      continue;
    // It may also be the text itself.
    if (operand.may_be_body && !Exists(arguments.Value(name))) continue;
    ExpandPaths(arguments.values[name],
                operand.repeats() && operand.count != Operand::Count::kEach);
  }
  for (const Option& option : command.options) {
    if (option.takes == Takes::kPath && arguments.Has(option.name))
      ExpandPaths(arguments.values[std::string(option.name)], option.repeats);
  }
}

}  // namespace

bool Command::HasOption(std::string_view option) const {
  return std::ranges::count(options, option, &Option::name) > 0;
}

std::span<const Option> GlobalOptions() {
  static const Option kOptions[] = {
      Only(kTerminal | kLibrary,
           PathOption("db", "INDEX",
                      "A folder, addresses or @builtin, which then answers alone (default: "
                      "$SYMDB_DB, else your own, the published and the built-in index together)")),
      Only(kTerminal | kLibrary,
           PathOption("public-key", "KEY",
                      "Refuse a published index that is not signed with this minisign key, or the "
                      "one in this file (default: $SYMDB_PUBLIC_KEY)")),
      Only(kTerminal, Flag("json", "Print JSON"))};
  return kOptions;
}

Status CheckArguments(const Command& command, FrontEnd front_end, const Arguments& arguments) {
  std::vector<std::string> taken;
  for (const Operand& operand : command.operands) {
    if ((operand.offered & front_end) == 0) continue;
    RETURN_IF_ERROR(CheckOperand(command, operand, arguments));
    taken.push_back(Lower(operand.name));
  }
  for (const std::span<const Option> options : {std::span(command.options), GlobalOptions()}) {
    for (const Option& option : options) {
      if ((option.offered & front_end) == 0 || !arguments.Has(option.name)) continue;
      RETURN_IF_ERROR(CheckOption(option, arguments));
      taken.emplace_back(option.name);
    }
  }
  for (const auto& [name, values] : arguments.values) {
    if (!values.empty() && std::ranges::count(taken, name) == 0)
      return Invalid(command.name, " takes no '", name, "'");
  }
  return OkStatus();
}

StatusOr<Reply> Run(const Command& command, Call& call) {
  RETURN_IF_ERROR(CheckArguments(command, call.front_end, call.arguments));
  if (call.front_end != kHttp) ExpandPathArguments(command, call.arguments);
  // A wrong option is worth reporting even where there is no index.
  Arguments narrowing = call.arguments;
  if (command.name == "impact") narrowing.values.erase("package");   // There it may be a path.
  if (command.HasOption("glibc")) narrowing.values.erase("python");  // There it says more.
  ASSIGN_OR_RETURN(call.filter, FilterOf(narrowing));
  ASSIGN_OR_RETURN(call.page, PageOf(call.arguments));
  return command.run(call);
}

}  // namespace symdb
