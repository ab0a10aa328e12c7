// A Python environment: its interpreter, its packages and their libraries.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/packaging/install_target.h"
#include "core/packaging/requirement.h"
#include "core/records/artifact.h"
#include "core/records/filter.h"
#include "core/results/diagnosis.h"
#include "judge/loader/graph.h"
#include "judge/loader/host.h"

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
  std::string address;     // Of that channel. Only an environment on this machine is believed.
  bool published = false;  // It is a build from an index or a channel, and not the user's own.
  bool is_direct = false;  // It is from a repository, an address or a folder, and from no index.
  std::string site;        // The site-packages folder that it installs into.
  bool has_broken_links = false;
  std::string record;    // The path of a wheel's RECORD.
  std::string metadata;  // Likewise of its METADATA, or of an egg's PKG-INFO.
  std::vector<std::string> dependencies;
  std::vector<std::string> constraints;
  std::vector<std::string> extras;  // That other packages ask for; see Environment::FollowExtras.
  std::vector<RecordedFile> libraries;
  std::set<std::string> folders;  // The top ones in `site`, as whole paths.

  // What it gives Python to import, as paths in `site` without a suffix: "numpy",
  // "google/protobuf", "six". A saved report has none.
  std::set<std::string> modules;

  PackageRef Ref() const { return PackageRef::Of(info); }
};

// What the Python code of one top folder seems to do. It is read as text, and never run.
struct SourceFacts {
  LoadingCalls calls;
  bool reads_cuda_path = false;           // The variable, by which it finds the toolkit on Windows.
  bool checks_cuda = false;               // It refuses a torch for another CUDA.
  std::set<std::string> named_libraries;  // File names in quotes.
  std::set<std::string> imported_packages;  // At the start of a line.
  bool is_unread = false;  // Its source is not there, and the other fields are assumptions.
};

// What has to be granted to the code of a top folder that cannot be read.
inline SourceFacts UnreadSource(std::string_view folder) {
  const bool has_code = !folder.ends_with(".libs");
  return {.calls = {.opens_libraries = has_code, .opens_globally = has_code},
          .reads_cuda_path = has_code,
          .is_unread = true};
}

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
  std::vector<std::string> unreadable;  // Folders in `sites`, which this user cannot list.
  std::string python_home;              // The variable.
  std::vector<InstalledPackage> packages;
  std::map<std::string, SourceFacts> sources;  // By top folder; those that were read so far.
  // Likewise by package: the modules that importing it always loads.
  std::map<std::string, std::vector<std::string>> eager_modules;
  Host host;
  std::string qt_platform = "xcb";
  Installer system_installer = Installer::kUnknown;
  bool has_pip = true;
  bool made_by_uv = false;
  std::optional<Project> project;
  std::vector<Declaration> declarations;  // The project's own requirements.
  LockState lock_state;                   // Once a fix is looked for.
  std::string compiled_list;              // See EnvironmentSummary.
  bool is_elsewhere = false;              // Likewise.
  bool is_in_image = false;
  // It is imagined, and so are the system's libraries.
  bool has_imagined_system = false;
  // Set if it is only imagined, so that some libraries are not there to read: whether a reference
  // of this binary counts as bound all the same.
  AssumedReferences assumed;

  std::string PythonName() const { return Cat("python", version.Text(), free_threaded ? "t" : ""); }
  std::string PythonDllName() const {
    return Cat("python3", version.minor, free_threaded ? "t" : "", ".dll");
  }
  std::string ModuleTagStart() const {
    return Cat("cpython-", version.major, version.minor, free_threaded ? "t" : "");
  }
  // Whether `pip install --user` puts packages there.
  bool IsUserSite(std::string_view site) const;
  const SystemModel& model() const { return ModelOf(host.platform.os); }
  // The name of the file that a need such as "@rpath/libz.dylib" is searched by. A whole path stays
  // as it is.
  std::string SearchedName(const std::string& need) const {
    return need.starts_with('@') || !Contains(need, "/") ? LoadName(need) : need;
  }
  std::string LoadName(std::string_view path) const {
    return RulesOf(host.platform.os).LoadName(path);
  }
  System Describe() const;
  InstallTarget Target() const;
  bool IsUvs() const;  // uv made it, or installed some of its packages.
  bool IsImagined() const { return assumed != nullptr; }
  // The site that holds `path`, and the folder or file directly in it. Empty if there is none.
  std::string_view SiteOf(std::string_view path) const;
  std::string_view TopOf(std::string_view path) const;

  MarkerTarget ForMarkers() const;            // It refers to this environment.
  bool Holds(std::string_view marker) const;  // Also if that cannot be told.
  // Notes in each package the extras that others ask for, as torch does of `cuda-toolkit[cudart]`.
  void FollowExtras();
  // Those of its dependencies that hold here, with those extras.
  std::vector<Requirement> RequirementsOf(const InstalledPackage& package) const;
  // One of the same ecosystem if there is one: pip is also content with what conda installed.
  const InstalledPackage* Find(Ecosystem ecosystem, std::string_view name) const;
  const InstalledPackage* Find(const PackageRef& package) const {
    return Find(package.ecosystem, package.name);
  }
  // The project's own requirements of a package that count here. That leaves out those for another
  // platform, and those of an extra or a group that cannot be installed with what is here.
  std::vector<const Declaration*> DeclarationsOf(Ecosystem ecosystem, std::string_view name) const;
  // The project's own requirement that rules this build out. Null if there is none.
  const Requirement* ProjectRequirementAgainst(const ArtifactInfo& build) const;
  bool Requires(const InstalledPackage& package,
                const InstalledPackage& other) const;  // At any depth.

  const SourceFacts& SourceOf(Tree& tree, std::string_view path);
};

EnvironmentSummary SummaryOfEnvironment(const Environment& environment);

// conda itself for a name that is none of the others'.
Installation::Tool CondaToolNamed(std::string_view name);

// `name` is a prefix, an interpreter, a conda environment's name, or empty for the active one.
StatusOr<Environment> ReadEnvironment(Tree& tree, const std::string& name,
                                      const Variables& variables);

// Only the version of that environment's Python, if it can be told.
std::optional<PythonVersion> PythonOfEnvironment(Tree& tree, const std::string& name,
                                                 const Variables& variables);

// Whether it is the folder of a venv or of a conda environment.
bool IsPrefix(Tree& tree, const std::string& folder);

// The prefix that a file lies in, by the files around it. Empty if there is none.
std::string PrefixAround(Tree& tree, const std::string& path);

}  // namespace symdb
