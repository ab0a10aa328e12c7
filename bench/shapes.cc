// Adds a registry's two awkward shapes to an index, with synthetic packages.
//
//   symdb-shapes INDEX COUNT
//
// The package many-builds has COUNT wheels: ten for each version, and a new symbol table with every
// fifth version. Its library exports builds_common, and in its newer half builds_new. COUNT other
// packages have one x86_64 wheel each, with a copy of libcopied, whose home is the package copied.
// Each also imports a name of many-builds, of which it has a requirement.
// Between each two of them lies a package for macOS that has neither name.
#include <iostream>

#include "db/writer.h"

namespace symdb {
namespace {

Binary Library(const std::string& path, const std::vector<std::string>& exports,
               const std::vector<std::string>& imports = {}) {
  Binary binary{.path = path, .installed_path = path, .soname = std::string(BaseName(path))};
  SymbolTable table;
  for (const Side side : kSides) {
    for (const std::string& name : side == Side::kExport ? exports : imports)
      table.Add(side, {table.Keep(name), {{.type = SymbolType::kFunction}}}).IgnoreError();
  }
  binary.Attach(std::move(table));
  return binary;
}

Artifact Wheel(const std::string& name, const std::string& version, const std::string& python,
               std::vector<Binary> binaries) {
  const std::string tag =
      Cat(python, '-', python, "-manylinux_2_17_", Name(binaries[0].platform.arch));
  ArtifactInfo info{.name = name,
                    .version = version,
                    .file_name = Cat(ReplaceAll(name, "-", "_"), '-', version, '-', tag, ".whl"),
                    .tags = {tag},
                    .requires_python = ">=3.8",
                    .platforms = {binaries[0].platform},
                    .binary_count = static_cast<uint32_t>(binaries.size())};
  static uint64_t made = 0;
  info.sha256 = Cat("synthetic-shape-", 1'000'000'000'000'000 + made++);
  return {std::move(info), {.binaries = std::move(binaries)}};
}

Status AddManyBuilds(db::Writer& writer, uint64_t count) {
  for (uint64_t version = 0; version < count / 10; ++version) {
    std::vector<std::string> names = {"builds_common"};
    if (version >= count / 20) names.emplace_back("builds_new");
    for (uint64_t i = 0; i < 200; ++i) names.push_back(Cat("builds_function_", version / 5 + i));
    Binary library = Library("many_builds/libbuilds.so", names);
    for (int build = 0; build < 10; ++build) {
      library.platform.arch = build < 5 ? Arch::kX86 : Arch::kArm;
      RETURN_IF_ERROR(writer.Add(Wheel("many-builds", Cat(1 + version / 100, '.', version % 100),
                                       Cat("cp3", 9 + build % 5), {library})));
    }
  }
  return OkStatus();
}

Status AddManyCopies(db::Writer& writer, uint64_t count) {
  RETURN_IF_ERROR(writer.Add(
      Wheel("copied", "1.0", "cp311", {Library("copied/libcopied.so", {"copied_open"})})));
  for (uint64_t i = 0; i < count; ++i) {
    const std::string name = Cat("carrier", i);
    Binary module = Library(name + "/_core.so", {"PyInit__core"}, {"copied_open", "builds_new"});
    module.needed = {"libcopied-0123abcd.so", "libbuilds.so"};
    Artifact wheel =
        Wheel(name, "1.0", "cp311",
              {module, Library(name + ".libs/libcopied-0123abcd.so", {"copied_open"})});
    wheel.contents.dependencies = {"many-builds"};
    RETURN_IF_ERROR(writer.Add(wheel));
    Binary other = Library("other.so", {"other"});
    other.platform.os = Os::kMacos;
    RETURN_IF_ERROR(writer.Add(Wheel(name + "-mac", "1.0", "cp311", {other})));
  }
  return OkStatus();
}

Status AddShapes(const std::string& folder, uint64_t count) {
  ASSIGN_OR_RETURN(const std::unique_ptr<db::Writer> writer,
                   db::Writer::Open(folder, /*create=*/true));
  RETURN_IF_ERROR(AddManyBuilds(*writer, count));
  RETURN_IF_ERROR(AddManyCopies(*writer, count));
  return writer->Commit();
}

}  // namespace
}  // namespace symdb

int main(int argc, char** argv) {
  const std::optional<uint64_t> count = argc == 3 ? symdb::ParseUnsigned(argv[2]) : std::nullopt;
  const absl::Status status = count ? symdb::AddShapes(argv[1], *count)
                                    : symdb::Invalid("see the head of shapes.cc for the arguments");
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
