#include "api/commands/description.h"

#include "api/commands/table.h"
#include "report/json_writer.h"

namespace symdb {
namespace {

void DescribeFrontEnds(JsonWriter& json, FrontEnds offered) {
  json.Field("in_library", (offered & kLibrary) != 0);
  json.Field("in_index", (offered & kOpenIndex) != 0);
  json.Field("over_http", (offered & kHttp) != 0);
}

void DescribeParameter(JsonWriter& json, const Option& option, bool is_required) {
  constexpr std::string_view kTakes[] = {"nothing", "text", "number", "path"};
  json.Item([&] {
    json.Field("name", option.name);
    json.Field("help", option.help);
    json.Field("takes", kTakes[static_cast<size_t>(option.takes)]);
    json.Field("choices", option.choices);
    json.Field("repeats", option.repeats);
    json.Field("required", is_required);
    DescribeFrontEnds(json, option.offered);
  });
}

void DescribeCommand(JsonWriter& json, const Command& command) {
  json.Field("name", command.name);
  json.Field("summary", command.summary);
  json.Field("description", command.description);
  json.TextOrNull("agent_tool", command.agent_tool);
  DescribeFrontEnds(json, command.offered);
  json.Array("operands", [&] {
    for (const Operand& operand : command.operands) {
      const std::string name = Lower(operand.name);
      const bool repeats = operand.repeats() && operand.count != Operand::Count::kEach;
      DescribeParameter(json,
                        {.name = name,
                         .takes = operand.takes,
                         .help = operand.help,
                         .repeats = repeats,
                         .offered = operand.offered},
                        operand.required());
    }
  });
  json.Array("options", [&] {
    for (const Option& option : command.options)
      DescribeParameter(json, option, /*is_required=*/false);
  });
}

}  // namespace

std::string DescribeCommands() {
  JsonWriter json;
  json.Array("commands", [&] {
    for (const Command& command : Commands()) {
      if (command.offered != kTerminal) json.Item([&] { DescribeCommand(json, command); });
    }
  });
  return json.Finish();
}

}  // namespace symdb
