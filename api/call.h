// One run of a command: who asks, with which arguments, and of which index.
#pragma once

#include <memory>

#include "api/arguments.h"
#include "api/console.h"
#include "api/index_choice.h"
#include "query/catalog.h"

namespace symdb {

// Each is a bit of FrontEnds.
enum FrontEnd : uint8_t {
  kTerminal = 1,
  kLibrary = 2,    // A function of the C++ or Python library.
  kOpenIndex = 4,  // A method of their class Index.
  kHttp = 8,
};
using FrontEnds = unsigned;
inline constexpr FrontEnds kEveryFrontEnd = kTerminal | kLibrary | kOpenIndex | kHttp;

struct Call {
  FrontEnd front_end;
  Arguments arguments;
  Console& console;
  Catalog* catalog = nullptr;  // If the front end holds an index open.

  // A front end that can read published indexes sets this to OpenChosenIndex.
  OpenAnyIndex open_index = OpenLocalIndex;
  // Run reads these from the arguments.
  Filter filter;
  Page page;

  std::unique_ptr<Catalog> opened;
  // Opened once. Whoever sets it has them answer also beside an index that is named.
  std::optional<SharedIndexes> shared;
  // What takes long to free. The command line ends its process without doing so.
  std::shared_ptr<void> kept;

  // The front end's index, or the one that the arguments name, or else all of the user's as one.
  StatusOr<Catalog*> OpenIndex(db::Reading reading = db::Reading::kAnyAmount);
  // The same, but of several only the user's own, and without that the built-in one.
  StatusOr<db::Generation> OpenOneIndex();
  // So that the next OpenIndex sees what was written since.
  void CloseIndex() { opened.reset(); }
};

}  // namespace symdb
