#pragma once

#include "cli/command.h"
#include "core/artifact.h"
#include "core/file.h"

namespace symdb::cli {

StatusOr<Exit> RunWhoExports(const Invocation& invocation);
StatusOr<Exit> RunWhoImports(const Invocation& invocation);
StatusOr<Exit> RunWhoProvides(const Invocation& invocation);
StatusOr<Exit> RunWhoNeeds(const Invocation& invocation);
StatusOr<Exit> RunHistory(const Invocation& invocation);
StatusOr<Exit> RunSearch(const Invocation& invocation);
StatusOr<Exit> RunDiff(const Invocation& invocation);

StatusOr<Exit> RunCompat(const Invocation& invocation);
StatusOr<Exit> RunSymbols(const Invocation& invocation);
StatusOr<Exit> RunShow(const Invocation& invocation);
StatusOr<Exit> RunList(const Invocation& invocation);
StatusOr<Exit> RunStats(const Invocation& invocation);
StatusOr<Exit> RunRemove(const Invocation& invocation);
StatusOr<Exit> RunExport(const Invocation& invocation);
StatusOr<Exit> RunMerge(const Invocation& invocation);
StatusOr<Exit> RunVerify(const Invocation& invocation);

StatusOr<Exit> RunCompletion(const Invocation& invocation);
StatusOr<Exit> RunManPage(const Invocation& invocation);

// These need shared libraries that take longer to load than a lookup takes to run. So only the
// program symdb-full has them, and in symdb itself delegate.cc hands them over.
StatusOr<Exit> RunIndex(const Invocation& invocation);
StatusOr<Exit> RunSync(const Invocation& invocation);
StatusOr<File> DownloadOperand(const Invocation& invocation, const std::string& url);
StatusOr<Exit> RunDoctor(const Invocation& invocation);
StatusOr<Exit> RunExplain(const Invocation& invocation);
StatusOr<Exit> RunCheck(const Invocation& invocation);
StatusOr<Artifact> ReadOperandFile(const Invocation& invocation, const std::string& path);

}  // namespace symdb::cli
