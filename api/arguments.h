// A command's operands and options as text, the way every front end gets them.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/records/filter.h"
#include "core/results/queries.h"

namespace symdb {

struct Arguments {
  // By the name of an option or operand, in lower case. A flag has one empty value.
  std::map<std::string, std::vector<std::string>, std::less<>> values;

  bool Has(std::string_view name) const { return !All(name).empty(); }
  std::span<const std::string> All(std::string_view name) const {
    const auto found = values.find(name);
    return found == values.end() ? std::span<const std::string>() : found->second;
  }
  std::vector<std::string> List(std::string_view name) const {
    return {All(name).begin(), All(name).end()};
  }
  // The last, if it was given more than once.
  std::string Value(std::string_view name) const { return Has(name) ? All(name).back() : ""; }
  // A program may also give a flag as "false" or "0".
  bool Flag(std::string_view name) const {
    return Has(name) && Lower(Value(name)) != "false" && Value(name) != "0";
  }
};

// Refuses different values for one name, since all but the last would be dropped unseen.
Status ExpectOneValue(const Arguments& arguments, std::string_view name);

StatusOr<uint64_t> NumberOf(const Arguments& arguments, std::string_view name, uint64_t fallback);
StatusOr<Filter> FilterOf(const Arguments& arguments);
StatusOr<int> JobsOf(const Arguments& arguments);  // 0 for every core.
StatusOr<Page> PageOf(const Arguments& arguments);

}  // namespace symdb
