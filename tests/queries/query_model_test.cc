// Relatives, search, history, diff and library lookups against a plain model, under seeded random
// changes. The names come from a small grammar, so that the test knows how any two differ.
#include <fnmatch.h>
#include <gmock/gmock.h>

#include <set>

#include "core/abi/demangle.h"
#include "judge/matrix/diff.h"
#include "model.h"
#include "query/history.h"
#include "query/libraries.h"
#include "query/lookup.h"
#include "query/search.h"
#include "query/stored_index.h"

namespace symdb {
namespace {

using Names = std::set<std::string>;
constexpr size_t kFunctions = 40;
// A bit each for the string ABI, the inline namespace and a parameter.
constexpr size_t kForms = 8;

std::string Mangled(size_t function, size_t form) {
  const std::string base =
      Cat("doWork", static_cast<char>('A' + function % 20), function / 20, 'x');
  return Cat("_ZN3lib", (form & 2) != 0 ? "2v2" : "2v1", base.size(), base, "ERK",
             (form & 1) != 0 ? "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE" : "Ss",
             (form & 4) != 0 ? "b" : "");
}

std::vector<std::string> AllNames() {
  std::vector<std::string> names(kFunctions * kForms);
  for (size_t i = 0; i < names.size(); ++i) names[i] = Mangled(i / kForms, i % kForms);
  return names;
}

Names NamesIn(const Model& model, const Filter& filter, std::span<const Side> sides) {
  Names names;
  model.ForEachBinary(filter, [&](const ArtifactInfo&, const Binary& binary) {
    for (const Side side : sides) {
      for (const Symbol& symbol : binary.table->symbols(side)) names.emplace(symbol.name);
    }
  });
  return names;
}

Names ExportsOf(const Artifact& artifact, bool with_static) {
  Names names;
  for (const Binary& binary : artifact.contents.binaries) {
    if (binary.kind == BinaryKind::kStatic && !with_static) continue;
    for (const Symbol& symbol : binary.table->symbols(Side::kExport)) names.emplace(symbol.name);
  }
  return names;
}

void CheckRelatives(Model& model, Catalog& catalog) {
  const size_t function = model.Below(kFunctions);
  const size_t form = model.Below(kForms);
  const LookupOptions options{kSides[model.Below(2)], model.RandomFilter(), {.limit = 0}};
  const Names present = NamesIn(model, options.filter, {&options.side, 1});
  const std::string name = Mangled(function, form);
  const LookupResult result =
      Must(Lookup(catalog, model.Below(2) == 0 ? name : Demangle(name), options));
  ASSERT_EQ(!result.found.matches.empty(), present.contains(name));

  std::map<std::string, std::vector<Difference>> expected;
  for (size_t other = 0; other < kForms; ++other) {
    if (other == form || !present.contains(Mangled(function, other))) continue;
    std::vector<Difference>& differences = expected[Mangled(function, other)];
    if (((form ^ other) & 1) != 0) differences.push_back(Difference::kStringAbi);
    if (((form ^ other) & 2) != 0) differences.push_back(Difference::kInlineNamespace);
    if (((form ^ other) & 4) != 0) differences.push_back(Difference::kParameters);
  }
  decltype(expected) given;
  for (const Relative& relative : result.relatives)
    given[relative.name] = relative.comparison.differences;
  if (present.contains(name)) {
    EXPECT_THAT(given, testing::IsSubsetOf(expected));
  } else {
    EXPECT_EQ(given, expected) << name;
  }

  Names overloads;
  for (const Match& match :
       Must(Lookup(catalog, "lib::" + Signature::Of(name).path.back().name, options)).found.matches)
    overloads.insert(match.name);
  EXPECT_EQ(overloads.size(), expected.size() + present.count(name));
}

void CheckSearch(Model& model, Catalog& catalog) {
  const std::string& name = model.names()[model.Below(model.names().size())];
  const std::string source = model.Below(2) == 0 ? name : Demangle(name);
  const std::string piece = source.substr(model.Below(source.size()), 1 + model.Below(14));
  Pattern pattern{.text = model.Below(2) == 0 ? piece : Cat('*', piece, "*b*"),
                  .ignore_case = model.Below(3) == 0};
  const std::string glob = Cat('*', pattern.text, '*');
  const Filter filter = model.RandomFilter();
  std::vector<std::string> expected;
  for (const std::string& other : NamesIn(model, filter, kSides)) {
    const auto matches = [&](const std::string& text) {
      return fnmatch(glob.c_str(), text.c_str(), pattern.ignore_case ? FNM_CASEFOLD : 0) == 0;
    };
    if (matches(other) || matches(Demangle(other))) expected.push_back(other);
  }
  std::vector<std::string> paged;
  Page page{.limit = 20 + model.Below(100)};
  do {
    const SearchResult part = Must(Search(catalog, pattern, filter, page));
    EXPECT_EQ(part.paging.total, expected.size() - paged.size());
    std::ranges::copy(part.names, std::back_inserter(paged));
    page.after = part.paging.next;
  } while (!page.after.empty());
  EXPECT_EQ(paged, expected) << pattern.text;

  pattern = {.text = Cat("Work(A|", static_cast<char>('B' + model.Below(19)), ")[01]x.*(bool|Ss$)"),
             .regex = true};
  const std::vector<std::string> indexed =
      Must(Search(catalog, pattern, filter, {.limit = 0})).names;
  pattern.scan = true;
  EXPECT_EQ(indexed, Must(Search(catalog, pattern, filter, {.limit = 0})).names);
}

void CheckHistory(Model& model, Catalog& catalog) {
  const size_t function = model.Below(kFunctions);
  const std::string name = Mangled(function, model.Below(kForms));
  const HistoryResult result = Must(History(catalog, name, {}, {.limit = 0}));
  std::map<std::string, std::string> given;
  for (const Timeline& timeline : result.timelines) {
    for (const VersionHistory& version : timeline.versions) {
      for (const BuildGroup& group : version.groups) {
        for (const std::string& file : group.artifacts)
          given[file] = group.names.empty() ? "" : result.names[group.names[0]].name;
      }
    }
  }
  for (const auto& [sha256, artifact] : model.artifacts()) {
    Names nearby = ExportsOf(artifact, true);
    std::erase_if(nearby, [&](const std::string& other) {
      return AnalyzeName(other).key.base != AnalyzeName(name).key.base;
    });
    const std::string& shown = given[artifact.info.file_name];
    EXPECT_TRUE(nearby.contains(name) ? shown == name
                : nearby.empty()      ? shown.empty()
                                      : nearby.contains(shown));
  }
}

void CheckDiff(Model& model, Catalog& catalog) {
  const auto any = [&]() -> const Artifact& {
    return std::next(model.artifacts().begin(),
                     static_cast<ptrdiff_t>(model.Below(model.artifacts().size())))
        ->second;
  };
  const Artifact& a = any();
  const Artifact& b = any();
  StoredIndex index(catalog);
  const StatusOr<DiffResult> result =
      Diff(index, {{.sha256 = a.info.sha256}}, {{.sha256 = b.info.sha256}}, {}, {.limit = 0});
  ASSERT_EQ(result.ok(), a.info.platforms == b.info.platforms);
  if (!result.ok()) return;
  Names gone;
  Names come;
  for (const ExportChange& change : result->removed) gone.insert(change.name);
  for (const ExportChange& change : result->added) come.insert(change.name);
  for (const ExportChange& change : result->changed) {
    gone.insert(change.name);
    come.insert(change.new_name);
    EXPECT_EQ(AnalyzeName(change.name).key.base, AnalyzeName(change.new_name).key.base);
  }
  const Names before = ExportsOf(a, false);
  const Names after = ExportsOf(b, false);
  EXPECT_THAT(gone, testing::IsSubsetOf(before));
  EXPECT_THAT(come, testing::IsSubsetOf(after));
  for (const std::string& name : before) EXPECT_TRUE(after.contains(name) || gone.contains(name));
  for (const std::string& name : after) EXPECT_TRUE(before.contains(name) || come.contains(name));
}

void CheckLibraries(Model& model, Catalog& catalog) {
  const std::string name = Cat("liba.so.", model.Below(4));
  const Side side = kSides[model.Below(2)];
  const Filter filter = model.RandomFilter();
  std::multiset<std::string> expected;
  model.ForEachBinary(filter, [&](const ArtifactInfo& artifact, const Binary& binary) {
    if (side == Side::kExport ? binary.soname == name : std::ranges::count(binary.needed, name) > 0)
      expected.insert(artifact.sha256 + binary.path);
  });
  std::multiset<std::string> given;
  for (const LibraryMatch& match :
       Must(FindLibrary(catalog, name, side, filter, {.limit = 0})).matches)
    given.insert(match.artifact->sha256 + match.path);
  EXPECT_EQ(given, expected);
}

void CheckAll(Model& model, int times) {
  Catalog catalog = model.Open();
  for (int i = 0; i < times; ++i) {
    for (const auto check : {CheckRelatives, CheckSearch, CheckHistory, CheckDiff, CheckLibraries})
      check(model, catalog);
  }
}

class QueryModel : public testing::TestWithParam<int> {};

TEST_P(QueryModel, AnswersLikeThePlainModel) {
  Model model(GetParam(), AllNames());
  for (int round = 0; round < 3; ++round) {
    model.Churn(30);
    CheckAll(model, 40);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, QueryModel, testing::Values(1, 2, 3));

TEST(DerivedKeys, AnotherVersionsAreIgnoredAndThenMadeAgain) {
  Model model(4, AllNames());
  model.Churn(30);
  db::Generation generation = Must(db::OpenCurrent(model.folder()));
  db::Batch batch;
  for (const std::string_view kind : {"j", "l", "r", "t"}) {
    Must(generation.store->Scan(kind, [&](std::string_view key, std::string_view) {
      return batch.Delete(key), OkStatus();
    }));
  }
  const uint32_t version = std::exchange(generation.meta.derived_version, 1);
  const uint64_t base = generation.meta.generation++;
  batch.Put("m", db::Encode(generation.meta));
  {
    db::Publisher publisher = Must(db::Publisher::Acquire(model.folder(), false));
    Must(publisher.Prepare(base, batch));
    Must(publisher.Publish(base + 1));
  }
  CheckAll(model, 10);
  model.Churn(0);
  EXPECT_EQ(model.Open().reader().readers()[0].generation().meta.derived_version, version);
  CheckAll(model, 10);
}

}  // namespace
}  // namespace symdb
