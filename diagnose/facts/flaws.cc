#include "diagnose/facts/flaws.h"

#include <algorithm>
#include "core/base/path.h"
#include "diagnose/facts/from_environment.h"
#include "judge/environment/import_scope.h"
#include "judge/environment/modules.h"
#include "judge/environment/package_records.h"
#include "judge/environment/unmet.h"

namespace symdb {
namespace {

Facts FactsOfFlaw(const Inspection& inspection, Flaw flaw, std::vector<Remedy> remedies,
                  const InstalledPackage* package = nullptr, Basis basis = Basis::kFiles) {
  Facts facts{.system = inspection.environment.Describe(),
              .remedies_of_flaw = std::move(remedies),
              .consumer = {flaw.path}};
  if (package != nullptr) facts.consumer.package = facts.consumer_package = package->Ref();
  facts.provider = {{flaw.path, flaw.other}, basis};
  facts.flaw = {std::move(flaw), basis};
  return facts;
}

// The names of the packages in a venv's lib folder that no other there requires.
std::vector<std::string> OutermostPackages(const Inspection& inspection,
                                           const std::string& version) {
  Environment old{
      .prefix = inspection.environment.prefix,
      .version = inspection.environment.version,
      .sites = {Cat(inspection.environment.prefix, "/lib/python", version, "/site-packages")},
      .host = inspection.environment.host};
  old.packages = ReadPackageRecords(inspection.tree, old);
  std::set<std::string> names;
  for (const InstalledPackage& package : old.packages) {
    if (!package.is_direct && package.info.name != "pip") names.insert(package.info.name);
  }
  for (const InstalledPackage& package : old.packages) {
    for (const Requirement& one :
         package.is_direct ? std::vector<Requirement>() : old.RequirementsOf(package))
      names.erase(one.name);
  }
  return {names.begin(), names.end()};
}

// As in "3.11". Empty if it is no venv, or has a folder for its present Python.
std::string FormerVersionOfVenv(const Inspection& inspection) {
  const Environment& environment = inspection.environment;
  const std::string lib = environment.prefix + "/lib";
  if (environment.kind != EnvironmentKind::kVenv ||
      inspection.tree.IsFolder(JoinPath(lib, environment.PythonName())))
    return "";
  for (const Tree::Entry& entry : inspection.tree.List(lib)) {
    if (entry.name.starts_with("python3"))
      return entry.name.substr(std::string_view("python").size());
  }
  return "";
}

bool HasStandardLibrary(Tree& tree, const Environment& environment, std::string_view home) {
  const std::string prefix = Absolute(environment.host, home.substr(0, home.find(':')));
  return tree.Find(Cat(prefix, "/lib/", environment.PythonName(), "/os.py")) != nullptr ||
         tree.Find(Cat(prefix, "/lib64/", environment.PythonName(), "/os.py")) != nullptr;
}

std::set<std::string> SourcesOfRecord(Tree& tree, const InstalledPackage& package,
                                      std::string_view top) {
  std::set<std::string> sources;
  const std::string record = tree.Text(package.record);
  for (const std::string_view line : Split(record, '\n')) {
    const std::string_view path = line.substr(0, line.find(','));
    if (path.ends_with(".py") && IsUnder(path, top)) sources.emplace(path);
  }
  return sources;
}

// opencv-python-headless 4.5 over opencv-python 4.9 leaves cv2/typing, which 4.5 then imports. A
// package that overwrites all of another's code does no harm.
std::optional<Facts> FactsOfTwoOwners(const Inspection& inspection, const InstalledPackage& first,
                                      const RecordedFile& file) {
  const Environment& environment = inspection.environment;
  const std::string_view top = BaseName(environment.TopOf(file.path));
  for (const auto& [last, its_file] : inspection.owners.ClaimsOfName(file.path)) {
    const Tree::Node* node = inspection.tree.Find(file.path);
    if (last == &first || node == nullptr || its_file->size == file.size ||
        node->size != its_file->size || last->record.empty() ||
        last->info.version == first.info.version ||
        !IsModule(inspection.tree, environment, file.path))
      continue;
    if (std::ranges::includes(SourcesOfRecord(inspection.tree, *last, top),
                              SourcesOfRecord(inspection.tree, first, top)))
      continue;
    return FactsOfFlaw(inspection,
                       {.kind = Flaw::Kind::kTwoOwners, .path = file.path, .other = last->Ref()},
                       {Reinstall{first.Ref(), last->Ref()}}, &first, Basis::kInferred);
  }
  return std::nullopt;
}

void AddAbsentRequirements(const Inspection& inspection, const InstalledPackage& package,
                           std::vector<Facts>& all) {
  std::vector<UnmetRequirement> absent = UnmetRequirementsOf(inspection.environment, package);
  std::erase_if(absent, [](const UnmetRequirement& unmet) {
    return unmet.installed != nullptr || unmet.requirement.by_url;
  });
  if (absent.empty() || package.modules.empty()) return;
  for (const std::string& module :
       ScopeOfPackage(inspection.tree, inspection.environment, package).missing) {
    for (const UnmetRequirement& unmet : absent) {
      const Requirement& one = unmet.requirement;
      if (!IsPackageOfModule(one.name, module)) continue;
      const PackageRef wanted{one.ecosystem, one.name};
      const Flaw flaw{.kind = Flaw::Kind::kAbsentRequirement,
                      .path = module,
                      .detail = one.WithoutMarker(),
                      .other = wanted};
      all.push_back(FactsOfFlaw(inspection, flaw, {InstallWithin{wanted, one.versions}}, &package));
      all.back().consumer.path = JoinPath(package.site, *package.modules.begin());
      break;
    }
  }
}

}  // namespace

std::optional<Facts> FactsOfBrokenPython(const Inspection& inspection, bool has_program) {
  const Environment& environment = inspection.environment;
  // The Python of a venv that was taken from its machine stayed there.
  if (environment.IsImagined() || !environment.host.has_system_files) return std::nullopt;
  const bool is_venv = environment.kind == EnvironmentKind::kVenv;
  if (!has_program) {
    Facts facts = FactsOfMissingInterpreter(inspection);
    if (is_venv)
      facts.remedies_of_flaw = {
          RemakeVenv{environment.prefix, "python3",
                     OutermostPackages(inspection, environment.version.Text())}};
    return facts;
  }
  if (const std::string former = FormerVersionOfVenv(inspection); !former.empty()) {
    return FactsOfFlaw(inspection, {Flaw::Kind::kPythonChanged, environment.python, former},
                       {RemakeVenv{environment.prefix, inspection.tree.RealPath(environment.python),
                                   OutermostPackages(inspection, former)}});
  }
  if (environment.python_home.empty() ||
      HasStandardLibrary(inspection.tree, environment, environment.python_home))
    return std::nullopt;
  return FactsOfFlaw(inspection, {Flaw::Kind::kPythonHome, environment.python_home},
                     {Advice::kUnsetPythonHome});
}

std::vector<Facts> FactsOfFlaws(const Inspection& inspection) {
  const Environment& environment = inspection.environment;
  std::vector<Facts> all;
  if (environment.IsImagined()) return all;
  for (const std::string& folder : environment.unreadable)
    all.push_back(FactsOfFlaw(inspection, {Flaw::Kind::kUnreadable, folder},
                              {Advice::kMakeReadable},
                              inspection.owners.EnclosingPackage(folder + "/x")));
  // What seems to be absent may be in there.
  if (!all.empty()) return all;
  for (const InstalledPackage& package : environment.packages) {
    if (package.has_broken_links) {
      all.push_back(FactsOfFlaw(inspection,
                                {.kind = Flaw::Kind::kBrokenLinks,
                                 .path = std::string(DirName(package.record)),
                                 .other = package.Ref()},
                                {Reinstall{package.Ref()}}, &package));
      continue;
    }
    AddAbsentRequirements(inspection, package, all);
    for (const RecordedFile& file : package.libraries) {
      std::optional<Facts> facts = FactsOfTwoOwners(inspection, package, file);
      if (!facts) continue;
      all.push_back(*std::move(facts));
      break;
    }
  }
  return all;
}

bool IsOutOfSight(const Inspection& inspection, const std::string& path) {
  const Environment& environment = inspection.environment;
  const auto holds_it = [&path](const std::string& folder) { return IsUnder(path, folder); };
  return std::ranges::any_of(environment.unreadable, holds_it) ||
         (inspection.tree.Find(path) == nullptr &&
          std::ranges::any_of(environment.packages, &InstalledPackage::has_broken_links));
}

}  // namespace symdb
