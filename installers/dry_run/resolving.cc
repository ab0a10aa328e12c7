#include "installers/dry_run/resolving.h"

#include <zip.h>

#include <algorithm>

#include "core/base/json_input.h"
#include "core/base/path.h"
#include "core/os/path_changes.h"
#include "core/os/paths.h"
#include "core/packaging/pep440.h"
#include "core/packaging/secrets.h"
#include "core/packaging/url.h"
#include "installers/dry_run/programs.h"
#include "installers/dry_run/uv_files.h"
#include "installers/locks/formats.h"
#include "installers/steps/tools.h"
#include "judge/environment/local_system.h"

namespace symdb {
namespace {

// A wheel with nothing in it but the name and the version. It stands for an installed package,
// which may be in no index, as a build for one CUDA or a team's own package is not.
StatusOr<std::string> WriteEmptyWheel(const ArtifactInfo& package, const Shadow& shadow) {
  const std::string stem = Cat(ReplaceAll(package.name, "-", "_"), '-', package.version);
  const std::string path = Cat(shadow.prefix(), '/', stem, "-py3-none-any.whl");
  if (Exists(path)) return path;
  const std::pair<std::string, std::string> members[] = {
      {"METADATA",
       Cat("Metadata-Version: 2.1\nName: ", package.name, "\nVersion: ", package.version, '\n')},
      {"WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"},
      {"RECORD", Cat(stem, ".dist-info/RECORD,,\n")}};
  zip_t* const zip = zip_open(path.c_str(), ZIP_CREATE, nullptr);
  if (zip == nullptr) return absl::UnknownError("cannot write " + path);
  for (const auto& [name, text] : members) {
    zip_file_add(zip, Cat(stem, ".dist-info/", name).c_str(),
                 zip_source_buffer(zip, text.data(), text.size(), 0), 0);
  }
  if (zip_close(zip) == 0) return path;
  zip_discard(zip);
  return absl::UnknownError("cannot write " + path);
}

// The paths of the requirements and of the constraints.
StatusOr<std::pair<std::string, std::string>> WriteQuestion(const ResolverQuestion& question,
                                                            const Shadow& shadow) {
  std::string requirements;
  std::string constraints;
  for (const Requirement& one : question.requirements)
    Append(requirements, one.name, one.extras.empty() ? "" : Cat('[', Join(one.extras, ","), ']'),
           one.versions, '\n');
  for (const Requirement& one : question.constraints)
    Append(constraints, one.name, one.versions, '\n');
  for (const ArtifactInfo& package : question.kept) {
    if (!IsPlainWord(package.name) || !IsPlainWord(package.version) ||
        Contains(package.version, "-") || !Pep440Version::Parse(package.version))
      continue;
    ASSIGN_OR_RETURN(const std::string wheel, WriteEmptyWheel(package, shadow));
    Append(constraints, package.name, " @ ", AsUrl(wheel), '\n');
  }
  ASSIGN_OR_RETURN(const std::string first, shadow.Write("requirements.txt", requirements));
  ASSIGN_OR_RETURN(const std::string second, shadow.Write("constraints.txt", constraints));
  return std::pair(first, second);
}

Resolved RefusalOf(std::string_view text, const Shadow& shadow) {
  constexpr size_t kLongest = 2000;
  const std::string words = ReplaceAll(WithoutSecrets(Join(Words(text), " ")), shadow.prefix(), "");
  return {.refusal = words.size() > kLongest ? words.substr(0, kLongest) + " ..." : words};
}

Resolved WithoutKept(Lock lock, const ResolverQuestion& question) {
  std::erase_if(lock.packages, [&question](const LockedPackage& package) {
    return std::ranges::count(question.kept, package.name, &ArtifactInfo::name) > 0;
  });
  return {std::move(lock)};
}

// uv knows only some releases of glibc, and an older one only rules more wheels out.
std::string UvPlatformOf(const Host& host) {
  const std::string_view arch = Name(host.platform.arch);
  if (host.platform.os == Os::kWindows) return Cat(arch, "-pc-windows-msvc");
  if (host.platform.os == Os::kMacos) return Cat(arch, "-apple-darwin");
  if (host.libc == Libc::kMusl) return Cat(arch, "-unknown-linux-musl");
  uint64_t minor = std::min<uint64_t>(host.glibc_minor, 40);
  if (minor < 31) minor = minor < 28 ? 17 : 28;
  return Cat(arch, "-manylinux_2_", minor);
}

StatusOr<Resolved> ResolveWithUv(DryRun run, const Shadow& shadow, Step step,
                                 const ResolverQuestion& question) {
  for (const Requirement& one : question.requirements)
    run.installation.builds.push_back({{.name = one.name}});
  for (const ArtifactInfo& package : question.kept) run.wheels.by_package.erase(package.name);
  ASSIGN_OR_RETURN(const auto files, WriteQuestion(question, shadow));
  const std::string answer = shadow.prefix() + "/pylock.toml";
  RemoveFile(answer);  // uv would keep its versions.
  AddWords(step, {"--python-version", run.environment.version.Text(), "--python-platform",
                  UvPlatformOf(run.environment.host), "--no-python-downloads", "--output-file",
                  answer, "--constraints", files.second, files.first});
  ASSIGN_OR_RETURN(const Shadow::Output output, RunUv(run, shadow, step));
  const std::string said = Join(Words(output.error), " ");
  const bool is_offline = Contains(said, "network was disabled") || Contains(said, "in the cache");
  if (const size_t at = said.find("No solution found");
      output.status != 0 && at != std::string::npos && !is_offline)
    return RefusalOf(ReplaceAll(said.substr(at), "╰─▶ ", ""), shadow);
  if (output.status != 0) return TroubleOf("uv", output);
  PackageList list;
  RETURN_IF_ERROR(ReadPackageList(answer, /*conda=*/false, list));
  return WithoutKept(list.locks.empty() ? Lock() : list.locks[0], question);
}

// Adds the package whose fields have been gathered, and starts the next.
void AddResolvedFile(const std::string& url, LockedPackage& fields, Lock& lock) {
  const LockedPackage gathered = std::exchange(fields, {});
  std::optional<LockedFile> file = LockedFile::At(url);
  if (!file) return;
  if (!gathered.hashes.empty()) file->info.sha256 = gathered.hashes[0];
  LockedPackage& package = lock.packages.emplace_back(PackageOfFile(*file));
  package.has_record = package.ecosystem == Ecosystem::kConda;
  package.dependencies = gathered.dependencies;
  package.constraints = gathered.constraints;
}

StatusOr<Resolved> ResolveWithPip(const DryRun& run, const Shadow& shadow, Step step,
                                  const ResolverQuestion& question) {
  ASSIGN_OR_RETURN(const auto files, WriteQuestion(question, shadow));
  AddWords(step, {"--python", PythonOfVenv(shadow.prefix()), "install", "--dry-run",
                  "--requirement", files.first, "--constraint", files.second});
  ASSIGN_OR_RETURN(Shadow::Output output, RunPip(run, shadow, step));
  const bool has_no_solution = Contains(output.error, "ResolutionImpossible") ||
                               Contains(output.error, "No matching distribution");
  if (output.status != 0 && has_no_solution && !Contains(output.error, "Retrying"))
    return RefusalOf(output.error.substr(0, output.error.find("ERROR: ResolutionImpossible")),
                     shadow);
  if (output.status != 0) return TroubleOf("pip", output);
  Lock lock;
  LockedPackage fields;
  std::string url;
  RETURN_IF_ERROR(
      VisitJson(std::move(output.out), [&](std::string_view key, std::string_view value) {
        if (!ConsumePrefix(key, "install[]")) return;
        if (key == ".download_info.url") url = value;
        if (key == ".download_info.archive_info.hashes.sha256") fields.hashes = {Sha256In(value)};
        if (key.empty()) AddResolvedFile(url, fields, lock);
      }));
  return WithoutKept(std::move(lock), question);
}

// A prefix that has just the packages which stay.
StatusOr<Shadow> ShadowOfKept(const Environment& environment, const ResolverQuestion& question) {
  Environment kept;
  for (const InstalledPackage& package : environment.packages) {
    if (std::ranges::count(question.kept, package.info.name, &ArtifactInfo::name) > 0)
      kept.packages.push_back(package);
  }
  ASSIGN_OR_RETURN(Shadow shadow, Shadow::OfCondaPrefix(kept));
  std::string pins;
  for (const InstalledPackage& package : kept.packages) {
    const ArtifactInfo& info = package.info;
    if (info.ecosystem == Ecosystem::kConda && info.name != "pip" &&
        IsPlainWord(Cat(info.name, info.version, info.build)))
      Append(pins, info.name, " ==", info.version, ' ', info.build, '\n');
  }
  for (const Requirement& one : question.constraints)
    Append(pins, one.name, ' ', one.versions, '\n');
  RETURN_IF_ERROR(shadow.Write("conda-meta/pinned", pins).status());
  return shadow;
}

Resolved RefusalOfMamba(const Shadow::Output& output, const Shadow& shadow) {
  std::string problems;
  VisitJson(output.out, [&problems](std::string_view key, std::string_view value) {
    // Newer releases explain it in the first line of their log.
    if (problems.empty() && (key == "log_history[].message" || key == "solver_problems[]"))
      problems = value;
  }).IgnoreError();
  return RefusalOf(problems, shadow);
}

StatusOr<Resolved> ResolveWithMamba(const DryRun& run, const std::string& mamba,
                                    const ResolverQuestion& question) {
  const Host& host = run.environment.host;
  ASSIGN_OR_RETURN(const Shadow shadow, ShadowOfKept(run.environment, question));
  Step step = {mamba, "install", "--dry-run", "--prefix", shadow.prefix()};
  for (const Requirement& one : question.requirements) step.push_back(one.text);
  if (std::ranges::count(question.requirements, "python", &Requirement::name) == 0 &&
      std::ranges::count(question.kept, "python", &ArtifactInfo::name) == 0)
    step.push_back(Cat("python ", run.environment.version.Text(), ".*"));
  const std::array releases = {Cat("CONDA_OVERRIDE_GLIBC=2.", host.glibc_minor),
                               "CONDA_OVERRIDE_OSX=" + MacosOf(host),
                               std::string("CONDA_OVERRIDE_WIN=10")};
  const std::vector<std::string> variables = {"CONDA_SUBDIR=" + CondaSubdir(host.platform),
                                              releases[static_cast<size_t>(host.platform.os)]};
  ASSIGN_OR_RETURN(const Shadow::Output output, RunMamba(run, shadow, step, variables));
  if (output.status != 0 && Contains(output.out, "\"solver_problems\""))
    return RefusalOfMamba(output, shadow);
  if (output.status != 0) return TroubleOf(BaseName(mamba), output);
  Lock lock;
  LockedPackage fields;
  std::string url;
  RETURN_IF_ERROR(VisitJson(output.out, [&](std::string_view key, std::string_view value) {
    if (!ConsumePrefix(key, "actions.LINK[]")) return;
    if (key == ".url") url = value;
    if (key == ".sha256") fields.hashes = {Sha256In(value)};
    if (key == ".depends[]") fields.dependencies.emplace_back(value);
    if (key == ".constrains[]") fields.constraints.emplace_back(value);
    if (key.empty()) AddResolvedFile(url, fields, lock);
  }));
  return WithoutKept(std::move(lock), question);
}

StatusOr<Step> FindPipFor(const DryRun& run, const Shadow& shadow, const std::string& python) {
  LocalSystem local;
  const Host& host = run.environment.host;
  if (host.platform != local.host().platform || host.glibc_minor != local.host().glibc_minor)
    return absl::NotFoundError("there is no uv, and pip can choose only for this machine");
  return FindPip(run, shadow, python);
}

StatusOr<NamedResolver> FindWheelResolver(const DryRun& run) {
  const Environment& environment = run.environment;
  const std::string uv = FindUv(environment);
  // uv needs some Python, and of the right version only if that is free-threaded. A name with a
  // version may be a shim of pyenv's that does not run.
  std::string python;
  if (!uv.empty() && !environment.free_threaded)
    python = OutsidePython(environment, /*needs_own_version=*/false);
  if (python.empty()) python = OutsidePython(environment, /*needs_own_version=*/true);
  if (python.empty())
    return absl::NotFoundError(
        Cat("there is no ", environment.PythonName(),
            environment.IsImagined() ? " on PATH" : " outside the environment"));
  ASSIGN_OR_RETURN(Shadow made, Shadow::OfVenv({.version = environment.version,
                                                .free_threaded = environment.free_threaded},
                                               python));
  const auto shadow = std::make_shared<const Shadow>(std::move(made));
  if (!uv.empty()) {
    const Step step = {uv, "pip", "compile", "--quiet", "--python", python};
    return NamedResolver{"uv", [run, shadow, step](const ResolverQuestion& question) {
                           return ResolveWithUv(run, *shadow, step, question);
                         }};
  }
  ASSIGN_OR_RETURN(const Step pip, FindPipFor(run, *shadow, python));
  return NamedResolver{"pip", [run, shadow, pip](const ResolverQuestion& question) {
                         return ResolveWithPip(run, *shadow, pip, question);
                       }};
}

}  // namespace

StatusOr<NamedResolver> FindResolver(DryRun run) {
  if (run.installation.ecosystem == Ecosystem::kWheel) return FindWheelResolver(run);
  ASSIGN_OR_RETURN(const std::string mamba, FindMamba(run.environment));
  return NamedResolver{std::string(BaseName(mamba)),
                       [run = std::move(run), mamba](const ResolverQuestion& question) {
                         return ResolveWithMamba(run, mamba, question);
                       }};
}

}  // namespace symdb
