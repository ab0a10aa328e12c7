#include "judge/linux/ld_so.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/abi/version_node.h"
#include "core/base/bytes.h"
#include "core/base/path.h"
#include "core/records/artifact.h"

namespace symdb {
namespace {

constexpr size_t kNone = std::string_view::npos;

std::vector<std::string> PiecesOf(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find_first_of(separators));
    if (!piece.empty()) pieces.emplace_back(piece);
    text.remove_prefix(std::min(piece.size() + 1, text.size()));
  }
  return pieces;
}

// They vary by distribution. ld.so holds them as a run of C strings, each between two slashes.
std::vector<std::string> BuiltInFolders(std::string_view linker, Arch arch) {
  std::vector<std::string> run;
  for (const std::string_view text : Split(linker, '\0')) {
    const bool plain = std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; });
    if (plain && text.starts_with('/') && text.ends_with('/') && Contains(text, "/lib")) {
      run.emplace_back(text.substr(0, text.size() - 1));
    } else if (!run.empty()) {
      return run;
    }
  }
  const std::string triplet = Cat(Name(arch), "-linux-gnu");
  return {"/lib/" + triplet, "/usr/lib/" + triplet, "/lib64", "/usr/lib64", "/lib", "/usr/lib"};
}

// The x86-64 level of this machine, which stands in for that of another's tree.
int ProcessorLevel() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt")) return 1;
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2"))
    return 2;
  return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") ? 4 : 3;
#else
  return 3;
#endif
}

std::vector<std::string> Subfolders(const Host& host) {
  std::vector<std::string> subfolders;
  if (host.glibc_minor >= 33 && host.platform.arch == Arch::kX86) {
    for (int level = ProcessorLevel(); level >= 2; --level)
      subfolders.push_back(Cat("glibc-hwcaps/x86-64-v", level));
  }
  if (host.glibc_minor < 37) {
    const std::string arch(Name(host.platform.arch));
    subfolders.insert(subfolders.end(), {"tls/" + arch, "tls", arch});
  }
  return subfolders;
}

// A list of NAME=VALUE, of which the last for a name counts.
void ReadTunables(std::string_view tunables, Host& host) {
  for (std::string_view tunable : Split(tunables, ':')) {
    if (tunable.starts_with("glibc.rtld.optional_static_tls=") ||
        tunable.starts_with("glibc.rtld.nns="))
      host.tuned_tls = true;
    if (ConsumePrefix(tunable, "glibc.rtld.execstack=")) host.has_executable_stack = tunable == "2";
  }
}

uint64_t GlibcMinor(Tree& tree, const Host& host) {
  std::vector<std::string> places = {JoinPath(DirName(tree.RealPath(host.linker)), "libc.so.6")};
  for (const std::string& folder : host.default_folders)
    places.push_back(JoinPath(folder, "libc.so.6"));
  for (const std::string& path : places) {
    const ObjectFile* libc = tree.Object(path);
    if (libc == nullptr || !libc->sound() || libc->binary().platform != host.platform) continue;
    // Not every release adds a version node, but each has its banner.
    const StatusOr<std::shared_ptr<const MappedFile>> file = MappedFile::Open(tree.DiskPath(path));
    const std::string kept = file.ok() ? "" : tree.Text(path);
    const std::string_view bytes = file.ok() ? (*file)->bytes() : kept;
    constexpr std::string_view kBanner = "release version 2.";
    const std::string newest = NewestVersionNode(libc->binary().versions_defined, "GLIBC_2");
    const size_t banner = bytes.find(kBanner);
    std::string_view rest = banner != kNone ? bytes.substr(banner + kBanner.size())
                                            : std::string_view(newest).substr(newest.find('.') + 1);
    return ParseUnsigned(ConsumeWhile(rest, IsDigit)).value_or(0);
  }
  return 0;
}

}  // namespace

