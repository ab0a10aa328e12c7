// The folder in which the loader of each process writes its trace.
//
// A loader that cannot open its file there writes to the process's standard output. So any user may
// write in the folder, and it lies within one that nobody else can list. It is emptied as it fills,
// and is not in $TMPDIR, so that it takes no room that the command needs.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/os/file.h"
#include "core/os/temporary_folder.h"

namespace symdb {

class TraceFolder {
 public:
  // Nothing if there is no room for one, or if a limit on the size of files would end the command.
  static std::optional<TraceFolder> Make();

  // "LD_DEBUG_OUTPUT=...".
  std::string Variable() const { return Cat("LD_DEBUG_OUTPUT=", path_, "/trace"); }

  // Moves the whole lines that are new to `kept`, up to the limit. If that is null, drops them.
  void Drain(File* kept);

  bool is_whole() const { return is_whole_; }

 private:
  void DrainFile(const std::string& path, File* kept);

  TemporaryFolder outer_;
  std::string path_;
  std::map<std::string, off_t> drained_;  // By path.
  uint64_t kept_bytes_ = 0;
  bool is_whole_ = true;
};

}  // namespace symdb
