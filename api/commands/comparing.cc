// The commands that set builds against each other: compat, diff and impact.
#include <algorithm>

#include "api/command.h"
#include "api/commands/handlers.h"
#include "api/commands/table.h"
#include "api/options.h"
#include "core/base/path.h"
#include "core/os/paths.h"
#include "diagnose/check/check.h"
#include "fetch/fetch.h"
#include "judge/matrix/compat.h"
#include "judge/matrix/diff.h"
#include "judge/matrix/impact.h"
#include "query/stored_index.h"

namespace symdb {
namespace {

constexpr std::string_view kPackageOrFileHelp =
    "An indexed package with its version, or the path of a file";

bool IsFileOperand(const Arguments& arguments, std::string_view name) {
  const std::string operand = arguments.Value(name);
  return Contains(operand, "/") || (Contains(operand, ".") && IsRegularFile(operand));
}

// An indexed package or, on the command line, a file.
struct PackageOperand {
  PackageSpec spec;
  std::optional<Artifact> artifact;

  const Artifact* file() const { return artifact ? &*artifact : nullptr; }
};

StatusOr<PackageOperand> OperandOf(
    const Call& call, std::string_view name,
    StatusOr<PackageSpec> (*parse)(std::string_view) = PackageSpec::Parse) {
  PackageOperand operand;
  if (call.front_end == kTerminal && IsFileOperand(call.arguments, name)) {
    ASSIGN_OR_RETURN(operand.artifact, ReadOperandFile(call.arguments.Value(name)));
  } else {
    ASSIGN_OR_RETURN(operand.spec, parse(call.arguments.Value(name)));
  }
  return operand;
}

template <class Ask>
auto AskIndex(Call& call, const Ask& ask) -> decltype(ask(std::declval<Index&>())) {
  ASSIGN_OR_RETURN(Catalog* const catalog, call.OpenIndex());
  StoredIndex index(*catalog);
  return ask(index);
}

StatusOr<Reply> AskCompat(Call& call) {
  constexpr uint64_t kExplainedForPeople = 5;
  constexpr uint64_t kMostCellsOverHttp = 140'000;  // More would not fit in a reply.
  const Arguments& given = call.arguments;
  ASSIGN_OR_RETURN(const PackageOperand consumer,
                   OperandOf(call, "consumer", PackageSpec::ParseWithRange));
  CompatQuestion question{.consumer = consumer.spec,
                          .file = consumer.file(),
                          .filter = call.filter,
                          .explained = call.page.limit,
                          .checks_order = true};
  ASSIGN_OR_RETURN(question.provider, PackageSpec::ParseWithRange(given.Value("provider")));
  if (call.front_end == kTerminal && !given.Has("limit") && !given.Flag("json"))
    question.explained = kExplainedForPeople;
  if (call.front_end == kHttp) question.most_cells = kMostCellsOverHttp;
  if (given.Flag("fetch") && call.catalog == nullptr) {
    const std::array specs = {question.provider, question.consumer};
    RETURN_IF_ERROR(FetchForCompat(call, std::span(specs).first(question.file != nullptr ? 1 : 2),
                                   question.file));
  }
  ASSIGN_OR_RETURN(CompatResult result,
                   AskIndex(call, [&question](Index& index) { return Compat(index, question); }));
  const bool loads =
      std::ranges::count(result.cells, CompatCell::State::kLoads, &CompatCell::state) > 0;
  if (given.Flag("markdown")) return Reply(loads, std::move(result), ToMarkdown);
  if (given.Flag("grid")) return Reply(loads, std::move(result), ToGrid);
  return Reply(loads, std::move(result));
}

Command CompatCommand() {
  return {.name = "compat",
          .summary = "Show which releases of a provider each release of a package works with",
          .description =
              "A pair fails if the provider's build lacks a symbol, version or library that is "
              "needed of it.",
          .operands = {{.name = "CONSUMER",
                        .help = "An indexed package, or the path of a package or library file",
                        .takes = Takes::kPath},
                       {"PROVIDER",
                        "A name, name==version, a range such as 'name>=2,<3', or an artifact's "
                        "file name or SHA-256"}},
          .options = ArtifactFilters() +
                     Options{Only(kTerminal, Flag("grid", "Show each build against each")),
                             Only(kTerminal, Flag("markdown", "Print that grid as Markdown")),
                             NumberOption("limit", "N",
                                          "Describe the N symbols that are missed most (default 5, "
                                          "with --json 100; 0 for all)")} +
                     FetchingOptions("First index the newest 8 versions of each, and the lowest"),
          .examples = {"symdb compat pytorch_scatter libtorch",
                       "symdb compat ./ext.so 'torch>=2.1' --fetch"},
          .offered = kQuestion,
          .run = AskCompat,
          .agent_tool = "compat"};
}

StatusOr<Reply> AskDiff(Call& call) {
  ASSIGN_OR_RETURN(const PackageOperand before, OperandOf(call, "old"));
  ASSIGN_OR_RETURN(const PackageOperand after, OperandOf(call, "new"));
  const auto compare = [&](Index& index) {
    return Diff(index, {before.spec, before.file()}, {after.spec, after.file()}, call.filter,
                call.page);
  };
  Index empty;
  const bool needs_no_index =
      before.artifact && after.artifact && absl::IsNotFound(call.OpenIndex().status());
  ASSIGN_OR_RETURN(DiffResult result, needs_no_index ? compare(empty) : AskIndex(call, compare));
  const bool is_gate = call.arguments.Flag("fail-on-break");
  if (is_gate && result.verdict == DiffVerdict::kUnknown) {
    if (result.old_artifact->unreadable_count + result.new_artifact->unreadable_count == 0)
      return Invalid(
          "a library is gone, and it cannot tell whether a dependency has it: index the new one's "
          "dependencies");
    return Damaged(
        "a binary could not be read, so it cannot tell whether anything breaks; `symdb show` names "
        "it");
  }
  // A new SONAME is harmless only if no requirement lets its old consumers meet it.
  const bool breaks = result.verdict == DiffVerdict::kBreaks || !result.importers.empty();
  const bool passes = !is_gate || !breaks;
  return Reply(passes, std::move(result));
}

Command DiffCommand() {
  return {
      .name = "diff",
      .summary = "Compare the exports of two versions, and say whether the new one breaks",
      .description =
          "Lists removed, changed and added exports, SONAME changes, and who imports what is "
          "gone. Of\nseveral builds it takes the two that are most alike.",
      .operands = {{.name = "OLD", .help = kPackageOrFileHelp, .takes = Takes::kPath},
                   {.name = "NEW", .help = kPackageOrFileHelp, .takes = Takes::kPath}},
      .options = BinaryFilters() +
                 Options{NumberOption("limit", "N",
                                      "At most N exports in each list (default 100; 0 for all)"),
                         Only(kTerminal, Flag("fail-on-break",
                                              "Exit with 1 if it breaks, or an indexed build does, "
                                              "and with 2 for `unknown`"))},
      .examples = {"symdb diff libtorch==2.3.1 libtorch==2.4.0",
                   "symdb diff snappy==1.1.10 ./snappy-1.2.0-0.conda --fail-on-break"},
      .offered = kQuestion,
      .run = AskDiff,
      .agent_tool = "diff"};
}

// The error that takes the place of a pass, if builds that may break were not judged.
Status DoubtAbout(const ImpactResult& result) {
  std::vector<std::string> names;
  for (const UnjudgedPackage& package : result.unchecked) {
    if (package.kind == UnjudgedPackage::Kind::kNotIndexed) names.push_back(package.name);
  }
  if (!names.empty()) {
    return Inconclusive(names[0], names.size() > 1 ? Cat(" and ", names.size() - 1, " more") : "",
                        " could not be judged, so this is no pass: index what they require, or "
                        "give --allow-unchecked");
  }
  if (result.loading > 0 || result.excluding > 0) return OkStatus();
  return Inconclusive("no build was judged, so this is no pass: `symdb sync ",
                      result.provider->name, " --dependants` indexes those that require it");
}

// Its consumers are judged by what they need of it, which takes it that its own libraries load.
Status DoubtAboutRelease(const Diagnosis& own) {
  for (const Finding& finding : own.findings) {
    if (finding.cause == Cause::kPlatformTag || finding.cause == Cause::kSearchPath) continue;
    return Inconclusive(BaseName(finding.consumer.path), " of the release itself may not load (",
                        Name(finding.cause), "), so this is no pass: `symdb check` says why");
  }
  return OkStatus();
}

StatusOr<Reply> AskImpact(Call& call) {
  const bool patch = call.arguments.Flag("patch");
  if (patch && call.arguments.Flag("json")) return Invalid("give --patch or --json, not both");
  ASSIGN_OR_RETURN(const PackageOperand provider, OperandOf(call, "package"));
  ASSIGN_OR_RETURN(ImpactResult result, AskIndex(call, [&](Index& index) {
                     return Impact(index, provider.spec, provider.file(), call.filter);
                   }));
  if (patch && result.provider->ecosystem != Ecosystem::kConda)
    return Invalid("--patch is for conda packages, and this is a wheel");
  const bool harmless = result.broken.empty();
  if (harmless && (*call.OpenIndex())->lacks_published()) {
    return absl::UnavailableError(
        "the published index could not be asked, so it cannot tell that nothing breaks; an index "
        "that --db names answers alone");
  }
  if (harmless && !call.arguments.Flag("allow-unchecked")) {
    result.inconclusive = DoubtAbout(result);
    if (result.inconclusive.ok() && provider.file() != nullptr) {
      ASSIGN_OR_RETURN(const Diagnosis own, AskIndex(call, [&](Index& index) {
                         return Check(*provider.file(), index, std::nullopt);
                       }));
      result.inconclusive = DoubtAboutRelease(own);
    }
  }
  const Status doubt = result.inconclusive;
  if (patch) return Reply(harmless, std::move(result), ToRepodataPatch).WithDoubt(doubt);
  return Reply(harmless, std::move(result)).WithDoubt(doubt);
}

Command ImpactCommand() {
  return {
      .name = "impact",
      .summary = "Find the indexed builds that allow a release and cannot load with it",
      .description =
          "Gives the bound that each of them needs. The exit status is 1 if there are some, and 2 "
          "if it cannot tell.",
      .operands = {{.name = "PACKAGE", .help = kPackageOrFileHelp, .takes = Takes::kPath}},
      .options = ArtifactFilters() +
                 Options{Flag("allow-unchecked", "Pass even if builds cannot be judged"),
                         Only(kTerminal,
                              Flag("patch", "Print the bounds as a conda-forge repodata patch"))},
      .examples = {"symdb impact torch==2.4.0", "symdb impact ./snappy-1.2.0-0.conda --patch"},
      .offered = kQuestion,
      .run = AskImpact,
      .agent_tool = "impact"};
}

}  // namespace

std::vector<Command> ComparingCommands() {
  return {CompatCommand(), DiffCommand(), ImpactCommand()};
}

}  // namespace symdb
