#include "judge/abi/numpy.h"

#include <gtest/gtest.h>

namespace symdb {
namespace {

TEST(NumpyMarks, AreFoundHoweverTheBytesAreCut) {
  const std::string file =
      std::string(70, '.') + "compiled against ABI version" + std::string(70, '.') +
      "numpy._core._multiarray_umath (NumPy 1.19) but the running NumPy" + std::string(70, '.');
  for (size_t size = 1; size <= file.size(); ++size) {
    NumpyMarks marks;
    for (size_t at = 0; at < file.size(); at += size)
      marks.Read(std::string_view(file).substr(at, size));
    EXPECT_EQ(marks.Result().headers, NumpyBuild::Headers::kNumpy2) << size;
    EXPECT_EQ(marks.Result().floor, "1.19") << size;
  }
}

TEST(NumpyMarks, RustsBindingsAreForAnyNumpy) {
  EXPECT_EQ(NumpyMarks::Of("compiled against ABI version numpy.corenumpy._core").headers,
            NumpyBuild::Headers::kNone);
}

TEST(NumpyMarks, CythonChecksSizesWithoutImportingTheTable) {
  EXPECT_EQ(NumpyMarks::Of("flatiter numpy.core.multiarray failed to import").headers,
            NumpyBuild::Headers::kNumpy1);
  EXPECT_EQ(NumpyMarks::Of("flatiter numpy._core.multiarray failed to import").headers,
            NumpyBuild::Headers::kNone);
}

}  // namespace
}  // namespace symdb
