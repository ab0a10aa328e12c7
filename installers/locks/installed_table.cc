// What `pip list`, `uv pip list`, `conda list` and `micromamba list` print, and `pip list --format
// json`.
//
//   Package Version Editable project location        # Name  Version  Build  Channel
//   ------- ------- -------------------------        numpy   1.26.4   py311h64a7726_0  conda-forge
//   numpy   1.26.4                                   six     1.16.0   pypi_0           pypi
#include <algorithm>

#include "installers/locks/formats.h"

namespace symdb {
namespace {

using TableRow = std::vector<std::string_view>;

bool StartsWithWords(const TableRow& row, std::initializer_list<std::string_view> words) {
  return row.size() >= words.size() && std::equal(words.begin(), words.end(), row.begin());
}

bool IsPackageRow(const TableRow& row) {
  return row.size() >= 2 && IsWordChar(row[0][0]) && IsDigit(row[1][0]);
}

void AddInstalledWheel(std::string_view name, std::string_view version, bool is_editable,
                       PackageList& list) {
  if (is_editable) {
    list.places.push_back(Cat(name, " @ ./", name));
  } else {
    list.wheels.push_back(Cat(name, "==", version));
  }
}

}  // namespace

bool ParseInstalledTable(std::string_view text, PackageList& list) {
  std::vector<TableRow> rows;
  for (const std::string_view line : Split(text, '\n')) rows.push_back(Words(line));
  const auto head = std::ranges::find_if(rows, [](const TableRow& row) {
    return StartsWithWords(row, {"Package", "Version"}) ||
           StartsWithWords(row, {"#", "Name", "Version", "Build"}) ||
           StartsWithWords(row, {"Name", "Version", "Build"});
  });
  if (head == rows.end()) return false;
  const bool is_condas = head->front() != "Package";
  const bool has_editables = std::ranges::count(*head, "Editable") > 0;
  for (const TableRow& row : std::span(head + 1, rows.end())) {
    if (!IsPackageRow(row)) continue;  // A rule, a notice or a prompt.
    if (!is_condas || (row.size() > 2 && row[2] == "pypi_0")) {
      AddInstalledWheel(
          row[0], row[1],
          has_editables && row.size() > 2 && row[2].find_first_of("/\\") != std::string_view::npos,
          list);
    } else {
      list.conda.push_back(Cat(row.size() > 3 ? Cat(row[3], "::") : "", row[0], '=', row[1], '=',
                               row.size() > 2 ? row[2] : ""));
    }
  }
  return true;
}

Status ParsePipListJson(const YAML::Node& root, PackageList& list) {
  for (const YAML::Node& entry : ItemsOf(root)) {
    const std::string name = TextOf(MemberOf(entry, "name"));
    const std::string version = TextOf(MemberOf(entry, "version"));
    if (name.empty() || version.empty() || MemberOf(entry, "build_string").IsScalar())
      return Invalid("it is JSON, but neither a Pipfile.lock nor what `pip list` prints");
    AddInstalledWheel(name, version, MemberOf(entry, "editable_project_location").IsScalar(), list);
  }
  return OkStatus();
}

}  // namespace symdb
