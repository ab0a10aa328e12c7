#include "query/relatives.h"

#include <algorithm>
#include <set>

#include <map>
#include "absl/strings/ascii.h"
#include "core/abi/demangle.h"
#include "core/abi/spelling.h"
#include "core/base/limits.h"
#include "db/candidates.h"
#include "query/search.h"

namespace symdb {
namespace {

// Comparing a candidate means demangling it, and `call` has thousands.
constexpr size_t kMostCompared = 64;
// A base name that more scopes than this have is a common word, and says nothing about a move.
constexpr size_t kMostScopes = 16;
constexpr size_t kMostCompletions = 8;
constexpr size_t kShortestCompleted = 8;

// The spellings of `text`, in any letter case, that some name starts with. Each letter is tried in
// both cases, and a spelling is dropped as soon as no name starts so.
StatusOr<std::vector<std::string>> SpellingsOfStart(db::JointReader& reader,
                                                    std::string_view text) {
  constexpr size_t kMostSpellings = 16;
  struct Spelling {
    std::string start;
    std::string first_name;  // That starts so.
  };
  // The letters of a mangled name's own marks are as they are.
  const size_t fixed = text.starts_with("_Z") ? text.find_first_of("0123456789") : 0;
  std::vector<Spelling> spellings = {{std::string(text.substr(0, fixed))}};
  for (const char c : text.substr(std::min(fixed, text.size()))) {
    std::vector<Spelling> longer;
    for (const Spelling& known : spellings) {
      for (const char one : std::set<char>{Lower(c), absl::ascii_toupper(c)}) {
        const std::string start = known.start + one;
        std::vector<std::string> names = {known.first_name};
        if (!known.first_name.starts_with(start)) {
          ASSIGN_OR_RETURN(names, reader.NamesStartingWith(start, 1));
        }
        if (!names.empty() && longer.size() < kMostSpellings) longer.push_back({start, names[0]});
      }
    }
    spellings = std::move(longer);
  }
  std::vector<std::string> starts(spellings.size());
  std::ranges::transform(spellings, starts.begin(), &Spelling::start);
  return starts;
}

class Finder {
 public:
  Finder(Catalog& catalog, const Subject& subject)
      : reader_(catalog.reader()),
        subject_(subject),
        seen_(subject.spec.names.begin(), subject.spec.names.end()) {}

  StatusOr<std::vector<Relative>> Run(bool unknown) {
    if (subject_.typed) {
      signature_ = *subject_.typed;
    } else if (subject_.reading.spelling == Spelling::kRaw) {
      std::string name = subject_.spec.names[0];
      if (unknown) RETURN_IF_ERROR(AddRepairs(name));
      signature_ = Signature::Of(name);
      tag_ = RelativeKeyOf(name).tag;
    } else {
      return found_;
    }
    RETURN_IF_ERROR(AddNearbyNames(unknown));
    if (unknown && found_.empty()) RETURN_IF_ERROR(AddOtherCase());
    std::ranges::sort(found_, [](const Relative& a, const Relative& b) {
      return std::tie(a.comparison.distance, a.name) < std::tie(b.comparison.distance, b.name);
    });
    return std::move(found_);
  }

 private:
  void AddDamaged(std::string_view name, Difference difference, uint32_t cost) {
    if (!seen_.emplace(name).second) return;
    found_.push_back({std::string(name), mended_});
    found_.back().comparison.Add(cost, {difference});
  }

