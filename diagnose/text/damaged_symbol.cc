#include "diagnose/text/damaged_symbol.h"

#include <algorithm>

#include "core/abi/demangle.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace symdb {

bool Demangles(std::string_view name) { return Demangle(name) != name; }

void RejoinSymbol(std::string_view& rest, const NameOracle& known, ReportedError& error) {
  std::string longer = error.symbol;
  std::string_view ahead = rest;
  for (int lines = 0; lines < 64 && !known(error.symbol); ++lines) {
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
        known(longer) || (Demangles(longer) && (!Demangles(error.symbol) || (alone && !prose)));
    if (!fits) continue;
    error.symbol = longer;
    rest = ahead;
    if (error.repairs.empty()) error.repairs.push_back({TextRepair::Kind::kJoinedSymbol});
  }
}

void MendSymbol(const NameOracle& known, ReportedError& error) {
  std::string& name = error.symbol;
  if (known(name)) return;
  const bool dotted = name.ends_with("...");
  if (name.ends_with('.'))
    error.repairs.push_back({dotted ? TextRepair::Kind::kCutShort : TextRepair::Kind::kFullStop});
  while (name.ends_with('.')) name.pop_back();
  if (known(name) || Demangles(name) || name.empty()) return;
  for (const bool surely : {true, false}) {
    for (const std::string& form :
         {Cat('_', name), Cat('_', name, '_'), Cat(name, '_'), Cat("__", name)}) {
      if (surely ? !known(form) : !Demangles(form)) continue;
      name = form;
      return error.repairs.push_back({TextRepair::Kind::kUnderscore});
    }
    // What is glued on is a word, or follows a full stop.
    for (size_t size = name.size() - 1; size > 3 && size + 40 > name.size() && !dotted; --size) {
      const std::string_view tail = std::string_view(name).substr(size);
      const bool word = tail.size() > 2 && Lower(tail[0]) != tail[0] && Lower(tail[1]) == tail[1] &&
                        std::ranges::all_of(tail, IsLetter);
      const std::string head = name.substr(0, size);
      const bool fits = surely ? known(head) && (tail[0] == '.' || name.starts_with("_Z") ||
                                                 (word && tail.starts_with("Traceback")))
                               : (word || tail[0] == '.') && Demangles(head);
      if (!fits) continue;
      error.repairs.push_back({TextRepair::Kind::kGluedText, std::string(tail)});
      name = head;
      return;
    }
  }
}

}  // namespace symdb
