#include "server/access_log.h"

#include <array>
#include <ctime>

#include "core/base/escape.h"

namespace symdb {

StatusOr<std::unique_ptr<AccessLog>> AccessLog::Open(const std::string& path) {
  auto log = std::make_unique<AccessLog>();
  ASSIGN_OR_RETURN(log->file_,
                   path == "-" ? File::StandardOutput() : File::Open(path, File::Mode::kAppend));
  return log;
}

void AccessLog::Add(std::string_view client, std::string_view request, int status, size_t bytes) {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> date{};
  std::strftime(date.data(), date.size(), "%d/%b/%Y:%H:%M:%S +0000", gmtime_r(&now, &parts));
  const std::string line =
      Cat(client, " - - [", std::string_view(date.data()), "] \"",
          ReplaceAll(Printable(request), "\"", "\\x22"), "\" ", status, ' ', bytes, '\n');
  const std::lock_guard lock(mutex_);
  file_.Write(line).IgnoreError();
}

}  // namespace symdb
