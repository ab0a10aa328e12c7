#pragma once

#include "cli/command.h"
#include "core/artifact.h"
#include "core/file.h"

namespace symdb::cli {

StatusOr<Exit> RunQuestion(const Invocation& invocation);
StatusOr<Exit> RunLookup(const Invocation& invocation);
StatusOr<Exit> RunCompat(const Invocation& given);
StatusOr<Exit> RunExport(const Invocation& invocation);
StatusOr<Exit> RunDump(const Invocation& invocation);
StatusOr<Exit> RunMerge(const Invocation& invocation);
StatusOr<Exit> RunRemove(const Invocation& invocation);
StatusOr<Exit> RunVerify(const Invocation& invocation);
StatusOr<Exit> RunCompletion(const Invocation& invocation);
StatusOr<Exit> RunManPage(const Invocation& invocation);

// These need shared libraries that take longer to load than a lookup takes to run. So only the
// program symdb-full has them, and in symdb itself delegate.cc hands the whole command over.
StatusOr<Exit> RunIndex(const Invocation& invocation);
StatusOr<Exit> RunSync(const Invocation& invocation);
StatusOr<Exit> RunDoctor(const Invocation& invocation);
StatusOr<Exit> RunExplain(const Invocation& invocation);
StatusOr<Exit> RunCheck(const Invocation& invocation);
StatusOr<Exit> RunServe(const Invocation& invocation);
StatusOr<Artifact> ReadOperandFile(const Invocation& invocation, const std::string& path);
StatusOr<File> DownloadOperand(const Invocation& invocation, const std::string& url);

}  // namespace symdb::cli
