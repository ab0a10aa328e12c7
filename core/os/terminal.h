// The terminal that a person may be at.
#pragma once

#include <optional>
#include <string>

namespace symdb {

bool InputIsTerminal();
bool ErrorsGoToTerminal();
size_t TerminalWidth();

// One line, of which no more is taken from standard input.
std::string ReadAnswer();
// Without showing it. Nothing if there is no terminal.
std::optional<std::string> AskPassword(const char* prompt);

}  // namespace symdb
