#include "symdb/symdb.h"

#include <algorithm>
#include <numeric>

#include "api/live_index.h"
#include "api/questions.h"
#include "diagnose/explain.h"
#include "indexer/pipeline.h"
#include "query/lookup.h"
#include "report/report.h"

namespace symdb::v1 {
namespace {

template <class T>
T Value(StatusOr<T> result) {
  if (!result.ok()) throw Error(std::string(ErrorCode(result.status())), Message(result.status()));
  return *std::move(result);
}

// `allowed` is left empty where Ask does the checking.
Arguments ArgumentsOf(const Options& options, std::string_view allowed = "") {
  Arguments arguments;
  for (const auto& [name, value] : options) {
    if (!allowed.empty() && std::ranges::count(Words(allowed), name) == 0)
      throw Error("usage", Cat("there is no option '", name, "'"));
    arguments.values[name].push_back(value);
    if (allowed.empty() || name == "package" || name == "load") continue;
    if (const Status one = ExpectOneValue(arguments, name); !one.ok())
      throw Error("usage", Message(one));
  }
  return arguments;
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

class Index::State : public LiveIndex {
 public:
  using LiveIndex::LiveIndex;

  Reply Ask(const std::string& command, Options options, const std::string* symbol = nullptr) {
    if (symbol != nullptr) options.emplace_back("symbol", *symbol);
    return Value(symdb::Ask(*Value(Acquire()), command, ArgumentsOf(options)));
  }
};

Index::Index(const std::string& folder)
    : state_(std::make_unique<State>(folder.empty() ? Value(IndexFolder({})) : folder)) {
  Value(state_->Acquire());
}
Index::Index(Index&&) noexcept = default;
Index& Index::operator=(Index&&) noexcept = default;
Index::~Index() = default;

Lookup Index::WhoExports(const std::string& symbol, const Options& options) const {
  return Convert(std::get<LookupResult>(state_->Ask("who-exports", options, &symbol)));
}
Lookup Index::WhoImports(const std::string& symbol, const Options& options) const {
  return Convert(std::get<LookupResult>(state_->Ask("who-imports", options, &symbol)));
}

std::vector<Lookup> Index::WhoExportsEach(const std::vector<std::string>& symbols,
                                          const Options& options) const {
  const Arguments arguments = ArgumentsOf(options, Questions()[0].options);
  const LookupOptions how{Side::kExport, Value(FilterOf(arguments)), Value(PageOf(arguments)),
                          /*relatives_of_hits=*/false};
  const LiveIndex::Lease catalog = Value(state_->Acquire());
  // Neighbours in sorted order lie in the same blocks of the index.
  std::vector<size_t> order(symbols.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&symbols](size_t i) { return std::string_view(symbols[i]); });
  std::vector<Lookup> lookups(symbols.size());
  for (const size_t i : order)
    lookups[i] = Convert(Value(symdb::Lookup(*catalog, symbols[i], how)));
  return lookups;
}

std::vector<HistoryEntry> Index::History(const std::string& symbol, const Options& options) const {
  const auto result = std::get<HistoryResult>(state_->Ask("history", options, &symbol));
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

std::string Index::Ask(const std::string& command, const Options& options) const {
  return ToJson(state_->Ask(command, options));
}

std::string AddPackages(const std::vector<std::string>& paths, const Options& options) {
  const Arguments arguments = ArgumentsOf(options, "db jobs");
  const int threads = Value(JobsOf(arguments));
  return ToJson(Value(IndexPackages(Value(IndexFolder(arguments)), {paths, threads})));
}

std::string Doctor(const Options& options) {
  const Arguments arguments = ArgumentsOf(options, "db env load root");
  Patient patient =
      Value(OpenEnvironment(arguments.Value("env"), arguments.Value("root"), Variables::Current()));
  const std::unique_ptr<Catalog> catalog = Value(OpenIfThere(arguments));
  return ToJson(Value(Examine(patient, catalog.get(),
                              {{arguments.All("load").begin(), arguments.All("load").end()}})));
}

std::string Explain(const std::string& text, const Options& options) {
  const Arguments arguments = ArgumentsOf(options, "db env root");
  std::optional<Patient> patient;
  if (arguments.Has("env") || arguments.Has("root"))
    patient = Value(
        OpenEnvironment(arguments.Value("env"), arguments.Value("root"), Variables::Current()));
  const std::unique_ptr<Catalog> catalog = Value(OpenIfThere(arguments));
  return ToJson(Value(symdb::Explain(text, catalog.get(), {patient ? &*patient : nullptr})));
}

}  // namespace symdb::v1
