// Two texts are "alike" if they are equal once version namespaces, name versions and ABI tags are
// taken out. Comparing aligns the alike parts of two signatures. What does not align is a change of
// interface, and what was taken out of the parts that do align is a change of ABI.
#include "core/abi/difference.h"

#include <algorithm>
#include <set>

#include "core/base/text.h"

namespace symdb {
namespace {

using Form = Change::Form;

Form AddedIf(bool added) { return added ? Form::kAdded : Form::kDropped; }

std::string Readable(std::string_view canonical) {
  return ReplaceAll(ReplaceAll(canonical, ">const", "> const"), "basic_string<char>", "string");
}

using WordSet = std::set<std::string>;

// What was taken out of one side's text.
struct Marks {
  WordSet namespaces;
  WordSet versioned_names;
  WordSet tags;
};

std::string Plain(std::string_view text, Marks& marks, bool unqualified = false) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    if (text.front() == '[' && ConsumePrefix(text, "[abi:")) {
      marks.tags.emplace(ConsumeWhile(text, [](char c) { return c != ']'; }));
      ConsumePrefix(text, "]");
      continue;
    }
    const std::string_view word = ConsumeWhile(text, IsWordChar);
    if (word.empty()) {
      out += text.front();
      text.remove_prefix(1);
    } else if (!text.starts_with("::")) {
      out += word;
    } else if (unqualified || IsVersionNamespace(word)) {
      marks.namespaces.emplace(word);
      text.remove_prefix(2);
    } else {
      if (WithoutNameVersion(word) != word) marks.versioned_names.emplace(word);
      out += WithoutNameVersion(word);
    }
  }
  return out;
}

std::string Plain(std::string_view text, bool unqualified = false) {
  Marks ignored;
  return Plain(text, ignored, unqualified);
}

// Part by part, since the arguments of a template may take kilobytes, and mostly differ early.
bool AreAlike(std::string_view a, std::string_view b) {
  const auto next_part = [](std::string_view& text) {
    const std::string_view part = text.substr(0, std::min(text.find(','), text.size() - 1) + 1);
    text.remove_prefix(part.size());
    return part;
  };
  while (!a.empty() || !b.empty()) {
    const std::string_view of_a = next_part(a);
    const std::string_view of_b = next_part(b);
    if (of_a != of_b && Plain(of_a) != Plain(of_b)) return false;
  }
  return true;
}

std::string WholeText(const Signature& signature) {
  std::string out = Cat(signature.result, ' ');
  for (const Component& part : signature.path)
    Append(out, part.name, part.tags, part.arguments, "::");
  return signature.parameters ? out + Join(*signature.parameters, ",") : out;
}

// Which standard library a name shows. libstdc++ has two ABIs for strings and lists.
struct Flavor {
  bool standard = false;
  bool libcxx = false;
  bool cxx11 = false;
  bool old = false;

  explicit Flavor(std::string_view text)
      : cxx11(Contains(text, "__cxx11::") || Contains(text, "[abi:cxx11]")) {
    constexpr std::string_view kStd = "std::";
    for (size_t at = 0; (at = text.find(kStd, at)) != std::string_view::npos;) {
      const std::string_view rest = text.substr(at += kStd.size());
      standard = true;
      libcxx |= rest.starts_with("__1::") || rest.starts_with("__ndk1::") ||
                rest.starts_with("__u::") || rest.starts_with("__Cr::");
      old |= rest.starts_with("basic_string<") || rest.starts_with("list<");
    }
  }
};

std::string Brief(std::string_view canonical) {
  constexpr size_t kLongest = 90;
  const std::string text = Readable(canonical);
  return text.size() <= kLongest ? text : text.substr(0, kLongest - 3) + "...";
}

std::string Only(const WordSet& own, const WordSet& other) {
  std::vector<std::string> words;
  std::ranges::set_difference(own, other, std::back_inserter(words));
  return Join(words, ", ");
}

class Comparer {
 public:
  Comparer(const Signature& from, const Signature& to) : from_(from), to_(to) {}

  Comparison Run() {
    if (from_.cxx != to_.cxx) {
      out_.Add(20, {Difference::kCLinkage, AddedIf(to_.cxx)});
    }
    ComparePaths();
    if (from_.parameters && to_.parameters) CompareFunctions();
    if (from_.parameters && to_.cxx && !to_.parameters) {
      out_.Add(200, {Difference::kParameters, Form::kToData});
    }
    CompareLibraries();
    CompareMarks();
    if (out_.differences.empty() || from_.clone != to_.clone) {
      out_.Add(5, {Difference::kVariant});
    }
    return std::move(out_);
  }

