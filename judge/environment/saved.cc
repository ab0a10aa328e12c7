#include "judge/environment/saved.h"

#include <zlib.h>

#include <algorithm>

#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/os/paths.h"
#include "core/packaging/package_file_name.h"
#include "core/packaging/secrets.h"
#include "judge/environment/path_disguise.h"
#include "judge/environment/saved_text.h"

namespace symdb {
namespace {

constexpr std::string_view kMagic = "symdb-report\t";

using GzipFile = std::unique_ptr<gzFile_s, decltype(&gzclose)>;

using saved::MayHoldPath;
using saved::Path;
using saved::Reader;
using saved::Writer;

void Texts(auto& io, std::vector<std::string>& texts) {
  io.List(texts, [&](std::string& text) { io(text); });
}
void Paths(auto& io, std::vector<std::string>& paths) {
  io.List(paths, [&](std::string& path) { io(Path{path}); });
}
void TextsWithPaths(auto& io, std::vector<std::string>& texts) {
  io.List(texts, [&](std::string& text) { io(MayHoldPath{text}); });
}
void Hex(auto& io, std::string& bytes) {
  std::string hex = ToHex(bytes);
  io(hex);
  bytes = FromHex(hex).value_or("");
}

void Fields(auto& io, InstalledPackage& package) {
  ArtifactInfo& info = package.info;
  io(info.ecosystem, info.name, info.version, info.build, info.build_number,
     MayHoldPath{info.source}, package.installer, Path{package.site});
  TextsWithPaths(io, package.dependencies);
  Texts(io, package.constraints);
  if (io.version() >= 2) {
    io(package.published);
    Texts(io, info.tags);
  }
  std::vector<std::string> folders(package.folders.begin(), package.folders.end());
  Paths(io, folders);
  package.folders.insert(folders.begin(), folders.end());
  io.List(package.libraries, [&](RecordedFile& file) {
    io(Path{file.path}, file.size);
    Hex(io, file.sha256);
  });
  io.EndLine();
}

void Fields(auto& io, Environment& environment) {
  Host& host = environment.host;
  std::string kind(Name(environment.kind));
  std::string conda_tool(Name(environment.conda_tool));
  io(Path{environment.prefix}, kind, Path{environment.python}, environment.version.major,
     environment.version.minor, environment.free_threaded, conda_tool,
     environment.python_path_sites, environment.externally_managed);
  environment.kind = FromName<EnvironmentKind>(kind).value_or(EnvironmentKind::kVenv);
  environment.conda_tool = CondaToolNamed(conda_tool);
  io(host.platform.arch, host.libc, host.glibc_minor, Path{host.linker}, Path{host.library_path},
     Path{host.preload}, Path{host.system_preload}, Path{host.working_folder}, host.tuned_tls);
  for (std::vector<std::string>* paths :
       {&environment.sites, &environment.libraries, &host.default_folders, &host.subfolders})
    Paths(io, *paths);
  if (io.version() >= 3) {
    io(host.has_executable_stack, host.platform.os, host.has_system_files, host.macos.major,
       host.macos.minor, Path{host.program}, host.python_library, Path{host.drive});
    Paths(io, host.added_folders);
    Paths(io, host.cuda_folders);
  }
  std::vector<std::pair<std::string, std::string>> cache(host.cache.begin(), host.cache.end());
  io.List(cache, [&](auto& entry) { io(entry.first, Path{entry.second}); });
  host.cache.insert(cache.begin(), cache.end());
  if (io.version() >= 2) {
    io(environment.qt_platform, environment.system_installer, environment.has_pip,
       environment.made_by_uv);
    bool has_project = environment.project.has_value();
    io(has_project);
    if (has_project) {
      Project& project = environment.project ? *environment.project : environment.project.emplace();
      io(project.kind, Path{project.file}, project.is_here);
    }
    std::vector<std::pair<std::string, std::vector<std::string>>> eager(
        environment.eager_modules.begin(), environment.eager_modules.end());
    io.List(eager, [&](auto& entry) {
      io(entry.first);
      Paths(io, entry.second);
    });
    environment.eager_modules.insert(eager.begin(), eager.end());
  }
  io.EndLine();
  std::vector<std::pair<std::string, SourceFacts>> sources(environment.sources.begin(),
                                                           environment.sources.end());
  io.List(sources, [&](auto& entry) {
    SourceFacts& facts = entry.second;
    std::vector<std::string> names(facts.named_libraries.begin(), facts.named_libraries.end());
    io(Path{entry.first}, facts.calls.opens_libraries, facts.calls.opens_globally);
    if (io.version() >= 2) io(facts.checks_cuda);
    Texts(io, names);
    facts.named_libraries.insert(names.begin(), names.end());
    if (io.version() < 3) return;
    io(facts.reads_cuda_path);
    io(facts.calls.imports_by_path);
    // Of what the code imports, a report names only the installed packages.
    std::vector<std::string> imported;
    for (const std::string& name : facts.imported_packages) {
      if (environment.Find(Ecosystem::kWheel, NormalizeName(name)) != nullptr)
        imported.push_back(name);
    }
    Texts(io, imported);
    facts.imported_packages.insert(imported.begin(), imported.end());
  });
  environment.sources.insert(sources.begin(), sources.end());
  io.List(environment.packages, [&](InstalledPackage& package) { Fields(io, package); });
}

// Formats 1 and 2 have no tags.
void ReadUntaggedFacts(Reader& io, Binary& binary) {
  io(binary.platform.arch, binary.kind, binary.soname, binary.interpreter, binary.flags,
     binary.static_tls_bytes, binary.needed, binary.rpath, binary.runpath, binary.filtees);
  Hex(io, binary.build_id);
  io(binary.table_hash, binary.versions_defined, binary.versions_needed);
  if (io.version() == 2) io(binary.numpy);
}

// How the file format spells what a file is instead of a library. These are codes, fixed by format
// 1 and never shown; any other text describes damage.
constexpr std::pair<Refusal::Reason, std::string_view> kSavedRefusals[] = {
    {Refusal::Reason::kUnreadable, "it cannot be read"},
    {Refusal::Reason::kNotInReport, "the report does not hold it"},
    {Refusal::Reason::kEmpty, "it is empty"},
    {Refusal::Reason::kLfsPointer, "it is a Git LFS pointer"},
    {Refusal::Reason::kStaticArchive, "it is a static archive"},
    {Refusal::Reason::kLinkerScript, "it is a linker script"},
    {Refusal::Reason::kLinkAsText, "it holds a file name, like a symlink that was saved as text"},
    {Refusal::Reason::kCutShort, "it is cut short"},
    {Refusal::Reason::kNotElf, "it is no ELF file"},
    {Refusal::Reason::kNoLibrary, "it is no library"},
    {Refusal::Reason::kNoDynamicSection, "it is an object file or holds only debug information"},
    {Refusal::Reason::kMacosBinary, "it is a macOS binary"},
    {Refusal::Reason::kWindowsBinary, "it is a Windows binary"},
    {Refusal::Reason::kOtherSystem, "it is a binary of another operating system"},
    {Refusal::Reason::kOtherArch, "it is for another processor"},
    {Refusal::Reason::kThirtyTwoBit, "it is a 32-bit binary"}};

std::string SavedSpelling(const Refusal& refusal) {
  for (const auto& [reason, spelling] : kSavedRefusals) {
    if (reason == refusal.reason) return std::string(spelling);
  }
  return refusal.quoted;
}

Refusal SavedRefusal(const std::string& text) {
  for (const auto& [reason, spelling] : kSavedRefusals) {
    if (spelling == text) return {reason};
  }
  return {.reason = Refusal::Reason::kDamaged, .quoted = text};
}

// Sorted exports share long prefixes, which gzip's small window makes good use of.
void WriteObject(Writer& io, const ObjectFile& file) {
  io(file.state(), file.sound() ? std::string() : SavedSpelling(file.refusal()));
  if (!file.sound()) return;
  Binary binary = file.binary();
  binary.table_hash = file.ComputeTableHash();
  io.Facts(binary);
  io.EndLine();
  const auto write = [&io](const Symbol& symbol) {
    std::string origin(symbol.attributes.origin);
    io(symbol.name, symbol.attributes.traits.Pack(), symbol.attributes.version,
       MayHoldPath{origin});
    io.EndLine();
  };
  std::vector<Symbol> exports(file.exports().begin(), file.exports().end());
  std::ranges::sort(exports);
  io.List(exports, write);
  io.List(binary.references, [&](const Reference& reference) {
    io(reference.kind == Reference::Kind::kCallSlot,
       reference.kind == Reference::Kind::kAddressSlot);
    write(reference.symbol);
  });
}

StatusOr<Tree::ObjectPtr> ReadObject(Reader& io) {
  ObjectFile::State state{};
  std::string problem;
  io(state, problem);
  if (state != ObjectFile::State::kSound)
    return std::make_shared<const ObjectFile>(state, SavedRefusal(problem));
  Binary binary;
  if (io.version() >= 3) {
    io.Facts(binary);
  } else {
    ReadUntaggedFacts(io, binary);
  }
  SymbolTable table;
  for (const Side side : kSides) {
    uint64_t count = 0;
    for (io(count); count > 0 && io.ok(); --count) {
      bool call = false;
      bool address = false;
      if (side == Side::kImport) io(call, address);
      std::array<std::string, 3> texts;
      uint64_t bits = 0;
      io(texts[0], bits, texts[1], texts[2]);
      const std::optional<SymbolTraits> traits = SymbolTraits::Unpack(bits);
      if (!traits || texts[0].empty()) io.Fail();
      const Symbol symbol{
          table.Keep(texts[0]),
          {traits.value_or(SymbolTraits()), table.Keep(texts[1]), table.Keep(texts[2])}};
      RETURN_IF_ERROR(table.Add(side, symbol));
      Reference::Kind kind = address ? Reference::Kind::kAddressSlot : Reference::Kind::kData;
      if (call) kind = Reference::Kind::kCallSlot;
      if (side == Side::kImport) binary.references.push_back({symbol, kind});
    }
  }
  binary.table = std::make_shared<const SymbolTable>(std::move(table));
  return std::make_shared<const ObjectFile>(std::move(binary));
}

void Fields(auto& io, std::string& path, Tree::Node& node, bool& has_object) {
  std::string sha256 = node.sha256.value_or("");
  io(Path{path}, node.type, Path{node.target}, node.size, node.identity.first, node.identity.second,
     has_object);
  Hex(io, sha256);
  node.sha256 = sha256;
}

// Of the Python source and of what lies around the environment, most says nothing of what loads.
bool IsOfUse(const std::string& path, const Tree::Node& node, const PathDisguise& disguise) {
  if (node.type == Tree::Type::kMissing) return false;
  if (node.type != Tree::Type::kFile || node.object != nullptr || NamedLikeSharedLibrary(path))
    return true;
  return disguise.IsOfSoftware(path) &&
         (!path.ends_with(".py") || path.ends_with("__init__.py") || Contains(path, "dlopen"));
}

// zlib passes a file that is not gzip through as it is, so one that was unpacked is read too.
StatusOr<std::string> Unpack(const std::string& path, uint64_t most,
                             const std::function<Status()>& may_go_on = OkStatus) {
  const GzipFile file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) return SystemError("cannot open ", path);
  std::string text;
  std::array<char, 65536> buffer{};
  for (int count = 0;
       text.size() < most && (count = gzread(file.get(), buffer.data(), buffer.size())) > 0;) {
    RETURN_IF_ERROR(may_go_on());
    text.append(buffer.data(), count);
  }
  int error = Z_OK;
  gzerror(file.get(), &error);
  if (error != Z_OK && text.size() < most) return Damaged(path, " is cut short or damaged");
  return text;
}

}  // namespace

