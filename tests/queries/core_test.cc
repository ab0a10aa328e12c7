#include <gmock/gmock.h>

#include "core/abi/demangle.h"
#include "core/base/escape.h"
#include "core/base/json_input.h"
#include "core/packaging/package_file_name.h"
#include "core/records/artifact.h"
#include "support.h"

namespace symdb {
namespace {

TEST(PackageFileName, UndoesWhatSavingDoes) {
  const auto published = [](std::string_view name) {
    return ParsePackageFileName(name).value_or(PackageFileName()).Published();
  };
  for (const std::string_view name :
       {"t-2.1%2Bcpu-py3-none-any (1).whl", "a/t-2.1 cpu-py3-none-any(12).WHL",
        "t-2.1+cpu-py3-none-any - Copy (2).whl", "t-2.1+cpu-py3-none-any copy 2.whl",
        "t-2.1+cpu-py3-none-any.whl.1", "t-2.1+cpu-py3-none-any.whl.zip"}) {
    EXPECT_EQ(published(name), "t-2.1+cpu-py3-none-any.whl") << name;
  }
  EXPECT_EQ(published("a-1-0.tar (1).bz2"), "a-1-0.tar.bz2");
  for (const std::string_view name :
       {"a.tar.gz", "a.whl.metadata", "a.whl.part", "repodata.json.bz2", "a.zip", ""}) {
    EXPECT_EQ(published(name), "") << name;
  }
}

TEST(LibraryStem, DropsWhatVariesBetweenBuilds) {
  EXPECT_EQ(LibraryStem("x.libs/libopenblas64_p-r0-0cf96a72.3.23.dev.so"), "libopenblas64_p");
  EXPECT_EQ(LibraryStem("_ufuncs.cpython-311-x86_64-linux-gnu.so"), "_ufuncs");
  EXPECT_EQ(LibraryStem("lib/libprotobuf-lite.so.32"), "libprotobuf-lite");
}

TEST(SymbolTable, HashIgnoresOrderAndRepeatsButNothingElse) {
  const auto hash = [](const std::vector<std::pair<Side, Symbol>>& symbols) {
    SymbolTable table;
    for (const auto& [side, symbol] : symbols) Must(table.Add(side, symbol));
    table.Seal();
    return table.hash();
  };
  const std::pair<Side, Symbol> a{Side::kExport, {"a"}};
  const std::pair<Side, Symbol> b{Side::kExport, {"b"}};
  EXPECT_EQ(hash({a, b}), hash({b, a, b}));
  EXPECT_NE(hash({a, b}), hash({a, {Side::kImport, {"b"}}}));
  EXPECT_NE(hash({a}), hash({{Side::kExport, {"a", {{}, "V", ""}}}}));
  EXPECT_NE(hash({a}), hash({{Side::kExport, {"a", {{.binding = Binding::kWeak}, "", ""}}}}));
}

TEST(Demangle, LeavesAloneWhatIsNotMangled) {
  EXPECT_EQ(Demangle("_ZN5torch3jit17parseSchemaOrNameERKSs"),
            "torch::jit::parseSchemaOrName(std::string const&)");
  for (const std::string_view name : {"f", "i", "_Z", "_Z3fo", ""}) EXPECT_EQ(Demangle(name), name);
}

TEST(Demangle, RefusesDeepAndExplosiveNames) {
  const std::string deep = Cat("_Z1f", std::string(60000, 'P'), 'i');
  EXPECT_EQ(Demangle(deep), deep);
  // Each parameter is a template of the one before, twice.
  std::string doubling = "_Z1f1aIiiE";
  for (const char id : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"))
    Append(doubling, "S_IS", id, "_S", id, "_E");
  EXPECT_EQ(Demangle(doubling), doubling);
  EXPECT_EQ(Demangle(doubling.substr(0, 20)), "f(a<int, int>, a<a<int, int>, a<int, int>>)");
}

TEST(Escape, KeepsTextAndEscapesTheRest) {
  EXPECT_EQ(Printable("caf\xc3\xa9 \033[2J\xc2\x9b\xff"), "caf\xc3\xa9 \\x1b[2J\\xc2\\x9b\\xff");
  EXPECT_EQ(ValidUtf8("\n\xed\xa0\x80\xc0\xaf"), "\n\\xed\\xa0\\x80\\xc0\\xaf");
  EXPECT_EQ(ShellWord("mkl==2024.0"), "mkl==2024.0");
  EXPECT_EQ(ShellWord("a'; rm $x"), "'a'\\''; rm $x'");
}

TEST(VisitJson, GivesPathsAndRefusesDeepNesting) {
  std::vector<std::string> seen;
  const auto visit = [&](std::string_view path, std::string_view value) {
    seen.push_back(Cat(path, '=', value));
  };
  Must(VisitJson(R"({"a": {"b": [1, {"c": true}], "n": null}, "d": "x"})", visit));
  EXPECT_THAT(seen, testing::ElementsAre("a.b[]=1", "a.b[].c=true", "a.b[]=", "d=x"));
  EXPECT_FALSE(VisitJson("{\"a\":" + std::string(1000000, '['), visit).ok());
  EXPECT_FALSE(VisitJson("[1]", visit).ok());
}

}  // namespace
}  // namespace symdb
