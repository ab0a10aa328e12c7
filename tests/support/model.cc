#include "model.h"

#include <algorithm>

namespace symdb {
namespace {

// The first is drawn most often, so that its families outgrow a band.
constexpr std::string_view kPackages[] = {"big", "big", "big", "big", "big-ger", "lib", "zed"};

}  // namespace

Model::Model(uint64_t seed, std::vector<std::string> names)
    : random_(seed), names_(std::move(names)) {}

Binary Model::RandomBinary(std::string path, Platform platform) {
  Binary binary{.path = std::move(path), .platform = platform};
  binary.kind = binary.path.ends_with(".a") ? BinaryKind::kStatic : BinaryKind::kShared;
  if (binary.kind == BinaryKind::kShared) binary.soname = BaseName(binary.path);
  if (Below(2) == 0) binary.needed.push_back(Cat("liba.so.", Below(3)));
  // Few seeds for some, so that identical tables occur.
  std::mt19937_64 content(Below(4) == 0 ? Below(3) : random_());
  SymbolTable table;
  for (size_t left = content() % 40; left > 0; --left) {
    Symbol symbol{names_[content() % (1 + content() % names_.size())]};
    symbol.attributes.traits.binding = content() % 5 == 0 ? Binding::kWeak : Binding::kGlobal;
    if (content() % 4 == 0) {
      symbol.attributes.version = content() % 2 == 0 ? "V1" : "V2";
      symbol.attributes.traits.hidden_version = content() % 2 == 0;
    }
    Must(table.Add(content() % 3 == 0 ? Side::kImport : Side::kExport, symbol));
  }
  binary.Attach(std::move(table));
  return binary;
}

Artifact Model::RandomArtifact() {
  Artifact artifact;
  ArtifactInfo& info = artifact.info;
  info.ecosystem = Below(5) == 0 ? Ecosystem::kWheel : Ecosystem::kConda;
  info.name = kPackages[Below(std::size(kPackages))];
  info.version = Cat("1.", Below(25));
  info.sha256 = Cat("hash-", ++serial_);
  info.file_name = Cat(info.name, '-', info.version, '-', serial_, ".conda");
  info.platforms = {{Os::kLinux, Below(5) == 0 ? Arch::kArm : Arch::kX86}};
  for (const std::string& path :
       {Cat("lib/liba.so.", Below(3)), Cat("lib/libb.a"), Cat("other/liba.so")}) {
    if (Below(3) != 0) artifact.contents.binaries.push_back(RandomBinary(path, info.platforms[0]));
  }
  info.binary_count = static_cast<uint32_t>(artifact.contents.binaries.size());
  return artifact;
}

void Model::Churn(int steps) {
  std::unique_ptr<db::Writer> writer = Must(db::Writer::Open(folder(), true));
  const auto any = [this] {
    return std::next(artifacts_.begin(), static_cast<ptrdiff_t>(Below(artifacts_.size())));
  };
  for (int step = 0; step < steps; ++step) {
    const size_t action = Below(100);
    if (action < 74 || artifacts_.empty()) {
      Artifact artifact = RandomArtifact();
      if (action < 6 && !artifacts_.empty()) artifact.info.sha256 = any()->first;
      Must(writer->Add(artifact));
      artifacts_[artifact.info.sha256] = artifact;
    } else if (action < 92) {
      const auto victim = any();
      Must(writer->Remove(victim->first));
      artifacts_.erase(victim);
    } else {
      Must(writer->Commit());
      if (action < 97) continue;
      writer.reset();
      writer = Must(db::Writer::Open(folder(), false));
    }
  }
  Must(writer->Commit());
}

Filter Model::RandomFilter() {
  Filter filter;
  while (Below(4) == 0) {
    const std::string_view name = kPackages[Below(std::size(kPackages))];
    filter.packages.push_back(
        Must(PackageSpec::Parse(Below(2) == 0 ? Cat(name) : Cat(name, "==1.", 1 + Below(24)))));
  }
  if (Below(4) == 0) filter.ecosystem = kEcosystems[Below(2)];
  if (Below(4) == 0) filter.arch = Below(2) == 0 ? Arch::kArm : Arch::kX86;
  if (Below(6) == 0) filter.kind = Below(2) == 0 ? BinaryKind::kStatic : BinaryKind::kShared;
  return filter;
}

bool Model::Chosen(const Filter& filter, const ArtifactInfo& artifact) {
  const auto names_it = [&](const PackageSpec& spec) {
    return spec.name == artifact.name && (spec.version.empty() || spec.version == artifact.version);
  };
  return filter.Allows(artifact) &&
         (filter.packages.empty() || std::ranges::any_of(filter.packages, names_it));
}

}  // namespace symdb
