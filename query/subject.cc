#include "query/subject.h"

#include <algorithm>

#include "core/abi/demangle.h"
#include "core/abi/spelling.h"
#include "core/base/add_once.h"
#include "core/base/limits.h"
#include "core/base/pasted_text.h"
#include "db/candidates.h"
#include "query/occurrences.h"
#include "query/search.h"

namespace symdb {
namespace {

bool LooksLikeCxx(std::string_view text) {
  return text.find_first_of(":(< ") != std::string_view::npos;
}

bool LooksPlain(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return IsWordChar(c) || c == '@'; });
}

std::string Clean(std::string_view given, std::vector<Repair>& repairs) {
  const std::string ascii = CleanPastedText(given);
  std::string_view text = ascii;
  const auto note = [&repairs](Repair repair) {
    AddOnce(repairs, repair);
    return true;
  };
  if (ascii != given) note(Repair::kSpaces);
  const auto is_quote = [](char c) { return c == '\'' || c == '"' || c == '`'; };
  while (!text.empty()) {
    const bool closure = text.ends_with("'unnamed'") || text.starts_with("'lambda");
    if (IsSpace(text.front()) || IsSpace(text.back())) {
      text = Trim(text);
      note(Repair::kSpaces);
    } else if (!closure && (is_quote(text.front()) || is_quote(text.back()))) {
      is_quote(text.front()) ? text.remove_prefix(1) : text.remove_suffix(1);
      note(Repair::kQuotes);
    } else if (ConsumeSuffix(text, ".") || ConsumeSuffix(text, ",") || ConsumeSuffix(text, ";") ||
               ConsumeSuffix(text, ":") || ConsumeSuffix(text, "\\n") ||
               (!Contains(text, "(") && ConsumeSuffix(text, ")")) ||
               (text.starts_with("**") && ConsumeSuffix(text, "**") && ConsumePrefix(text, "**")) ||
               (text.starts_with("(_") && ConsumeSuffix(text, ")") && ConsumePrefix(text, "("))) {
      note(Repair::kPunctuation);
    } else {
      break;
    }
  }
  std::string cleaned(text);
  // A mangled name holds no space, so one in it comes from a wrapped line.
  if ((text.starts_with("_Z") || text.starts_with("ZN")) && std::erase_if(cleaned, IsSpace) > 0) {
    note(Repair::kSpaces);
  }
  std::ranges::sort(repairs);
  return cleaned;
}

// The mangled names that spell all of `words`.
Status ForEachLookalike(db::JointReader& reader, std::string_view canonical,
                        const std::optional<Signature>& typed,
                        const std::function<void(std::string_view)>& visit) {
  constexpr std::pair<std::string_view, std::string_view> kPrefixes[] = {
      {"typeinfo for ", "_ZTI"},
      {"typeinfo name for ", "_ZTS"},
      {"vtable for ", "_ZTV"},
      {"guard variable for ", "_ZGV"}};
  std::string_view prefix = "_Z";
  for (const auto& [phrase, mangled] : kPrefixes) {
    if (canonical.starts_with(phrase)) prefix = mangled;
  }
  const auto narrowed = [&](std::string_view name) {
    if (name.starts_with(prefix) || name.starts_with('?')) visit(name);
  };
  // "UNT_g" is in far fewer names than "UNT".
  std::vector<std::string_view> whole_words;
  for (std::string_view rest = canonical; !rest.empty();) {
    ConsumeWhile(rest, std::not_fn(IsWordChar));
    const std::string_view word = ConsumeWhile(rest, IsWordChar);
    if (!IdentifiersOf(word).empty()) whole_words.push_back(word);
  }
  if (!whole_words.empty()) return ForEachNameHolding(reader, whole_words, narrowed);
  if (prefix == "_Z" || (typed && !typed->parameters)) return OkStatus();
  return ForEachNameHolding(reader, std::vector<std::string_view>{Cat(prefix, 'F')},
                            narrowed);  // A function type.
}

StatusOr<std::vector<std::string>> DescribedNames(Catalog& catalog, std::string_view text,
                                                  const std::optional<Signature>& typed) {
  db::JointReader& reader = catalog.reader();
  const std::string canonical = CanonicalText(text);
  std::vector<std::string> same_text;
  std::vector<std::string> described;
  const auto consider = [&](std::string_view name) {
    if ((typed && !typed->parameters && Describes(*typed, Signature::Of(name))) ||
        CanonicalText(Demangle(name)) == canonical ||
        (name.starts_with('?') && CanonicalText(DemangleBriefly(name)) == canonical)) {
      same_text.emplace_back(name);
    } else if (typed &&
               (same_text.empty() || same_text[0].starts_with('?') != name.starts_with('?')) &&
               Describes(*typed, Signature::Of(name))) {
      described.emplace_back(name);
    }
  };
  // Most of a large template's instances fail this cheap test.
  const std::vector<std::string_view> words = IdentifiersOf(canonical);
  const auto plausible = [&words](std::string_view name) {
    return std::ranges::all_of(words, [name](auto word) { return Contains(name, word); });
  };
  if (typed) {
    ASSIGN_OR_RETURN(
        const std::vector<db::ScopeNames> nearby,
        db::FindNearbyScopes(reader, RelativeKey::Of(*typed), db::Nearness::kScope, 1));
    for (const db::ScopeNames& scope : nearby) {
      for (const db::ScopeNames::Name& candidate : scope.names) {
        ASSIGN_OR_RETURN(const std::string_view name, reader.ReadName(candidate.id));
        if (!name.empty() && plausible(name)) consider(name);
      }
    }
  }
  // Text that was not taken apart rightly can still equal a name's own, in LLVM's or GNU's form.
  const bool simple = typed && typed->result.empty() && typed->special.empty() &&
                      !Contains(canonical, "'") && !Contains(canonical, ")::");
  if (same_text.empty() && described.empty() && !simple) {
    const auto compare = [&](std::string_view name) {
      if (CanonicalText(Demangle(name)) == canonical ||
          CanonicalText(DemangleAsRuntime(name)) == canonical)
        same_text.emplace_back(name);
    };
    RETURN_IF_ERROR(ForEachLookalike(reader, canonical, typed, compare));
  }
  // The very text beats a mere description, but only among names of one mangling scheme.
  std::vector<std::string> names = same_text;
  for (const bool microsoft : {false, true}) {
    const auto of_scheme = [microsoft](const auto& name) {
      return name.starts_with('?') == microsoft;
    };
    if (std::ranges::none_of(same_text, of_scheme))
      std::ranges::copy_if(described, std::back_inserter(names), of_scheme);
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());  // Several layers may have one.
  return names;
}

