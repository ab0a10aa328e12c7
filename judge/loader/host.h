// What, apart from the files themselves, decides how a program's libraries are found.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/abi/binding.h"
#include "core/packaging/os_release.h"
#include "core/packaging/platform.h"
#include "judge/loader/tree.h"

namespace symdb {

// A process's environment variables. PWD is its working folder, and SYMDB_ENV the environment that
// is meant if none is named.
struct Variables {
  std::map<std::string, std::string, std::less<>> values;

  // This process's, of those that matter to Python and to the loader.
  static Variables Current();
  std::string Get(std::string_view name) const;
};

struct Host {
  Platform platform;
  Libc libc = Libc::kGlibc;
  uint64_t glibc_minor = 0;  // 0 if it is not known.
  std::string linker;        // ld.so itself.
  std::string library_path;
  std::string preload;         // LD_PRELOAD.
  std::string system_preload;  // /etc/ld.so.preload.
  std::string working_folder = "/";
  // False if the environment was taken from its machine. What that may have is then taken on trust.
  bool has_system_files = true;
  OsRelease macos;

  // Of Windows.
  std::string
      program;  // The base Python of a venv, whose own is a launcher. Empty if it is not there.
  std::string python_library;  // Such as "python311.dll". Empty for any.
  std::string drive;           // The folder that is C:, if the system's files are there.
  std::vector<std::string> added_folders;  // That Python adds as it starts.
  std::vector<std::string> cuda_folders;   // That CUDA_PATH may lead to.

  // The program's, if the environment is imagined and has none.
  std::string imagined_rpath;

  // From GLIBC_TUNABLES.
  bool tuned_tls = false;             // The room for static TLS is changed.
  bool has_executable_stack = false;  // From the start.
  std::vector<std::string> default_folders;
  // For this processor. Each is tried before the folder that it is in.
  std::vector<std::string> subfolders;
  std::map<std::string, std::string> cache;
};

// A relative path is taken from the working folder.
std::string Absolute(const Host& host, std::string_view path);

}  // namespace symdb
