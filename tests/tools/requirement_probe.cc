// For each line "ECOSYSTEM<tab>REQUIREMENT<tab>VERSION<tab>BUILD<tab>EXTRA", prints the name,
// whether the build is allowed, and whether the marker holds for CPython 3.11 on Linux x86_64.
#include <iostream>

#include "core/base/text.h"
#include "core/packaging/marker.h"
#include "core/packaging/requirement.h"

int main() {
  using namespace symdb;
  for (std::string line; std::getline(std::cin, line);) {
    const std::vector<std::string_view> fields = Split(line, '\t');
    const std::optional<Requirement> requirement =
        Requirement::Parse(*FromName<Ecosystem>(fields[0]), fields[1]);
    if (!requirement) {
      std::cout << "unreadable\n";
      continue;
    }
    const std::optional<bool> holds =
        EvaluateMarker(requirement->marker, {{}, PythonVersion{3, 11}, {NormalizeName(fields[4])}});
    std::cout << requirement->name << ' '
              << requirement->Allows(
                     {.version = std::string(fields[2]), .build = std::string(fields[3])})
              << ' ' << (holds ? Cat(int{*holds}) : "?") << '\n';
  }
}
