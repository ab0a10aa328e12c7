// The work that only the program symdb-full and the library can do. api/full defines it.
//
// It needs shared libraries (libcurl, LLVM, TBB) that take longer to load than a lookup takes to
// run. So the program symdb is linked without them, and hands such a command over. These
// declarations are weak: in symdb each function's address is null, and the table of commands is the
// same in both programs. A release has one static program, with all of them.
#pragma once

#include "api/call.h"
#include "api/reply.h"
#include "core/base/file.h"
#include "core/records/artifact.h"

namespace symdb {

[[gnu::weak]] StatusOr<Reply> RunIndex(Call& call);
[[gnu::weak]] StatusOr<Reply> RunSync(Call& call);
[[gnu::weak]] StatusOr<Reply> RunDoctor(Call& call);
[[gnu::weak]] StatusOr<Reply> RunExplain(Call& call);
[[gnu::weak]] StatusOr<Reply> RunTraced(Call& call);
[[gnu::weak]] StatusOr<Reply> RunCheck(Call& call);
[[gnu::weak]] StatusOr<Reply> RunPublish(Call& call);

// For the commands that have a Command::needs_full_program.
[[gnu::weak]] StatusOr<Artifact> ReadOperandFile(const std::string& path);
[[gnu::weak]] Status FetchForCompat(Call& call, std::span<const PackageSpec> specs,
                                    const Artifact* file);
[[gnu::weak]] StatusOr<File> DownloadOperand(const Arguments& arguments, const std::string& url);

// For every command, if its index is a published one.
[[gnu::weak]] StatusOr<db::Generation> OpenPublishedIndex(const IndexChoice& choice,
                                                          Console& console);

inline bool IsFullProgram() { return &RunIndex != nullptr; }

}  // namespace symdb
