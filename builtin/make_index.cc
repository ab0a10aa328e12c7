// symdb-make-builtin FOLDER YYYY-MM-DD SNAPSHOT...

#include <cstdio>
#include <ctime>
#include <filesystem>

#include "db/writer.h"
#include "transfer/snapshot.h"

namespace symdb {
namespace {

// A commit numbers its names in sorted order. With only one, similar names have neighbouring ids,
// which makes the names and every list of ids smaller.
Status WriteInOneCommit(const std::string& folder, std::span<const std::string> snapshots) {
  ASSIGN_OR_RETURN(const std::unique_ptr<db::Writer> writer,
                   db::Writer::Open(folder, /*create=*/true));
  const auto add = [&writer](const Artifact& artifact) { return writer->Add(artifact); };
  for (const std::string& path : snapshots) {
    ASSIGN_OR_RETURN(File file, File::Open(path));
    RETURN_IF_ERROR(InContext(path, ReadSnapshot(file, add)));
  }
  return writer->Commit(db::Packing::kFinal);
}

Status MakeBuiltinIndex(const std::string& folder, const char* date,
                        std::span<const std::string> snapshots) {
  std::tm day{};
  if (strptime(date, "%Y-%m-%d", &day) == nullptr) return Invalid("'", date, "' is no date");
  RETURN_IF_ERROR(WriteInOneCommit(folder, snapshots));
  std::filesystem::remove(folder + "/symdb.lock");
  // The build takes this file for the sign that all is done.
  return ReplaceContent(folder + "/date", Cat(timegm(&day), '\n'));
}

}  // namespace
}  // namespace symdb

int main(int argc, char** argv) {
  symdb::Status status = symdb::Invalid("give a folder, a date and some snapshots");
  if (argc > 3)
    status =
        symdb::MakeBuiltinIndex(argv[1], argv[2], std::vector<std::string>(argv + 3, argv + argc));
  if (!status.ok()) std::fprintf(stderr, "error: %s\n", symdb::Message(status).c_str());
  return status.ok() ? 0 : 1;
}
