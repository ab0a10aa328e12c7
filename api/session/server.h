// `symdb --session FD`: the public C++ interface, for a client in another process.
#pragma once

namespace symdb {

// Answers on that socket, and ends the process when its other end is closed. Only the full program
// has it; see api/full_handlers.h.
[[gnu::weak, noreturn]] void ServeSession(int socket);

}  // namespace symdb
