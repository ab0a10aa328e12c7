#include "diagnose/text/clues.h"

#include <re2/re2.h>

#include <algorithm>

#include "core/base/add_once.h"
#include "core/base/path.h"

namespace symdb {
namespace {

constexpr size_t kMostOfAKind = 5000;

void ReadLine(std::string_view view, std::string& ldd_subject, Clues& clues) {
  static const RE2 kLddCommand(R"((?:^|[$#%>!] ?)ldd(?: -\w+)* ['"]?([^\s|'"]+))");
  static const RE2 kLdd(R"(^(\S+) => (?:not found|(/.*?)(?: \(0x[0-9a-f]+\))?)$)");
  static const RE2 kDefined(R"(^[0-9a-f]{16} (?:[TWVDBRiu] |[gwu].{6} \.\S+\s.*\s)(\S+)$)");
  // pip list, conda list and torch's collect_env; then requirements files and environment.yml.
  static const RE2 kListed(
      R"(^(?:\[(?:conda|pip3?)\] )?([A-Za-z_][\w.-]*)\s+(\d[\w!+]*\.[\w.!+]+)(?:\s+(\w+)(?:\s+\S+)?)?$)");
  static const RE2 kPinned(
      R"(^(?:\[pip3?\] |[-+] )?(?:[\w-]+::)?([A-Za-z_][\w.-]*)\s?(==?)\s?(\d[\w.!+]*\w|\d)(?:\.\*)?(?:=\w+)?$)");
  static const RE2 kStated(
      R"((?i)\b([a-z][\w-]+)(?:\.__version__| version|==)\W{0,4}(?:is )?v?(\d+\.\d[\w.+]*\w|\d+\.\d))");
  const re2::StringPiece line(view.data(), view.size());
  std::array<std::string, 3> parts;
  auto& [a, b, c] = parts;
  if (RE2::FullMatch(line, kLdd, &a, &b)) {
    clues.resolutions.push_back({a, b, ldd_subject});
  } else if (RE2::PartialMatch(line, kLddCommand, &a)) {
    ldd_subject = a;
  } else if (RE2::FullMatch(line, kDefined, &a)) {
    clues.exports.push_back(a.substr(0, a.find('@')));
  } else if (RE2::FullMatch(line, kListed, &a, &b, &c)) {
    Clues::Package package{Lower(a), b};
    if (!c.empty()) package.ecosystem = c == "pypi_0" ? Ecosystem::kWheel : Ecosystem::kConda;
    clues.packages.push_back(std::move(package));
  } else if (RE2::FullMatch(line, kPinned, &a, &b, &c)) {
    clues.packages.push_back(
        {Lower(a), c, b == "=" ? std::optional(Ecosystem::kConda) : std::nullopt});
  } else {
    for (re2::StringPiece rest = line; RE2::FindAndConsume(&rest, kStated, &a, &b);)
      clues.packages.push_back({Lower(a), b});
  }
}

}  // namespace

std::optional<Ecosystem> Clues::EcosystemOf(const Package& package) const {
  if (package.ecosystem) return package.ecosystem;
  return ecosystem == Ecosystem::kWheel || Contains(package.version, "+")
             ? std::optional(Ecosystem::kWheel)
             : std::nullopt;
}

bool Clues::IsOutsideEnvironment(std::string_view path) const {
  return path.starts_with('/') && !Contains(path, "-packages/") &&
         std::ranges::none_of(prefixes, [path](const std::string& prefix) {
           return prefix != "/usr" && IsUnder(path, prefix);
         });
}

std::string PackageOfPath(std::string_view path) {
  const std::string plain = ReplaceAll(path, "\\", "/");
  const size_t at = plain.rfind("-packages/");
  if (at == std::string::npos) return "";
  std::string_view rest = std::string_view(plain).substr(at + 10);
  return NormalizeName(ConsumeWhile(rest, IsWordChar));
}

Clues FindClues(std::string_view text) {
  constexpr size_t kLongestLine = 8192;
  Clues clues;
  std::string ldd_subject;
  for (const std::string_view line : Split(text, '\n')) {
    // Every clue of a line has a digit in it, or is about ldd.
    const bool telling =
        std::ranges::any_of(line, IsDigit) || Contains(line, "ldd") || Contains(line, "=>");
    if (telling && line.size() > 3 && line.size() < kLongestLine &&
        clues.packages.size() + clues.resolutions.size() + clues.exports.size() < kMostOfAKind)
      ReadLine(Trim(line), ldd_subject, clues);
  }
  const re2::StringPiece whole(text.data(), text.size());
  static const RE2 kPrefix(R"((/[^\s'"`(),:]*?)/lib(?:64)?/python\d\.\d+)");
  std::string found;
  for (re2::StringPiece rest = whole;
       clues.prefixes.size() < 8 && RE2::FindAndConsume(&rest, kPrefix, &found);) {
    AddOnce(clues.prefixes, found);
  }
  static const RE2 kFolder(R"((-packages[/\\]+\w+))");
  for (re2::StringPiece rest = whole;
       clues.folders.size() < 256 && RE2::FindAndConsume(&rest, kFolder, &found);) {
    AddOnce(clues.folders, PackageOfPath(ReplaceAll(found, "\\\\", "\\")));
  }
  static const RE2 kException(R"((?m)^[\w.]+(?:Error|Exception): ([^\n]{1,300}))");
  for (re2::StringPiece rest = whole;
       clues.exceptions.size() < 4096 && RE2::FindAndConsume(&rest, kException, &found);)
    Append(clues.exceptions, Lower(found), '\n');
  static const RE2 kFrame(R"re(File "([^"\n]*-packages[/\\]+\w+[/\\][^"\n]*)", line)re");
  for (re2::StringPiece rest = whole; RE2::FindAndConsume(&rest, kFrame, &found);)
    clues.last_frame = found;
  if (Contains(text, "/lib/x86_64-linux-gnu/") || Contains(text, "/lib/aarch64-linux-gnu/") ||
      Contains(text, "/dist-packages/"))
    clues.installer = Installer::kApt;
  clues.has_new_abi_wheel = Contains(text, "cxx11abiTRUE");
  clues.has_old_abi_wheel = Contains(text, "cxx11abiFALSE");
  static const RE2 kPython(
      R"((?:/python(3\.\d+)t?/|cpython-(3\d+)|[Pp]ython(?: version)?[ =:]+(3\.\d+)))");
  if (std::array<std::string, 3> parts;
      RE2::PartialMatch(whole, kPython, parts.data(), &parts[1], &parts[2])) {
    if (const StatusOr<PythonVersion> version = PythonVersion::Parse(Join(parts, "")); version.ok())
      clues.python = *version;
  }
  static const RE2 kArm(R"((?i)aarch64|\barm64\b|jetson|jetpack|\btegra|/opt/homebrew/)");
  static const RE2 kX86(R"((?i)x86[_-]64|amd64|\blinux-64\b)");
  if (RE2::PartialMatch(whole, kArm) != RE2::PartialMatch(whole, kX86))
    clues.arch = RE2::PartialMatch(whole, kArm) ? Arch::kArm : Arch::kX86;
  static const RE2 kConda(
      R"((?i)conda|mamba|miniforge|\.pixi|[^./\w]/?(?:[\w.-]+/)*envs/|-packages/\S*/\.\./\.\./\.\./lib)");
  if (RE2::PartialMatch(whole, kConda)) {
    clues.ecosystem = Ecosystem::kConda;
  } else if (!clues.prefixes.empty()) {
    clues.ecosystem = Ecosystem::kWheel;
  }
  static const RE2 kVenv(R"(venv|virtualenv|pyenv|/usr/(?:local/)?lib/python|/\.local/lib/)");
  clues.surely_venv = RE2::PartialMatch(whole, kVenv);
  static const RE2 kBuilding(
      R"(target_link_libraries|CMakeLists|pybind11_add_module|setup\.py (?:build|develop|install)|(?:Cpp|CUDA)Extension|Linking CXX|torch_extensions/)");
  clues.builds_from_source = RE2::PartialMatch(whole, kBuilding);
  return clues;
}

}  // namespace symdb
