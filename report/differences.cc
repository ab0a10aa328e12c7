// How one name differs from another, in words.
#include "report/names.h"

namespace symdb {
namespace {

using Form = Change::Form;

std::string_view OrNone(const std::string& text, std::string_view none = "none") {
  return text.empty() ? none : std::string_view(text);
}

std::string ParametersPhrase(const Change& change) {
  switch (change.form) {
    case Form::kAdded:
      return Cat("adds parameter ", change.number, ", ", change.now);
    case Form::kDropped:
      return Cat("drops parameter ", change.number, ", ", change.was);
    case Form::kToData:
      return "is data, not a function";
    case Form::kCounted:
      return Cat("takes ", Counted(change.number, "parameter"));
    case Form::kUnstated:
      return "has other parameters";
    default:
      return Cat("takes ", change.now, " for ", change.was, " as parameter ", change.number);
  }
}

std::string ChangePhrase(const Change& change) {
  const bool added = change.form == Form::kAdded;
  const bool dropped = change.form == Form::kDropped;
  const std::string instead = Cat(OrNone(change.now), " instead of ", OrNone(change.was));
  switch (change.difference) {
    case Difference::kLostUnderscore:
      return "has an underscore that the question may have lost";
    case Difference::kExtraUnderscore:
      return dropped ? "has no underscore in front" : "has one underscore less in front";
    case Difference::kTruncated:
      return "starts with the text of the question, which may be cut short";
    case Difference::kLetterCase:
      return "differs in upper and lower case";
    case Difference::kSymbolVersion:
      if (change.form == Form::kUnstated) return "has another symbol version, or none";
      return change.now.empty() ? "has no symbol version" : "has the symbol version " + change.now;
    case Difference::kVariant:
      return "is another entry point of the same declaration (a constructor's or destructor's "
             "variant, a thunk, a clone, or another build's anonymous namespace)";
    case Difference::kStringAbi:
      return added ? "uses the C++11 std::string ABI (_GLIBCXX_USE_CXX11_ABI=1)"
                   : "uses the old std::string ABI (_GLIBCXX_USE_CXX11_ABI=0)";
    case Difference::kStdlib:
      return added ? "is built with libc++, not libstdc++" : "is built with libstdc++, not libc++";
    case Difference::kInlineNamespace:
      return "has the inline namespace " + instead;
    case Difference::kAbiTag:
      return "has the ABI tag " + instead;
    case Difference::kNameVersion:
      return "has the numbered name " + instead;
    case Difference::kCLinkage:
      return added ? "has C++ linkage" : "has C linkage (extern \"C\")";
    case Difference::kMoved:
      if (change.form == Form::kUnstated) return "is in another scope";
      return Cat("is in ", OrNone(change.now, "the global namespace"), ", not ",
                 OrNone(change.was, "the global namespace"));
    case Difference::kTemplateArguments:
      if (dropped) return change.owner + " is no template";
      return Cat(change.owner, " has the template arguments ", change.now);
    case Difference::kParameters:
      return ParametersPhrase(change);
    case Difference::kQualifiers:
      return dropped ? "is not " + change.was : "is " + change.now;
    case Difference::kReturnType:
      return Cat(change.form == Form::kRenamed ? "is " : "returns ", change.now);
    case Difference::kOtherPlatform:
      return added ? "is mangled for Windows" : "is mangled for Linux and macOS";
  }
  return "";
}

}  // namespace

std::vector<std::string> DetailsOf(const Comparison& comparison) {
  std::vector<std::string> details;
  details.reserve(comparison.changes.size());
  for (const Change& change : comparison.changes) details.push_back(ChangePhrase(change));
  return details;
}

}  // namespace symdb
