// The terminal that a person may be at.
#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

namespace symdb {

bool InputIsTerminal();
bool OutputIsTerminal();
bool ErrorsGoToTerminal();
size_t TerminalWidth();

// To stdout or stderr, in UTF-8.
void WriteToStream(std::FILE* stream, std::string_view text);

// One line, of which no more is taken from standard input.
std::string ReadAnswer();
// Without showing it. Nothing if there is no terminal.
std::optional<std::string> AskPassword(const char* prompt);

}  // namespace symdb
