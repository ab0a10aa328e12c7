// The rules of musl's loader, which is its C library too.
//
// A name is looked for in LD_LIBRARY_PATH, in the RPATH or RUNPATH of the object that asks and of
// those that loaded it, and in the default folders. The first file that opens is final. Versions
// are ignored, and SONAMEs too.
#include <algorithm>

#include "judge/linux/elf_rules.h"

namespace symdb {
namespace {

bool IsMuslItself(std::string_view name) {
  constexpr std::string_view kStarts[] = {"libc.",  "libpthread.", "librt.",  "libm.",
                                          "libdl.", "libutil.",    "libxnet."};
  return std::ranges::any_of(kStarts,
                             [name](std::string_view start) { return name.starts_with(start); });
}

std::string WithOrigin(std::string_view text, std::string_view origin) {
  return ReplaceAll(ReplaceAll(text, "${ORIGIN}", "$ORIGIN"), "$ORIGIN", origin);
}

// From 1.2.4 musl does not export the large-file names, and its loader binds each to the plain one.
// These are the plain ones, from get_lfs64 in its dynlink.c.
bool IsLargeFileAlias(std::string_view name) {
  constexpr std::string_view kPlainNames =
      " aio_cancel aio_error aio_fsync aio_read aio_return aio_suspend aio_write alphasort creat"
      " fallocate fgetpos fopen freopen fseeko fsetpos fstat fstatat fstatfs fstatvfs ftello"
      " ftruncate ftw getdents getrlimit glob globfree lio_listio lockf lseek lstat mkostemp"
      " mkostemps mkstemp mkstemps mmap nftw open openat posix_fadvise posix_fallocate pread preadv"
      " prlimit pwrite pwritev readdir scandir sendfile setrlimit stat statfs statvfs tmpfile"
      " truncate versionsort __fxstat __fxstatat __lxstat __xstat ";
  return name == "readdir64_r" ||
         (ConsumeSuffix(name, "64") && Contains(kPlainNames, Cat(' ', name, ' ')));
}

class Musl : public LoaderRules {
 public:
  StartUp StartUpOf(const Host& host) const override {
    return {.linker = host.linker, .linker_is_in_scope = true, .preloads = ElfPreloads(host)};
  }

  std::optional<uint32_t> FindLoaded(const ProcessGraph& graph,
                                     std::string_view name) const override {
    if (IsMuslItself(name) || name == graph.host->linker) return graph.linker;
    for (uint32_t i = 0; i < graph.objects.size(); ++i) {
      if (std::ranges::count(graph.objects[i].names, name) > 0) return i;
    }
    return std::nullopt;
  }

  void ForEachCandidate(const ProcessGraph& graph, std::optional<uint32_t> requester,
                        const std::string& name, const CandidateVisitor& visit) const override {
    LibrarySearch search(graph, name, visit);
    if (Contains(name, "/")) return search.Try({name});
    for (const std::string_view entry : SearchPathEntries(graph.host->library_path)) {
      if (!entry.empty()) search.TryFolder(std::string(entry), SearchRule::kLibraryPath, entry);
    }
    const Loaded* object = requester ? &graph.objects[*requester] : graph.program();
    while (object != nullptr) {
      TrySearchPath(graph, *object, search);
      const bool opened_by_program = !object->loader && object != graph.program();
      object = opened_by_program ? graph.program() : graph.LoaderOf(*object);
    }
    search.TryDefaultFolders();
  }

  bool PassesOver(const Refusal& /*refusal*/) const override { return false; }

  std::optional<Refusal> Refuse(const ProcessGraph& /*graph*/,
                                const Binary& /*binary*/) const override {
    return std::nullopt;
  }

  // It knows a library by one name: that of its file, from the first search that leads to it.
  void LearnName(Loaded& object, const std::string& name) const override {
    if (object.names.empty() && !Contains(name, "/"))
      object.names.emplace_back(BaseName(object.found.path));
  }
  std::vector<Need> NeedsOf(const ProcessGraph& /*graph*/, const Binary& binary) const override {
    return ElfNeeds(binary);
  }

  std::vector<LoadFailure> Bind(const ProcessGraph& graph, const Linkage& linkage) const override {
    std::vector<uint32_t> in_load_order(linkage.closure.begin(), linkage.closure.end());
    std::ranges::sort(in_load_order);
    std::vector<LoadFailure> failures;
    for (const uint32_t index : in_load_order) {
      if (index < linkage.first_new || index == graph.linker) continue;
      const Loaded& object = graph.objects[index];
      // It has no room for static TLS once a program runs.
      if (!graph.starting && object.binary().static_tls_bytes > 0) {
        failures.push_back(
            StaticTlsFailure(graph, object,
                             Cat("Error relocating ", object.found.path,
                                 ": initial-exec TLS resolves to dynamic definition")));
      }
      Relocate(graph, index, linkage, failures);
    }
    return failures;
  }

  std::string Message(const NotFound& failure, const Loaded* requester) const override {
    return Cat("Error loading shared library ", failure.library, ": No such file or directory",
               requester != nullptr ? Cat(" (needed by ", requester->found.path, ')') : "");
  }

  std::string Message(const Refused& failure, const Candidate& /*candidate*/,
                      const ObjectFile* file) const override {
    return Cat("Error loading shared library ", failure.library,
               file == nullptr ? ": Is a directory" : ": Exec format error");
  }

 private:
  static void TrySearchPath(const ProcessGraph& graph, const Loaded& object,
                            LibrarySearch& search) {
    const Binary& binary = object.binary();
    const std::string list = binary.runpath.value_or(binary.rpath.value_or(""));
    if (Contains(WithOrigin(list, ""), "$")) return;  // Any other token voids the whole list.
    const SearchRule rule = binary.runpath ? SearchRule::kRunpath : SearchRule::kRpath;
    for (const std::string_view entry : SearchPathEntries(list)) {
      if (!entry.empty()) search.TryFolder(WithOrigin(entry, OriginOf(graph, object)), rule, entry);
    }
  }

  static void Relocate(const ProcessGraph& graph, uint32_t consumer, const Linkage& linkage,
                       std::vector<LoadFailure>& failures) {
    const Loaded& object = graph.objects[consumer];
    const bool lazy = linkage.lazy && !object.binary().Has(BinaryFlag::kBindNow);
    std::vector<Symbol> missing;
    for (const bool calls : {true, false}) {  // Calls are bound before data.
      for (const auto& [symbol, slot] : object.binary().references) {
        if ((slot == Reference::Kind::kCallSlot) != calls ||
            (lazy && slot != Reference::Kind::kData))
          continue;
        if (!FindDefinition(graph, linkage.scope, symbol) && !IsLargeFileAlias(symbol.name) &&
            !MayStayUnbound({graph, linkage.scope, object, symbol}))
          missing.push_back(symbol);
      }
    }
    if (missing.empty()) return;
    DropRepeatedNames(missing);
    std::string message =
        Cat("Error relocating ", object.found.path, ": ", missing[0].name, ": symbol not found");
    failures.push_back({MissingSymbols{std::move(missing)}, std::move(message), consumer});
  }
};

}  // namespace

const LoaderRules& MuslRules() {
  static const Musl kRules;
  return kRules;
}

}  // namespace symdb
