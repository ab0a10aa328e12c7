#include "judge/macos/layout.h"

#include <algorithm>

#include "core/base/path.h"
#include "judge/environment/site_files.h"

namespace symdb::macos {
namespace {

std::optional<Platform> PlatformOfWheelsIn(Tree& tree, const std::string& prefix) {
  for (const Tree::Entry& entry : tree.List(prefix + "/lib")) {
    if (!entry.name.starts_with("python3")) continue;
    if (const auto platform =
            PlatformOfWheels(tree, Cat(prefix, "/lib/", entry.name, "/site-packages")))
      return platform;
  }
  return std::nullopt;
}

}  // namespace

// A universal Python runs as whatever its wheels are for. A venv that was copied has only a link to
// its Python, so its wheels alone show its system.
StatusOr<std::optional<Arch>> Recognise(Tree& tree, const std::string& place) {
  const bool is_folder = tree.IsFolder(place);
  const std::string prefix(is_folder ? place : DirName(DirName(place)));
  std::string program = is_folder ? prefix + "/bin/python3" : place;
  if (is_folder && tree.Find(program) == nullptr) program.pop_back();
  const ObjectFile* file = tree.Object(program);
  if (file != nullptr && file->refusal().reason != Refusal::Reason::kMacosBinary)
    return std::nullopt;

  std::optional<Platform> wheels = PlatformOfWheelsIn(tree, prefix);
  if (wheels && wheels->os != Os::kMacos) wheels.reset();
  if (file == nullptr) return wheels ? std::optional(wheels->arch) : std::nullopt;
  const Platform likely = wheels.value_or(Platform{Os::kMacos, Arch::kArm});
  const Tree::ObjectPtr python = ObjectFile::Read(tree.DiskPath(program), likely);
  return python->sound() ? python->binary().platform.arch : likely.arch;
}

Host ReadHost(Tree& tree) {
  const std::string facts = tree.Text("/System/Library/CoreServices/SystemVersion.plist");
  Host host{.has_system_files = !facts.empty()};
  const size_t key = facts.find("<key>ProductVersion</key>");
  const size_t digit = facts.find_first_of("0123456789", key);
  if (digit != std::string::npos)
    host.macos = OsRelease::Parse(std::string_view(facts).substr(digit));
  return host;
}

std::string PathForCommand(const Environment& environment, const std::string& path) {
  if (environment.host.has_system_files || !IsUnder(path, DirName(environment.prefix))) return path;
  return Cat("./", BaseName(environment.prefix), path.substr(environment.prefix.size()));
}

std::vector<BrokenPromise> BrokenPromises(const Artifact& package,
                                          std::span<const Binary* const> binaries) {
  constexpr OsRelease kFirstForArm{11, 0};
  const std::vector<std::string>& tags = package.info.tags;
  if (tags.empty() || binaries.empty()) return {};
  const std::string& oldest = *std::ranges::min_element(tags, {}, MacosOfTag);
  OsRelease promised = MacosOfTag(oldest);
  if (!promised.is_known()) return {};
  if (binaries[0]->platform.arch == Arch::kArm) promised = std::max(promised, kFirstForArm);

  BrokenPromise broken;
  OsRelease needed;
  for (const Binary* binary : binaries) {
    const OsRelease least = OsRelease::Parse(binary->minimum_os);
    // From 11 on, a tag has no minor number.
    if (least <= promised || (least.major == promised.major && promised >= kFirstForArm)) continue;
    needed = std::max(needed, least);
    broken.paths.push_back(binary->path);
  }
  if (broken.paths.empty()) return {};
  broken.promise = {.needed = "macOS " + needed.Text(),
                    .ceiling = "macOS " + promised.Text(),
                    .requirement = oldest.substr(oldest.rfind('-') + 1)};
  return {broken};
}

}  // namespace symdb::macos
