#include "judge/environment/python_source.h"

#include <algorithm>
#include <span>

#include "core/base/text.h"

namespace symdb {
namespace {

// A statement on one line, without its comments and the contents of its strings.
struct Statement {
  size_t indent = 0;
  std::string text;
  std::vector<std::string> named_modules;  // As in import_module("a").

  std::string_view keyword() const {
    std::string_view rest = text;
    return ConsumeWhile(rest, IsWordChar);
  }
};

void SkipStringLiteral(std::string_view& source) {
  const bool triple = source.starts_with("\"\"\"") || source.starts_with("'''");
  const std::string_view quote = source.substr(0, triple ? 3 : 1);
  source.remove_prefix(quote.size());
  while (!source.empty() && !ConsumePrefix(source, quote) && (triple || source[0] != '\n'))
    source.remove_prefix(std::min<size_t>(source.size(), source[0] == '\\' ? 2 : 1));
}

std::vector<Statement> StatementsOf(std::string_view source) {
  std::vector<Statement> statements;
  while (!source.empty()) {
    Statement next{ConsumeWhile(source, [](char c) { return c == ' ' || c == '\t'; }).size()};
    for (int brackets = 0; !source.empty();) {
      const char c = source[0];
      if (c == '"' || c == '\'') {
        const std::string_view start = source;
        SkipStringLiteral(source);
        const std::string_view literal = start.substr(0, start.size() - source.size());
        const bool is_asked_for =
            next.text.ends_with("import_module ") || next.text.ends_with("__import__ ");
        if (is_asked_for && source.starts_with(')') && literal.size() > 2 && IsWordChar(literal[1]))
          next.named_modules.emplace_back(literal.substr(1, literal.size() - 2));
      } else if (c == '#') {
        ConsumeWhile(source, [](char inner) { return inner != '\n'; });
      } else if (!ConsumePrefix(source, "\\\n") && !ConsumePrefix(source, "\\\r\n")) {
        source.remove_prefix(1);
        if (c == '\n' && brackets <= 0) break;
        brackets += int{Contains("([{", {&c, 1})} - int{Contains(")]}", {&c, 1})};
        next.text += c == '(' || c == ')' || IsSpace(c) ? ' ' : c;
      }
    }
    if (!Trim(next.text).empty()) statements.push_back(std::move(next));
  }
  return statements;
}

void ReadImport(std::string_view text, bool conditional, std::vector<PythonImport>& imports) {
  if (!text.starts_with("import ") && !text.starts_with("from")) return;
  const size_t keyword = text.find("import ");
  if (keyword == std::string_view::npos) return;
  std::string package;
  if (text.starts_with("from") && keyword > 4) {
    package = Trim(text.substr(4, keyword - 4));
    imports.push_back({package, conditional});
    if (!package.ends_with('.')) package += '.';
  }
  for (const std::string_view item : Split(text.substr(keyword + 7), ',')) {
    if (!Words(item).empty()) imports.push_back({Cat(package, Words(item)[0]), conditional});
  }
}

// The statement at the start, with those that are indented below it.
std::span<const Statement> TakeClause(std::span<const Statement>& statements) {
  size_t end = 1;
  while (end < statements.size() && statements[end].indent > statements[0].indent) ++end;
  const std::span<const Statement> clause = statements.first(end);
  statements = statements.subspan(end);
  return clause;
}

// `rest` follows the body of a `try`.
bool SwallowsErrors(std::span<const Statement> rest) {
  bool catches = false;
  while (!rest.empty() && rest[0].keyword() == "except") {
    catches = true;
    if (std::ranges::count(TakeClause(rest), "raise", &Statement::keyword) > 0) return false;
  }
  return catches;
}

void ReadBlock(std::span<const Statement> block, bool conditional, int depth,
               std::vector<PythonImport>& imports) {
  constexpr int kDeepestBlock = 32;
  while (!block.empty() && depth < kDeepestBlock) {
    const std::span<const Statement> clause = TakeClause(block);
    const Statement& head = clause[0];
    const std::string_view keyword = head.keyword();
    // What follows a colon is the body of an `if`, a function or the like.
    if (!Contains(head.text, ":")) {
      for (const std::string_view part : Split(head.text, ';'))
        ReadImport(Trim(part), conditional, imports);
      for (const std::string& name : head.named_modules)
        imports.push_back({name, conditional || Contains(head.text, " if ")});
    }
    const bool never = keyword == "def" || keyword == "async" || keyword == "except" ||
                       (keyword == "try" && SwallowsErrors(block)) ||
                       (keyword == "if" &&
                        (Contains(head.text, "TYPE_CHECKING") || Contains(head.text, "__name__")));
    const bool always = keyword == "try" || keyword == "with" || keyword == "class";
    if (!never) ReadBlock(clause.subspan(1), conditional || !always, depth + 1, imports);
  }
}

}  // namespace

std::vector<PythonImport> ImportsOfSource(std::string_view source) {
  std::vector<PythonImport> imports;
  ReadBlock(StatementsOf(source), /*conditional=*/false, 0, imports);
  return imports;
}

}  // namespace symdb
