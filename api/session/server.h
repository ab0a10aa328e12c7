// `symdb --session FD`: the public C++ interface, for a client in another process.
#pragma once

#include <string_view>

namespace symdb {

// Answers on the channel of that name, and ends the process when its other end is closed.
[[noreturn]] void ServeSession(std::string_view channel_name);

}  // namespace symdb
