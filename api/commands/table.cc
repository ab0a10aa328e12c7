#include "api/commands/table.h"

#include <algorithm>
#include "api/options.h"

namespace symdb {

std::vector<Command> DefineCommands() {
  return DiagnosisCommands() + ComparingCommands() + LookupCommands() + IndexingCommands() +
         InventoryCommands();
}

std::span<const Command> Commands() {
  static const std::vector<Command> kCommands = DefineCommands();
  return kCommands;
}

const Command* FindCommand(std::string_view name, FrontEnd front_end) {
  const auto found = std::ranges::find(Commands(), name, &Command::name);
  return found != Commands().end() && (found->offered & front_end) != 0 ? &*found : nullptr;
}

}  // namespace symdb
