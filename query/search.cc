// Postings give the blocks of names that hold each literal of a pattern. RE2 says which literals a
// match needs, and then tests the names of the blocks that qualify.
#include "query/search.h"

#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "core/abi/demangle.h"
#include "core/abi/library_name.h"
#include "db/candidates.h"
#include "query/occurrences.h"

namespace symdb {
namespace {

constexpr size_t kLongestPattern = 4096;
constexpr size_t kShortestCapitalised = 2;  // As in "Qt".

bool IsGlob(std::string_view text) { return text.find_first_of("*?[") != std::string_view::npos; }

std::string Quote(std::string_view text) { return RE2::QuoteMeta({text.data(), text.size()}); }

std::string GlobToRegex(std::string_view glob) {
  std::string regex;
  for (size_t i = 0; i < glob.size(); ++i) {
    const size_t close = glob[i] == '[' ? glob.find(']', i + 2) : std::string_view::npos;
    if (close != std::string_view::npos && !glob.substr(i).starts_with("[abi:")) {
      std::string_view set = glob.substr(i + 1, close - i - 1);
      const bool negated = set.size() > 1 && (ConsumePrefix(set, "!") || ConsumePrefix(set, "^"));
      Append(regex, negated ? "[^" : "[", ReplaceAll(Quote(set), "\\-", "-"), ']');
      i = close;
    } else if (glob[i] == '*') {
      regex += ".*";
    } else {
      regex += glob[i] == '?' ? "." : Quote(glob.substr(i, 1));
    }
  }
  return regex;
}

// The words of a text that a mangled name has to spell, for its demangled form to hold that text.
std::vector<std::string_view> SpelledWordsOf(std::string_view text) {
  // All that LLVM's demangler writes by itself, in lower case. A pattern may cut a word short.
  constexpr std::string_view kOwnWords =
      "abi alignof allocator anonymous auto await basic block bool cast char complex const "
      "construction covariant decimal decltype delete double dynamic enable enum false float for "
      "friend function guard half imaginary infinity initialization initializer int invocation "
      "iostream "
      "istream lambda literal local long module name namespace nan new noexcept non nullptr objc "
      "object "
      "offset operator ostream parameter pixel reference reinterpret requires restrict return "
      "routine "
      "short signed sizeof static std string struct template temporary this thread throw thunk "
      "traits "
      "true typeid typeinfo typename ull union unnamed unsigned uuidof variable vector virtual "
      "void "
      "volatile vtable wchar wrapper";
  std::vector<std::string_view> words = IdentifiersOf(text, kShortestCapitalised);
  while (!text.empty()) {
    ConsumeWhile(text, [](char c) { return !IsLetter(c); });
    const std::string_view word = ConsumeWhile(text, IsLetter);
    // A floating-point literal is written in hex.
    if (word.size() >= 3 && Lower(word) == word && !Contains(kOwnWords, word) &&
        word.find_first_not_of("abcdefpx") != std::string_view::npos)
      words.push_back(word);
  }
  return words;
}

class Matcher {
 public:
  explicit Matcher(const Pattern& pattern) : pattern_(pattern) {}

  Status Compile() {
    if (pattern_.text.empty()) return Invalid("the pattern is empty");
    if (pattern_.text.size() > kLongestPattern) {
      return OverLimit("the pattern is longer than the limit of ", Grouped(kLongestPattern),
                       " bytes");
    }
    std::string regex = pattern_.text;
    if (!pattern_.regex) {
      for (literal_ = pattern_.text; Contains(literal_, "> >");) {  // GNU's spelling.
        literal_ = ReplaceAll(literal_, "> >", ">>");
      }
      if (literal_.starts_with("__Z")) literal_.erase(0, 1);  // Mach-O's.
      // The short name that symdb's own text has.
      for (const std::string_view space : {"std::__cxx11::", "std::__1::"}) {
        const std::string_view inner = space == "std::__1::" ? space : "std::";
        literal_ += '\n';
        for (const char after : std::string_view(" ,)>&*:\n")) {
          literal_ = ReplaceAll(literal_, Cat(space, "string", after),
                                Cat(space, "basic_string<char, ", inner, "char_traits<char>, ",
                                    inner, "allocator<char>>", after));
        }
        literal_.pop_back();
      }
      plain_ = !IsGlob(literal_) && !pattern_.ignore_case;
      if (!Contains(literal_, "[") && !pattern_.ignore_case) {
        identifiers_ = SpelledWordsOf(literal_);
        capitalised_ = IdentifiersOf(literal_, kShortestCapitalised);
      }
      if (plain_) return OkStatus();
      regex = Quote(literal_);
      if (IsGlob(literal_)) Append(regex, "|^", GlobToRegex(literal_), '$');
    }
    RE2::Options options(RE2::Latin1);
    options.set_log_errors(false);
    options.set_dot_nl(true);
    options.set_case_sensitive(!pattern_.ignore_case);
    if (int id = 0; filter_.Add(regex, options, &id) != RE2::NoError) {
      return Invalid("the pattern cannot be read: ", RE2(regex, options).error());
    }
    filter_.Compile(&atoms_);
    return OkStatus();
  }