  // Markdown eats underscores, and macOS adds one. Leaves in `name` the form that demangles.
  Status AddRepairs(std::string& name) {
    const std::string given = name;
    std::vector<std::string> forms = {Cat('_', given), Cat(given, '_'), Cat('_', given, '_'),
                                      Cat("__", given), Cat("__", given, "__")};
    if (given.starts_with('_')) forms.push_back(given.substr(1));
    for (const std::string& form : forms) {
      const bool lost = form.size() > given.size();
      const Difference difference =
          lost ? Difference::kLostUnderscore : Difference::kExtraUnderscore;
      ASSIGN_OR_RETURN(const auto id, reader_.FindName(form));
      if (id) {
        found_.push_back({form});
        found_.back().comparison.Add(1, {difference});
        seen_.insert(form);
      }
      if (Demangle(name) == name && Demangle(form) != form) {
        name = form;
        mended_.Add(1, {difference});
      }
    }
    if (name.starts_with("ZN")) {
      name.insert(name.begin(), '_');
      mended_.Add(1, {Difference::kLostUnderscore});
    }
    if (name.size() < kShortestCompleted) return OkStatus();
    ASSIGN_OR_RETURN(const auto longer, reader_.NamesStartingWith(name, kMostCompletions + 1));
    // A name that demangles whole may still be cut short, but then it is also a relative by
    // structure.
    const bool whole = Signature::Of(name).parameters.has_value();
    for (size_t i = 0; i < std::min(longer.size(), kMostCompletions); ++i) {
      if (!name.starts_with("_Z") && WithoutNameVersion(longer[i]) == WithoutNameVersion(name))
        continue;
      if (whole && Signature::Of(longer[i]).cxx) continue;
      AddDamaged(longer[i], Difference::kTruncated, longer.size() == 1 ? 2 : 8);
    }
    return OkStatus();
  }

  Status AddOtherCase() {
    const std::string wanted =
        Lower(subject_.typed ? signature_.Scope(signature_.path.size()) : subject_.spec.names[0]);
    if ((subject_.typed ? signature_.path.back().name : wanted).size() < 3) return OkStatus();
    mended_ = {};
    std::set<std::string> names;
    for (const std::string& start : StartsOfOtherCase()) {
      ASSIGN_OR_RETURN(const std::vector<std::string> spellings, SpellingsOfStart(reader_, start));
      for (const std::string& spelling : spellings) {
        ASSIGN_OR_RETURN(const std::vector<std::string> longer,
                         reader_.NamesStartingWith(spelling, subject_.typed ? kMostCompared : 1));
        for (const std::string& name : longer) {
          if (subject_.typed ? HasScope(name, wanted) : name == spelling) names.insert(name);
        }
      }
    }
    for (const std::string& name : names) {
      if (found_.size() < kMostCompared) AddDamaged(name, Difference::kLetterCase, 3);
    }
    return OkStatus();
  }

  bool HasScope(std::string_view name, const std::string& lower_scope) const {
    const Signature other = Signature::Of(name);
    return other.special == signature_.special &&
           Lower(other.Scope(other.path.size())) == lower_scope;
  }

  // How its raw name would start, as far as no template comes in between.
  std::vector<std::string> StartsOfOtherCase() const {
    if (!subject_.typed) return {subject_.spec.names[0], Cat('_', subject_.spec.names[0])};
    std::string parts;
    for (const auto& part : signature_.path)
      Append(parts, parts.empty() && part.name == "std" ? "St" : Cat(part.name.size(), part.name));
    const bool is_nested = signature_.path.size() > (parts.starts_with("St") ? 2 : 1);
    if (!is_nested) return {"_Z" + parts};
    return {"_ZN" + parts, "_ZNK" + parts};
  }

  void Consider(std::string_view name, db::Nearness nearness) {
    if (name.empty() || !seen_.emplace(name).second) return;
    const Signature other = Signature::Of(name);
    const auto word = [](const Signature& s) { return WithoutNameVersion(s.path.back().name); };
    const bool same_word = word(other) == word(signature_) ||
                           word(other).starts_with("operator ") || word(other).starts_with('\'');
    if (other.special != signature_.special || !same_word) return;  // Two keys' hashes collide.
    if (nearness == db::Nearness::kBase && !SameParametersUnqualified(signature_, other)) return;
    if (subject_.typed && Describes(signature_, other)) return;
    Comparison comparison = Compare(signature_, other);
    for (size_t i = 0; i < mended_.differences.size(); ++i) {
      comparison.Add(1, mended_.changes[i]);
    }
    found_.push_back({std::string(name), std::move(comparison)});
  }

  bool MayBeFew(const db::ScopeNames& scope, size_t most) const {
    return scope.names.size() <= most * reader_.readers().size();
  }

