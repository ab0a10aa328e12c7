// Several indexes give the answers of one that holds all their artifacts.
#include <gtest/gtest.h>

#include "model.h"
#include "query/history.h"
#include "query/inventory.h"
#include "query/lookup.h"
#include "query/search.h"
#include "query/tables.h"
#include "report/report.h"

namespace symdb {
namespace {

constexpr size_t kLayers = 3;

std::vector<std::string> OverloadedNames() {
  std::vector<std::string> names;
  for (char function = 'a'; function <= 'p'; ++function) {
    for (const char* parameters : {"v", "i", "l", "RKSs", "ib"})
      names.push_back(Cat("_ZN3lib6solve", function, 'E', parameters));
    names.push_back(Cat("plain_", function));
  }
  return names;
}

// Each artifact goes to one layer, two, or all.
db::Layers SplitOver(std::span<const TemporaryFolder> folders, Model& model) {
  std::vector<std::unique_ptr<db::Writer>> writers;
  for (const TemporaryFolder& folder : folders)
    writers.push_back(Must(db::Writer::Open(folder.path(), /*create=*/true)));
  for (const auto& [sha256, artifact] : model.artifacts()) {
    const size_t layers =
        model.Below(3) == 0 ? 1 + model.Below(7) : size_t{1} << model.Below(kLayers);
    for (size_t layer = 0; layer < kLayers; ++layer) {
      if ((layers >> layer & 1) != 0) Must(writers[layer]->Add(artifact));
    }
    if (model.Below(40) == 0) Must(writers[model.Below(kLayers)]->Commit());
  }
  db::Layers layers;
  for (const std::unique_ptr<db::Writer>& writer : writers) {
    Must(writer->Commit());
    layers.push_back(writer->generation());
  }
  return layers;
}

template <class Result>
std::string Comparable(Result result) {
  result.searched.indexes.resize(1);
  return ToJson(result);
}

const Paging& PagingOf(const LookupResult& result) { return result.found.paging; }
const Paging& PagingOf(const auto& result) { return result.paging; }

void ExpectSamePages(Catalog& one, Catalog& joint, uint64_t limit, const auto& ask) {
  Page page{.limit = limit};
  for (int pages = 0; pages < 4; ++pages) {
    const auto expected = Must(ask(one, page));
    ASSERT_EQ(Comparable(Must(ask(joint, page))), Comparable(expected));
    page.after = PagingOf(expected).next;
    if (page.after.empty()) break;
  }
}

class JointModel : public testing::TestWithParam<int> {};

TEST_P(JointModel, EachQuestionHasTheAnswerOfOneIndex) {
  Model model(GetParam(), OverloadedNames());
  model.Churn(GetParam() % 2 == 0 ? 60 : 900);  // Enough for rosters and second bands.
  const std::array<TemporaryFolder, kLayers> folders;
  Catalog joint(SplitOver(folders, model));
  Catalog one = model.Open();
  for (int round = 0; round < 40; ++round) {
    const Filter filter = model.RandomFilter();
    const Side side = kSides[model.Below(2)];
    const uint64_t limit = model.Below(3) == 0 ? 0 : 1 + model.Below(30);
    const std::string& name = model.names()[model.Below(model.names().size())];
    const std::string texts[] = {name, name.substr(0, name.size() - 1), "lib::solvec",
                                 "LIB::solved"};
    const std::string& text = texts[model.Below(std::size(texts))];
    SCOPED_TRACE(Cat(text, ' ', Join(filter.Flags(), " ")));
    ExpectSamePages(one, joint, limit, [&](Catalog& catalog, const Page& page) {
      return Lookup(catalog, text, {side, filter, page});
    });
    ExpectSamePages(one, joint, limit, [&](Catalog& catalog, const Page& page) {
      return Search(catalog, {name.substr(name.size() / 2, 4)}, filter, page);
    });
    ExpectSamePages(one, joint, limit, [&](Catalog& catalog, const Page& page) {
      return ListArtifacts(catalog, /*with_contents=*/true, filter, page);
    });
    ExpectSamePages(one, joint, 1 + model.Below(300), [&](Catalog& catalog, const Page& page) {
      return ListSymbols(catalog, side, filter, page);
    });
    ASSERT_EQ(Comparable(Must(History(joint, text, filter, {}))),
              Comparable(Must(History(one, text, filter, {}))));
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, JointModel, testing::Range(0, 6));

}  // namespace
}  // namespace symdb
