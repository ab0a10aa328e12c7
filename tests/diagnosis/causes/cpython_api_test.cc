#include "sample_facts.h"

namespace symdb {
namespace {

TEST(CpythonApiRule, AnotherPythonsLibraryHasOneCauseInEverySetting) {
  Facts facts = LacksLibrary("libpython3.9.so.1.0");
  facts.library_kind = LibraryKind::kLibpython;
  EXPECT_EQ(Verdict(facts), "cpython-api, proved");
  EXPECT_EQ(Verdict(Pasted(facts)), "cpython-api, likely");
  facts.setting = Setting::kPackage;
  EXPECT_EQ(Verdict(facts), "cpython-api, proved");

  facts.system.python = {3, 9};
  EXPECT_EQ(Verdict(facts), "missing-library, proved");
}

TEST(CpythonApiRule, LeavesOtherProjectsNamesAlone) {
  Facts facts = LacksSymbol("PyUnicode_Gone");
  facts.interpreter_has_family = true;
  EXPECT_EQ(Verdict(facts), "cpython-api, proved");
  EXPECT_FALSE(CpythonApiRule(ExportedIn("1.0", LacksSymbol("PyCore_New"))));
}

}  // namespace
}  // namespace symdb
