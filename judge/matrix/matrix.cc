#include "judge/matrix/matrix.h"

#include <algorithm>
#include <numeric>
#include "judge/made_for.h"
#include "judge/matrix/row.h"

namespace symdb::matrix {
namespace {

class MatrixFiller {
 public:
  MatrixFiller(MatrixContext& context, const MatrixQuestion& question)
      : context_(context), question_(question), columns_(context.providers.judged().size()) {}

  StatusOr<CompatResult> Run() {
    for (const BuildView& view : context_.providers.judged())
      result_.providers.push_back(view.build);
    for (const BuildView& consumer : question_.consumers) {
      RETURN_IF_ERROR(CheckSize());
      result_.consumers.push_back(consumer.build);
      Row row(context_, consumer);
      for (size_t column = 0; column < columns_; ++column) RETURN_IF_ERROR(AddCell(row, column));
      RETURN_IF_ERROR(AddMadeFor(row, consumer));
    }
    RankMissing();
    RETURN_IF_ERROR(context_.finder.status());
    return std::move(result_);
  }

 private:
  Status CheckSize() const {
    if (question_.consumers.size() * columns_ + missed_ / 10 > question_.most_cells)
      return OverLimit("the matrix passes the limit of ", Grouped(question_.most_cells),
                       " cells: name versions, or filter it");
    return context_.index.CheckDeadline();
  }

  Status AddCell(Row& row, size_t column) {
    ASSIGN_OR_RETURN(JudgedCell judged, row.Judge(column));
    std::vector<uint32_t>& symbols = judged.cell.symbols;
    for (const NameNumber name : judged.symbols) {
      const auto [position, first] =
          positions_.try_emplace(context_.finder.TextOf(name), result_.missing.size());
      if (first) result_.missing.push_back({context_.finder.TextOf(name)});
      symbols.push_back(position->second);
    }
    std::ranges::sort(symbols);
    symbols.erase(std::unique(symbols.begin(), symbols.end()), symbols.end());
    for (const uint32_t position : symbols) ++result_.missing[position].cells;
    missed_ += symbols.size();
    result_.cells.push_back(std::move(judged.cell));
    return judged.symbols.empty() ? OkStatus() : CheckSize();
  }

  // Also if no build of the series is indexed for the consumer's platform.
  bool MayLinkWith(Row& row, std::string_view series) const {
    bool has_failed = false;
    for (size_t build = 0; build < context_.providers.all().size(); ++build) {
      if (MinorSeriesOf(context_.providers.all()[build].info().version) != series) continue;
      const CompatCell::State state = row.Judge(build).value_or(JudgedCell()).cell.state;
      if (state == CompatCell::State::kLoads || state == CompatCell::State::kUnknown) return true;
      has_failed = has_failed || state == CompatCell::State::kFails;
    }
    return !has_failed;
  }

  Status AddMadeFor(Row& row, const BuildView& consumer) {
    std::optional<MadeFor>& made_for = result_.made_for.emplace_back();
    const std::span<CompatCell> cells = std::span(result_.cells).last(columns_);
    const auto is_related = [](const CompatCell& cell) {
      return cell.state != CompatCell::State::kUnrelated;
    };
    if (!question_.asks_made_for || std::ranges::none_of(cells, is_related)) return OkStatus();
    const ArtifactInfo& provider = *result_.providers[0].artifact;
    if (releases_.empty()) {
      ASSIGN_OR_RETURN(releases_, context_.index.Builds(provider.ecosystem, provider.name, {}));
    }
    const std::vector<Requirement> declared = row.RangeOf(provider.name).For(row.pythons());
    const MadeForQuestion question{
        .consumer = consumer.info(),
        .provider = provider.name,
        .declared = declared,
        .releases = releases_,
        .takes_cxx_names = [&row] { return row.TakesCxxNames(); },
        .may_link_with = [&](std::string_view series) { return MayLinkWith(row, series); }};
    made_for = FindMadeFor(question);
    for (size_t column = 0; column < columns_; ++column) {
      CompatCell& cell = cells[column];
      const bool fails = cell.state == CompatCell::State::kFails;
      if (!is_related(cell) || (fails && made_for && made_for->series.empty())) continue;
      cell.made_for = IsMadeFor(question, made_for, result_.providers[column].artifact->version);
    }
    return OkStatus();
  }

  // Those that are missed most often come first.
  void RankMissing() {
    std::vector<MissingSymbol> missing = std::exchange(result_.missing, {});
    std::vector<uint32_t> order(missing.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](uint32_t i) {
      return std::pair(UINT64_MAX - missing[i].cells, std::string_view(missing[i].name));
    });
    std::vector<uint32_t> ranks(order.size());
    for (uint32_t rank = 0; rank < order.size(); ++rank) {
      ranks[order[rank]] = rank;
      result_.missing.push_back(std::move(missing[order[rank]]));
    }
    for (CompatCell& cell : result_.cells) {
      for (uint32_t& position : cell.symbols) position = ranks[position];
      std::ranges::sort(cell.symbols);
    }
  }

  MatrixContext& context_;
  const MatrixQuestion& question_;
  const size_t columns_;
  std::vector<ArtifactPtr> releases_;
  absl::flat_hash_map<std::string_view, uint32_t> positions_;  // In the result's missing symbols.
  uint64_t missed_ = 0;                                        // Symbols, in all cells.
  CompatResult result_;
};

}  // namespace

StatusOr<CompatResult> FillMatrix(Index& index, MatrixQuestion question) {
  SymbolFinder finder(index);
  // A matrix that is too large is refused at its first row.
  if (question.consumers.size() * question.providers.size() <= question.most_cells)
    finder.ReadImports(question.consumers);
  std::set<std::pair<std::string, Platform>> judged;
  for (const BuildView& view : question.providers)
    judged.emplace(view.info().sha256, view.build.platform);
  std::erase_if(question.other_providers, [&judged](const BuildView& view) {
    return judged.contains({view.info().sha256, view.build.platform});
  });
  ASSIGN_OR_RETURN(ProviderBuilds providers,
                   ProviderBuilds::Gather(
                       index, std::move(question.providers), std::move(question.other_providers),
                       ProviderBuilds::KeysNeededBy(question.consumers), question.python));

  MatrixContext context{.index = index,
                        .providers = providers,
                        .finder = finder,
                        .python = question.python,
                        .compares_providers = question.compares_providers,
                        .lists_missing = question.lists_missing};
  // Most builds have the same tags as many others, and working these out is slow.
  std::map<std::string, PythonSet> by_outline;
  for (const BuildView& view : providers.all()) {
    const auto [pythons, first] = by_outline.try_emplace(db::Encode(OutlineOf(view.info())));
    if (first) pythons->second = PythonsOf(view.info());
    context.pythons.push_back(pythons->second);
  }
  return MatrixFiller(context, question).Run();
}

StatusOr<std::vector<BuildView>> AllBuildsOf(Index& index, const ArtifactInfo& package,
                                             const Filter& filter) {
  if (package.name.empty()) return std::vector<BuildView>();
  return ReadBuilds(index, {.packages = {{.ecosystem = package.ecosystem, .name = package.name}},
                            .os = filter.os,
                            .arch = filter.arch});
}

}  // namespace symdb::matrix
