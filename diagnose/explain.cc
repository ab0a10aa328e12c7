#include "diagnose/explain.h"

#include <algorithm>

#include "core/limits.h"
#include "core/names/demangle.h"
#include "core/names/spelling.h"
#include "diagnose/text/errors.h"
#include "diagnose/text/ranking.h"
#include "diagnose/text/unwrap.h"
#include "query/relatives.h"

namespace symdb {
namespace {

using Kind = ReportedError::Kind;

// Whether the text's symbol may be this one, after the damage that it may have suffered.
bool SameSymbol(const ReportedError& error, std::string_view actual) {
  const auto bare = [](std::string_view name) {
    return Lower(name.substr(std::min(name.size(), name.find_first_not_of('_'))));
  };
  const std::string given = bare(error.symbol);
  constexpr size_t kTelling = 16;
  return given == bare(actual) ||
         (given.size() >= kTelling && actual.starts_with("_Z") &&
          !Demangle(error.symbol).ends_with(')') && bare(actual).starts_with(given)) ||
         CanonicalText(Demangle(actual)) == CanonicalText(error.symbol);
}

bool Concerns(const ReportedError& error, const Failure& failure) {
  if (error.kind == Kind::kSymbol)
    return std::ranges::any_of(
        failure.symbols, [&](const Symbol& symbol) { return SameSymbol(error, symbol.name); });
  if (error.kind == Kind::kVersion)
    return failure.kind == Failure::Kind::kVersion && failure.version == error.symbol_version;
  return failure.kind ==
                 (error.kind == Kind::kLibrary ? Failure::Kind::kNotFound : Failure::Kind::kRefused)
             ? BaseName(failure.library) == BaseName(error.library)
             : !failure.reason.empty() && BaseName(failure.path) == BaseName(error.library);
}

// If the index has just one name that the symbol is a damaged copy of, takes that.
Status MendByIndex(Catalog& catalog, ReportedError& error) {
  if (error.symbol.empty()) return OkStatus();
  ASSIGN_OR_RETURN(const auto id, catalog.reader().FindName(error.symbol));
  const StatusOr<Subject> subject = Understand(catalog, error.symbol);
  if (id || !subject.ok() || subject->reading.spelling != Spelling::kRaw ||
      Demangle(error.symbol).ends_with(')'))
    return OkStatus();
  ASSIGN_OR_RETURN(std::vector<Relative> relatives, FindRelatives(catalog, *subject, true));
  // A C name is as likely to be whole and unknown.
  const bool cut = Lower(error.symbol).starts_with("_z") ||
                   std::ranges::count(error.repairs, "the symbol is cut short") > 0;
  std::erase_if(relatives, [cut](const Relative& one) {
    return one.comparison.differences.back() > Difference::kLetterCase ||
           (!cut && one.comparison.Has(Difference::kTruncated));
  });
  if (relatives.size() != 1) return OkStatus();
  error.repairs.push_back(Cat("took ", error.symbol, " for the one indexed name that ",
                              Join(relatives[0].comparison.details, " and ")));
  error.symbol = relatives[0].name;
  return OkStatus();
}

std::optional<Patient> FindPatient(const std::vector<ReportedError>& errors, const Clues& clues,
                                   const Variables& variables) {
  Tree disk = Tree::OnDisk("");
  std::vector<std::string> paths;
  for (const ReportedError& error : errors) {
    // The same prefix on another machine is another environment.
    if (error.consumer.starts_with('/') && disk.Find(error.consumer) == nullptr)
      return std::nullopt;
    paths.insert(paths.end(), {error.consumer, error.provider});
  }
  for (const std::string& prefix : clues.prefixes)
    paths.push_back(
        Cat(prefix, "/lib/python", clues.python ? Cat("3.", clues.python->minor) : "", "/x"));
  for (const std::string& path : paths) {
    const std::string prefix = path.starts_with('/') ? PrefixAround(disk, path) : "";
    if (prefix.empty()) continue;
    if (StatusOr<Patient> patient = OpenEnvironment(prefix, "", variables); patient.ok())
      return *std::move(patient);
  }
  // A library of the user's own, loaded by the active Python.
  if (!clues.prefixes.empty() || std::ranges::none_of(errors, [](const ReportedError& error) {
        return error.consumer.starts_with('/');
      }))
    return std::nullopt;
  StatusOr<Patient> active = OpenEnvironment("", "", variables);
  return active.ok() ? std::optional(*std::move(active)) : std::nullopt;
}

// Adds the findings of an error that happens in the environment, and returns whether it does.
StatusOr<bool> Reproduce(Patient& patient, Catalog* catalog, uint32_t position, Diagnosis& result) {
  const ReportedError& error = result.errors[position];
  if (error.os != Os::kLinux || error.kind == Kind::kLink) return false;
  DoctorOptions options{
      .concerns = [&error](const Failure& failure) { return Concerns(error, failure); }};
  ASSIGN_OR_RETURN(Diagnosis examined, Examine(patient, catalog, options));
  // A library alone may fail where it would not as a part of its package, so it is the second try.
  const std::string& named = error.consumer.empty() ? error.provider : error.consumer;
  const std::string path =
      Absolute(patient.environment.host, named.empty() ? error.library : named);
  if (examined.findings.empty() && patient.tree.Object(path) != nullptr) {
    options.files = {path};
    ASSIGN_OR_RETURN(examined, Examine(patient, catalog, options));
  }
  result.environment = examined.environment;
  result.platform = examined.platform;
  result.python = examined.python;
  result.platform_tag = examined.platform_tag;
  result.wanted.insert(result.wanted.end(), examined.wanted.begin(), examined.wanted.end());
  for (Finding& finding : examined.findings) {
    finding.error = position;
    if (std::ranges::count(result.findings, finding.summary, &Finding::summary) == 0)
      result.findings.push_back(std::move(finding));
  }
  return !examined.findings.empty();
}

// The loader looks for symbols only once it has found every library. So beside such an error, a
// library that ldd misses is one that Python had loaded before.
void SetAsideWhatLddMisses(Diagnosis& result) {
  const auto real = [](const ReportedError& one) {
    return one.kind == Kind::kSymbol && !one.only_by_ldd;
  };
  if (std::ranges::none_of(result.errors, real)) return;
  std::vector<std::string> names;
  std::erase_if(result.errors, [&names](const ReportedError& one) {
    const bool harmless = one.kind == Kind::kLibrary && one.only_by_ldd;
    if (harmless) names.push_back(one.library);
    return harmless;
  });
  if (!names.empty())
    result.notes.push_back(
        {Note::Code::kAssumed,
         Cat("ldd does not find ", Join(names, ", "),
             ", but the import got further than that: its package loads them first.")});
}

}  // namespace

StatusOr<Diagnosis> Explain(std::string_view bytes, Catalog* catalog,
                            const ExplainOptions& options) {
  if (bytes.size() > limits::kPastedBytes)
    return OverLimit("the text is longer than the limit of ", Grouped(limits::kPastedBytes),
                     " bytes");
  const std::string text = Unwrap(bytes);
  const Clues clues = FindClues(text);
  Diagnosis result{.command = Diagnosis::Command::kExplain, .indexed = catalog != nullptr};
  Status status;
  result.errors = ExtractErrors(text, [&](std::string_view name) {
    const StatusOr<std::optional<db::NameId>> id =
        catalog != nullptr ? catalog->reader().FindName(name) : std::nullopt;
    status.Update(id.status());
    return id.ok() && id->has_value();
  });
  RETURN_IF_ERROR(status);
  SetAsideWhatLddMisses(result);
  if (result.errors.size() > limits::kPastedErrors) {
    result.notes.push_back(
        {Note::Code::kNotChecked, Cat("Only the first ", limits::kPastedErrors, " of ",
                                      Counted(result.errors.size(), "error"), " are explained.")});
    result.errors.resize(limits::kPastedErrors);
  }
  if (result.errors.empty()) {
    result.notes.push_back(
        {Note::Code::kNextStep,
         "symdb recognises no error of a loader or a linker in the text.",
         {"`symdb doctor`, run in the environment, checks every module without needing the error.",
          "If a package hides the real error, `python -v -c 'import PACKAGE'` or LD_DEBUG=libs may "
          "show it."}});
    return result;
  }
  if (clues.arch) result.platform = {result.errors[0].os, *clues.arch};
  if (clues.python) result.python = clues.python->Text();

  std::optional<Patient> found = options.patient == nullptr && options.local != nullptr
                                     ? FindPatient(result.errors, clues, *options.local)
                                     : std::nullopt;
  Patient* patient = found ? &*found : options.patient;
  Note elsewhere{Note::Code::kNotChecked};
  for (uint32_t i = 0; i < result.errors.size(); ++i) {
    if (catalog != nullptr) RETURN_IF_ERROR(MendByIndex(*catalog, result.errors[i]));
    if (patient != nullptr) {
      ASSIGN_OR_RETURN(const bool happens, Reproduce(*patient, catalog, i, result));
      if (happens) continue;
      elsewhere.summary =
          Cat("Some errors do not happen in ", patient->environment.prefix,
              " as it is now, with this shell's variables. Their causes are ranked from the text.");
    }
    ASSIGN_OR_RETURN(std::vector<Finding> findings,
                     RankCauses(result.errors[i], clues, catalog, result.wanted));
    for (Finding& finding : findings) {
      finding.error = i;
      result.findings.push_back(std::move(finding));
    }
  }
  if (patient == nullptr && result.errors[0].os == Os::kLinux)
    elsewhere = {Note::Code::kNextStep,
                 "Text alone proves nothing: `symdb doctor`, run where it fails, finds the cause "
                 "and tests the fix."};
  if (!elsewhere.summary.empty()) result.notes.push_back(std::move(elsewhere));
  return result;
}

}  // namespace symdb
