// Postings give the blocks of names that hold each literal of a pattern. RE2 says which literals a
// match needs, and then tests the names of the blocks that qualify.
#include "query/search.h"

#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include <absl/container/flat_hash_set.h>
#include "core/abi/demangle.h"
#include "core/abi/library_name.h"
#include "db/candidates.h"
#include "query/occurrences.h"

namespace symdb {
namespace {

constexpr size_t kLongestPattern = 4096;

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

bool HoldsInAnyCase(std::string_view text, std::string_view word) {
  return !std::ranges::search(text, word, [](char a, char b) {
            return Lower(a) == Lower(b);
          }).empty();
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
      if (!Contains(literal_, "[") && !pattern_.ignore_case) identifiers_ = IdentifiersOf(literal_);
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
    if (name.starts_with('?')) return Test(Demangle(name));
    const auto held = [name](std::string_view word) { return Contains(name, word); };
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

}  // namespace

std::vector<std::string_view> IdentifiersOf(std::string_view text) {
  // The demangler's own words are in lower case, but for these, and a pattern may cut one short.
  constexpr std::string_view kOwnWords = "VTT BitInt Float Accum Fract Sat NaN";
  std::vector<std::string_view> words;
  while (!text.empty()) {
    ConsumeWhile(text, [](char c) { return !IsLetter(c); });
    const std::string_view word = ConsumeWhile(text, IsLetter);
    if (word.size() >= 3 && Lower(word) != word && !Contains(kOwnWords, word))
      words.push_back(word);
  }
  return words;
}

Status ForEachNameHolding(db::JointReader& reader, std::span<const std::string_view> words,
                          const std::function<void(std::string_view)>& visit) {
  ASSIGN_OR_RETURN(
      const std::vector<uint64_t> blocks,
      db::BlocksThatMayHold(reader, Lower(std::ranges::max(words, {}, &std::string_view::size))));
  RETURN_IF_ERROR(reader.ExpectNameBlocks(blocks));
  for (const uint64_t number : blocks) {
    ASSIGN_OR_RETURN(const db::NameBlock* block, reader.ReadNameBlock(number));
    for (size_t i = 0; i < block->size(); ++i) {
      const std::string_view name = (*block)[i];
      if (std::ranges::all_of(words, [name](auto word) { return HoldsInAnyCase(name, word); }))
        visit(name);
    }
  }
  return OkStatus();
}

StatusOr<SearchResult> Search(Catalog& catalog, const Pattern& pattern, const Filter& filter,
                              const Page& page) {
  const std::optional<std::string> first = FromHex(page.after);
  if (!first) return Invalid("'", page.after, "' is not a cursor that an earlier page gave");
  Matcher matcher(pattern);
  RETURN_IF_ERROR(matcher.Compile());
  ASSIGN_OR_RETURN(const std::vector<uint64_t> blocks, matcher.Blocks(catalog.reader()));
  RETURN_IF_ERROR(catalog.reader().ExpectNameBlocks(blocks));

  SearchResult result{pattern.text};
  std::set<std::string> kept;  // The page, and the name after it.
  const bool names_repeat = catalog.reader().readers().size() > 1;
  absl::flat_hash_set<uint64_t> seen;
  db::NameBlock block;
  for (const uint64_t number : blocks) {
    ASSIGN_OR_RETURN(const db::NameBlock* stored, catalog.reader().ReadNameBlock(number));
    block = *stored;  // Listed may read others.
    for (size_t i = 0; i < block.size(); ++i) {
      const std::string_view name = block[i];
      if (name.empty() || name < *first || !matcher.Matches(name)) continue;
      if (names_repeat && !seen.insert(TextHash()(name)).second) continue;
      ASSIGN_OR_RETURN(const bool listed, Listed(catalog, std::string(name), filter));
      if (!listed) continue;
      ++result.paging.total;
      kept.emplace(name);
      if (kept.size() - 1 > page.capacity()) kept.erase(std::prev(kept.end()));
    }
  }
  result.names.assign(kept.begin(), kept.end());
  if (result.names.size() > page.capacity()) {
    // The shortest text that sorts after this page, and not after the next name.
    const std::string& next = result.names.back();
    const size_t shared = std::ranges::mismatch(next, result.names.end()[-2]).in1 - next.begin();
    result.paging.next = ToHex(next.substr(0, shared + 1));
    result.names.pop_back();
  }
  ASSIGN_OR_RETURN(result.searched, catalog.Describe(filter));
  return result;
}

}  // namespace symdb
