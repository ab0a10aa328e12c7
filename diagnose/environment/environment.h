// A Python environment: its interpreter, its packages and their libraries.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/packaging/requirement.h"
#include "core/records/artifact.h"
#include "core/records/filter.h"
#include "core/results/diagnosis.h"
#include "diagnose/loader/host.h"

namespace symdb {

// A library as its package's record has it.
struct RecordedFile {
  std::string path;
  std::string sha256;  // Empty if the record has none that holds for the installed file.
  uint64_t size = 0;
};

struct InstalledPackage {
  ArtifactInfo info;  // Its `source` is a conda channel, without credentials.
  std::string installer;
  std::string site;  // The site-packages folder that it installs into.
  std::vector<std::string> dependencies;
  std::vector<std::string> constraints;
  std::vector<RecordedFile> libraries;
  std::set<std::string> folders;  // The top ones in `site`, as whole paths.

  PackageRef Ref() const { return PackageRef::Of(info); }
};

// What the Python code of one top folder seems to do. It is read as text, and never run.
struct SourceFacts {
  bool opens_libraries = false;
  bool opens_globally = false;
  bool checks_cuda = false;               // It refuses a torch for another CUDA.
  std::set<std::string> named_libraries;  // File names in quotes.
};

struct Environment {
  std::string prefix;
  EnvironmentKind kind = EnvironmentKind::kVenv;
  std::string python;
  PythonVersion version;
  bool free_threaded = false;
  Installation::Tool conda_tool = Installation::Tool::kConda;
  std::vector<std::string> sites;   // Folders on sys.path that can hold modules, in order.
  uint64_t python_path_sites = 0;   // So many of them come from PYTHONPATH.
  bool externally_managed = false;  // pip refuses to install unless it is told to (PEP 668).
  // The files that are named like a library, in `sites` and in the prefix's lib.
  std::vector<std::string> libraries;
  std::vector<InstalledPackage> packages;
  std::map<std::string, SourceFacts> sources;  // By top folder; those that were read so far.
  // Likewise by package: the modules that importing it always loads.
  std::map<std::string, std::vector<std::string>> eager_modules;
  Host host;
  std::string qt_platform = "xcb";
  Installer system_installer = Installer::kUnknown;

  std::string PythonName() const { return Cat("python", version.Text(), free_threaded ? "t" : ""); }
  std::string ModuleTagStart() const {
    return Cat("cpython-", version.major, version.minor, free_threaded ? "t" : "");
  }
  System Describe() const;
  // The site that holds `path`, and the folder or file directly in it. Empty if there is none.
  std::string_view SiteOf(std::string_view path) const;
  std::string_view TopOf(std::string_view path) const;

  // Those of its dependencies that hold here, without extras.
  std::vector<Requirement> RequirementsOf(const InstalledPackage& package) const;
  // One of the same ecosystem if there is one: pip is also content with what conda installed.
  const InstalledPackage* Find(Ecosystem ecosystem, std::string_view name) const;
  const InstalledPackage* Find(const PackageRef& package) const {
    return Find(package.ecosystem, package.name);
  }
  bool Requires(const InstalledPackage& package,
                const InstalledPackage& other) const;  // At any depth.

  const SourceFacts& SourceOf(Tree& tree, std::string_view path);
};

// conda itself for a name that is none of the others'.
Installation::Tool CondaToolNamed(std::string_view name);

// `name` is a prefix, an interpreter, a conda environment's name, or empty for the active one.
StatusOr<Environment> ReadEnvironment(Tree& tree, const std::string& name,
                                      const Variables& variables);

// The prefix that a file lies in, by the files around it. Empty if there is none.
std::string PrefixAround(Tree& tree, const std::string& path);

}  // namespace symdb
