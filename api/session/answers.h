// What a session does for each call of the C++ and Python libraries. Each throws the public Error
// if it cannot run.
#pragma once

#include <string>
#include <vector>
#include "api/commands/live_index.h"
#include "api/reply.h"
#include "symdb/symdb.h"

namespace symdb::v1 {

// The far side of the public class Index, whose functions these are.
class SessionIndex {
 public:
  SessionIndex(const std::string& db, const Options& options);

  Lookup LookUp(const std::string& command, const std::string& symbol, const Options& options);
  std::vector<Lookup> WhoExportsEach(const std::vector<std::string>& symbols,
                                     const Options& options);
  std::vector<HistoryEntry> History(const std::string& symbol, const Options& options);
  std::string Ask(const std::string& command, const Options& options);

 private:
  Reply Answer(const std::string& command, Arguments arguments);

  LiveIndex index_;
};

// The JSON of a command that opens its own index. `operands` are the values of its one operand.
std::string RunForJson(const std::string& command, const std::vector<std::string>& operands,
                       const Options& options);

}  // namespace symdb::v1
