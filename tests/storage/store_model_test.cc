// The store and the basic queries against a plain model, under seeded random changes.
#include <gmock/gmock.h>

#include <set>

#include "db/verify.h"
#include "model.h"
#include "query/inventory.h"
#include "query/occurrences.h"
#include "query/tables.h"

namespace symdb {
namespace {

using Rows = std::multiset<std::string>;

std::vector<std::string> PlainNames() {
  std::vector<std::string> names(700);
  for (size_t i = 0; i < names.size(); ++i) names[i] = Cat("name", i);
  return names;
}

std::string Row(const ArtifactInfo& artifact, std::string_view path, const Symbol& symbol) {
  return Cat(artifact.file_name, ' ', path, ' ', symbol.name, '@', symbol.attributes.version, ' ',
             symbol.attributes.traits.Pack());
}

std::vector<std::string> RowsOf(const std::vector<Match>& matches) {
  std::vector<std::string> rows;
  rows.reserve(matches.size());
  for (const Match& m : matches)
    rows.push_back(Row(*m.artifact, m.path, {m.name, {m.traits, m.version, ""}}));
  return rows;
}

Rows AsSet(const std::vector<std::string>& rows) { return {rows.begin(), rows.end()}; }

void CheckLookup(Model& model, Catalog& catalog) {
  constexpr std::string_view kSuffixes[] = {"", "", "@V1", "@@V2"};
  const SymbolSpec spec = SymbolSpec::Parse(
      Cat(model.names()[model.Below(1 + model.Below(700))], kSuffixes[model.Below(4)]));
  const Side side = kSides[model.Below(2)];
  const Filter filter = model.RandomFilter();
  Rows expected;
  std::set<std::string> having;
  model.ForEachBinary(filter, [&](const ArtifactInfo& artifact, const Binary& binary) {
    for (const Symbol& symbol : binary.table->symbols(side)) {
      if (symbol.name != spec.names[0] || !spec.Allows(symbol.attributes, side)) continue;
      expected.insert(Row(artifact, binary.path, symbol));
      having.insert(artifact.sha256);
    }
  });
  const Occurrences found = Must(FindOccurrences(catalog, spec, side, filter, {.limit = 0}));
  ASSERT_EQ(AsSet(RowsOf(found.matches)), expected) << spec.names[0];
  EXPECT_EQ(found.paging.total, expected.size());
  EXPECT_EQ(found.artifacts, having.size());

  for (const Availability& summary : found.availability) {
    std::map<std::string, std::pair<uint32_t, uint32_t>> wanted;
    for (const auto& [sha256, artifact] : model.artifacts()) {
      const ArtifactInfo& info = artifact.info;
      if (Model::Chosen(filter, info) && info.ecosystem == summary.ecosystem &&
          info.name == summary.package && info.platforms[0] == summary.platform) {
        ++wanted[info.version].first;
        wanted[info.version].second += having.count(sha256);
      }
    }
    decltype(wanted) given;
    for (const VersionStatus& status : summary.versions)
      given[status.version] = {status.builds, status.with};
    EXPECT_EQ(given, wanted);
  }

  std::vector<std::string> paged;
  Page page{.limit = 1 + model.Below(9)};
  do {
    const Occurrences part = Must(FindOccurrences(catalog, spec, side, filter, page));
    std::ranges::copy(RowsOf(part.matches), std::back_inserter(paged));
    page.after = part.paging.next;
  } while (!page.after.empty());
  EXPECT_EQ(paged, RowsOf(found.matches));
}

void CheckListings(Model& model, Catalog& catalog) {
  const Side side = kSides[model.Below(2)];
  Filter filter = model.RandomFilter();
  Rows symbols;
  model.ForEachBinary(filter, [&](const ArtifactInfo& artifact, const Binary& binary) {
    for (const Symbol& symbol : binary.table->symbols(side))
      symbols.insert(Row(artifact, binary.path, symbol));
  });
  EXPECT_EQ(AsSet(RowsOf(Must(ListSymbols(catalog, side, filter, {.limit = 0})).matches)), symbols);

  filter.kind.reset();
  Rows expected;
  for (const auto& [sha256, artifact] : model.artifacts()) {
    if (Model::Chosen(filter, artifact.info)) expected.insert(sha256);
  }
  Rows listed;
  for (const Artifact& artifact :
       Must(ListArtifacts(catalog, false, filter, {.limit = 0})).artifacts) {
    listed.insert(artifact.info.sha256);
  }
  EXPECT_EQ(listed, expected);
}

class StoreModel : public testing::TestWithParam<int> {};

TEST_P(StoreModel, AnswersLikeThePlainModel) {
  Model model(GetParam(), PlainNames());
  for (int round = 0; round < 4; ++round) {
    model.Churn(120);
    ASSERT_THAT(Must(db::Verify(db::OpenCurrent(model.folder()))).problems, testing::IsEmpty());
    Catalog catalog = model.Open();
    for (int i = 0; i < 150; ++i) CheckLookup(model, catalog);
    for (int i = 0; i < 10; ++i) CheckListings(model, catalog);
  }
  const db::Directory directory = Must(model.Open().reader().ReadDirectory("cbig"));
  EXPECT_TRUE(
      std::ranges::any_of(directory.families, [](const auto& f) { return f.band_count() > 1; }));
}

INSTANTIATE_TEST_SUITE_P(Seeds, StoreModel, testing::Values(1, 2, 3));

TEST(Store, RemovingEverythingLeavesNoKeyButTheTotals) {
  Model model(7, PlainNames());
  model.Churn(150);
  const auto writer = Must(db::Writer::Open(model.folder(), false));
  for (const auto& [sha256, artifact] : model.artifacts()) Must(writer->Remove(sha256));
  Must(writer->Commit());
  EXPECT_TRUE(writer->generation().meta.totals == Totals());
  std::set<std::string> kinds;
  Must(writer->generation().store->Scan("", [&](std::string_view key, std::string_view) {
    kinds.emplace(key);
    return OkStatus();
  }));
  EXPECT_THAT(kinds, testing::ElementsAre("m", "mc", "s"));
}

TEST(Store, AnOpenGenerationOutlivesLaterCommits) {
  Model model(8, PlainNames());
  model.Churn(40);
  Catalog old = model.Open();
  const std::string folder =
      Cat(model.folder(), "/generation-", old.reader().readers()[0].generation().meta.generation);
  const size_t count = model.artifacts().size();
  model.Churn(200);
  EXPECT_TRUE(std::filesystem::exists(folder));
  EXPECT_EQ(Must(ListArtifacts(old, true, {}, {.limit = 0})).artifacts.size(), count);
  EXPECT_LE(model.Open().reader().readers()[0].store().RunSizes().size(), 8U);
}

TEST(Store, VerifyFindsRecordsThatDisagree) {
  for (const std::string_view kind : {"b", "c", "e", "h", "k", "o", "p"}) {
    Model model(9, PlainNames());
    model.Churn(20);
    db::Generation generation = Must(db::OpenCurrent(model.folder()));
    db::Cursor cursor = generation.store->NewCursor();
    cursor.Seek(kind);
    ASSERT_TRUE(cursor.Within(kind));
    db::Batch batch;
    batch.Delete(cursor.key());
    const uint64_t base = generation.meta.generation++;
    batch.Put("m", db::Encode(generation.meta));
    db::Publisher publisher = Must(db::Publisher::Acquire(model.folder(), false));
    Must(publisher.Prepare(base, batch));
    Must(publisher.Publish(base + 1));
    EXPECT_THAT(Must(db::Verify(db::OpenCurrent(model.folder()))).problems,
                testing::Not(testing::IsEmpty()))
        << kind;
  }
}

}  // namespace
}  // namespace symdb
