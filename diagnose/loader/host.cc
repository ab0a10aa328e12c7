#include "diagnose/loader/host.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>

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

uint64_t GlibcMinor(Tree& tree, const Host& host) {
  std::vector<std::string> places = {JoinPath(DirName(tree.RealPath(host.linker)), "libc.so.6")};
  for (const std::string& folder : host.default_folders)
    places.push_back(JoinPath(folder, "libc.so.6"));
  for (const std::string& path : places) {
    const ObjectFile* libc = tree.Object(path);
    if (libc == nullptr || !libc->sound() || libc->binary().platform != host.platform) continue;
    // Not every release adds a version node, but each has its banner.
    const StatusOr<std::shared_ptr<const MappedFile>> file = MappedFile::Open(tree.DiskPath(path));
    const std::string_view bytes = file.ok() ? (*file)->bytes() : "";
    constexpr std::string_view kBanner = "release version 2.";
    const std::string newest = NewestVersionNode(libc->binary().versions_defined, "GLIBC_2");
    const size_t banner = bytes.find(kBanner);
    std::string_view rest = banner != kNone ? bytes.substr(banner + kBanner.size())
                                            : std::string_view(newest).substr(newest.find('.') + 1);
    return ParseUnsigned(ConsumeWhile(rest, IsDigit)).value_or(0);
  }
  return 0;
}

// `uv tool run` puts the environment that it has made for symdb first on PATH, with a Python.
void LeaveOutOwnEnvironment(Variables& variables) {
  const std::string path = variables.Get("PATH");
  const size_t colon = path.find(':');
  if (variables.Get("UV").empty() || colon == kNone) return;
  const std::filesystem::path bin = path.substr(0, colon);
  std::error_code ignored;
  if (std::filesystem::exists(bin / "symdb", ignored) &&
      std::filesystem::exists(bin.parent_path() / "pyvenv.cfg", ignored) &&
      !std::filesystem::equivalent(bin.parent_path(), variables.Get("VIRTUAL_ENV"), ignored))
    variables.values["PATH"] = path.substr(colon + 1);
}

}  // namespace

Variables Variables::Current() {
  Variables variables;
  for (const char* name :
       {"CONDA_PREFIX", "GLIBC_TUNABLES", "HOME", "LD_LIBRARY_PATH", "LD_PRELOAD",
        "MAMBA_ROOT_PREFIX", "PATH", "POETRY_CACHE_DIR", "POETRY_VIRTUALENVS_PATH", "PYENV_VERSION",
        "PYTHONNOUSERSITE", "PYTHONPATH", "PYTHONUSERBASE", "QT_QPA_PLATFORM", "UV",
        "UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV", "XDG_CACHE_HOME"}) {
    // The launcher sets the loader's variables aside, so that they cannot break symdb itself.
    const char* aside = std::getenv(Cat("SYMDB_SAVED_", name).c_str());
    if (const char* value = aside != nullptr ? aside : std::getenv(name))
      variables.values[name] = value;
  }
  std::error_code ignored;
  variables.values["PWD"] = std::filesystem::current_path(ignored);
  LeaveOutOwnEnvironment(variables);
  return variables;
}

std::string Variables::Get(std::string_view name) const {
  const auto found = values.find(name);
  return found == values.end() ? "" : found->second;
}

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

std::string Absolute(const Host& host, std::string_view path) {
  return path.starts_with('/') ? std::string(path) : JoinPath(host.working_folder, path);
}

std::optional<Libc> ForeignLibc(const Binary& binary, Libc own) {
  const auto is_musl = [](const std::string& name) {
    return name.starts_with("libc.musl-") || name.starts_with("ld-musl-") || name == "libc.so";
  };
  if (own == Libc::kGlibc)
    return std::ranges::any_of(binary.needed, is_musl) ? std::optional(Libc::kMusl) : std::nullopt;
  return std::ranges::count(binary.needed, "libc.so.6") > 0 ? std::optional(Libc::kGlibc)
                                                            : std::nullopt;
}

Host ReadHost(Tree& tree, const std::string& program, const Variables& variables) {
  Host host{.library_path = variables.Get("LD_LIBRARY_PATH"),
            .preload = variables.Get("LD_PRELOAD")};
  if (variables.Get("PWD").starts_with('/')) host.working_folder = variables.Get("PWD");
  host.tuned_tls = Contains(variables.Get("GLIBC_TUNABLES"), "glibc.rtld.");
  for (const std::string& path : {program, std::string("/bin/sh")}) {
    const ObjectFile* object = tree.Object(path);
    if (object == nullptr || !object->sound()) continue;
    host.platform = object->binary().platform;
    host.linker = object->binary().interpreter;
    if (!host.linker.empty()) break;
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
