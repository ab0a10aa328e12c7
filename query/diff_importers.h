#pragma once

#include <set>

#include "query/catalog.h"

namespace symdb {

// Sets `result.importers`: the builds that link the old artifact, take one of `result.removed` from
// it, and allow the new one. Gives the names that are taken, also by builds that do not allow it.
StatusOr<std::set<std::string>> FindImporters(Catalog& catalog,
                                              const ArtifactContents& old_contents,
                                              DiffResult& result);

}  // namespace symdb
