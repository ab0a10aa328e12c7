// How Python lays out an environment on Linux and macOS.
#pragma once

#include "judge/environment/environment.h"

namespace symdb {

class UnixModel : public SystemModel {
 public:
  std::vector<std::string> PythonsOnPath(const Variables& variables) const override;
  Status FindInterpreter(Tree& tree, const std::string& place,
                         Environment& environment) const override;
  std::vector<std::string> FindSites(Tree& tree, const Variables& variables,
                                     Environment& environment) const override;
  std::string SiteOfPrefix(const Environment& environment) const override;
  std::vector<std::string> LibraryFolders(const Environment& environment) const override;
  void ImagineLayout(Environment& environment) const override;

 protected:
  // For Recognise. `usual` is that system's, with the architecture that a Python for several has if
  // its wheels do not say.
  static std::optional<Arch> ArchOfEnvironment(Tree& tree, const std::string& place,
                                               Platform usual);
  // For ModuleSuffixes. `platforms` are such as "-x86_64-linux-gnu".
  static std::vector<std::string> SuffixesFor(const Environment& environment,
                                              std::span<const std::string> platforms);
};

}  // namespace symdb
