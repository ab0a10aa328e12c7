#include "api/session/answers.h"

#include <algorithm>
#include <numeric>

#include "api/command.h"
#include "api/commands/live_index.h"
#include "api/commands/published.h"
#include "api/commands/table.h"
#include "query/lookup.h"

namespace symdb::v1 {
namespace {

void ThrowIfError(const Status& status) {
  if (!status.ok()) throw Error(std::string(ErrorCode(status)), ErrorMessage(status));
}

template <class T>
T Value(StatusOr<T> result) {
  ThrowIfError(result.status());
  return *std::move(result);
}

// With the values of one operand.
Arguments ArgumentsOf(const Options& options, const std::string& operand = "",
                      std::span<const std::string> values = {}) {
  Arguments arguments;
  for (const auto& [name, value] : options) arguments.values[name].push_back(value);
  for (const std::string& value : values) arguments.values[operand].push_back(value);
  return arguments;
}

const Command& QuestionNamed(const std::string& name) {
  if (const Command* command = FindCommand(name, kOpenIndex)) return *command;
  std::vector<std::string_view> names;
  for (const Command& command : Commands()) {
    if ((command.offered & kOpenIndex) != 0) names.push_back(command.name);
  }
  throw Error("usage", Cat("'", name, "' is none of the questions ", Join(names, ", ")));
}

IndexChoice ChoiceOf(const std::string& db, const Options& options) {
  Arguments arguments = ArgumentsOf(options);
  ThrowIfError(CheckArguments({.name = "an index"}, kLibrary, arguments));
  if (!db.empty()) arguments.values["db"] = {db};
  return Value(ChooseIndex(arguments));
}

std::vector<Match> Convert(const Occurrences& found) {
  std::vector<Match> matches;
  matches.reserve(found.matches.size());
  for (const symdb::Match& match : found.matches) {
    const ArtifactInfo& info = *match.artifact;
    matches.push_back({Cat(Name(info.ecosystem)), info.name, info.version, info.file_name,
                       Cat(Name(match.platform.os)), Cat(Name(match.platform.arch)), match.path,
                       match.RawName(), match.version});
  }
  return matches;
}

Lookup Convert(const LookupResult& result) {
  Lookup lookup{Convert(result.found), {}, result.found.paging.next};
  for (const symdb::Relative& relative : result.relatives) {
    lookup.relatives.push_back({relative.name, {}, Convert(relative.found)});
    for (const Difference difference : relative.comparison.differences)
      lookup.relatives.back().differences.emplace_back(Name(difference));
  }
  return lookup;
}

}  // namespace

SessionIndex::SessionIndex(const std::string& db, const Options& options)
    : index_(ChoiceOf(db, options)) {
  Value(index_.Acquire());
}

Reply SessionIndex::Answer(const std::string& command, Arguments arguments) {
  const LiveIndex::Lease catalog = Value(index_.Acquire());
  Console console;
  Call call{.front_end = kOpenIndex,
            .arguments = std::move(arguments),
            .console = console,
            .catalog = catalog.get()};
  return Value(Run(QuestionNamed(command), call));
}

Lookup SessionIndex::LookUp(const std::string& command, const std::string& symbol,
                            const Options& options) {
  return Convert(Answer(command, ArgumentsOf(options, "symbol", {&symbol, 1})).As<LookupResult>());
}

std::vector<Lookup> SessionIndex::WhoExportsEach(const std::vector<std::string>& symbols,
                                                 const Options& options) {
  const std::string any_symbol;  // It has the options of one lookup.
  const Arguments arguments = ArgumentsOf(options, "symbol", {&any_symbol, 1});
  ThrowIfError(CheckArguments(QuestionNamed("who-exports"), kOpenIndex, arguments));
  const LookupOptions how{Side::kExport, Value(FilterOf(arguments)), Value(PageOf(arguments)),
                          /*relatives_of_hits=*/false};
  const LiveIndex::Lease catalog = Value(index_.Acquire());
  // Neighbours in sorted order lie in the same blocks of the index.
  std::vector<size_t> order(symbols.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&symbols](size_t i) { return std::string_view(symbols[i]); });
  std::vector<Lookup> lookups(symbols.size());
  for (const size_t i : order)
    lookups[i] = Convert(Value(symdb::Lookup(*catalog, symbols[i], how)));
  return lookups;
}

std::vector<HistoryEntry> SessionIndex::History(const std::string& symbol, const Options& options) {
  const Reply reply = Answer("history", ArgumentsOf(options, "symbol", {&symbol, 1}));
  const auto& result = reply.As<HistoryResult>();
  std::vector<HistoryEntry> entries;
  for (const Timeline& line : result.timelines) {
    for (const VersionHistory& version : line.versions) {
      for (const BuildGroup& group : version.groups) {
        entries.push_back({Cat(Name(line.ecosystem)), line.package, Cat(Name(line.platform.os)),
                           Cat(Name(line.platform.arch)), version.version,
                           Cat(Name(result.StateOf(group)))});
        for (const uint32_t name : group.names)
          entries.back().names.push_back(result.names[name].name);
      }
    }
  }
  return entries;
}

std::string SessionIndex::Ask(const std::string& command, const Options& options) {
  return Answer(command, ArgumentsOf(options)).Json();
}

std::string RunForJson(const std::string& command, const std::vector<std::string>& operands,
                       const Options& options) {
  const Command* found = FindCommand(command, kLibrary);
  if (found == nullptr) throw Error("usage", Cat("'", command, "' is no command"));
  const auto is_offered = [](const Operand& operand) { return (operand.offered & kLibrary) != 0; };
  const std::string operand = Lower(std::ranges::find_if(found->operands, is_offered)->name);
  Console console;
  Call call{.front_end = kLibrary,
            .arguments = ArgumentsOf(options, operand, operands),
            .console = console,
            .open_index = OpenChosenIndex};
  return Value(Run(*found, call)).Json();
}

}  // namespace symdb::v1