bool HasMacosBuilds(const db::Reader& layer) {
  return std::ranges::any_of(layer.totals().platforms, [](const PlatformCount& count) {
    return count.platform.os == Os::kMacos;
  });
}

// Mach-O's names are stored without their first underscore.
Status DropMachOUnderscore(Catalog& catalog, Subject& subject) {
  if (subject.reading.spelling != Spelling::kRaw) return OkStatus();
  std::string& name = subject.spec.names[0];
  if (!name.starts_with('_') || name.starts_with("_Z") ||
      std::ranges::none_of(catalog.reader().readers(), HasMacosBuilds))
    return OkStatus();
  ASSIGN_OR_RETURN(const auto own, catalog.reader().FindName(name));
  for (const Side side : own ? std::span<const Side>() : kSides) {
    ASSIGN_OR_RETURN(const bool occurs,
                     Occurs(catalog, {{name.substr(1)}}, side, {.os = Os::kMacos}));
    if (!occurs && !name.starts_with("__Z")) continue;
    if (!name.starts_with("__Z")) subject.spec.only_on = Os::kMacos;
    name.erase(0, 1);
    subject.reading.repairs.push_back(Repair::kUnderscore);
    break;
  }
  return OkStatus();
}

// A Windows linker reports a DLL's symbol under the name of its slot in the import table.
Status DropImportPrefix(Catalog& catalog, Subject& subject) {
  constexpr std::string_view kPrefix = "__imp_";
  if (subject.reading.spelling != Spelling::kRaw) return OkStatus();
  const std::string& name = subject.reading.cleaned;
  if (!name.starts_with(kPrefix) || name == kPrefix) return OkStatus();
  ASSIGN_OR_RETURN(const auto own, catalog.reader().FindName(subject.spec.names[0]));
  if (own) return OkStatus();
  subject.spec = {.names = {name.substr(kPrefix.size())}, .only_on = Os::kWindows};
  subject.reading.repairs.push_back(Repair::kImportPrefix);
  return OkStatus();
}

}  // namespace

StatusOr<Subject> Understand(Catalog& catalog, std::string_view text) {
  if (text.size() > limits::kNameBytes) {
    return OverLimit("the symbol is longer than the limit of ", Grouped(limits::kNameBytes),
                     " bytes");
  }
  Subject subject{{std::string(text), std::string(text)}, SymbolSpec::Parse(text)};
  Reading& reading = subject.reading;
  if (Contains(text, "@")) {  // Windows names hold it themselves.
    ASSIGN_OR_RETURN(const auto whole, catalog.reader().FindName(text));
    if (whole) subject.spec = {{reading.text}};
  }
  if (!LooksPlain(text)) {
    ASSIGN_OR_RETURN(const auto id, catalog.reader().FindName(subject.spec.names[0]));
    if (!id || IsSpace(text.back()) || subject.spec.version) {
      reading.cleaned = Clean(text, reading.repairs);
      subject.spec = SymbolSpec::Parse(reading.cleaned);
    }
    const std::string name = subject.spec.names[0];
    if (!id && LooksLikeCxx(name) && name.size() <= limits::kMangledBytes) {
      subject.typed = ParseSpelling(name);
      const bool bare =
          subject.typed && !subject.typed->parameters && subject.typed->special.empty();
      reading.spelling = bare ? Spelling::kQualifiedName : Spelling::kDeclaration;
      ASSIGN_OR_RETURN(subject.spec.names, DescribedNames(catalog, name, subject.typed));
      reading.demangled = name;
    }
  }
  if (reading.cleaned.empty()) return Invalid("the symbol is empty");
  RETURN_IF_ERROR(DropImportPrefix(catalog, subject));
  if (!subject.spec.only_on) RETURN_IF_ERROR(DropMachOUnderscore(catalog, subject));
  reading.names = subject.spec.names;
  if (reading.names.size() == 1) reading.demangled = Demangle(reading.names[0]);
  return subject;
}

}  // namespace symdb
