#include "diagnose/text/errors.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "core/abi/demangle.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "diagnose/text/shapes.h"
#include "diagnose/text/unwrap.h"

namespace symdb {
namespace {

using Kind = ReportedError::Kind;
using Reason = Refusal::Reason;
constexpr size_t kNone = std::string_view::npos;

bool IsNameChar(char c) { return IsWordChar(c) || c == '$' || c == '.'; }

ReportedError LibraryError(const std::string& library, const std::string& consumer) {
  return {.kind = Kind::kLibrary, .library = library, .consumer = consumer};
}

ReportedError VersionError(const std::string& version, const std::string& consumer,
                           const std::string& provider) {
  return {.kind = Kind::kVersion,
          .symbol_version = version,
          .library = std::string(BaseName(provider)),
          .consumer = consumer,
          .provider = provider};
}

class Extractor {
 public:
  Extractor(std::string_view text, const NameOracle& known) : shapes_(text), known_(known) {}

  std::vector<ReportedError> Run() {
    Glibc();
    MuslAndLinkers();
    FindMacosErrors(shapes_);
    FindWindowsErrors(shapes_);
    if (shapes_.found().empty()) Listings();
    std::vector<ReportedError> errors;
    for (auto& [position, error] : shapes_.found()) {
      const auto key = [](const ReportedError& one) {
        return std::tuple(one.kind, one.symbol, one.symbol_version, one.library,
                          BaseName(one.provider), one.libc, one.refusal ? one.refusal->quoted : "");
      };
      const auto same = std::ranges::find_if(errors, [&](const ReportedError& other) {
        return key(other) == key(error) &&
               (other.consumer.empty() || error.consumer.empty() || error.kind == Kind::kLink ||
                BaseName(other.consumer) == BaseName(error.consumer));
      });
      if (same == errors.end()) {
        errors.push_back(std::move(error));
        continue;
      }
      error.only_by_ldd = same->only_by_ldd = error.only_by_ldd && same->only_by_ldd;
      if (same->consumer.size() < error.consumer.size() && error.kind != Kind::kLink)
        *same = std::move(error);
    }
    // dyld says that a library is not loaded, and then that it found and refused it.
    std::set<std::string, std::less<>> refused;
    for (const ReportedError& error : errors) {
      if (error.kind == Kind::kRefusal && error.os == Os::kMacos) refused.insert(error.library);
    }
    std::erase_if(errors, [&refused](const ReportedError& error) {
      return error.kind == Kind::kLibrary && refused.contains(BaseName(error.library));
    });
    return errors;
  }

 private:
  void Each(std::string_view pattern, const ShapeReader& read) { shapes_.Each(pattern, read); }

  // Raw, or demangled up to the end of the line. Leaves `seen` after it.
  void ReadSymbol(ShapeMatch& seen, ReportedError& error) const {
    std::string_view rest = seen.after;
    ConsumeWhile(rest, [](char c) { return IsSpace(c) || Contains("`'\"*", {&c, 1}); });
    const std::string_view start = rest;
    error.symbol = ConsumeWhile(rest, IsNameChar).substr(0, limits::kMangledBytes);
    static const RE2 kCxx(
        R"(^(::|\(|<|\[abi| for | thunk| variable|\s?(new|delete)|[*&]* [\w:]+(::|<)))");
    if (!error.symbol.starts_with("_Z") &&
        RE2::PartialMatch({rest.data(), std::min<size_t>(rest.size(), 256)}, kCxx) &&
        !rest.starts_with("()'")) {
      std::string_view text =
          start.substr(0, std::min(start.find_first_of("\n\t\""), limits::kMangledBytes));
      text = text.substr(0, std::min({text.find(", version "), text.find(" (/"), text.find(" (."),
                                      text.find("')")}));
      error.symbol = Trim(text);
      rest = start.substr(text.size());
    } else {
      RejoinSymbol(rest, known_, error);
      MendSymbol(known_, error);
    }
    seen.after = rest;
  }

