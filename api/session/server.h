// `symdb --session FD`: the public C++ interface, for a client in another process.
#pragma once

namespace symdb {

// Answers on that socket, and ends the process when its other end is closed.
[[noreturn]] void ServeSession(int socket);

}  // namespace symdb