  StatusOr<std::vector<uint64_t>> Blocks(db::JointReader& reader) const {
    if (plain_ && !pattern_.scan) return db::BlocksThatMayHold(reader, literal_);
    if (pattern_.scan || Possible({})) return db::BlocksThatMayHold(reader, "");
    std::map<uint64_t, std::vector<int>> atoms_by_block;
    for (size_t atom = 0; atom < atoms_.size(); ++atom) {
      ASSIGN_OR_RETURN(const auto blocks, db::BlocksThatMayHold(reader, atoms_[atom]));
      for (const uint64_t block : blocks) atoms_by_block[block].push_back(static_cast<int>(atom));
    }
    std::vector<uint64_t> blocks;
    for (const auto& [block, atoms] : atoms_by_block) {
      if (Possible(atoms)) blocks.push_back(block);
    }
    return blocks;
  }

  bool Matches(std::string_view name) const {
    if (Test(name)) return true;
    const auto held = [name](std::string_view word) { return Contains(name, word); };
    // The only capitals that Microsoft's demangler adds are in special names, which have "?_".
    if (name.starts_with('?'))
      return (pattern_.scan || held("?_") || std::ranges::all_of(capitalised_, held)) &&
             Test(Demangle(name));
    return name.starts_with("_Z") && (pattern_.scan || std::ranges::all_of(identifiers_, held)) &&
           Test(Demangle(name));
  }

 private:
  bool Possible(const std::vector<int>& atoms) const {
    std::vector<int> patterns;
    filter_.AllPotentials(atoms, &patterns);
    return !patterns.empty();
  }

  bool Test(std::string_view text) const {
    return plain_ ? Contains(text, literal_)
                  : RE2::PartialMatch({text.data(), text.size()}, filter_.GetRE2(0));
  }

  const Pattern& pattern_;
  std::string literal_;
  bool plain_ = false;
  std::vector<std::string_view> identifiers_;
  std::vector<std::string_view> capitalised_;
  re2::FilteredRE2 filter_{3};
  std::vector<std::string> atoms_;
};

// Whether the name counts: it is within the filter, and no mere marker of a version.
StatusOr<bool> Listed(Catalog& catalog, const std::string& name, const Filter& filter) {
  std::optional<db::PackageKey> definer;
  if (!name.starts_with("_Z")) {
    ASSIGN_OR_RETURN(definer,
                     db::NextLibraryPackage(catalog.reader(), Side::kExport, LibraryKey(name), ""));
  }
  if (!definer && filter.Flags().empty()) return true;
  for (const Side side : kSides) {
    ASSIGN_OR_RETURN(const bool occurs, Occurs(catalog, {{name}}, side, filter, /*markers=*/false));
    if (occurs) return true;
  }
  return false;
}

// The first few names, in sorted order, that match.
class MatchingNames {
 public:
  MatchingNames(Catalog& catalog, const Matcher& matcher, const Filter& filter, std::string first,
                uint64_t most)
      : catalog_(catalog),
        matcher_(matcher),
        filter_(filter),
        first_(std::move(first)),
        most_(most) {}

  const std::set<std::string>& names() const { return names_; }

  // A common word is in most blocks. Going through those in sorted order ends once there are enough
  // names, though it has to step over the ranges of all other blocks.
  Status AddFrom(std::span<const uint64_t> blocks) {
    constexpr size_t kManyBlocks = 2000;
    db::JointReader& reader = catalog_.reader();
    for (size_t layer = 0; layer < reader.readers().size(); ++layer) {
      const uint64_t start = db::JointReader::JointBlock(layer, 0);
      const std::span<const uint64_t> own(
          std::ranges::lower_bound(blocks, start),
          std::ranges::lower_bound(blocks, db::JointReader::JointBlock(layer + 1, 0)));
      const db::Reader& stored = reader.readers()[layer];
      const bool can_walk = stored.generation().meta.has_name_ranges && !stored.store().is_remote();
      RETURN_IF_ERROR(can_walk && own.size() > kManyBlocks ? AddInOrder(stored, own, start)
                                                           : AddAll(own));
    }
    return OkStatus();
  }

 private:
  bool IsTooLate(std::string_view name) const {
    return names_.size() == most_ && name >= *names_.rbegin();
  }

  Status Consider(std::string_view name) {
    if (name.empty() || name < first_ || IsTooLate(name) || !matcher_.Matches(name))
      return OkStatus();
    ASSIGN_OR_RETURN(const bool listed, Listed(catalog_, std::string(name), filter_));
    if (listed) names_.emplace(name);
    if (names_.size() > most_) names_.erase(std::prev(names_.end()));
    return OkStatus();
  }

