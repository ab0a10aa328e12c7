#include "judge/environment/start_checks.h"

#include <algorithm>

#include "core/abi/library_name.h"
#include "judge/abi/numpy.h"
#include "judge/data/packages.h"

namespace symdb {
namespace {

std::optional<FailedStart> CheckNumpy(const Environment& environment, const Loaded& module) {
  const NumpyBuild build = module.binary().numpy;
  if (!build.UsesNumpy() || BaseName(environment.TopOf(module.real_path)) == kNumpy)
    return std::nullopt;
  const InstalledPackage* numpy = environment.Find(Ecosystem::kWheel, kNumpy);
  return numpy != nullptr ? NumpyRefusal(build, numpy->info.version) : std::nullopt;
}

// A module may leave it to a library of its package to fetch NumPy's table.
std::optional<LoadFailure> CheckNumpyOfHelpers(const Environment& environment,
                                               const Process& process, const Loaded& module) {
  const std::string_view top = environment.TopOf(module.real_path);
  for (uint32_t position = 0; position < process.objects().size(); ++position) {
    const Loaded& library = process.objects()[position];
    if (!library.binary().numpy.UsesNumpy() || environment.TopOf(library.real_path) != top ||
        !NeedsLibrary(module.binary(),
                      library.names.empty() ? library.real_path : library.names[0]))
      continue;
    std::optional<FailedStart> failure = CheckNumpy(environment, library);
    if (failure && std::ranges::any_of(library.file->exports(), IsNumpyStarter, &Symbol::name))
      return process.Blame(position, *std::move(failure));
  }
  return std::nullopt;
}

// Two CUDA runtimes can share a process, but some packages compare versions and refuse.
std::optional<FailedStart> CheckCuda(Tree& tree, Environment& environment, const Process& process,
                                     const Loaded& module) {
  const std::string wanted = CudaOf(module.binary());
  if (wanted.empty()) return std::nullopt;
  for (const Loaded& object : process.objects()) {
    const std::string_view host = HostPackageOf(object.real_path);
    const std::string found = host.empty() ? "" : CudaOf(object.binary());
    if (found.empty() || found == wanted || BaseName(environment.TopOf(module.real_path)) == host ||
        !environment.SourceOf(tree, module.real_path).checks_cuda)
      continue;
    return FailedStart{.reason = FailedStart::Reason::kOtherCuda,
                       .provider = std::string(host),
                       .wanted = wanted,
                       .found = found};
  }
  return std::nullopt;
}

// In one scope the second copy's start-up code binds to the first copy, and registers again what
// that has registered.
std::optional<LoadFailure> CheckSecondCopy(const Process& process, uint32_t module) {
  const auto is_solitary = [](const Loaded& one) {
    return MustBeAlone(one.binary().soname) && !one.binary().Has(BinaryFlag::kSymbolic);
  };
  if (std::ranges::count_if(process.objects(), is_solitary) < 2) return std::nullopt;
  const Loaded* first = nullptr;
  for (const uint32_t index : process.ScopeOf(module)) {
    const Loaded& object = process.objects()[index];
    if (!is_solitary(object)) continue;
    if (first == nullptr) first = &object;
    const std::string stem(LibraryStem(object.binary().soname));
    if (first == &object || stem != LibraryStem(first->binary().soname)) continue;
    return process.Blame(module, {.reason = FailedStart::Reason::kSecondCopy,
                                  .wanted = stem,
                                  .copies = {first->real_path, object.real_path}});
  }
  return std::nullopt;
}

}  // namespace

std::string CudaOf(const Binary& binary) {
  for (const std::string& name : binary.needed) {
    // cudart64_12.dll, and before that cudart64_110.dll.
    if (const std::string dll = Lower(name); StarMatch(Packages().cuda.windows_runtime, dll))
      return dll.substr(dll.find('_') + 1, 2);
    const size_t suffix = name.find(".so.");
    if (suffix == std::string::npos || LibraryStem(name) != Packages().cuda.runtime) continue;
    std::string_view version = std::string_view(name).substr(suffix + 4);
    return std::string(ConsumeWhile(version, IsDigit));
  }
  return "";
}

std::optional<LoadFailure> CheckStart(Tree& tree, Environment& environment, const Process& process,
                                      const std::string& path) {
  const auto module = std::ranges::find(process.objects(), tree.RealPath(path), &Loaded::real_path);
  if (module == process.objects().end()) return std::nullopt;
  const auto position = static_cast<uint32_t>(module - process.objects().begin());
  if (std::optional<LoadFailure> failure = CheckSecondCopy(process, position)) return failure;
  std::optional<FailedStart> failure = CheckNumpy(environment, *module);
  if (!failure) failure = CheckCuda(tree, environment, process, *module);
  if (!failure) return CheckNumpyOfHelpers(environment, process, *module);
  return process.Blame(position, *std::move(failure));
}

bool TakesInstalledNumpy(Tree& tree, const Environment& environment,
                         const InstalledPackage& package) {
  const InstalledPackage* numpy = environment.Find(Ecosystem::kWheel, kNumpy);
  const auto excludes_it = [numpy](const Requirement& one) {
    return one.name == kNumpy && !one.Allows(numpy->info);
  };
  if (numpy == nullptr || std::ranges::any_of(environment.RequirementsOf(package), excludes_it))
    return false;
  return std::ranges::any_of(package.libraries, [&](const RecordedFile& file) {
    const ObjectFile* object = tree.Object(file.path);
    return object != nullptr && TakesNumpy(object->binary().numpy, numpy->info.version);
  });
}

}  // namespace symdb
