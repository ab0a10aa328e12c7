// The messages of Windows' loader, as programs pass them on, and of Microsoft's linker.
//
// Windows words its reason in the user's language. Where the text has the error's number, that
// decides. Otherwise a few words do, most of which many languages share.
#include <algorithm>

#include "diagnose/text/shapes.h"

namespace symdb {
namespace {

// From a Win32 error, an HRESULT or an exit status, in any of the ways in which they are printed.
std::optional<Refusal::Reason> ReasonOfNumber(const std::string& text) {
  using enum Refusal::Reason;
  constexpr uint32_t kOfWin32 = 0x8007;
  auto number = static_cast<uint32_t>(
      std::strtoll(text.c_str(), nullptr, Lower(text).starts_with("0x") ? 16 : 10));
  if (number >> 16 == kOfWin32) number &= 0xffff;
  constexpr std::pair<uint32_t, Refusal::Reason> kNumbers[] = {
      {126, kSomeDllMissing},
      {0xc0000135, kSomeDllMissing},
      {127, kSomeSymbolMissing},
      {0xc0000139, kSomeSymbolMissing},
      {182, kSomeSymbolMissing},
      {0xc0000138, kSomeSymbolMissing},  // An ordinal.
      {193, kOtherArch},
      {0xc000007b, kOtherArch},
      {1114, kStartUpFailed},
      {0xc0000142, kStartUpFailed},
      {0xc06d007e, kDelayedImportFailed},
      {0xc06d007f, kDelayedImportFailed},
      {1260, kPolicy},
      {4551, kPolicy},
      {0xc0e90002, kPolicy}};
  const auto* known =
      std::ranges::find(kNumbers, number, &std::pair<uint32_t, Refusal::Reason>::first);
  return known != std::end(kNumbers) ? std::optional(known->second) : std::nullopt;
}

Refusal::Reason ReasonOfWords(std::string_view words) {
  using enum Refusal::Reason;
  constexpr std::pair<Refusal::Reason, std::string_view> kStems[] = {
      {kOtherArch, "win32"},
      {kPolicy,
       "policy|richtlinie|stratégie|directiva|política|criteri|политик|策略|原則|ポリシー|정책"},
      {kStartUpFailed, "dll"},
      // "The operating system cannot run %1" is about an ordinal.
      {kSomeSymbolMissing,
       "%1|proced|procéd|prozedur|prosed|процедур|程序|プロシージャ|프로시저|yordam|eljárás|"
       "toimintosarj|διαδικασ|thủ tục|הליך|الإجراء"},
      {kSomeDllMissing,
       "modul|módul|modül|moduu|moduł|модул|模块|模組|モジュール|모듈|μονάδα|mô-đun|מודול|الوحدة"}};
  const std::string lower = Lower(words);
  for (const auto& [reason, stems] : kStems) {
    const auto is_there = [&lower](std::string_view stem) { return Contains(lower, stem); };
    if (std::ranges::any_of(Split(stems, '|'), is_there)) return reason;
  }
  return kUnexplained;
}

ReportedError UnnamedError(const std::string& library, Refusal::Reason reason,
                           std::string_view words) {
  return {.kind = ReportedError::Kind::kUnnamed,
          .library = library,
          .refusal = Quoting(reason, words),
          .os = Os::kWindows};
}

void FindNamedDlls(ShapeFinder& shapes) {
  const auto missing = [](ShapeMatch& seen, ReportedError& error) {
    error = {.kind = ReportedError::Kind::kLibrary, .library = seen.groups[0], .os = Os::kWindows};
  };
  shapes.Each(
      R"((?:because|dlerror:|Library) ['"]?([\w.+-]+\.dll)['"]? (?:was not found|is missing|not found|is not found))",
      missing);
  shapes.Each(R"(Could not (?:locate|find the DLL\(s\)|load library) ['"]?([\w.+-]+\.dll))",
              missing);
  shapes.Each(R"(Module use of (python\d+\.dll) conflicts)", missing);
  shapes.Each(R"re(which depends on "([^"\n]+)" which is missing\. \(Error 126)re", missing);
  shapes.Each(
      R"(entry point (\S+) could not be located in the dynamic link library ([^\n]*\.(?:dll|pyd)))",
      [](auto& seen, auto& error) {
        error = {.symbol = seen.groups[0], .consumer = seen.groups[1], .os = Os::kWindows};
      });
}

void FindUnnamedDlls(ShapeFinder& shapes) {
  shapes.Each(R"(DLL load failed(?: while importing (\w+))?:([^\n]*))",
              [](auto& seen, auto& error) {
                error = UnnamedError(seen.groups[0], ReasonOfWords(seen.groups[1]), seen.groups[1]);
              });
  shapes.Each(R"re(Could not find module '([^'\n]+)' \(or one of its dependencies\))re",
              [](auto& seen, auto& error) {
                error = UnnamedError(seen.groups[0], Refusal::Reason::kSomeDllMissing,
                                     "The specified module could not be found");
              });
  shapes.Each(
      R"((?:entry point|ordinal \d+) (could not be located) in the dynamic link library ([^\n]*\.(?:dll|pyd)))",
      [](auto& seen, auto& error) {
        error = UnnamedError(seen.groups[1], Refusal::Reason::kSomeSymbolMissing,
                             "an entry point could not be located");
      });
  // Starting a program fails with the same numbers.
  const bool starts_program = Contains(shapes.text(), "_winapi.CreateProcess");
  shapes.Each(
      R"re((?:\[Win|WindowsError: \[)Error (-?\d+)\] ([^\n.]*)(?:[^\n"]*Error loading "([^"]+)")?)re",
      [starts_program](auto& seen, auto& error) {
        if (starts_program && seen.groups[2].empty()) return;
        if (const auto reason = ReasonOfNumber(seen.groups[0]))
          error = UnnamedError(seen.groups[2], *reason, seen.groups[1]);
      });
  shapes.Each(R"(cannot load library '([^'\n]+)': error (0x[0-9a-f]+))",
              [](auto& seen, auto& error) {
                if (const auto reason = ReasonOfNumber(seen.groups[1]))
                  error = UnnamedError(seen.groups[0], *reason, "error " + seen.groups[1]);
              });
  if (!shapes.found().empty()) return;
  // A small number counts only beside a DLL or a call that loads one.
  const auto by_number = [](ShapeMatch& seen, ReportedError& error) {
    if (const auto reason = ReasonOfNumber(seen.groups[0]))
      error = UnnamedError("", *reason, "error " + seen.groups[0]);
  };
  shapes.Each(R"((?:LoadLibrary|\.dll\b)[^\n]{0,200}?\berror(?: code)?\W{1,3}(0x[0-9a-f]+|\d+)\b)",
              by_number);
  shapes.Each(R"((0x(?:c0|8007)[0-9a-f]{4,6}|-10[67]\d{7}|\b32[23]\d{7})\b)", by_number);
}

}  // namespace

void FindWindowsErrors(ShapeFinder& shapes) {
  shapes.Each(R"re(LNK20(?:01|19): unresolved external symbol (?:"[^\n]*?" \(([^)\s]+)\)|(\S+)))re",
              [](auto& seen, auto& error) {
                error = {.kind = ReportedError::Kind::kLink,
                         .symbol = seen.groups[0] + seen.groups[1],
                         .consumer = PathAtEnd(seen.before.substr(0, seen.before.find(" : "))),
                         .os = Os::kWindows};
                if (error.symbol.starts_with("__imp_")) error.symbol.erase(0, 6);
              });
  FindNamedDlls(shapes);
  FindUnnamedDlls(shapes);
}

}  // namespace symdb