 private:
  bool Align(std::string_view a, std::string_view b) {
    if (a == b) return true;
    if (!AreAlike(a, b)) return false;
    Plain(a, from_marks_);
    Plain(b, to_marks_);
    return true;
  }

  static std::vector<const Component*> Steps(const Signature& signature, Marks& marks) {
    std::vector<const Component*> steps;
    for (const Component& part : signature.path) {
      if (&part != &signature.path.back() && IsVersionNamespace(part.name)) {
        marks.namespaces.insert(part.name);
        continue;
      }
      if (WithoutNameVersion(part.name) != part.name) marks.versioned_names.insert(part.name);
      Plain(part.tags, marks);
      steps.push_back(&part);
    }
    return steps;
  }

  void ComparePaths() {
    const std::vector<const Component*> from = Steps(from_, from_marks_);
    const std::vector<const Component*> to = Steps(to_, to_marks_);
    const auto same_name = [](const Component* a, const Component* b) {
      return WithoutNameVersion(a->name) == WithoutNameVersion(b->name);
    };
    if (!std::equal(from.begin(), from.end() - 1, to.begin(), to.end() - 1, same_name)) {
      const bool same_parent =
          from.size() > 1 && to.size() > 1 && same_name(from.end()[-2], to.end()[-2]);
      const auto scope = [](const Signature& s) {
        return s.path.size() > 1 ? s.Scope(s.path.size() - 1) : "";
      };
      moved_ = true;
      out_.Add(same_parent ? 300 : 400,
               {.difference = Difference::kMoved, .now = scope(to_), .was = scope(from_)});
    }
    if (!same_name(from.back(), to.back()) && !Align(from.back()->name, to.back()->name)) {
      out_.Add(500, {Difference::kReturnType, Form::kRenamed, Brief(to.back()->name)});
    }
    const bool bare = !from_.parameters && from_.special.empty();
    for (auto a = from.rbegin(), b = to.rbegin(); a != from.rend() && b != to.rend(); ++a, ++b) {
      const std::string& was = (*a)->arguments;
      const std::string& now = (*b)->arguments;
      if ((bare && was.empty()) || Align(was, now)) continue;
      const size_t shared = std::ranges::mismatch(was, now).in1 - was.begin();
      out_.Add(250 - 100 * shared / std::max(was.size(), now.size()),
               {.difference = Difference::kTemplateArguments,
                .form = now.empty() ? Form::kDropped : Form::kUsual,
                .now = Brief(now),
                .owner = (*b)->name});
    }
  }

  void CompareFunctions() {
    CompareParameters(*from_.parameters, *to_.parameters);
    if (from_.qualifiers != to_.qualifiers) {
      out_.Add(30, {.difference = Difference::kQualifiers,
                    .form = to_.qualifiers.empty() ? Form::kDropped : Form::kUsual,
                    .now = to_.qualifiers,
                    .was = from_.qualifiers});
    }
    const bool follows = out_.Has(Difference::kTemplateArguments) || moved_;
    if (!from_.result.empty() && !to_.result.empty() && !Align(from_.result, to_.result) &&
        !follows) {
      out_.Add(40, {Difference::kReturnType, Form::kUsual, Brief(to_.result)});
    }
  }

