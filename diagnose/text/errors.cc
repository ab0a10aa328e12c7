#include "diagnose/text/errors.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "core/limits.h"
#include "core/names/demangle.h"
#include "core/text.h"
#include "diagnose/text/unwrap.h"

namespace symdb {
namespace {

using Kind = ReportedError::Kind;
constexpr size_t kNone = std::string_view::npos;
constexpr size_t kLongestContext = 4096;

bool IsNameChar(char c) { return IsWordChar(c) || c == '$' || c == '.'; }
bool Demangles(std::string_view name) { return Demangle(name) != name; }

// A space in `pattern` stands for any white space, since a line may break there. Each pattern is
// compiled once and kept, so it must not come from the text.
const RE2& Compiled(std::string_view pattern) {
  static std::mutex mutex;
  static std::map<std::string, RE2> compiled;
  const std::string full = Cat("(?i)", ReplaceAll(pattern, " ", "\\s+"));
  const std::lock_guard lock(mutex);
  return compiled.try_emplace(full, full, RE2::Latin1).first->second;
}

// One match of a shape, with the text around it.
struct Sighting {
  std::string_view before;  // From the start of its line, or of the line above if it starts one.
  std::string_view after;   // To the end of the text.
  std::array<std::string, 5> groups;

  std::string_view RestOfLine() const {
    return Trim(after.substr(0, std::min(after.find('\n'), limits::kMangledBytes)));
  }
  bool Follows(const RE2& pattern, std::string* capture) const {
    const std::string_view near = after.substr(0, kLongestContext);
    return RE2::PartialMatch({near.data(), near.size()}, pattern, capture);
  }
};

// The path or library name that `text` ends with. An absolute one may hold spaces.
std::string PathAtEnd(std::string_view text) {
  text = Trim(text);
  ConsumeSuffix(text, ":");
  text = text.substr(text.find_last_of("'\"`[=\n\t") + 1);
  if (const size_t colon = text.rfind(": "); colon != kNone) text.remove_prefix(colon + 2);
  text = Trim(text);
  if (const size_t last = text.rfind(" /"); last != kNone) text.remove_prefix(last + 1);
  if (!text.starts_with('/')) text = text.substr(text.find_last_of(" (:") + 1);
  return std::string(Contains(text, "/") || Contains(text, ".") ? text : "");
}

class Extractor {
 public:
  Extractor(std::string_view text, const NameOracle& known) : text_(text), known_(known) {}

