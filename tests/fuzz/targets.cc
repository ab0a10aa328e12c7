#include "targets.h"

#include <zstd.h>

#include <filesystem>
#include <fstream>

#include "core/abi/demangle.h"
#include "core/abi/spelling.h"
#include "core/base/bytes.h"
#include "core/base/path.h"
#include "core/packaging/marker.h"
#include "cure/test.h"
#include "db/coding.h"
#include "db/published/blocks.h"
#include "db/published/layout.h"
#include "diagnose/doctor.h"
#include "diagnose/explain.h"
#include "diagnose/lock/check_lock.h"
#include "diagnose/text/loader_trace.h"
#include "edited_index.h"
#include "indexer/object/member_scan.h"
#include "indexer/package/package_reader.h"
#include "indexer/package/skim/inflater.h"
#include "indexer/package/skim/skim.h"
#include "installers/locks/package_list.h"
#include "installers/settings/conda_settings.h"
#include "installers/settings/wheel_settings.h"
#include "judge/environment/python_source.h"
#include "judge/environment/saved.h"
#include "judge/image/image.h"
#include "judge/linux/ld_so.h"
#include "report/report.h"
#include "transfer/snapshot.h"

namespace symdb {
namespace {

File InMemory(std::string_view bytes) {
  File file = File::InMemory().value();
  file.WriteAt(0, bytes).IgnoreError();
  return file;
}

void Package(std::string_view bytes) {
  ReadMonitor monitor;
  ReadPackage(InMemory(bytes).DescriptorPath(), "", monitor).IgnoreError();
}

// As a package's member, and as a file of an environment.
void Object(std::string_view bytes) {
  class Stream : public ByteStream {
   public:
    explicit Stream(std::string_view all) : rest_(all) {}
    StatusOr<std::string_view> Next() override {
      return std::exchange(rest_, rest_.substr(std::min<size_t>(rest_.size(), 1000)))
          .substr(0, 1000);
    }

   private:
    std::string_view rest_;
  } stream(bytes);
  StreamReader reader(stream);
  ScanMember(reader, "module.so", bytes.size(), {});
  for (Binary& binary : ScanBytes(bytes, Purpose::kLoading).binaries)
    ObjectFile(std::move(binary)).Exports("f");
}

// Four bytes of size, and a deflate stream. If that is sound, a skim must give its tables or
// nothing.
void Skim(std::string_view bytes) {
  constexpr uint32_t kLargest = 4 << 20;
  const std::string_view packed = bytes.substr(std::min<size_t>(bytes.size(), 4));
  PackedMember member{.packed_size = packed.size(),
                      .size = StructAt<uint32_t>(bytes, 0) % kLargest};
  member.fetch = [](uint64_t, uint64_t) { return OkStatus(); };
  member.read = [packed](uint64_t begin, char* out, size_t count) {
    if (packed.copy(out, count, begin) != count) std::abort();
    return OkStatus();
  };
  const std::optional<MemberScan> skimmed = SkimElf(member, /*margin=*/2048);
  if (!skimmed || skimmed->binaries.empty()) return;
  std::string whole(member.size + 1, '\0');
  Inflater inflater(member, 0, 0);
  whole.resize(inflater.Inflate(whole, packed.size()).value_or(0));
  if (whole.size() != member.size || !inflater.ended_with_member()) return;
  const MemberScan scan = ScanBytes(whole);
  if (scan.binaries.size() != 1 || scan.binaries[0].table_hash != skimmed->binaries[0].table_hash)
    std::abort();
}

void Names(std::string_view bytes) {
  const std::string_view first = bytes.substr(0, bytes.find('\n'));
  const Signature raw = Signature::Of(first);
  AnalyzeName(first);
  DemangleBriefly(first);
  Compare(raw, Signature::Of(bytes.substr(bytes.rfind('\n') + 1)));
  if (const std::optional<Signature> typed = ParseSpelling(first)) {
    Describes(*typed, raw);
    RelativeKey::Of(*typed);
  }
}

void Requirements(std::string_view bytes) {
  const std::string_view first = bytes.substr(0, bytes.find('\n'));
  const ArtifactInfo other{.version = std::string(bytes.substr(bytes.rfind('\n') + 1))};
  for (const Ecosystem ecosystem : kEcosystems) {
    CompareVersions(ecosystem, first, other.version);
    if (const std::optional<Requirement> requirement = Requirement::Parse(ecosystem, first)) {
      requirement->Allows(other);
      EvaluateMarker(requirement->marker, {{}, PythonVersion{3, 11}});
    }
  }
  PackageSpec::Parse(first).IgnoreError();
}

void Text(std::string_view bytes) {
  Index empty;
  Solver no_solver;
  if (const StatusOr<Diagnosis> diagnosis = Explain(bytes, empty, no_solver, {}); diagnosis.ok()) {
    ToVerboseText(*diagnosis);
    ToJson(*diagnosis);
  }
}

// The input is what the frame holds, or no change would get past its checksum.
void Snapshot(std::string_view bytes) {
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1));
  File file = InMemory("symdb snapshot 3\n" + packed);
  ReadSnapshot(file, [](const Artifact&) { return OkStatus(); }).IgnoreError();
}

