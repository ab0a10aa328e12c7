// Compares files with their packages' records.
#pragma once

#include "diagnose/facts/facts.h"
#include "diagnose/facts/inspection.h"

namespace symdb {

// Each is unknown if the file is as it should be.
Fact<AlteredFile> FindChangedFile(const Inspection& inspection, const std::string& path);
// A file in a package's folder, or in a conda prefix's lib, that no record lists.
Fact<AlteredFile> FindUnownedFile(const Inspection& inspection, const std::string& path);
// A recorded library of this name that is not there.
Fact<AlteredFile> FindDeletedLibrary(const Inspection& inspection, const std::string& name);

// Two packages installed a link at `path`, each to a library of its own, and one has won.
Fact<AlteredFile> FindOverwrittenLink(const Inspection& inspection, const std::string& path,
                                      const std::function<bool(const ObjectFile*)>& supplies);

}  // namespace symdb
