#include <gtest/gtest.h>

#include "core/abi/demangle.h"
#include "core/abi/difference.h"
#include "core/abi/library_name.h"
#include "core/abi/spelling.h"
#include "core/base/pasted_text.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "report/names.h"

namespace symdb {
namespace {

constexpr std::string_view kNewString = "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE";

std::string Codes(std::string_view from, std::string_view to) {
  EXPECT_EQ(AnalyzeName(from).key.base, AnalyzeName(to).key.base) << from;
  std::vector<std::string_view> codes;
  for (const Difference difference : Compare(Signature::Of(from), Signature::Of(to)).differences) {
    codes.push_back(Name(difference));
  }
  return Join(codes, " ");
}

TEST(Difference, EachKindOfChangeHasItsCodeInBothDirections) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"_Z1fRKSs", Cat("_Z1fRK", kNewString), "string-abi"},
      {"_Z1fRKSs", Cat("_Z1fRK", kNewString, "b"), "string-abi parameters"},
      {"_Z1fv", "_Z1fB5cxx11v", "string-abi"},
      {"_Z1fi", Cat("_Z1fi", kNewString), "parameters"},
      {"_ZNSs6appendEPKc", "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE6appendEPKc",
       "string-abi"},
      {"_Z1fRKSs", "_Z1fRKNSt3__112basic_stringIcNS_11char_traitsIcEENS_9allocatorIcEEEE",
       "stdlib"},
      {"_Z1fN3c108optionalIlEE", "_Z1fSt8optionalIlE", "parameters"},
      {"_ZN1A1fEv", "_ZNK1A1fEv", "qualifiers"},
      {"_ZN4absl12lts_202206235Mutex4LockEv", "_ZN4absl5Mutex4LockEv", "inline-namespace"},
      {"_Z1fN3fmt2v91XE", "_Z1fN3fmt3v101XE", "inline-namespace"},
      {"_ZTIN2at10TensorImplE", "_ZTIN3c1010TensorImplE", "moved"},
      {"_ZTVN2at1TE", "_ZTVN3c101TE", "moved"},
      {"_ZN2at1TC1Ev", "_ZN3c101TC1Ev", "moved"},
      {"_ZN1AC1Ev", "_ZN1AC2Ev", "variant"},
      {"_ZN1AIiE1xE", "_ZN1AIlE1xE", "template-arguments"},
      {"_Z1fIiEvv", "_Z1fIiEiv", "return-type"},
      {"_Z1fB2v1v", "_Z1fB2v2v", "abi-tag"},
      {"run", "_Z3runi", "c-linkage"},
      {"__nvJitLinkAddData_12_1", "__nvJitLinkAddData_12_4", "name-version"},
      {"_ZN6icu_736Locale1fERKNS_1XE", "_ZN6icu_756Locale1fERKNS_1XE", "name-version"}};
  for (const auto& [from, to, codes] : cases) {
    EXPECT_EQ(Codes(from, to), codes) << from;
    EXPECT_EQ(Codes(to, from), codes) << to;
  }
}

TEST(Difference, SaysWhichParametersChanged) {
  const Comparison comparison =
      Compare(Signature::Of("_Z1fiN3c108optionalIlEEcd"), Signature::Of("_Z1fiSt8optionalIlEdb"));
  EXPECT_EQ(Join(DetailsOf(comparison), "; "),
            "takes std::optional<long> for c10::optional<long> as parameter 2; drops parameter 3, "
            "char; adds parameter 4, bool");
}

TEST(RelativeKey, AVtableIsNoRelativeOfATypeinfo) {
  EXPECT_NE(AnalyzeName("_ZTV1A").key.base, AnalyzeName("_ZTI1A").key.base);
}

