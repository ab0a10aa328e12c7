#include "core/packaging/package_file_name.h"

#include <algorithm>
#include <set>

#include "core/base/text.h"

namespace symdb {
namespace {

// Removes trailing " (1)", "(copy)", " - Copy", " copy 2" and " 2".
std::string_view WithoutCopyMarks(std::string_view stem) {
  while (true) {
    const size_t mark = stem.find_last_of(stem.ends_with(')') ? "(" : " ");
    if (mark == std::string_view::npos) return stem;
    const std::string tail = Lower(stem.substr(mark + 1));
    if (stem[mark] == ' ' && tail != "copy" && tail != "-" && !AllDigits(tail)) return stem;
    stem = Trim(stem.substr(0, mark));
  }
}

bool ConsumeExtension(std::string_view& name, std::string_view extension) {
  if (!Lower(name).ends_with(extension)) return false;
  name = WithoutCopyMarks(name.substr(0, name.size() - extension.size()));
  return true;
}

}  // namespace

std::string_view PackageFileName::Package() const {
  const std::string_view text = stem;
  size_t end = ecosystem == Ecosystem::kWheel ? text.find('-') : text.rfind('-');
  if (ecosystem == Ecosystem::kConda && end != std::string_view::npos && end > 0) {
    end = text.rfind('-', end - 1);
  }
  return end == std::string_view::npos ? "" : text.substr(0, end);
}

std::optional<PackageFileName> ParsePackageFileName(std::string_view path) {
  const std::string decoded = PercentDecode(BaseName(path));
  std::string_view name = WithoutCopyMarks(Trim(decoded));
  // wget numbers a second download, and some browsers add the type that they detect.
  const size_t dot = name.rfind('.');
  if (dot != std::string_view::npos && AllDigits(name.substr(dot + 1))) name = name.substr(0, dot);
  ConsumeExtension(name, ".zip");

  PackageFileName parsed;
  if (ConsumeExtension(name, ".whl")) {
    parsed.extension = ".whl";
  } else if (ConsumeExtension(name, ".conda")) {
    parsed = {Ecosystem::kConda, "", ".conda"};
  } else if (ConsumeExtension(name, ".bz2") && ConsumeExtension(name, ".tar")) {
    parsed = {Ecosystem::kConda, "", ".tar.bz2"};
  } else {
    return std::nullopt;
  }
  parsed.stem = ReplaceAll(name, " ", "+");  // Form decoding turns the + of a version into a space.
  return parsed;
}

std::vector<std::string> ExpandTags(std::string_view tag_set) {
  constexpr size_t kLongest = 512;
  constexpr size_t kMostTags = 1024;
  const std::string lower = Lower(tag_set);
  const std::vector<std::string_view> fields = Split(lower, '-');
  const auto allowed = [](char c) { return IsWordChar(c) || c == '.' || c == '-'; };
  if (fields.size() != 3 || lower.size() > kLongest ||
      !std::all_of(lower.begin(), lower.end(), allowed)) {
    return {};
  }
  std::set<std::string> tags;
  for (const std::string_view python : Split(fields[0], '.')) {
    for (const std::string_view abi : Split(fields[1], '.')) {
      for (const std::string_view platform : Split(fields[2], '.')) {
        if (python.empty() || abi.empty() || platform.empty() || tags.size() == kMostTags)
          return {};
        tags.insert(Cat(python, '-', abi, '-', platform));
      }
    }
  }
  return {tags.begin(), tags.end()};
}

std::optional<WheelName> ParseWheelStem(std::string_view stem) {
  const std::vector<std::string_view> fields = Split(stem, '-');
  const size_t count = fields.size();
  if (count != 5 && count != 6) return std::nullopt;
  WheelName wheel{
      std::string(fields[0]), std::string(fields[1]), std::string(count == 6 ? fields[2] : ""),
      ExpandTags(Cat(fields[count - 3], '-', fields[count - 2], '-', fields[count - 1]))};
  if (wheel.tags.empty() || (count == 6 && (wheel.build.empty() || !IsDigit(wheel.build[0])))) {
    return std::nullopt;
  }
  return wheel;
}

std::string WheelStem(const WheelName& wheel) {
  std::string stem = Cat(ReplaceAll(NormalizeName(wheel.name), "-", "_"), '-',
                         ReplaceAll(wheel.version, "-", "_"));
  if (!wheel.build.empty()) Append(stem, '-', wheel.build);
  for (size_t field = 0; field < 3; ++field) {
    std::set<std::string_view> values;
    for (const std::string& tag : wheel.tags) values.insert(Split(tag, '-')[field]);
    Append(stem, '-', Join(values, "."));
  }
  return stem;
}

}  // namespace symdb
