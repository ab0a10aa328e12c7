#include "core/os/terminal.h"

#include <array>
#include "core/base/text.h"
#include "core/os/windows/win32.h"

namespace symdb {
namespace {

bool IsConsole(HANDLE stream) {
  DWORD mode = 0;
  return GetConsoleMode(stream, &mode) != 0;
}

std::string ReadConsoleLine(HANDLE console) {
  std::array<wchar_t, 1024> line{};
  DWORD count = 0;
  ReadConsoleW(console, line.data(), line.size(), &count, nullptr);
  return win32::Narrow({line.data(), count});
}

}  // namespace

bool InputIsTerminal() { return IsConsole(GetStdHandle(STD_INPUT_HANDLE)); }
bool OutputIsTerminal() { return IsConsole(GetStdHandle(STD_OUTPUT_HANDLE)); }
bool ErrorsGoToTerminal() { return IsConsole(GetStdHandle(STD_ERROR_HANDLE)); }

size_t TerminalWidth() {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &screen)) return 80;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

// A console would take bytes for letters of its own code page, so it gets UTF-16.
void WriteToStream(std::FILE* stream, std::string_view text) {
  HANDLE console = GetStdHandle(stream == stdout ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
  DWORD mode = 0;
  if (!GetConsoleMode(console, &mode)) {
    std::fwrite(text.data(), 1, text.size(), stream);
    if (stream == stderr) std::fflush(stream);
    return;
  }
  SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  const std::wstring wide = win32::Wide(text);
  DWORD count = 0;
  WriteConsoleW(console, wide.data(), wide.size(), &count, nullptr);
  SetConsoleMode(console, mode);
}

std::string ReadAnswer() {
  HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
  if (IsConsole(input)) return ReadConsoleLine(input);
  std::array<char, 256> line{};
  DWORD count = 0;
  ::ReadFile(input, line.data(), line.size(), &count, nullptr);
  return {line.data(), count};
}

std::optional<std::string> AskPassword(const char* prompt) {
  const win32::Handle console(CreateFileW(L"CONIN$", GENERIC_READ | GENERIC_WRITE, win32::kShareAll,
                                          nullptr, OPEN_EXISTING, 0, nullptr));
  DWORD mode = 0;
  if (!ErrorsGoToTerminal() || !GetConsoleMode(console.get(), &mode)) return std::nullopt;
  WriteToStream(stderr, prompt);
  SetConsoleMode(console.get(), mode & ~DWORD{ENABLE_ECHO_INPUT});
  const std::string line = ReadConsoleLine(console.get());
  SetConsoleMode(console.get(), mode);
  WriteToStream(stderr, "\n");
  return line.substr(0, line.find_first_of("\r\n"));
}

}  // namespace symdb
