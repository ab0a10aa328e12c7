#include "core/os/terminal.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <algorithm>
#include <array>

namespace symdb {

bool InputIsTerminal() { return isatty(STDIN_FILENO) == 1; }
bool OutputIsTerminal() { return isatty(STDOUT_FILENO) == 1; }
bool ErrorsGoToTerminal() { return isatty(STDERR_FILENO) == 1; }

size_t TerminalWidth() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void WriteToStream(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
}

std::string ReadAnswer() {
  std::array<char, 256> line{};
  const ssize_t count = read(STDIN_FILENO, line.data(), line.size());
  return {line.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))};
}

std::optional<std::string> AskPassword(const char* prompt) {
  // Without a terminal, getpass would read standard input.
  const int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
  if (terminal < 0) return std::nullopt;
  close(terminal);
  const char* typed = getpass(prompt);
  return typed != nullptr ? std::optional<std::string>(typed) : std::nullopt;
}

}  // namespace symdb