Status SaveEnvironment(Tree& tree, const Environment& environment, const std::string& path) {
  tree.Prefetch(environment.libraries);
  PathDisguise disguise(tree, environment);
  Writer io(disguise);
  io.out() = kMagic;
  io(saved::kReportVersion);
  io.EndLine();
  Environment copy = environment;
  copy.host.preload = ReplaceAll(copy.host.preload, " ", ":");  // The loader parts it at either.
  Fields(io, copy);
  std::vector<std::pair<std::string, Tree::Node>> nodes;
  std::ranges::copy_if(tree.nodes(), std::back_inserter(nodes), [&disguise](const auto& entry) {
    return IsOfUse(entry.first, entry.second, disguise);
  });
  std::ranges::sort(nodes, {}, [](const auto& entry) { return std::string_view(entry.first); });
  io.List(nodes, [&io](auto& entry) {
    bool has_object = entry.second.object != nullptr;
    Fields(io, entry.first, entry.second, has_object);
    if (has_object) WriteObject(io, *entry.second.object);
    io.EndLine();
  });

  GzipFile file(gzopen(path.c_str(), "wb6e"), gzclose);
  if (!file || gzfwrite(io.out().data(), 1, io.out().size(), file.get()) != io.out().size() ||
      gzclose(file.release()) != Z_OK)
    return SystemError("cannot write ", path);
  return OkStatus();
}

