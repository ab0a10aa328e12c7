#pragma once

namespace symdb::cli {

// symdb throws nothing, but the libraries do when memory or threads run out. This ends the process
// with an error that names the cause of the current exception.
[[noreturn]] void EndOnException();

}  // namespace symdb::cli