  static void SplitVersion(ReportedError& error) {
    const size_t at = error.symbol.find('@');
    if (at == kNone) return;
    error.symbol_version = error.symbol.substr(error.symbol.rfind('@') + 1);
    error.symbol.resize(at);
  }

  void UndefinedSymbol(ShapeMatch& seen, ReportedError& error) const {
    static const RE2 kVersion(R"(^,\s+version\s+([\w.+-]*\w))");
    static const RE2 kLddConsumer(R"(^(?:,\s+version\s+\S+)?[ \t]+\(([./][^\n]*)\))");
    static const RE2 kReferencedBy(R"(>>>\s*referenced by (\S+))");
    if (seen.before.ends_with("error:") && !Contains(seen.before, "lookup error") &&
        !Contains(seen.before, "relocation error")) {  // lld.
      error.kind = Kind::kLink;
      error.symbol = seen.RestOfLine();
      if (Contains(seen.before, "ld64.lld")) error.os = Os::kMacos;
      if (Contains(seen.before, "lld-link")) error.os = Os::kWindows;
      if (error.os != Os::kWindows) SplitVersion(error);
      if (error.symbol.starts_with("__declspec(dllimport) ")) error.symbol.erase(0, 22);
      seen.Follows(kReferencedBy, &error.consumer);
      error.consumer.resize(std::min(error.consumer.size(), error.consumer.find(":(")));
      return;
    }
    ReadSymbol(seen, error);
    seen.Follows(kVersion, &error.symbol_version);
    if (seen.after.starts_with(" (continued)")) error = {};  // LD_DEBUG shows harmless lookups too.
    std::string_view before = seen.before;
    if (ConsumeSuffix(before, "symbol lookup error:")) ConsumeSuffix(before, " error: ");
    error.only_by_ldd = seen.Follows(kLddConsumer, &error.consumer);
    if (!error.only_by_ldd)
      (Contains(before, "AttributeError") ? error.provider : error.consumer) = PathAtEnd(before);
  }