std::map<std::string, std::string> ParseLoaderCache(std::string_view bytes, const Host& host) {
  constexpr size_t kHeaderBytes = 48;
  constexpr size_t kEntryBytes = 24;
  std::map<std::string, std::string> cache;
  const size_t start = bytes.find("glibc-ld.so.cache1.1");  // An older table may come first.
  if (start == kNone) return cache;
  bytes.remove_prefix(start);
  const auto text = [bytes](uint32_t offset) {
    const std::string_view rest = bytes.substr(std::min<size_t>(offset, bytes.size()), 4096);
    return rest.substr(0, rest.find('\0'));
  };
  const uint32_t flags = host.platform.arch == Arch::kX86 ? 0x0303 : 0x0a03;
  const size_t count =
      std::min<size_t>({StructAt<uint32_t>(bytes, 20), bytes.size() / kEntryBytes, 65536});
  std::map<std::string, size_t> ranks;
  for (size_t at = kHeaderBytes; at < kHeaderBytes + count * kEntryBytes; at += kEntryBytes) {
    if (StructAt<uint32_t>(bytes, at) != flags) continue;
    const std::string name(text(StructAt<uint32_t>(bytes, at + 4)));
    const std::string_view path = text(StructAt<uint32_t>(bytes, at + 8));
    size_t rank = host.subfolders.size();
    if (StructAt<uint64_t>(bytes, at + 16) != 0) {
      rank = std::ranges::find_if(
                 host.subfolders,
                 [path](const std::string& one) { return DirName(path).ends_with(one); }) -
             host.subfolders.begin();
      if (rank == host.subfolders.size()) continue;
    }
    if (const auto [best, first] = ranks.try_emplace(name, rank); first || rank < best->second) {
      best->second = rank;
      cache[name] = path;
    }
  }
  return cache;
}

std::optional<Libc> LibcOtherThan(const Binary& binary, Libc own) {
  const auto is_musl = [](const std::string& name) {
    return name.starts_with("libc.musl-") || name.starts_with("ld-musl-") || name == "libc.so";
  };
  if (own == Libc::kGlibc)
    return std::ranges::any_of(binary.needed, is_musl) ? std::optional(Libc::kMusl) : std::nullopt;
  return std::ranges::count(binary.needed, "libc.so.6") > 0 ? std::optional(Libc::kGlibc)
                                                            : std::nullopt;
}

Host ReadLinuxHost(Tree& tree, const std::string& program, const Variables& variables) {
  Host host{.library_path = variables.Get("LD_LIBRARY_PATH"),
            .preload = variables.Get("LD_PRELOAD")};
  if (variables.Get("PWD").starts_with('/')) host.working_folder = variables.Get("PWD");
  ReadTunables(variables.Get("GLIBC_TUNABLES"), host);
  for (const std::string& path : {program, std::string("/bin/sh")}) {
    const ObjectFile* object = tree.Object(path);
    if (object == nullptr || !object->sound()) continue;
    host.platform = object->binary().platform;
    host.linker = object->binary().interpreter;
    if (!host.linker.empty()) break;
  }
  // An image may have no shell, or a static one.
  for (const char* path : {"/lib64/ld-linux-x86-64.so.2", "/lib/ld-linux-aarch64.so.1",
                           "/lib/ld-musl-x86_64.so.1", "/lib/ld-musl-aarch64.so.1"}) {
    const ObjectFile* linker = host.linker.empty() ? tree.Object(path) : nullptr;
    if (linker == nullptr || !linker->sound()) continue;
    host.platform = linker->binary().platform;
    host.linker = path;
  }
  const std::string_view arch = Name(host.platform.arch);
  if (Contains(BaseName(host.linker), "musl")) {
    host.libc = Libc::kMusl;
    const std::string list =
        JoinPath(DirName(DirName(host.linker)), Cat("etc/ld-musl-", arch, ".path"));
    host.default_folders = PiecesOf(
        tree.Find(list) != nullptr ? tree.Text(list) : "/lib:/usr/local/lib:/usr/lib", ":\n");
    return host;
  }
  host.default_folders = BuiltInFolders(tree.Text(host.linker), host.platform.arch);
  host.glibc_minor = GlibcMinor(tree, host);
  host.subfolders = Subfolders(host);
  host.cache = ParseLoaderCache(tree.Text("/etc/ld.so.cache"), host);
  for (const std::string& line : PiecesOf(tree.Text("/etc/ld.so.preload"), "\n")) {
    Append(host.system_preload, line.substr(0, line.find('#')), ' ');
  }
  return host;
}

}  // namespace symdb
