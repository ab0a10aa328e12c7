#include "cli/terminal.h"

#include <utility>

#include <array>
#include "cli/output.h"
#include "core/base/escape.h"
#include "core/os/terminal.h"
#include "core/os/this_process.h"
#include "report/report.h"

namespace symdb::cli {
void Terminal::Tell(std::string_view line) { PrintError(Cat(line, '\n')); }

bool Terminal::Confirm(std::string_view question) {
  // python/symdb/_notebook.py passes each question on to a person.
  const bool is_relayed = std::getenv("SYMDB_RELAYED") != nullptr;
  if (!is_relayed && (!InputIsTerminal() || !ErrorsGoToTerminal())) return false;
  SetCtrlCFatal(true);  // No run is under way that would notice the flag.
  PrintError(Cat(Printable(question), " [y/N] "));
  const std::string answer = Lower(Trim(ReadAnswer()));
  return answer == "y" || answer == "yes";
}

const std::atomic<bool>* Terminal::BeginProgress() {
  const char* type = std::getenv("TERM");
  redraws_ = ErrorsGoToTerminal() && (type == nullptr || std::string_view(type) != "dumb");
  SetBrokenPipeFatal(false);  // The work goes on when nobody reads its progress any more.
  return &CatchInterruption();
}

void Terminal::ShowProgress(const IndexProgress& progress) {
  if (!redraws_ || quiet_) return;
  PrintError(Cat('\r', ToText(progress).substr(0, TerminalWidth() - 1), "\033[K"));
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

bool Terminal::interrupted() const { return WasInterrupted(); }

void DieIfInterrupted() {
  SetBrokenPipeFatal(true);
  if (!WasInterrupted()) return;
  std::fflush(stdout);
  DieOfInterruption();
}

}  // namespace symdb::cli
