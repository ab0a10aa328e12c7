// What the rules for causes must know of an operating system. Each system's SystemRules fills it
// in.
#pragma once

namespace symdb {

struct SystemHabits {
  // The loader says "No such file" also of a path whose file is for another processor.
  bool calls_foreign_file_absent = false;
  // A variable can make Python's loader take another copy of a library.
  bool obeys_library_variables = false;
  // A tool such as patchelf can add a needed library to a finished binary.
  bool can_add_needed_library = false;
  // Its C++ library has an old and a new std::string, with different symbols.
  bool has_two_string_abis = false;
};

}  // namespace symdb
