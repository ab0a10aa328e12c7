#include "judge/image/image.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "core/base/limits.h"
#include "core/documents/documents.h"
#include "core/os/paths.h"
#include "judge/image/blobs.h"

namespace symdb {
namespace {

using image::Blob;
using image::Blobs;

// One image of the file.
struct Manifest {
  std::string config;  // The names of blobs.
  std::vector<std::string> layers;
};

StatusOr<YAML::Node> DocumentNamed(const Blobs& blobs, const std::string& name) {
  ASSIGN_OR_RETURN(const Blob* blob, image::FindBlob(blobs, name));
  StatusOr<YAML::Node> document = ParseYaml(blob->document);  // JSON is YAML too.
  if (document.ok() && !blob->document.empty()) return document;
  return Damaged("its part ", name, " is no JSON");
}

std::string BlobNameOf(const YAML::Node& descriptor) {
  return "blobs/" + ReplaceAll(TextOf(MemberOf(descriptor, "digest")), ":", "/");
}

StatusOr<std::vector<Manifest>> DockerManifests(const Blobs& blobs) {
  ASSIGN_OR_RETURN(const YAML::Node list, DocumentNamed(blobs, "manifest.json"));
  std::vector<Manifest> manifests;
  for (const YAML::Node& item : ItemsOf(list)) {
    manifests.push_back({TextOf(MemberOf(item, "Config")), TextsOf(MemberOf(item, "Layers"))});
  }
  return manifests;
}

// An index lists manifests and further indexes, also of platforms whose blobs were not saved.
StatusOr<std::vector<Manifest>> OciManifests(const Blobs& blobs) {
  std::vector<Manifest> manifests;
  std::vector<std::string> names = {"index.json"};
  for (size_t next = 0; next < names.size(); ++next) {
    ASSIGN_OR_RETURN(const YAML::Node document, DocumentNamed(blobs, names[next]));
    for (const YAML::Node& item : ItemsOf(MemberOf(document, "manifests"))) {
      if (blobs.contains("/" + BlobNameOf(item))) AddOnce(names, BlobNameOf(item));
    }
    if (!MemberOf(document, "config").IsMap()) continue;
    Manifest& manifest = manifests.emplace_back(Manifest{BlobNameOf(MemberOf(document, "config"))});
    for (const YAML::Node& layer : ItemsOf(MemberOf(document, "layers")))
      manifest.layers.push_back(BlobNameOf(layer));
  }
  return manifests;
}

StatusOr<std::vector<Manifest>> ManifestsOf(const Blobs& blobs) {
  // Docker writes both, and only OCI's lists every platform.
  if (blobs.contains("/index.json")) {
    StatusOr<std::vector<Manifest>> manifests = OciManifests(blobs);
    if (!manifests.ok() || !manifests->empty() || !blobs.contains("/manifest.json"))
      return manifests;
  }
  if (blobs.contains("/manifest.json")) return DockerManifests(blobs);
  return Invalid(
      "it has no manifest.json or index.json, so it is no saved image, or is cut short: write it "
      "with `docker save`, or unpack what `docker export` wrote and give that to --root");
}

StatusOr<const Manifest*> ChooseManifest(const Blobs& blobs, std::span<const Manifest> manifests,
                                         std::optional<Arch> asked) {
  std::map<std::string, std::vector<const Manifest*>> by_platform;
  for (const Manifest& manifest : manifests) {
    ASSIGN_OR_RETURN(const YAML::Node config, DocumentNamed(blobs, manifest.config));
    const std::string os = TextOf(MemberOf(config, "os"));
    if (os == "unknown") continue;  // An attestation.
    const std::string platform =
        Cat(os.empty() ? "linux" : os, '/', TextOf(MemberOf(config, "architecture")));
    if (std::ranges::count(by_platform[platform], manifest.config, &Manifest::config) == 0)
      by_platform[platform].push_back(&manifest);
  }
  if (by_platform.empty()) return Damaged("it lists no image that it holds");
  const auto name_of = [](Arch arch) { return arch == Arch::kX86 ? "linux/amd64" : "linux/arm64"; };
  const Arch other = kOwnArch == Arch::kX86 ? Arch::kArm : Arch::kX86;
  auto found = by_platform.find(name_of(asked.value_or(kOwnArch)));
  if (found == by_platform.end() && !asked) found = by_platform.find(name_of(other));
  if (found == by_platform.end()) found = by_platform.find("linux/");
  if (found == by_platform.end()) {
    return Invalid("it is for ", by_platform.begin()->first, ", and not for ",
                   asked ? name_of(*asked) : "linux/amd64 or linux/arm64");
  }
  if (found->second.size() > 1)
    return Invalid("it holds ", found->second.size(), " images: save just one");
  return found->second[0];
}

StatusOr<Tree> StackLayers(const Blobs& blobs, const Manifest& manifest, const YAML::Node& config) {
  const std::vector<std::string> hashes = TextsOf(MemberOf(MemberOf(config, "rootfs"), "diff_ids"));
  std::map<std::string, Tree::Node> files = {{"/", {Tree::Type::kFolder}}};
  uint64_t applied = 0;
  for (size_t i = 0; i < manifest.layers.size(); ++i) {
    const std::string context = Cat("layer ", i + 1, " of ", manifest.layers.size());
    ASSIGN_OR_RETURN(const Blob* blob, image::FindBlob(blobs, manifest.layers[i]));
    RETURN_IF_ERROR(InContext(context, blob->layer.status()));
    if (!blob->is_compressed && i < hashes.size() && hashes[i] != "sha256:" + blob->sha256)
      return Damaged(context, " is damaged: its SHA-256 is not the one that the image lists");
    // A manifest may name one layer many times.
    applied += blob->layer->size();
    if (applied > limits::kImageFiles)
      return OverLimit("it has more than ", Grouped(limits::kImageFiles), " files");
    RETURN_IF_ERROR(InContext(context, image::ApplyLayer(*blob->layer, files)));
  }
  return Tree::Of(Os::kLinux, std::move(files));
}

Variables VariablesOf(const YAML::Node& config) {
  const YAML::Node process = MemberOf(config, "config");
  Variables variables{{{"HOME", "/root"}}};
  for (const std::string& text : TextsOf(MemberOf(process, "Env"))) {
    if (const size_t sign = text.find('='); sign != std::string::npos)
      variables.values[text.substr(0, sign)] = text.substr(sign + 1);
  }
  const std::string folder = TextOf(MemberOf(process, "WorkingDir"));
  variables.values["PWD"] = folder.starts_with('/') ? folder : "/";
  return variables;
}

StatusOr<ContainerImage> ReadImageFile(const std::string& path, std::optional<Arch> arch) {
  if (!Exists(path))
    return Invalid("there is no such file: `docker save NAME -o FILE` writes an image to one");
  if (FactsOfFile(path).value_or(FileFacts()).type == FileType::kFolder)
    return Invalid("it is a folder: give a file system to --root, or pack an OCI layout with tar");
  ASSIGN_OR_RETURN(const Blobs blobs, image::ReadBlobs(path));
  ASSIGN_OR_RETURN(const std::vector<Manifest> manifests, ManifestsOf(blobs));
  ASSIGN_OR_RETURN(const Manifest* manifest, ChooseManifest(blobs, manifests, arch));
  ASSIGN_OR_RETURN(const YAML::Node config, DocumentNamed(blobs, manifest->config));
  ASSIGN_OR_RETURN(Tree tree, StackLayers(blobs, *manifest, config));
  return ContainerImage{std::move(tree), VariablesOf(config)};
}

}  // namespace

StatusOr<ContainerImage> ReadImage(const std::string& path, std::optional<Arch> arch) {
  StatusOr<ContainerImage> image = ReadImageFile(path, arch);
  RETURN_IF_ERROR(InContext("the image " + path, image.status()));
  return image;
}

}  // namespace symdb
