#include "cli/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>

#include "cli/output.h"

namespace symdb::cli {
namespace {

std::atomic<bool> interrupted = false;
volatile std::sig_atomic_t interrupting_signal = 0;

}  // namespace

ProgressDisplay::ProgressDisplay(bool quiet) : quiet_(quiet) {
  const char* type = std::getenv("TERM");
  terminal_ = isatty(STDERR_FILENO) == 1 && (type == nullptr || std::string_view(type) != "dumb");
}

StatusOr<IndexOptions> ProgressDisplay::Options(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const int threads, JobsOf(invocation));
  struct sigaction action{};
  action.sa_handler = [](int signal) {
    interrupting_signal = signal;
    interrupted = true;
  };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  return IndexOptions{
      .threads = threads,
      .interrupt = &interrupted,
      .on_file = [this](const auto& outcome, const auto& progress) { Show(outcome, progress); },
      .on_progress = [this](const auto& progress) { Update(progress); }};
}

void ProgressDisplay::Update(const IndexProgress& progress) {
  if (!terminal_ || quiet_) return;
  winsize size{};
  const size_t width =
      ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  PrintError(Cat('\r', ToText(progress).substr(0, width - 1), "\033[K"));
  drawn_ = true;
}

void ProgressDisplay::Show(const FileOutcome& outcome, const IndexProgress& progress) {
  const bool problem = outcome.kind == FileOutcome::Kind::kFailed || !outcome.unreadable.empty();
  if (!problem && (terminal_ || quiet_)) return;
  Erase();
  PrintError(Cat(terminal_ || quiet_ || progress.files == 0
                     ? ""
                     : Cat('[', progress.files_done, '/', progress.files, "] "),
                 ToText(outcome)));
}

void ProgressDisplay::Erase() {
  if (std::exchange(drawn_, false)) PrintError("\r\033[K");
}

void DieIfInterrupted() {
  if (!interrupted) return;
  std::fflush(stdout);
  std::raise(interrupting_signal);
}

}  // namespace symdb::cli
