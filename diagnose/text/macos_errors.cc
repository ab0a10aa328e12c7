// The messages of dyld and of Apple's linker.
#include <algorithm>

#include "diagnose/text/shapes.h"

namespace symdb {
namespace {

// The name that programs and the index know has one underscore less.
std::string WithoutMachOUnderscore(const std::string& name) {
  return name.starts_with('_') && !name.starts_with("_Z") ? name.substr(1) : name;
}

std::string DyldConsumer(const ShapeMatch& seen) {
  static const RE2 kReferenced(
      R"((?m)Referenced from:\s+(?:<[^>]*>\s+)?'?([^\n]*?[^\s'])'?(?: \((?:which was )?built for [^\n]*|\s+Expected in:.*|\s+Reason:.*|[ \t]*$))");
  if (std::string path; seen.Follows(kReferenced, &path)) return path;
  const size_t at = seen.before.rfind("dlopen(");
  if (at == std::string_view::npos) return "";
  const std::string_view opened = seen.before.substr(at + std::string_view("dlopen(").size());
  return std::string(opened.substr(0, opened.find(',')));
}

// Nothing if the words only say that the file is not there.
std::optional<Refusal::Reason> DyldReason(std::string_view words) {
  using enum Refusal::Reason;
  constexpr std::pair<std::string_view, Refusal::Reason> kPhrases[] = {
      {"architecture", kOtherArch},
      {"disallowed by system policy", kPolicy},
      {"signature", kSignature},
      {"duplicate LC_RPATH", kRepeatedSearchPath},
      {"duplicate linked dylib", kRepeatedNeed},
      {"duplicate dependent dylib", kRepeatedNeed},
      {"newer than running OS", kForLaterSystem},
      {"load command 0x8", kForLaterSystem},
      {"required load command", kForLaterSystem},
      {"not a mach-o", kNoLibrary},
      {"not valid mach-o", kNoLibrary},
      {"unknown file type", kNoLibrary},
      {"incompatible platform", kOtherSystem},
      {"file too short", kCutShort},
      {"malformed", kDamaged},
      {"section '", kDamaged},
      {"segment ", kDamaged},
      {"mis-aligned", kDamaged},
      {"missing LC_", kDamaged}};
  const auto* known = std::ranges::find_if(
      kPhrases, [words](const auto& phrase) { return Contains(words, phrase.first); });
  return known != std::end(kPhrases) ? std::optional(known->second) : std::nullopt;
}

void ReadDyldRefusal(const std::string& path, std::string_view words, ReportedError& error) {
  constexpr size_t kLongestQuote = 200;
  const std::optional<Refusal::Reason> reason = DyldReason(words);
  if (!reason) return;
  if (const size_t have = words.find("(have "); have != std::string_view::npos)
    words = words.substr(have + 1, words.rfind(')') - have - 1);
  error = {.kind = ReportedError::Kind::kRefusal,
           .library = std::string(BaseName(path)),
           .provider = path,
           .refusal = Quoting(*reason, words.substr(0, kLongestQuote)),
           .os = Os::kMacos};
}

}  // namespace

void FindMacosErrors(ShapeFinder& shapes) {
  using Kind = ReportedError::Kind;
  shapes.Each(R"(Symbol not found(:| in flat namespace) \(?['"]?([\w$.]*\w))", [](auto& seen,
                                                                                  auto& error) {
    static const RE2 kExpected(
        R"(Expected (?:as weak-def export from some loaded dylib|in:\s+(?:<[^>]*>\s+)?'?(flat namespace|/[^\n]*[^\s'])))");
    error = {.symbol = WithoutMachOUnderscore(seen.groups[1]),
             .consumer = DyldConsumer(seen),
             .os = Os::kMacos};
    seen.Follows(kExpected, &error.provider);
    error.is_flat = seen.groups[0] != ":" || error.provider == "flat namespace";
    if (error.is_flat) error.provider.clear();
  });
  shapes.Each(R"(Library not loaded: '?([^\s'\\]+))", [](auto& seen, auto& error) {
    static const RE2 kOldVersion(
        R"(Reason: Incompatible library version:[^\n]*?requires version (\S+))");
    error = {.kind = Kind::kLibrary,
             .library = seen.groups[0],
             .consumer = DyldConsumer(seen),
             .os = Os::kMacos};
    if (!seen.Follows(kOldVersion, &error.symbol_version)) return;
    error.kind = Kind::kVersion;
    error.provider = std::exchange(error.library, std::string(BaseName(error.library)));
  });
  // Python's code has opened it, by ctypes or cffi.
  shapes.Each(R"(dlopen\(([^\n,]+), \w+\): (?:tried: '[^'\n]*' \(no such file|image not found))",
              [](auto& seen, auto& error) {
                error = {.kind = Kind::kLibrary, .library = seen.groups[0], .os = Os::kMacos};
              });
  // Since macOS 12, each place that was tried comes with its reason. Before, those that were found.
  shapes.Each(
      R"('([^'\n]+)' \(((?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*))",
      [](auto& seen, auto& error) { ReadDyldRefusal(seen.groups[0], seen.groups[1], error); });
  shapes.Each(R"(Did find:(?:\s|\\n|\\t)+([^\n:]+): ([^\n]*))", [](auto& seen, auto& error) {
    ReadDyldRefusal(seen.groups[0], seen.groups[1], error);
  });
  shapes.Each(
      R"(([\w.+-]+\.(?:so|dylib))\W{0,4} (cannot be opened because the developer cannot be verified))",
      [](auto& seen, auto& error) {
        error = {.kind = Kind::kRefusal,
                 .library = seen.groups[0],
                 .refusal = Quoting(Refusal::Reason::kPolicy, seen.groups[1]),
                 .os = Os::kMacos};
      });
  shapes.Each(R"re("([^\n]+)", referenced from:)re", [](auto& seen, auto& error) {
    error = {
        .kind = Kind::kLink, .symbol = WithoutMachOUnderscore(seen.groups[0]), .os = Os::kMacos};
  });
}

}  // namespace symdb