  Status AddAll(std::span<const uint64_t> blocks) {
    RETURN_IF_ERROR(catalog_.reader().ExpectNameBlocks(blocks));
    db::NameBlock block;
    for (const uint64_t number : blocks) {
      ASSIGN_OR_RETURN(const db::NameBlock* stored, catalog_.reader().ReadNameBlock(number));
      block = *stored;  // Listed may read others.
      for (size_t i = 0; i < block.size(); ++i) RETURN_IF_ERROR(Consider(block[i]));
    }
    return OkStatus();
  }

  Status AddInOrder(const db::Reader& layer, std::span<const uint64_t> blocks, uint64_t start) {
    std::vector<bool> is_wanted(blocks.back() - start + 1);
    for (const uint64_t block : blocks) is_wanted[block - start] = true;
    const auto wants = [&](uint64_t block) { return block < is_wanted.size() && is_wanted[block]; };
    Status status;
    const auto visit = [&](db::NumberedName name) {
      status = name.id % db::kBlockNames == 0 ? layer.CheckDeadline() : OkStatus();
      if (status.ok()) status = Consider(name.text);
      return status.ok() && !IsTooLate(name.text);
    };
    RETURN_IF_ERROR(db::NameFinder(layer.store()).ForEachFrom(first_, visit, wants));
    return status;
  }

  Catalog& catalog_;
  const Matcher& matcher_;
  const Filter& filter_;
  const std::string first_;
  const uint64_t most_;
  std::set<std::string> names_;
};

}  // namespace

std::vector<std::string_view> IdentifiersOf(std::string_view text, size_t shortest) {
  // The demangler's own words are in lower case, but for these, and a pattern may cut one short.
  constexpr std::string_view kOwnWords = "VTT BitInt Float Accum Fract Sat NaN";
  std::vector<std::string_view> words;
  while (!text.empty()) {
    ConsumeWhile(text, [](char c) { return !IsLetter(c); });
    const std::string_view word = ConsumeWhile(text, IsLetter);
    if (word.size() >= shortest && Lower(word) != word && !Contains(kOwnWords, word))
      words.push_back(word);
  }
  return words;
}

Status ForEachNameHolding(db::JointReader& reader, std::span<const std::string_view> words,
                          const std::function<void(std::string_view)>& visit) {
  constexpr size_t kFewBlocks = 16;
  std::vector<std::string_view> longest_first(words.begin(), words.end());
  std::ranges::sort(longest_first, std::greater(), &std::string_view::size);
  ASSIGN_OR_RETURN(std::vector<uint64_t> blocks, db::BlocksThatMayHold(reader, longest_first[0]));
  for (size_t i = 1; i < longest_first.size() && blocks.size() > kFewBlocks; ++i) {
    ASSIGN_OR_RETURN(const auto others, db::BlocksThatMayHold(reader, longest_first[i]));
    std::erase_if(blocks,
                  [&](uint64_t block) { return !std::ranges::binary_search(others, block); });
  }
  RETURN_IF_ERROR(reader.ExpectNameBlocks(blocks));
  for (const uint64_t number : blocks) {
    ASSIGN_OR_RETURN(const db::NameBlock* block, reader.ReadNameBlock(number));
    for (size_t i = 0; i < block->size(); ++i) {
      const std::string_view name = (*block)[i];
      if (std::ranges::all_of(words, [name](auto word) { return Contains(name, word); }))
        visit(name);
    }
  }
  return OkStatus();
}

StatusOr<SearchResult> Search(Catalog& catalog, const Pattern& pattern, const Filter& filter,
                              const Page& page) {
  constexpr uint64_t kMostCounted = 1000;
  const std::optional<std::string> first = FromHex(page.after);
  if (!first) return Invalid("'", page.after, "' is not a cursor that an earlier page gave");
  Matcher matcher(pattern);
  RETURN_IF_ERROR(matcher.Compile());
  ASSIGN_OR_RETURN(const std::vector<uint64_t> blocks, matcher.Blocks(catalog.reader()));
  const uint64_t most = std::min(std::max(page.capacity(), kMostCounted), UINT64_MAX - 1);
  MatchingNames matching(catalog, matcher, filter, *first, most + 1);
  RETURN_IF_ERROR(matching.AddFrom(blocks));

  SearchResult result{pattern.text, pattern.ignore_case};
  result.paging.total = std::min<uint64_t>(matching.names().size(), most);
  result.paging.exact = matching.names().size() <= most;
  for (const std::string& name : matching.names()) {
    if (result.names.size() < page.capacity()) {
      result.names.push_back(name);
      continue;
    }
    // The shortest text that sorts after this page, and not after the next name.
    const size_t shared = std::ranges::mismatch(name, result.names.back()).in1 - name.begin();
    result.paging.next = ToHex(name.substr(0, shared + 1));
    break;
  }
  ASSIGN_OR_RETURN(result.searched, catalog.Describe(filter));
  return result;
}

}  // namespace symdb
