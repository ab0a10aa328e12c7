// symdb's C++ interface. Link the CMake target symdb::symdb.
//
// What is here keeps working in later releases. Structs may gain members at their end, so rebuild
// against the release that you run with.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#pragma GCC visibility push(default)

namespace symdb::v1 {

// Every function throws this when it cannot run. Finding nothing is no error.
class Error : public std::runtime_error {
 public:
  Error(std::string code, const std::string& message)
      : std::runtime_error(message), code_(std::move(code)) {}
  // "usage", "no-index", "not-an-index", "busy", "limit", "damaged" or "io".
  const std::string& code() const { return code_; }

 private:
  std::string code_;
};

// A command's options without their dashes, such as {{"arch", "aarch64"}, {"limit", "0"}}.
using Options = std::vector<std::pair<std::string, std::string>>;

// One symbol in one binary. The members mean what the JSON fields of the same names do.
struct Match {
  std::string ecosystem;
  std::string package;
  std::string version;
  std::string artifact;
  std::string os;
  std::string arch;
  std::string path;
  std::string name;
  std::string symbol_version;
};

// Another name, which the symbol may have turned into or come from.
struct Relative {
  std::string name;
  std::vector<std::string> differences;
  std::vector<Match> matches;
};

struct Lookup {
  std::vector<Match> matches;
  std::vector<Relative> relatives;  // Nearest first.
  std::string next;                 // For the option "after", if the list is cut.
};

// What some builds of one version have.
struct HistoryEntry {
  std::string ecosystem;
  std::string package;
  std::string os;
  std::string arch;
  std::string version;
  std::string state;  // "exported", "relative", "absent" or "unknown".
  std::vector<std::string> names;
};

// An open index. Thread-safe. Each call sees the newest commit; an address is asked for it at most
// once a second.
class Index {
 public:
  // Takes what --db does: a folder, addresses or "@builtin". Empty text means $SYMDB_DB, or else
  // the user's own index, a published one and the built-in one together. The one option is
  // "public-key".
  explicit Index(const std::string& folder = "");
  Index(const std::string& db, const Options& options);
  Index(Index&&) noexcept;
  Index& operator=(Index&&) noexcept;
  ~Index();

  Lookup WhoExports(const std::string& symbol, const Options& options = {}) const;
  Lookup WhoImports(const std::string& symbol, const Options& options = {}) const;
  // All from one commit, in the given order. Only a miss gets relatives.
  std::vector<Lookup> WhoExportsEach(const std::vector<std::string>& symbols,
                                     const Options& options = {}) const;
  std::vector<HistoryEntry> History(const std::string& symbol, const Options& options = {}) const;

  // The JSON of any command that only reads the index. Operands are options here, under their
  // names in lower case: Ask("diff", {{"old", "a==1"}, {"new", "a==2"}}).
  std::string Ask(const std::string& command, const Options& options) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

// Each of these runs a command, and gives its JSON. It takes the command's options, such as "db"
// and "fetch", apart from "json", "quiet", "verbose" and "report". A flag's value is "true".
std::string AddPackages(const std::vector<std::string>& paths,
                        const Options& options = {});  // index
std::string Sync(const std::vector<std::string>& requirements, const Options& options = {});
std::string Doctor(const Options& options = {});  // The option "env" names the environment.
// Without "env" or "root", no path in the text is opened.
std::string Explain(const std::string& text, const Options& options = {});
std::string Check(const std::string& package_file, const Options& options = {});
// The option "file" is -r.
std::string Pick(const std::vector<std::string>& requirements, const Options& options = {});

}  // namespace symdb::v1

#pragma GCC visibility pop
