#include <re2/re2.h>
#include <algorithm>
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "cure/test.h"

namespace symdb::cure {
namespace {

// As Python, faulthandler and pytest print a frame. Empty if the line is none.
std::string FileOfFrame(std::string_view line) {
  static const RE2 kFrame(R"re(^\s*File "([^"]+)", line \d|^(\S+\.py):\d+: )re", RE2::Latin1);
  std::string usual;
  std::string of_pytest;
  RE2::PartialMatch({line.data(), line.size()}, kFrame, &usual, &of_pytest);
  return PortablePath(usual + of_pytest);
}

// Without pytest's mark. Empty if the line starts no exception.
std::string_view ExceptionOfLine(std::string_view line) {
  static const RE2 kException(
      R"(^(?:[\w.]*(?:Error|Exception|Exit|NotFound|Conflict|Warning)\w*(?::|$)|Fatal Python error:))",
      RE2::Latin1);
  if (ConsumePrefix(line, "E ")) line = Trim(line);
  return RE2::PartialMatch({line.data(), line.size()}, kException) ? line : "";
}

}  // namespace

void ReadTraceback(std::string_view printed, TestRun& run) {
  constexpr size_t kLongestMessages = 16 << 10;
  constexpr size_t kLongestError = 400;
  std::string last_line;
  bool is_in_message = false;
  bool follows_frame = false;
  for (const std::string_view line : Split(printed, '\n')) {
    if (Trim(line).empty()) continue;
    last_line = Trim(line);
    if (const std::string file = FileOfFrame(line); !file.empty()) {
      run.frames.push_back(file);
      follows_frame = true;
      is_in_message = false;
    } else if (line.starts_with("Traceback ") || line.starts_with("Extension modules:")) {
      is_in_message = follows_frame = false;
    } else if (!ExceptionOfLine(line).empty() ||
               (follows_frame && !IsSpace(line[0]) && Contains(line, ": "))) {
      run.error = ExceptionOfLine(line).empty() ? line : ExceptionOfLine(line);
      is_in_message = true;
      follows_frame = false;
    } else if (is_in_message && (Trim(run.error).ends_with(':') || IsSpace(line[0]))) {
      Append(run.error, ' ', Trim(line));
    }
    if (is_in_message && run.messages.size() < kLongestMessages) Append(run.messages, line, '\n');
  }
  if (!Contains(printed, "(most recent call first)")) std::ranges::reverse(run.frames);
  if (run.error.empty()) run.messages = run.error = last_line;
  run.error.resize(std::min(run.error.size(), kLongestError));
}

void ReadProbeNotes(std::string_view notes, TestRun& run) {
  for (std::string_view line : Split(notes, '\n')) {
    if (ConsumePrefix(line, "imported\t")) {
      run.imported.emplace(line);
    } else if (ConsumePrefix(line, "related\t")) {
      run.related.push_back(PortablePath(line));
    } else if (ConsumePrefix(line, "loaded\t")) {
      run.loaded.push_back(PortablePath(line));
    } else if (ConsumePrefix(line, "hidden\t")) {
      run.hidden.push_back(PortablePath(line));
    } else if (ConsumePrefix(line, "library\t")) {
      run.libraries.emplace_back(line);
    } else if (ConsumePrefix(line, "variable\t")) {
      AddOnce(run.variables, std::string(line));
    }
  }
}

std::string TestRun::Signature() const {
  static const RE2 kVaries(R"((?:/[^/\n]*)*/site-packages/|\d[\d.]*)", RE2::Latin1);
  std::string text = PortablePath(error);
  RE2::GlobalReplace(&text, kVaries, "");
  return text;
}

}  // namespace symdb::cure
