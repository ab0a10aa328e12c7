#include "diagnose/text/loader_trace.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/base/text.h"

namespace symdb {
namespace {

std::string_view TextBefore(std::string_view text, std::string_view mark) {
  return text.substr(0, text.find(mark));
}

// The loader lists the subfolders for the processor before each folder.
std::string WithoutSubfolders(std::string_view search_path) {
  const std::vector<std::string_view> entries = Split(search_path, ':');
  std::vector<std::string_view> folders;
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    const std::string_view name = BaseName(*entry);
    const bool for_processor = name == "tls" || name.starts_with("x86") || name == "haswell" ||
                               name == "avx512_1" || name == "aarch64" || name == "atomics";
    if (folders.empty() || !for_processor || !IsUnder(*entry, folders.front()))
      folders.insert(folders.begin(), *entry);
  }
  return Join(folders, ":");
}

// Follows the opens of one process.
class TracedOpens {
 public:
  explicit TracedOpens(LoaderTrace& trace) : trace_(trace) {}

  void Read(std::string_view line) {
    if (ConsumePrefix(line, "file=")) {
      ReadFileEvent(line);
    } else if (ConsumePrefix(line, "calling init: ")) {
      initialising_ = line;
      trace_.initialised.emplace_back(line);
      if (pending_) starting_.push_back(*std::exchange(pending_, std::nullopt));
    } else if (ConsumePrefix(line, "opening file=")) {
      Opened(TextBefore(line, " ["));
    } else if (ConsumePrefix(line, "search path=")) {
      if (ConsumeSuffix(line, "(LD_LIBRARY_PATH)"))
        trace_.library_path = WithoutSubfolders(Trim(line));
    } else if (pending_ && pending_->found && pending_->message.empty() &&
               ConsumeSuffix(line, " (fatal)")) {
      pending_->message = ReplaceAll(ReplaceAll(line, ": error: symbol lookup error", ""),
                                     ": error: version lookup error", "");
    }
  }

  void End() {
    FailPending();
    if (!starting_.empty()) trace_.starting = initialising_;
  }

 private:
  void ReadFileEvent(std::string_view line) {
    const std::string_view name = TextBefore(line, " [");
    const size_t mark = line.find("]; ");
    if (mark == std::string_view::npos) return;
    std::string_view event = Trim(line.substr(mark + 2));
    if (event.starts_with("dynamically loaded by ")) {
      FailPending();
      pending_ = {std::string(name)};
    } else if (ConsumePrefix(event, "needed by ")) {
      unmapped_ = name;
    } else if (event == "generating link map" && pending_) {
      pending_->found = true;
      unmapped_.clear();
    } else if (event == "destroying link map") {
      FailPending();
    }
  }

  void Opened(std::string_view path) {
    // An open of a file that is loaded under another name has no link map and no initialiser.
    if (pending_ && !pending_->found &&
        TextBefore(BaseName(path), ".") == TextBefore(BaseName(pending_->opened), "."))
      pending_.reset();
    FailPending();
    if (!starting_.empty() && BaseName(starting_.back().opened) == BaseName(path))
      starting_.pop_back();
    std::erase_if(trace_.failures, [path](const FailedOpen& one) {
      return one.opened == path || one.opened == BaseName(path);
    });
    if (trace_.opened.empty() || trace_.opened.back() != path) trace_.opened.emplace_back(path);
  }

  void FailPending() {
    if (pending_ && pending_->found && pending_->message.empty() && !unmapped_.empty())
      pending_->message = unmapped_ + ": cannot open shared object file";
    if (pending_) AddFailure(*pending_);
    pending_.reset();
    unmapped_.clear();
  }

  // Probes for absent libraries have a limit of their own, so that they crowd out no real failure.
  void AddFailure(const FailedOpen& open) {
    if (std::ranges::count(trace_.failures, open.opened, &FailedOpen::opened) > 0) return;
    const uint64_t alike = std::ranges::count(trace_.failures, open.found, &FailedOpen::found);
    if (alike < limits::kFailedOpens) {
      trace_.failures.push_back(open);
    } else {
      trace_.has_more_failures = true;
    }
  }

  LoaderTrace& trace_;
  std::optional<FailedOpen> pending_;  // It has not reached its initialisers.
  std::vector<FailedOpen> starting_;   // These have. An initialiser can open another library.
  std::string unmapped_;               // The last need, until it gets a link map.
  std::string initialising_;
};

}  // namespace

void ReadLoaderTrace(std::string_view text, LoaderTrace& trace) {
  std::map<std::string_view, TracedOpens> processes;
  for (std::string_view line : Split(text, '\n')) {
    line = Trim(line);
    const std::string_view process = ConsumeWhile(line, IsDigit);
    if (!process.empty() && ConsumePrefix(line, ":"))
      processes.try_emplace(process, trace).first->second.Read(Trim(line));
  }
  for (auto& [process, opens] : processes) opens.End();
}

}  // namespace symdb