  // Those with the subject's tag come first. If there are too many, the rest are left out whole, so
  // that the choice does not depend on the order of indexing.
  Status ConsiderScope(const db::ScopeNames& nearby, db::Nearness nearness, size_t budget) {
    const std::vector<std::string_view> words =
        subject_.typed ? IdentifiersOf(subject_.reading.cleaned) : std::vector<std::string_view>();
    const bool may_be_few = MayBeFew(nearby, budget);
    std::map<std::string, uint8_t> tags;  // By name, which several layers may have.
    const auto has_words = [&words](std::string_view name) {
      return std::ranges::all_of(words, [name](auto word) { return Contains(name, word); });
    };
    for (const db::ScopeNames::Name& candidate : nearby.names) {
      if (!may_be_few && tag_ && candidate.tag != tag_) continue;
      ASSIGN_OR_RETURN(const std::string_view name, reader_.ReadName(candidate.id));
      if (may_be_few || has_words(name)) tags.emplace(name, candidate.tag);
    }
    const bool all = may_be_few && tags.size() <= budget;
    std::vector<std::string> names;
    for (const auto& [name, tag] : tags) {
      if (all || (tag == tag_.value_or(tag) && has_words(name))) names.push_back(name);
    }
    std::ranges::sort(names, [this](const std::string& a, const std::string& b) {
      const auto gap = [this](const std::string& name) {
        return std::abs(std::ssize(name) - std::ssize(subject_.reading.cleaned));
      };
      return std::pair(gap(a), std::string_view(a)) < std::pair(gap(b), std::string_view(b));
    });
    for (size_t i = 0; i < std::min(names.size(), budget); ++i) Consider(names[i], nearness);
    return OkStatus();
  }

  Status ExpectNames(std::span<const db::ScopeNames> nearby) const {
    std::vector<uint64_t> blocks;
    for (const db::ScopeNames& scope : nearby) {
      for (const db::ScopeNames::Name& name : scope.names) {
        if (MayBeFew(scope, kMostCompared) || !tag_ || name.tag == tag_)
          blocks.push_back(name.id / db::kBlockNames);
      }
    }
    return reader_.ExpectNameBlocks(blocks);
  }

  Status AddNearbyNames(bool unknown) {
    const RelativeKey key = RelativeKey::Of(signature_);
    if (signature_.path.size() == 1 && signature_.special.empty()) {
      const std::string plain(WithoutNameVersion(signature_.path[0].name));
      ASSIGN_OR_RETURN(const auto id, reader_.FindName(plain));
      if (id) Consider(plain, db::Nearness::kScope);
    }
    // A C name is in no scope that it could have left. But it may be a C++ name typed without one.
    const bool movable = signature_.cxx || unknown;
    std::vector<db::ScopeNames> nearby;
    for (const db::Nearness nearness :
         {db::Nearness::kBase, db::Nearness::kParent, db::Nearness::kScope}) {
      if (!movable && nearness != db::Nearness::kScope) continue;
      ASSIGN_OR_RETURN(nearby, db::FindNearbyScopes(reader_, key, nearness, kMostScopes + 1));
      if (nearby.size() <= kMostScopes) break;
    }
    RETURN_IF_ERROR(ExpectNames(nearby));
    for (const db::ScopeNames& scope : nearby) {
      db::Nearness nearness = db::Nearness::kScope;
      if (scope.key.outer != key.outer) nearness = db::Nearness::kParent;
      if (scope.key.parent != key.parent) nearness = db::Nearness::kBase;
      RETURN_IF_ERROR(ConsiderScope(
          scope, nearness, nearness == db::Nearness::kScope ? kMostCompared : kMostCompared / 8));
    }
    return OkStatus();
  }

  db::JointReader& reader_;
  const Subject& subject_;
  Signature signature_;
  std::optional<uint8_t> tag_;
  Comparison mended_;  // What it took to make the subject demangle.
  std::set<std::string, std::less<>> seen_;
  std::vector<Relative> found_;
};

}  // namespace

StatusOr<std::vector<Relative>> FindRelatives(Catalog& catalog, const Subject& subject,
                                              bool unknown) {
  if (subject.reading.cleaned.size() > limits::kMangledBytes) return std::vector<Relative>();
  return Finder(catalog, subject).Run(unknown);
}

StatusOr<std::vector<Relative>> FindRelatives(Catalog& catalog, const std::string& name) {
  return FindRelatives(catalog, {{name, name}, {{name}}}, false);
}

}  // namespace symdb