bool IsSavedEnvironment(const std::string& path) {
  return IsRegularFile(path) && Unpack(path, 1).value_or("").starts_with(kMagic);
}

Status LoadEnvironment(const std::string& path, Tree& tree, Environment& environment,
                       uint64_t most_bytes, const std::function<Status()>& may_go_on) {
  ASSIGN_OR_RETURN(const std::string text, Unpack(path, most_bytes, may_go_on));
  if (text.size() >= most_bytes)
    return OverLimit(path, " unpacks to more than the limit of ", Grouped(most_bytes), " bytes");
  Reader io(std::string_view(text).substr(std::min(text.size(), kMagic.size())));
  const uint64_t version = io.ReadVersion();
  if (version > saved::kReportVersion)
    return Invalid(path, " is a report of format ", version, ": use a newer symdb");
  Fields(io, environment);
  for (std::string& site : environment.sites) site = NormalPath(site);
  std::erase(environment.sites, "/");
  std::ranges::sort(environment.libraries);
  // Its name starts a suggested command.
  if (!environment.python.starts_with('/') || !BaseName(environment.python).starts_with("python"))
    environment.python = JoinPath(environment.prefix, "bin/python");
  uint64_t count = 0;
  for (io(count); count > 0 && io.ok(); --count) {
    std::string name;
    Tree::Node node;
    bool has_object = false;
    Fields(io, name, node, has_object);
    if (has_object) {
      RETURN_IF_ERROR(may_go_on());
      ASSIGN_OR_RETURN(node.object, ReadObject(io));
    }
    if (!name.starts_with('/') || name.size() > limits::kMemberPathBytes) io.Fail();
    if (io.ok()) tree.Put(name, std::move(node));
  }
  environment.FollowExtras();
  return io.ok() ? OkStatus() : Damaged(path, " is cut short or damaged");
}

}  // namespace symdb