void Trace(std::string_view bytes) {
  LoaderTrace trace;
  ReadLoaderTrace(bytes, trace);
}

// As what a test prints, and as the notes that cure/probe.py takes meanwhile.
void ProbeOutput(std::string_view bytes) {
  cure::TestRun run;
  cure::ReadTraceback(bytes, run);
  cure::ReadProbeNotes(bytes, run);
  run.Signature();
}

void SavedImage(std::string_view bytes) {
  StatusOr<ContainerImage> image = ReadImage(InMemory(bytes).DescriptorPath(), std::nullopt);
  if (image.ok()) ReadEnvironment(image->tree, "", image->variables).IgnoreError();
}

void PythonSource(std::string_view bytes) { ImportsOfSource(bytes); }

void LoaderCache(std::string_view bytes) { ParseLoaderCache(bytes, {.subfolders = {"tls"}}); }

void Report(std::string_view bytes) {
  EnvironmentTree saved;
  Index empty;
  Solver no_solver;
  if (LoadEnvironment(InMemory(bytes).DescriptorPath(), saved.tree, saved.environment).ok()) {
    if (const StatusOr<Diagnosis> diagnosis = Examine(saved, empty, no_solver, {}); diagnosis.ok())
      ToVerboseText(*diagnosis);
  }
}

// As any list of packages, and then as a lock with nothing indexed.
void Lists(std::string_view bytes) {
  static LocalSystem local;
  PackageList list;
  // Each of these would read another file.
  if (Contains(bytes, "-r") || Contains(bytes, "-c")) return;
  if (!ParsePackageList(bytes, "/nowhere/list", /*conda=*/false, list).ok()) return;
  const StatusOr<Lock> lock = LockOf(list, "/nowhere/list");
  if (!lock.ok()) return;
  const StatusOr<CheckedTarget> target =
      TargetOfLock(*lock, {.python = PythonRequest{{3, 11}}}, local, {});
  if (!target.ok()) return;
  Index empty;
  Solver no_solver;
  const StatusOr<std::vector<LockedBuild>> builds =
      FindLockedBuilds(*lock, *target, empty, nullptr);
  if (builds.ok())
    ToVerboseText(*CheckLock(*lock, *builds, target->environment, local, empty, no_solver));
}

// As the file of each installer, in a home folder that is also the project and the environment.
void Settings(std::string_view bytes) {
  std::string home = std::filesystem::temp_directory_path() / "symdb-fuzz-XXXXXX";
  if (mkdtemp(home.data()) == nullptr) std::abort();
  setenv("HOME", home.c_str(), 1);
  for (const char* name : {"pip.conf", "pyproject.toml", "pixi.toml", "condarc"})
    std::ofstream(JoinPath(home, name)) << bytes;
  const SettingsScope scope{.prefix = home, .project = home};
  ReadPipSettings(scope);
  ReadUvSettings(scope, /*for_pip_commands=*/true);
  ReadPoetrySettings(home);
  ReadPdmSettings(home);
  ReadPixiSettings(home);
  const CondaSettings conda = CondaSettings::Read(scope);
  for (const std::string& channel : conda.channels) conda.AddressesOf(channel).IgnoreError();
  std::filesystem::remove_all(home);
}

// As a head, a listing, a piece and a key. A host that is asked with no key can give each its hash.
void Published(std::string_view bytes) {
  const std::string checksum = Cat(BaseName(db::PiecePath(db::DigestOf(bytes))));
  db::PublishedHead::Decode(
      Cat("symdb published index 1\nsha256 ", checksum, "\nsignature none\n", bytes), nullptr)
      .IgnoreError();
  db::PieceListing::Decode(bytes).IgnoreError();
  db::Changes().AddBlock(db::Decoder(bytes).Text()).IgnoreError();
  db::PublicKey::Parse(bytes).IgnoreError();
}

}  // namespace

std::span<const FuzzTarget> FuzzTargets() {
  // The three binary formats differ in their seeds.
  static constexpr FuzzTarget kTargets[] = {{"package", Package},
                                            {"elf", Object},
                                            {"mach-o", Object},
                                            {"pe", Object},
                                            {"names", Names},
                                            {"requirements", Requirements},
                                            {"text", Text},
                                            {"snapshot", Snapshot},
                                            {"loader-cache", LoaderCache},
                                            {"report", Report},
                                            {"trace", Trace},
                                            {"python", PythonSource},
                                            {"published", Published},
                                            {"lists", Lists},
                                            {"skim", Skim},
                                            {"settings", Settings},
                                            {"image", SavedImage},
                                            {"probe", ProbeOutput},
                                            {"index", FuzzEditedIndex}};
  return kTargets;
}

}  // namespace symdb
