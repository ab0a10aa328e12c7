#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>

#include "cli/arguments.h"
#include "cli/handlers.h"
#include "cli/output.h"
#include "indexer/pipeline.h"

namespace symdb::cli {
namespace {

std::atomic<bool> interrupted = false;
volatile std::sig_atomic_t interrupting_signal = 0;

// The first signal lets the run commit what it has. A second one ends it at once, which is safe
// too.
void CatchInterrupts() {
  struct sigaction action{};
  action.sa_handler = [](int signal) {
    interrupting_signal = signal;
    interrupted = true;
  };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

// On a terminal, one line that is redrawn, with problems above it. Elsewhere, a line for each file.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(bool quiet) : quiet_(quiet) {
    const char* type = std::getenv("TERM");
    terminal_ = isatty(STDERR_FILENO) == 1 && (type == nullptr || std::string_view(type) != "dumb");
  }

  void Update(const IndexProgress& progress) {
    if (!terminal_ || quiet_) return;
    winsize size{};
    const size_t width =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
    PrintError(Cat('\r', ToText(progress).substr(0, width - 1), "\033[K"));
    drawn_ = true;
  }

  void Show(const FileOutcome& outcome, const IndexProgress& progress) {
    const bool problem = outcome.kind == FileOutcome::Kind::kFailed || !outcome.unreadable.empty();
    if (!problem && (terminal_ || quiet_)) return;
    Erase();
    PrintError(
        Cat(terminal_ || quiet_ ? "" : Cat('[', progress.files_done, '/', progress.files, "] "),
            ToText(outcome)));
  }

  void Erase() {
    if (std::exchange(drawn_, false)) PrintError("\r\033[K");
  }

 private:
  const bool quiet_;
  bool terminal_;
  bool drawn_ = false;
};

}  // namespace

StatusOr<Exit> RunIndex(const Invocation& invocation) {
  constexpr uint64_t kMostThreads = 1024;
  ASSIGN_OR_RETURN(const uint64_t threads, NumberOption(invocation, "jobs", 0));
  if (threads > kMostThreads) return Invalid("--jobs takes at most ", kMostThreads);
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(invocation));
  ProgressDisplay display(invocation.Has("quiet"));
  const std::span<const std::string> paths = invocation.All("PATH");
  const IndexOptions options{
      .paths = {paths.begin(), paths.end()},
      .threads = static_cast<int>(threads),
      .interrupt = &interrupted,
      .on_file = [&](const auto& outcome,
                     const auto& progress) { display.Show(outcome, progress); },
      .on_progress = [&](const auto& progress) { display.Update(progress); }};
  CatchInterrupts();
  const StatusOr<IndexResult> result = IndexPackages(folder, options);
  display.Erase();
  RETURN_IF_ERROR(result.status());
  const Exit exit = Answer(invocation, result->failed.empty(), *result);
  if (result->interrupted) {  // Die of the signal, so that a calling script stops too.
    std::fflush(stdout);
    std::raise(interrupting_signal);
  }
  return exit;
}

}  // namespace symdb::cli
