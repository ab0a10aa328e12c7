#include "cli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "cli/output.h"
#include "report/report.h"

namespace symdb::cli {
namespace {

std::atomic<bool> was_interrupted = false;
volatile std::sig_atomic_t interrupting_signal = 0;

}  // namespace

void Terminal::Tell(std::string_view line) { PrintError(Cat(line, '\n')); }

const std::atomic<bool>* Terminal::BeginProgress() {
  const char* type = std::getenv("TERM");
  redraws_ = isatty(STDERR_FILENO) == 1 && (type == nullptr || std::string_view(type) != "dumb");
  struct sigaction action{};
  action.sa_handler = [](int signal) {
    interrupting_signal = signal;
    was_interrupted = true;
  };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  return &was_interrupted;
}

void Terminal::ShowProgress(const IndexProgress& progress) {
  if (!redraws_ || quiet_) return;
  winsize size{};
  const size_t width =
      ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  PrintError(Cat('\r', ToText(progress).substr(0, width - 1), "\033[K"));
  drawn_ = true;
}

void Terminal::ShowOutcome(const FileOutcome& outcome, const IndexProgress& progress) {
  const bool problem = outcome.kind == FileOutcome::Kind::kFailed || !outcome.unreadable.empty();
  const bool lists_every_file = !redraws_ && !quiet_;
  if (!problem && !lists_every_file) return;
  EndProgress();
  const bool numbered = lists_every_file && progress.files > 0;
  PrintError(Cat(numbered ? Cat('[', progress.files_done, '/', progress.files, "] ") : "",
                 ToText(outcome)));
}

void Terminal::EndProgress() {
  if (std::exchange(drawn_, false)) PrintError("\r\033[K");
}

bool Terminal::interrupted() const { return was_interrupted; }

void DieIfInterrupted() {
  if (!was_interrupted) return;
  std::fflush(stdout);
  std::raise(interrupting_signal);
}

}  // namespace symdb::cli