TEST(Spelling, TextDescribesItsNameAndHasItsKey) {
  const std::vector<std::array<std::string, 2>> cases = {
      {"f(const std::string &)", "_Z1fRKSs"},
      {"f(std::basic_string<char, std::char_traits<char>, std::allocator<char> > const&)",
       "_Z1fRKSs"},
      {"f(const std::__cxx11::basic_string<char>&)", Cat("_Z1fRK", kNewString)},
      {"A::operator<<(int) const", "_ZNK1AlsEi"},
      {"bool operator< <int>(A, A)", "_ZltIiEb1AS0_"},
      {"A::operator()(decltype(nullptr))", "_ZN1AclEDn"},
      {"A::operator unsigned int*()", "_ZN1AcvPjEv"},
      {"operator new[](unsigned long)", "_Znam"},
      {"f(void)", "_Z1fB5cxx11v"},
      {"std::string::~basic_string()", "_ZNSsD1Ev"},
      {"guard variable for f(int)::x", "_ZGVZ1fiE1x"},
      {"f()::{lambda(int)#2}::operator()(int) const", "_ZZ1fvENKUliE0_clEi"},
      {"f(int) [clone .cold]", "_Z1fi.cold"},
      {"absl::Mutex::Lock", "_ZN4absl12lts_202206235Mutex4LockEv"}};
  for (const auto& [text, name] : cases) {
    const Signature typed = ParseSpelling(text).value_or(Signature::Of("unparsed"));
    EXPECT_TRUE(Describes(typed, Signature::Of(name))) << text;
    const RelativeKey key = AnalyzeName(name).key;
    const RelativeKey own = RelativeKey::Of(typed);
    EXPECT_EQ(std::tie(own.base, own.parent, own.outer), std::tie(key.base, key.parent, key.outer))
        << text;
  }
}

TEST(Spelling, TextDoesNotDescribeAnotherName) {
  const std::vector<std::array<std::string, 2>> cases = {
      {"f(std::string const&)", Cat("_Z1fRK", kNewString)},
      {"A::f()", "_ZNK1A1fEv"},
      {"f(int*)", "_Z1fi"},
      {"A::f", "_ZN1B1A1fEv"},
      {"vtable for A", "_ZTI1A"}};
  for (const auto& [text, name] : cases)
    EXPECT_FALSE(Describes(*ParseSpelling(text), Signature::Of(name))) << text;
}

TEST(StringAbi, TwoLettersOfAnIdentifierAreNoOldString) {
  EXPECT_TRUE(MentionsOldString("_Z1fRKSs"));
  EXPECT_FALSE(MentionsOldString("_Z7InitSslv"));
}

TEST(LibraryName, OnlyAHashIsTakenOut) {
  EXPECT_EQ(WithoutVendorHash("libgfortran-040039e1-0352e75f.so.5.0.0"), "libgfortran.so.5.0.0");
  EXPECT_EQ(WithoutVendorHash("libprotobuf-lite.so.32"), "libprotobuf-lite.so.32");
}

TEST(PastedText, BecomesPlain) {
  EXPECT_EQ(CleanPastedText("\xef\xbb\xbf\033[1;31ma\033[0m\r\n\u2018x\u2019\u00a0y\u200b"),
            "a\n'x' y");
}

TEST(DecodeText, GoesByTheByteOrderMarkAlone) {
  using namespace std::string_literals;
  EXPECT_EQ(DecodeText("\xff\xfex\0\xe9\0"s).value(), "x\u00e9");
  EXPECT_EQ(DecodeText("\xfe\xff\0x\0\xe9"s).value(), "x\u00e9");
  EXPECT_EQ(DecodeText("\xef\xbb\xbfx"s).value(), "x");
  EXPECT_EQ(DecodeText("x\0y\0"s).value(), "x\0y\0"s);
  EXPECT_FALSE(DecodeText("\xff\xfex\0y"s).ok());
}

TEST(MicrosoftNames, AreMeasuredBeforeTheyArePrinted) {
  const auto nested = [](int depth) {
    std::string type = "Vx@@";
    for (int i = 0; i < depth; ++i) type = Cat("V?$t@", type, "V1@V1@V1@V1@V1@V1@V1@V1@@@");
    return Cat("?f@@YAX", type, "@Z");
  };
  EXPECT_TRUE(Demangle(nested(3)).starts_with("void __cdecl f(class t<class t<class t<class x,"));
  EXPECT_EQ(Demangle(nested(40)), nested(40));
  std::string functions = "?f@@YAXPAH";
  for (char last = '0'; last < '9'; ++last) Append(functions, "P6AX", std::string(99, last), "@Z");
  EXPECT_EQ(Demangle(functions + "@Z"), functions + "@Z");
}

}  // namespace
}  // namespace symdb
