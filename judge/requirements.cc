#include "judge/requirements.h"

#include <algorithm>
#include "judge/abi/numpy.h"
#include "judge/data/packages.h"
#include "judge/made_for.h"

namespace symdb {
namespace {

constexpr uint32_t kMinorReleases = 24;
constexpr PythonSet kPython2 = PythonSet{1} << 31;

// Each text in the marker's quotes may be the name of an extra.
MarkerTarget WithItsExtras(MarkerTarget target, const Requirement& requirement) {
  target.extras = {""};
  const std::string quoted = ReplaceAll(requirement.marker, "'", "\"");
  for (const std::string_view word : Split(quoted, '"'))
    target.extras.push_back(NormalizeName(word));
  return target;
}

bool IsVirtual(const Requirement& requirement) { return requirement.name.starts_with("__"); }

}  // namespace

std::vector<Requirement> RequirementsThatHold(Ecosystem ecosystem,
                                              const std::vector<std::string>& texts,
                                              const MarkerTarget& target) {
  std::vector<Requirement> requirements = ParseRequirements(ecosystem, texts);
  std::erase_if(requirements, [&target](const Requirement& one) {
    return IsVirtual(one) || one.HoldsFor(target) == false;
  });
  return requirements;
}

std::set<std::string> NamesRequired(Ecosystem ecosystem, const std::vector<std::string>& texts,
                                    const MarkerTarget& target) {
  std::set<std::string> names;
  for (Requirement& one : RequirementsThatHold(ecosystem, texts, target))
    names.insert(std::move(one.name));
  return names;
}

std::vector<Requirement> RequirementsWithAnyExtra(Ecosystem ecosystem,
                                                  const std::vector<std::string>& texts,
                                                  const MarkerTarget& target) {
  std::vector<Requirement> requirements = ParseRequirements(ecosystem, texts);
  std::erase_if(requirements, [&target](const Requirement& one) {
    return IsVirtual(one) || one.HoldsFor(WithItsExtras(target, one)) == false;
  });
  return requirements;
}

bool IsAboveRange(const Requirement& requirement, std::string_view version) {
  for (std::string_view clause : Split(requirement.versions, ',')) {
    const Requirement alone{.ecosystem = requirement.ecosystem,
                            .versions = std::string(Trim(clause))};
    if (alone.Allows({.ecosystem = requirement.ecosystem, .version = std::string(version)}))
      continue;
    const std::string_view sign = ConsumeWhile(clause, [](char c) { return !IsDigit(c); });
    if (Contains(sign, "<") || Contains(sign, ">")) return Contains(sign, "<");
    return CompareVersions(
               requirement.ecosystem, version,
               clause.substr(0, std::min(clause.find(".*"), clause.find_first_of("*| ")))) >= 0;
  }
  return true;
}

std::string NextSeries(std::string_view version) {
  const std::string_view major = ConsumeWhile(version, IsDigit);
  const bool has_minor = ConsumePrefix(version, ".");
  const std::optional<uint64_t> last =
      ParseUnsigned(has_minor ? ConsumeWhile(version, IsDigit) : major);
  if (!last || version.starts_with('!')) return "";
  return has_minor ? Cat(major, '.', *last + 1) : Cat(*last + 1);
}

PythonSet PythonsOf(const ArtifactInfo& build, std::optional<PythonVersion> only) {
  const bool suits_any =
      build.tags.empty() && build.requires_python.empty() && build.name != "python";
  PythonSet pythons = 0;
  for (uint32_t minor = 0; minor < kMinorReleases; ++minor) {
    if (only && only->minor != minor) continue;
    if (suits_any || SupportsPython(build, 3, minor)) pythons |= PythonSet{1} << minor;
  }
  return pythons == 0 ? kPython2 : pythons;
}

DeclaredRange::DeclaredRange(Ecosystem ecosystem, const std::vector<std::string>& texts,
                             Platform platform, std::string_view provider) {
  const std::string first_word = Lower(provider.substr(0, provider.find_first_of("-_.")));
  for (const std::string& text : texts) {
    if (!Contains(Lower(text), first_word)) continue;  // Parsing them all would be slow.
    std::optional<Requirement> requirement = Requirement::Parse(ecosystem, text);
    if (!requirement || requirement->name != provider) continue;
    Clause& clause = clauses_.emplace_back(Clause{*std::move(requirement)});
    if (!clause.requirement.IsConditional()) {
      clause.always = clause.with_extra = ~PythonSet{0};
      continue;
    }
    MarkerTarget target{platform};
    const MarkerTarget with_extras = WithItsExtras(target, clause.requirement);
    for (uint32_t minor = 0; minor < kMinorReleases; ++minor) {
      const PythonSet python = PythonSet{1} << minor;
      target = {platform, PythonVersion{3, minor}};
      // One that may or may not hold rules no build out, and is like one of an extra.
      if (clause.requirement.HoldsFor(target) == true) clause.always |= python;
      target.extras = with_extras.extras;
      if (clause.requirement.HoldsFor(target) != false) clause.with_extra |= python;
    }
  }
}

const Requirement* DeclaredRange::RequirementAllowing(const ArtifactInfo& build,
                                                      PythonSet pythons) const {
  for (const Clause& clause : clauses_) {
    if (!clause.requirement.Allows(build)) pythons &= ~clause.always;
  }
  const Requirement* by_extra = nullptr;
  for (const Clause& clause : clauses_) {
    if ((clause.with_extra & pythons) == 0 || !clause.requirement.Allows(build)) continue;
    if ((clause.always & pythons) != 0) return &clause.requirement;
    if (by_extra == nullptr) by_extra = &clause.requirement;
  }
  return by_extra;
}

std::optional<bool> DeclaredRange::Allows(const ArtifactInfo& build, PythonSet pythons) const {
  const auto holds = [pythons](const Clause& clause) { return (clause.with_extra & pythons) != 0; };
  if (std::ranges::none_of(clauses_, holds)) return std::nullopt;
  return RequirementAllowing(build, pythons) != nullptr;
}

std::vector<Requirement> DeclaredRange::For(PythonSet pythons) const {
  std::vector<Requirement> requirements;
  for (const Clause& clause : clauses_) {
    if ((clause.with_extra & pythons) != 0) requirements.push_back(clause.requirement);
  }
  return requirements;
}

std::string RequirementThatWorks(const Requirement& declared, std::vector<TriedVersion> tried,
                                 const std::optional<NumpyBuild>& numpy) {
  if (numpy) return NarrowRequirement(declared, NumpyVersionsAround(*numpy));
  const auto end = std::ranges::find_if(tried.rbegin(), tried.rend(), &TriedVersion::works).base();
  if (end != tried.begin() && end != tried.end() && AbiLastsOneMinorRelease(declared.name)) {
    const std::string series = MinorSeriesOf(end->version);
    if (series != MinorSeriesOf(std::prev(end)->version) && end->version != series)
      end->version = series + ".0";
  }
  return NarrowRequirement(declared, tried);
}

}  // namespace symdb
