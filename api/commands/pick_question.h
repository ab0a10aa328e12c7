// From the arguments of pick to its question: the requirements, their project and the target.
#pragma once

#include "api/call.h"
#include "diagnose/pick/question.h"
#include "installers/locks/package_list.h"
#include "judge/environment/environment_tree.h"

namespace symdb {

struct PickInput {
  PickQuestion question;              // Without a resolver or sources. It points to `local`.
  PackageList list;                   // For the sources that its files name.
  std::string file;                   // The list or the manifest that was named. May be empty.
  bool has_tool = false;              // Some tool keeps that manifest.
  std::vector<std::string> left_out;  // Requirements that cannot be picked.

  LockOptions options;
  std::optional<EnvironmentTree> installed;
  LocalSystem local;
};

StatusOr<std::unique_ptr<PickInput>> ReadPickInput(Call& call);

}  // namespace symdb