  void Glibc() {
    Each(R"(undefined symbol:)", [this](auto& seen, auto& error) { UndefinedSymbol(seen, error); });
    Each(R"(symbol ([\w$.]+),? version ([\w.+-]+) not defined in file (\S+))",
         [](auto& seen, auto& error) {
           error = {.symbol = seen.groups[0],
                    .symbol_version = seen.groups[1],
                    .library = seen.groups[2],
                    .consumer = PathAtEnd(seen.before)};
         });
    Each(R"(version [`'"]*([\w.+-]+)[`'"]* not found(?: \(required by ([^\n]*?)\)(?:[^/]|$))?)",
         [](auto& seen, auto& error) {
           if (seen.before.ends_with("weak") ||
               (!seen.before.ends_with(':') && seen.groups[1].empty()))
             return;
           error = VersionError(seen.groups[0], seen.groups[1], PathAtEnd(seen.before));
         });
    Each(R"(no version information available(?: \(required by ([^\n]*?)\)(?:[^/]|$))?)",
         [](auto& seen, auto& error) {
           error = VersionError("", seen.groups[0], PathAtEnd(seen.before));
         });
    const auto program = [](std::string_view before) {
      // The second is ONNX Runtime's.
      const size_t mark =
          std::min(before.find(": error while loading"), before.find(" with error: "));
      return mark == kNone ? "" : PathAtEnd(before.substr(0, mark));
    };
    Each(R"(cannot open shared object file)", [&](auto& seen, auto& error) {
      error = LibraryError(PathAtEnd(seen.before), program(seen.before));
    });
    Each(R"((\S+) => not found)", [](auto& seen, auto& error) {
      error = {.kind = Kind::kLibrary, .library = seen.groups[0], .only_by_ldd = true};
    });
    constexpr std::pair<std::string_view, Reason> kRefusals[] = {
        {"(cannot allocate memory in static TLS block)", Reason::kStaticTls},
        {"(cannot load any more object with static TLS)", Reason::kStaticTls},
        {"(cannot enable executable stack)", Reason::kExecutableStack},
        {"(invalid ELF header)", Reason::kNotElf},
        {"(file too short)", Reason::kCutShort},
        {"(wrong ELF class)", Reason::kThirtyTwoBit},
        {R"((ELF load command \S+ not \S*aligned))", Reason::kPageAlignment}};
    for (const auto& shape : kRefusals) {
      Each(shape.first, [&](auto& seen, auto& error) {
        const std::string path = PathAtEnd(seen.before);
        error = {.kind = Kind::kRefusal,
                 .library = std::string(BaseName(path)),
                 .consumer = program(seen.before),
                 .provider = path,
                 .refusal = Quoting(shape.second, seen.groups[0])};
      });
    }
  }

  void MuslAndLinkers() {
    Each(R"(Error relocating ([^\n]+?): ([\w$.]+): symbol not found)",
         [this](auto& seen, auto& error) {
           error = {.symbol = seen.groups[1], .consumer = seen.groups[0], .libc = Libc::kMusl};
           MendSymbol(known_, error);
         });
    Each(R"(Error loading shared library ([^\s:]+):(?:([^\n(]*)\(needed by ([^\n)]+)\))?)",
         [](auto& seen, auto& error) {
           error = LibraryError(seen.groups[0], seen.groups[2]);
           error.libc = Libc::kMusl;
           if (!Contains(Cat(seen.groups[1], seen.RestOfLine()), "Exec format")) return;
           error.kind = Kind::kRefusal;
           error.provider = error.library;
           error.refusal = Quoting(Reason::kOtherArch, "Exec format error");
         });
    Each(
        R"(undefined references? to (?:symbol )?[`'"]([^\n]+?)['"`](?:, version '([^']+)')?(?:[^\w(:]|$))",
        [](auto& seen, auto& error) {
          static const RE2 kDso(R"((\S+): error adding symbols: DSO missing)");
          error = {Kind::kLink, seen.groups[0], seen.groups[1]};
          SplitVersion(error);
          if (!Trim(seen.before).starts_with('('))
            error.consumer = PathAtEnd(seen.before.substr(
                0, std::min(seen.before.find(":("), seen.before.find(": error"))));
          if (Contains(Cat(seen.RestOfLine(), seen.after.substr(0, 400)), "DSO missing"))
            seen.Follows(kDso, &error.provider);
        });
    Each(R"((\S+), needed by (\S+), not found)",
         [](auto& seen, auto& error) { error = LibraryError(seen.groups[0], seen.groups[1]); });
  }

  // With no error in the text, a few undefined names from nm or objdump are the question.
  void Listings() {
    Each(
        R"((?m:^[\t\x20]*(?-i:U)|\*UND\*\s+0+(?:[\t\x20]+\(?[A-Z]\S*)?)[\t\x20]+([\w$.@]+)[\t\x20]*(?m:$))",
        [](auto& seen, auto& error) {
          error.symbol = seen.groups[0];
          SplitVersion(error);
        });
    constexpr size_t kFew = 8;
    if (shapes_.found().size() > kFew) shapes_.found().clear();
  }

  ShapeFinder shapes_;
  const NameOracle& known_;
};

}  // namespace

std::vector<ReportedError> ExtractErrors(std::string_view text, const NameOracle& known) {
  std::vector<ReportedError> errors = Extractor(text, known).Run();
  const std::string joined = JoinFullLines(text);
  if (joined.size() == text.size() + 1) return errors;
  // A break may have fallen inside a phrase or a path.
  std::vector<ReportedError> others = Extractor(joined, known).Run();
  const auto score = [&known](const std::vector<ReportedError>& list) {
    size_t sum = 0;
    for (const ReportedError& error : list)
      sum += 2 + size_t{error.consumer.starts_with('/')} + size_t{error.provider.starts_with('/')} +
             size_t{known(error.symbol) || Demangles(error.symbol)};
    return sum;
  };
  if (score(others) <= score(errors)) return errors;
  for (ReportedError& error : others) error.repairs.push_back({TextRepair::Kind::kJoinedLines});
  return others;
}

}  // namespace symdb
