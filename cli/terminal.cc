#include "cli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include <array>
#include "cli/output.h"
#include "core/base/escape.h"
#include "report/report.h"

namespace symdb::cli {
namespace {

std::atomic<bool> was_interrupted = false;
volatile std::sig_atomic_t interrupting_signal = 0;

}  // namespace

void Terminal::Tell(std::string_view line) { PrintError(Cat(line, '\n')); }

bool Terminal::Confirm(std::string_view question) {
  if (isatty(STDIN_FILENO) != 1 || isatty(STDERR_FILENO) != 1) return false;
  std::signal(SIGINT, SIG_DFL);  // No run is under way that would notice the flag.
  PrintError(Cat(Printable(question), " [y/N] "));
  std::array<char, 256> line{};
  const ssize_t count = read(STDIN_FILENO, line.data(), line.size());
  const std::string answer =
      Lower(Trim({line.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))}));
  return answer == "y" || answer == "yes";
}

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
  std::signal(SIGPIPE, SIG_IGN);  // The work goes on when nobody reads its progress any more.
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
  std::signal(SIGPIPE, SIG_DFL);
  if (!was_interrupted) return;
  std::fflush(stdout);
  std::raise(interrupting_signal);
}

}  // namespace symdb::cli
