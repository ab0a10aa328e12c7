// The work of the longer commands. Their definitions lie in other files of this folder.
#pragma once

#include <string>
#include "api/call.h"
#include "api/reply.h"

namespace symdb {

StatusOr<Reply> RunIndex(Call& call);
StatusOr<Reply> RunSync(Call& call);
StatusOr<Reply> RunDoctor(Call& call);
StatusOr<Reply> RunExplain(Call& call);
StatusOr<Reply> RunTraced(Call& call);
StatusOr<Reply> RunFix(Call& call);
StatusOr<Reply> RunCheck(Call& call);
StatusOr<Reply> RunPick(Call& call);
StatusOr<Reply> RunPublish(Call& call);

// A package or a library that an operand names, with its tables.
StatusOr<Artifact> ReadOperandFile(const std::string& path);

}  // namespace symdb
