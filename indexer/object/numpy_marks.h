// Finds out which NumPy headers a module was built with, from the texts that they leave in it.
#pragma once

#include <string>
#include <string_view>

#include "core/records/binary.h"

namespace symdb {

class NumpyMarks {
 public:
  // Takes the file's bytes in order, in pieces of any size.
  void Read(std::string_view piece);
  NumpyBuild Result() const;

  static NumpyBuild Of(std::string_view file);

 private:
  void Search(std::string_view bytes);

  std::string tail_;  // For a text that lies across two pieces.
  bool checks_abi_ = false;
  bool checks_sizes_ = false;
  bool knows_numpy2_ = false;
  bool names_numpy1_ = false;
  bool has_numpy1_failure_ = false;
  std::string floor_;
};

// Whether it is a module, or starts NumPy for one, and can fetch a table from a capsule. No other
// has to be searched.
bool MayUseNumpy(const Binary& binary);

}  // namespace symdb
