#include "api/commands/pick_question.h"

#include <algorithm>

#include "api/commands/run_lock_check.h"
#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/os/paths.h"
#include "core/packaging/secrets.h"
#include "installers/project/declarations.h"
#include "installers/project/manifest.h"
#include "installers/project/project_files.h"
#include "judge/requirements.h"
#include "query/stored_index.h"

namespace symdb {
namespace {

// Gives the outline of a lock, which says which project and which Pythons it is for.
StatusOr<Lock> ReadProjectOrList(const std::string& path, bool conda, PickInput& input) {
  const std::string whole = AbsolutePath(path);
  if (!IsFolder(whole) && !whole.ends_with(".toml")) {
    RETURN_IF_ERROR(ReadPackageList(path, conda, input.list));
    if (!input.list.locks.empty())
      return Invalid(path,
                     " is a lock file, which leaves no choice: `symdb check` judges it, and pick "
                     "takes its project's folder");
    input.file = path;
    return Lock{.path = path, .python = input.list.python};
  }
  ASSIGN_OR_RETURN(const Lock outline, OutlineOfProject(whole));
  const Project project = *ProjectOfLock(outline, outline.path);
  input.file = project.file;
  input.has_tool = project.kind != Project::Kind::kUv || Exists(outline.path) ||
                   TomlOrNothing(project.file)["tool"]["uv"];
  input.list.locks = {outline};
  for (const Declaration& entry : ReadDeclarations(project)) {
    if (!entry.is_default || entry.only_beside) continue;
    const Requirement& one = entry.requirement;
    const bool is_conda = one.ecosystem == Ecosystem::kConda;
    // Of Poetry's "^1 || ^2", the last has the newest releases.
    const std::string range = entry.other_ranges.empty() ? one.versions : entry.other_ranges.back();
    const std::string text =
        one.by_url
            ? one.text
            : Cat(one.name,
                  one.extras.empty() || is_conda ? "" : Cat('[', Join(one.extras, ","), ']'), ' ',
                  range.empty() && !one.build.empty() ? "*" : range, one.build.empty() ? "" : " ",
                  one.build, one.marker.empty() || is_conda ? "" : "; " + one.marker);
    if (is_conda && one.HoldsFor({input.options.PlatformOr({kOwnOs, kOwnArch})}) == false) continue;
    if (entry.place == Declaration::Place::kConstraint) {
      input.list.constraints.push_back(text);
    } else {
      (is_conda ? input.list.conda : input.list.wheels).push_back(text);
    }
  }
  return outline;
}

Ecosystem EcosystemOf(const Call& call, const PickInput& input) {
  if (call.filter.ecosystem) return *call.filter.ecosystem;
  if (call.arguments.Has("channel") || !input.list.conda.empty()) return Ecosystem::kConda;
  if (!input.installed || !input.list.wheels.empty() ||
      NamesSources(call.arguments, Ecosystem::kWheel) ||
      input.installed->environment.kind != EnvironmentKind::kConda)
    return Ecosystem::kWheel;
  // In a conda environment, a package stays with the tool that installed it.
  for (const Requirement& one :
       ParseRequirements(Ecosystem::kWheel, call.arguments.List("requirement"))) {
    if (const InstalledPackage* package =
            input.installed->environment.Find(Ecosystem::kWheel, one.name))
      return package->info.ecosystem;
  }
  return Ecosystem::kConda;
}

StatusOr<Requirement> ParseOne(Ecosystem ecosystem, const std::string& text) {
  const std::optional<Requirement> one = Requirement::Parse(ecosystem, text);
  if (one && text.find_first_of("\n\r") == std::string::npos && !one->text.starts_with('-'))
    return *one;
  return Invalid("'", WithoutSecrets(text), "' is no requirement, such as torch or 'torch>=2.4'");
}

// One that is named takes the place of the file's for that package.
Status AddRequirements(const Call& call, PickInput& input) {
  PickQuestion& question = input.question;
  const bool conda = question.ecosystem == Ecosystem::kConda;
  for (const std::string& text : call.arguments.List("requirement")) {
    if (call.front_end == kTerminal && (text == "." || (Contains(text, ".") && Exists(text))))
      return Invalid(text, " is a file or a folder: give it with -r");
    ASSIGN_OR_RETURN(question.requirements.emplace_back(), ParseOne(question.ecosystem, text));
  }
  const std::vector<Requirement> named = question.requirements;
  for (const std::string& text : conda ? input.list.conda : input.list.wheels) {
    ASSIGN_OR_RETURN(const Requirement one, ParseOne(question.ecosystem, text));
    if (std::ranges::count(named, one.name, &Requirement::name) == 0)
      question.requirements.push_back(one);
  }
  if (!conda) question.constraints = ParseRequirements(Ecosystem::kWheel, input.list.constraints);
  input.left_out = conda ? input.list.wheels : input.list.conda;
  for (const std::string& place : input.list.places) {
    if (place != "." && !place.starts_with(".[")) input.left_out.push_back(WithoutSecrets(place));
  }
  std::erase_if(question.requirements, [&input](const Requirement& one) {
    if (one.by_url) input.left_out.push_back(one.name);
    return one.by_url;
  });
  constexpr size_t kMostRequirements = 1000;
  if (question.requirements.size() > kMostRequirements)
    return OverLimit("pick takes at most ", Grouped(kMostRequirements), " requirements");
  return OkStatus();
}

// The newest that a conda requirement of Python itself allows.
std::optional<PythonRequest> RequiredPython(const PickQuestion& question) {
  constexpr uint64_t kNewestMinor = 30;
  for (const Requirement& one : question.requirements) {
    const auto allows = [&one](uint64_t minor) {
      return one.Allows({.ecosystem = Ecosystem::kConda, .version = Cat("3.", minor, ".0")}) ||
             Contains(one.versions, Cat("=3.", minor, '.')) ||
             one.versions.starts_with(Cat("3.", minor, '.'));
    };
    if (one.name != "python" || allows(kNewestMinor)) continue;
    for (uint64_t minor = kNewestMinor; minor > 0; --minor) {
      if (allows(minor)) return PythonRequest{{3, minor}};
    }
  }
  return std::nullopt;
}

// A server does not know its visitor's Python. The indexed builds are all that it can go by.
StatusOr<std::optional<PythonRequest>> PythonOfIndexedBuilds(Call& call,
                                                             const PickQuestion& question) {
  ASSIGN_OR_RETURN(Catalog* const catalog, call.OpenIndex());
  StoredIndex index(*catalog);
  for (const Requirement& one : question.requirements) {
    ASSIGN_OR_RETURN(
        const std::vector<ArtifactPtr> builds,
        index.Builds(one.ecosystem, one.name, {.os = call.filter.os.value_or(kOwnOs)}));
    for (auto build = builds.rbegin(); build != builds.rend(); ++build) {
      if (const std::optional<PythonVersion> python = OnlyPythonOf(**build);
          python && one.Allows(**build))
        return PythonRequest{*python};
    }
  }
  return std::nullopt;
}

Status OpenInstalled(const Call& call, PickInput& input) {
  for (const char* name : {"python", "os", "arch", "glibc", "macos", "root", "image"}) {
    if (call.arguments.Has(name))
      return Invalid("give --env or --", name,
                     ", not both: an environment has its own Python and system");
  }
  ASSIGN_OR_RETURN(input.installed,
                   OpenEnvironment(call.arguments.Value("env"), "", Variables::Current()));
  const Environment& environment = input.installed->environment;
  input.local = LocalSystem(input.installed->tree, environment.host);
  input.question.target = {environment,
                           {.platform = environment.host.platform,
                            .python = environment.version,
                            .glibc_minor = environment.host.glibc_minor}};
  return OkStatus();
}

Status ImagineTarget(Call& call, const Lock& outline, PickInput& input) {
  LockOptions& options = input.options;
  options.is_foreign = call.front_end == kHttp;
  if (!options.python) options.python = RequiredPython(input.question);
  if (!options.python && options.is_foreign) {
    ASSIGN_OR_RETURN(options.python, PythonOfIndexedBuilds(call, input.question));
  }
  input.local = options.MakeSystem();
  ASSIGN_OR_RETURN(input.question.target,
                   TargetOfLock(outline, options, input.local,
                                options.is_foreign ? Variables() : Variables::Current()));
  Environment& environment = input.question.target.environment;
  if (!input.has_tool) environment.project.reset();
  if (input.question.ecosystem == Ecosystem::kWheel) return OkStatus();
  environment.kind = EnvironmentKind::kConda;
  ModelOf(environment.host.platform.os).ImagineLayout(environment);
  return OkStatus();
}

}  // namespace

StatusOr<std::unique_ptr<PickInput>> ReadPickInput(Call& call) {
  auto input = std::make_unique<PickInput>();
  PickQuestion& question = input->question;
  question.local = &input->local;
  question.takes_unindexed = call.arguments.Flag("allow-unchecked");
  if (call.arguments.Has("env")) RETURN_IF_ERROR(OpenInstalled(call, *input));
  ASSIGN_OR_RETURN(input->options, LockOptionsOf(call));
  Lock outline{.path = "-"};
  if (call.arguments.Has("file")) {
    const bool conda = call.filter.ecosystem == Ecosystem::kConda || call.arguments.Has("channel");
    ASSIGN_OR_RETURN(outline, ReadProjectOrList(call.arguments.Value("file"), conda, *input));
  }
  question.ecosystem = EcosystemOf(call, *input);
  RETURN_IF_ERROR(AddRequirements(call, *input));
  if (!input->installed) RETURN_IF_ERROR(ImagineTarget(call, outline, *input));
  const auto is_for_elsewhere = [&question](const Requirement& one) {
    return one.HoldsFor(question.target.environment.ForMarkers()) == false;
  };
  std::erase_if(question.requirements, is_for_elsewhere);
  std::erase_if(question.constraints, is_for_elsewhere);
  if (question.requirements.empty())
    return Invalid(input->file.empty() ? "pick takes the packages to choose versions of"
                                       : input->file + " names no package for this system");
  return input;
}

}  // namespace symdb