  // By their longest common subsequence. In a gap, parameters are paired as changed ones.
  void CompareParameters(const std::vector<std::string>& from, const std::vector<std::string>& to) {
    constexpr size_t kMostAligned = 256;
    if (std::max(from.size(), to.size()) > kMostAligned) {
      if (from != to) out_.Add(500, {Difference::kParameters, Form::kUnstated});
      return;
    }
    const auto plain = [](const std::vector<std::string>& types) {
      std::vector<std::string> texts(types.size());
      std::ranges::transform(types, texts.begin(), [](const auto& type) { return Plain(type); });
      return texts;
    };
    const std::vector<std::string> a = plain(from);
    const std::vector<std::string> b = plain(to);
    std::vector common(a.size() + 1, std::vector<uint16_t>(b.size() + 1));
    for (size_t i = a.size(); i-- > 0;) {
      for (size_t j = b.size(); j-- > 0;) {
        common[i][j] =
            a[i] == b[j] ? common[i + 1][j + 1] + 1 : std::max(common[i + 1][j], common[i][j + 1]);
      }
    }
    for (size_t i = 0, j = 0; i < a.size() || j < b.size();) {
      const bool both = i < a.size() && j < b.size();
      if (both && a[i] == b[j]) {
        Align(from[i++], to[j++]);
      } else if (both && common[i + 1][j + 1] == common[i][j]) {
        out_.Add(Plain(a[i], true) == Plain(b[j], true) ? 35 : 70,
                 {.difference = Difference::kParameters,
                  .now = Brief(to[j]),
                  .was = Brief(from[i]),
                  .number = j + 1});
        ++i, ++j;
      } else if (i < a.size() && common[i + 1][j] == common[i][j]) {
        out_.Add(60, {.difference = Difference::kParameters,
                      .form = Form::kDropped,
                      .was = Brief(from[i]),
                      .number = i + 1});
        ++i;
      } else {
        out_.Add(50, {.difference = Difference::kParameters,
                      .form = Form::kAdded,
                      .now = Brief(to[j]),
                      .number = j + 1});
        ++j;
      }
    }
  }

  void CompareLibraries() {
    const Flavor from(WholeText(from_));
    const Flavor to(WholeText(to_));
    const auto marked = [](const Marks& marks) {
      return marks.namespaces.contains("__cxx11") || marks.tags.contains("cxx11");
    };
    if (from.libcxx != to.libcxx && from.standard && to.standard) {
      out_.Add(15, {Difference::kStdlib, AddedIf(to.libcxx)});
    } else if (from.cxx11 != to.cxx11 &&
               (from.old || to.old ||
                (marked(from_marks_) != marked(to_marks_) && out_.distance == 0))) {
      out_.Add(10, {Difference::kStringAbi, AddedIf(to.cxx11)});
    }
  }

  void CompareMarks() {
    for (Marks* marks : {&from_marks_, &to_marks_}) {
      for (const char* word : {"__cxx11", "__1", "__ndk1", "__u", "__Cr"})
        marks->namespaces.erase(word);
      marks->tags.erase("cxx11");
    }
    const auto compare = [this](WordSet Marks::* words, Difference difference) {
      const WordSet& from = from_marks_.*words;
      const WordSet& to = to_marks_.*words;
      if (from == to) return;
      out_.Add(12, {.difference = difference, .now = Only(to, from), .was = Only(from, to)});
    };
    compare(&Marks::namespaces, Difference::kInlineNamespace);
    compare(&Marks::tags, Difference::kAbiTag);
    compare(&Marks::versioned_names, Difference::kNameVersion);
  }

  const Signature& from_;
  const Signature& to_;
  Marks from_marks_;
  Marks to_marks_;
  bool moved_ = false;
  Comparison out_;
};

}  // namespace

bool Comparison::Has(Difference difference) const {
  return std::ranges::binary_search(differences, difference);
}

void Comparison::Add(uint32_t cost, Change change) {
  const Difference difference = change.difference;
  if (!Has(difference))
    differences.insert(std::ranges::upper_bound(differences, difference), difference);
  distance += cost;
  changes.push_back(std::move(change));
}

Comparison Compare(const Signature& from, const Signature& to) {
  using enum Signature::Mangling;
  if (from.mangling == to.mangling || from.mangling == kNone || to.mangling == kNone)
    return Comparer(from, to).Run();
  // The two systems spell even the same types differently, so only the count of parameters is
  // compared.
  Comparison comparison;
  comparison.Add(200, {Difference::kOtherPlatform, AddedIf(to.mangling == kMicrosoft)});
  if (from.Scope(from.path.size()) != to.Scope(to.path.size()))
    comparison.Add(50, {Difference::kMoved, Form::kUnstated});
  if (from.parameters && to.parameters && from.parameters->size() != to.parameters->size())
    comparison.Add(20, {.difference = Difference::kParameters,
                        .form = Form::kCounted,
                        .number = to.parameters->size()});
  return comparison;
}

bool SameParametersUnqualified(const Signature& a, const Signature& b) {
  if (!a.parameters || !b.parameters) return !a.parameters;
  return std::ranges::equal(*a.parameters, *b.parameters, [](const auto& x, const auto& y) {
    return Plain(x, true) == Plain(y, true);
  });
}

}  // namespace symdb