  std::vector<ReportedError> Run() {
    Glibc();
    MuslAndLinkers();
    MacOs();
    Windows();
    if (found_.empty()) Listings();
    std::vector<ReportedError> errors;
    for (auto& [position, error] : found_) {
      const auto key = [](const ReportedError& one) {
        return std::tuple(one.kind, one.symbol, one.symbol_version, one.library,
                          BaseName(one.provider), one.reason);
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
  void Each(std::string_view pattern, const std::function<void(Sighting&, ReportedError&)>& read) {
    const RE2& regex = Compiled(pattern);
    const re2::StringPiece whole(text_.data(), text_.size());
    std::array<re2::StringPiece, 6> parts;
    size_t at = 0;
    for (size_t count = 0; count < 100 * limits::kPastedErrors &&
                           regex.Match(whole, at, whole.size(), RE2::UNANCHORED, parts.data(),
                                       1 + regex.NumberOfCapturingGroups());
         ++count) {
      const size_t begin = parts[0].data() - text_.data();
      at = begin + parts[0].size();
      std::string_view before =
          text_.substr(begin - std::min(begin, kLongestContext), std::min(begin, kLongestContext));
      while (!before.empty() && IsSpace(before.back())) before.remove_suffix(1);
      Sighting sighting{before.substr(before.rfind('\n') + 1), text_.substr(at)};
      for (int i = 0; i < regex.NumberOfCapturingGroups(); ++i)
        sighting.groups[i] = std::string(parts[i + 1]);
      ReportedError error;
      read(sighting, error);
      if (!error.symbol.empty() || !error.symbol_version.empty() || !error.library.empty())
        found_.emplace(begin, std::move(error));
    }
  }

  bool Plausible(std::string_view name) const { return known_(name) || Demangles(name); }

  // A name that a narrow window broke goes on at the start of the next lines.
  void Rejoin(std::string_view& rest, ReportedError& error) const {
    std::string longer = error.symbol;
    std::string_view ahead = rest;
    for (int lines = 0; lines < 64 && !known_(error.symbol); ++lines) {
      if (!Contains(ConsumeWhile(ahead, IsSpace), "\n")) return;
      const std::string_view piece = ConsumeWhile(ahead, IsWordChar);
      longer += piece;
      if (piece.empty() || longer.size() > limits::kMangledBytes) return;
      // A part of a name may demangle too, and so may a name with a word after it.
      const bool alone =
          ahead.empty() || Contains("\n,'\")", ahead.substr(0, 1)) || ahead.starts_with(" \n");
      const bool prose = piece.size() > 3 && std::ranges::all_of(piece.substr(1), [](char c) {
                           return c >= 'a' && c <= 'z';
                         });
      const bool fits =
          known_(longer) || (Demangles(longer) && (!Demangles(error.symbol) || (alone && !prose)));
      if (!fits) continue;
      error.symbol = longer;
      rest = ahead;
      if (error.repairs.empty())
        error.repairs.emplace_back("joined the lines that the symbol was broken over");
    }
  }

  void Mend(ReportedError& error) const {
    std::string& name = error.symbol;
    if (known_(name)) return;
    const bool dotted = name.ends_with("...");
    if (name.ends_with('.'))
      error.repairs.emplace_back(dotted ? "the symbol is cut short"
                                        : "took a full stop off the symbol");
    while (name.ends_with('.')) name.pop_back();
    if (Plausible(name) || name.empty()) return;
    for (const bool surely : {true, false}) {
      for (const std::string& form :
           {Cat('_', name), Cat('_', name, '_'), Cat(name, '_'), Cat("__", name)}) {
        if (surely ? !known_(form) : !Demangles(form)) continue;
        name = form;
        return error.repairs.push_back("put back an underscore that Markdown may have eaten");
      }
      // What is glued on is a word, or follows a full stop.
      for (size_t size = name.size() - 1; size > 3 && size + 40 > name.size() && !dotted; --size) {
        const std::string_view tail = std::string_view(name).substr(size);
        const bool word = tail.size() > 2 && Lower(tail[0]) != tail[0] &&
                          Lower(tail[1]) == tail[1] && std::ranges::all_of(tail, IsLetter);
        const std::string head = name.substr(0, size);
        const bool fits = surely ? known_(head) && (tail[0] == '.' || name.starts_with("_Z") ||
                                                    (word && tail.starts_with("Traceback")))
                                 : (word || tail[0] == '.') && Demangles(head);
        if (!fits) continue;
        error.repairs.push_back(Cat("took \"", tail, "\" off the end of the symbol"));
        name = head;
        return;
      }
    }
  }

  // Raw, or demangled up to the end of the line. Leaves `seen` after it.
  void ReadSymbol(Sighting& seen, ReportedError& error) const {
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
      Rejoin(rest, error);
      Mend(error);
    }
    seen.after = rest;
  }

  static void SplitVersion(ReportedError& error) {
    const size_t at = error.symbol.find('@');
    if (at == kNone) return;
    error.symbol_version = error.symbol.substr(error.symbol.rfind('@') + 1);
    error.symbol.resize(at);
  }

  void UndefinedSymbol(Sighting& seen, ReportedError& error) const {
    static const RE2 kVersion(R"(^,\s+version\s+([\w.+-]*\w))");
    static const RE2 kLddConsumer(R"(^(?:,\s+version\s+\S+)?[ \t]+\(([./][^\n]*)\))");
    static const RE2 kReferencedBy(R"(>>>\s*referenced by (\S+))");
    if (seen.before.ends_with("error:") && !Contains(seen.before, "lookup error") &&
        !Contains(seen.before, "relocation error")) {  // lld.
      error.kind = Kind::kLink;
      error.symbol = seen.RestOfLine();
      error.os = Contains(seen.before, "lld-link")   ? Os::kWindows
                 : Contains(seen.before, "ld64.lld") ? Os::kMacos
                                                     : Os::kLinux;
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
           error = {Kind::kSymbol, seen.groups[0], seen.groups[1], seen.groups[2],
                    PathAtEnd(seen.before)};
         });
    Each(R"(version [`'"]*([\w.+-]+)[`'"]* not found(?: \(required by ([^\n]*?)\)(?:[^/]|$))?)",
         [](auto& seen, auto& error) {
           if (seen.before.ends_with("weak") ||
               (!seen.before.ends_with(':') && seen.groups[1].empty()))
             return;
           error = {Kind::kVersion, "", seen.groups[0], "", seen.groups[1], PathAtEnd(seen.before)};
           error.library = BaseName(error.provider);
         });
    Each(R"(no version information available(?: \(required by ([^\n]*?)\)(?:[^/]|$))?)",
         [](auto& seen, auto& error) {
           error = {Kind::kVersion, "", "", "", seen.groups[0], PathAtEnd(seen.before)};
           error.library = BaseName(error.provider);
         });
    const auto program = [](std::string_view before) {
      const size_t mark = before.find(": error while loading");
      return mark == kNone ? "" : PathAtEnd(before.substr(0, mark));
    };
    Each(R"(cannot open shared object file)", [&](auto& seen, auto& error) {
      error = {Kind::kLibrary, "", "", PathAtEnd(seen.before), program(seen.before)};
    });
    Each(R"((\S+) => not found)", [](auto& seen, auto& error) {
      error = {.kind = Kind::kLibrary, .library = seen.groups[0], .only_by_ldd = true};
    });
    Each(
        R"((cannot allocate memory in static TLS block|cannot load any more object with static TLS|cannot enable executable stack|invalid ELF header|file too short|wrong ELF class|ELF load command \S+ not \S*aligned))",
        [&](auto& seen, auto& error) {
          error = {Kind::kRefusal,
                   "",
                   "",
                   "",
                   program(seen.before),
                   PathAtEnd(seen.before),
                   Join(Words(seen.groups[0]), " ")};
          error.library = error.provider.empty() ? "a library" : BaseName(error.provider);
        });
  }

  void MuslAndLinkers() {
    Each(R"(Error relocating ([^\n]+?): ([\w$.]+): symbol not found)",
         [this](auto& seen, auto& error) {
           error = {Kind::kSymbol, seen.groups[1], "", "", seen.groups[0]};
           error.reason = "musl";
           Mend(error);
         });
    Each(R"(Error loading shared library ([^\s:]+):(?:([^\n(]*)\(needed by ([^\n)]+)\))?)",
         [](auto& seen, auto& error) {
           error = {Kind::kLibrary, "", "", seen.groups[0], seen.groups[2], "", "musl"};
           if (Contains(Cat(seen.groups[1], seen.RestOfLine()), "Exec format"))
             error = {Kind::kRefusal,     "", "", error.library, error.consumer, error.library,
                      "Exec format error"};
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
    Each(R"((\S+), needed by (\S+), not found)", [](auto& seen, auto& error) {
      error = {Kind::kLibrary, "", "", seen.groups[0], seen.groups[1]};
    });
  }

  void MacOs() {
    static const RE2 kReferenced(
        R"((?m)Referenced from:\s+(?:<[^>]*>\s+)?([^\n]*?\S)(?: \((?:which was )?built for [^\n]*|[ \t]*$))");
    static const RE2 kExpected(R"(Expected in:\s+(?:<[^>]*>\s+)?(/[^\n]*\S))");
    const auto opened = [](std::string_view before) {
      const size_t at = before.rfind("dlopen(");
      return at == kNone ? "" : std::string(before.substr(at + 7, before.find(',', at) - at - 7));
    };
    // The name that programs and the index know has one underscore less.
    const auto mach_o = [](std::string& name) {
      if (name.starts_with('_') && !name.starts_with("_Z")) name.erase(0, 1);
    };
    Each(R"(Symbol not found(?::| in flat namespace) \(?['"]?([\w$.]*\w))",
         [&](auto& seen, auto& error) {
           error = {.symbol = seen.groups[0], .os = Os::kMacos};
           mach_o(error.symbol);
           if (!seen.Follows(kReferenced, &error.consumer)) error.consumer = opened(seen.before);
           seen.Follows(kExpected, &error.provider);
         });
    Each(R"(Library not loaded: '?([^\s']+))", [&](auto& seen, auto& error) {
      error = {.kind = Kind::kLibrary, .library = seen.groups[0], .os = Os::kMacos};
      if (!seen.Follows(kReferenced, &error.consumer)) error.consumer = opened(seen.before);
    });
    Each(
        R"('([^'\n]+)' \((?:mach-o|fat) file, but (?:is an incompatible|missing compatible) architecture \((have [^)]+)\))",
        [](auto& seen, auto& error) {
          error = {.kind = Kind::kRefusal,
                   .library = std::string(BaseName(seen.groups[0])),
                   .provider = seen.groups[0],
                   .reason = Cat("another architecture: ", Join(Words(seen.groups[1]), " ")),
                   .os = Os::kMacos};
        });
    Each(R"re("([^\n]+)", referenced from:)re", [&](auto& seen, auto& error) {
      error = {.kind = Kind::kLink, .symbol = seen.groups[0], .os = Os::kMacos};
      mach_o(error.symbol);
    });
  }

  void Windows() {
    Each(R"re(LNK20(?:01|19): unresolved external symbol (?:"[^\n]*?" \(([^)\s]+)\)|(\S+)))re",
         [](auto& seen, auto& error) {
           error = {.kind = Kind::kLink,
                    .symbol = seen.groups[0] + seen.groups[1],
                    .consumer = PathAtEnd(seen.before.substr(0, seen.before.find(" : "))),
                    .os = Os::kWindows};
           if (error.symbol.starts_with("__imp_")) error.symbol.erase(0, 6);
         });
    Each(
        R"(entry point (\S+) could not be located in the dynamic link library ([^\n]*\.(?:dll|pyd)))",
        [](auto& seen, auto& error) {
          error = {.symbol = seen.groups[0], .consumer = seen.groups[1], .os = Os::kWindows};
        });
    Each(R"(DLL load failed(?: while importing (\w+))?:([^\n]*))", [](auto& seen, auto& error) {
      error = {.kind = Kind::kUnnamed,
               .library = seen.groups[0].empty() ? "a module" : seen.groups[0],
               .reason = std::string(Trim(seen.groups[1])),
               .os = Os::kWindows};
    });
    Each(R"re(Could not find module '([^'\n]+)' \(or one of its dependencies\))re",
         [](auto& seen, auto& error) {
           error = {.kind = Kind::kUnnamed,
                    .library = seen.groups[0],
                    .reason = "The specified module could not be found",
                    .os = Os::kWindows};
         });
    Each(R"re(\[WinError (?:126|127|193|1114)\] ([^\n.]*)(?:\. Error loading "([^"]+)")?)re",
         [](auto& seen, auto& error) {
           error = {.kind = Kind::kUnnamed,
                    .library = seen.groups[1].empty() ? "a module" : seen.groups[1],
                    .reason = seen.groups[0],
                    .os = Os::kWindows};
         });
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
    if (found_.size() > kFew) found_.clear();
  }

  const std::string_view text_;
  const NameOracle& known_;
  std::multimap<size_t, ReportedError> found_;  // By position.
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
  for (ReportedError& error : others)
    error.repairs.emplace_back("joined the lines that the window had wrapped");
  return others;
}

}  // namespace symdb
