// A command, defined once. The command line's parser, help, completion and man page, the HTTP
// routes with their OpenAPI description, and the options of the C++ and Python libraries all follow
// from it.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "api/call.h"
#include "api/reply.h"

namespace symdb {

enum class Takes : uint8_t { kNothing, kText, kNumber, kPath };

struct Option {
  std::string_view name;  // Without its dashes.
  Takes takes = Takes::kNothing;
  std::string_view value;  // What the help calls its value.
  std::string_view help;
  std::span<const std::string_view> choices;
  char letter = 0;
  bool repeats = false;
  FrontEnds offered = kEveryFrontEnd;
};

struct Operand {
  enum class Count : uint8_t {
    kOne,
    kOptional,
    kOneOrMore,
    kAny,
    kEach,  // One. The command line takes several, and runs the command for each.
    kRest,  // All the words after `--`, as they are. After another operand it may be left out.
  };
  std::string_view name;  // In capitals. Programs give it as an option, in lower case.
  std::string_view help;
  Count count = Count::kOne;
  Takes takes = Takes::kText;
  std::span<const std::string_view> choices;
  FrontEnds offered = kEveryFrontEnd;
  bool may_be_body = false;  // Of a POST, for a text that is too long for an address.
  bool is_file = false;      // That body is a file's content: it may be long, and take a while.

  bool required() const { return count != Count::kOptional && count != Count::kAny; }
  bool repeats() const { return count != Count::kOne && count != Count::kOptional; }
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view description;
  std::vector<Operand> operands;
  std::vector<Option> options;
  std::vector<std::string_view> examples;
  FrontEnds offered = kTerminal;
  StatusOr<Reply> (*run)(Call&) = nullptr;
  // It looks up symbols on this side, so the command line can take a listing of them as one batch.
  std::optional<Side> batch_side;

  // Its name as a tool of the MCP server. Empty if agents do not get it.
  std::string_view agent_tool;

  bool HasOption(std::string_view option) const;
};

// A command that reads nothing but the index, so that anyone may ask it.
inline constexpr FrontEnds kQuestion = kTerminal | kOpenIndex | kHttp;

// Those that find a name. They need nothing but a store, so the launcher has them too.
std::vector<Command> LookupCommands();
// Those that every command takes.
std::span<const Option> GlobalOptions();

// Refuses an argument that the command does not take from this front end.
Status CheckArguments(const Command& command, FrontEnd front_end, const Arguments& arguments);

// Checks the call's arguments, and runs it.
StatusOr<Reply> Run(const Command& command, Call& call);

}  // namespace symdb
