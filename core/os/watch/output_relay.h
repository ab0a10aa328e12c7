// Reads a command's standard output and error, and leaves each what it was. A terminal stays a
// terminal, and a pipe a pipe. A file stays the very file, and is read back at the end.
#pragma once

#include <termios.h>

#include <optional>
#include <string>
#include <vector>

namespace symdb {

// For one destination, which both streams may share. It closes its descriptors when the stream
// ends.
class OutputRelay {
 public:
  // Redirects this process's own two streams, for a child to inherit. Returns false, with errno
  // set, if it cannot.
  static bool InterposeAll(std::vector<OutputRelay>& relays);

  // To be polled. Each is -1 if there is none.
  int source() const { return source_; }
  int destination() const { return destination_; }

  // Passes on what is there to read.
  void PassOn();

  // Gives the command's terminal the size of the real one. Returns whether that is new.
  bool TakeNewSize() const;

  // The end of what was written so far. Sets `is_cut` if there was more.
  std::string TakeEnd(bool& is_cut);

 private:
  bool Interpose(int stream);
  void CopyInputModes();
  void End();

  int source_ = -1;
  int destination_ = -1;
  std::optional<off_t> file_start_;  // If the destination is a file.
  std::optional<termios> modes_;     // If it is a terminal: those that the command's last had.
  std::string kept_;
  bool is_cut_ = false;
};

}  // namespace symdb
