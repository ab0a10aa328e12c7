// The C++ library. Each call goes to the program bin/symdb in a child process, so the library
// brings no other library into its user's process.
#include <cstring>
#include <filesystem>
#include <mutex>

#include "api/session/wire.h"
#include "core/os/child.h"

namespace symdb::v1 {
namespace {

using Operands = std::vector<std::string>;

std::string ProgramPath() {
  std::error_code ignored;
  return std::filesystem::canonical(PathOfOwnLibrary(), ignored).parent_path() /
         SYMDB_PROGRAM_FROM_LIB;
}

// The loader may have found this library by a relative path, and the working folder may change.
const std::string kProgram = ProgramPath();

// One child process. Threads take turns.
class Session {
 public:
  Session() {
    std::optional<std::pair<Channel, Channel>> ends = Channel::MakePair();
    if (!ends) throw Error("io", std::string("cannot make a socket: ") + std::strerror(errno));
    const int theirs = ends->second.descriptor();
    child_ = StartChild({.program = kProgram,
                         .arguments = {kProgram, "--session", std::to_string(theirs)},
                         .kept_descriptor = theirs});
    if (child_.start_error != 0)
      throw Error("io", "cannot start " + kProgram + ": " + std::strerror(child_.start_error));
    channel_.emplace(std::move(ends->first));
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    if (!IsOwn()) return;
    channel_->HangUp();
    AwaitChild(child_);
  }

  // False in a copy that fork has made.
  bool IsOwn() const { return OwnProcessId() == owner_; }

  template <class Result = std::string>
  Result Call(const char* call, const Operands& operands, const Options& options) {
    wire::Message request = {call};
    for (const std::string& operand : operands) request.insert(request.end(), {"", operand});
    for (const auto& [name, value] : options) request.insert(request.end(), {name, value});
    const std::lock_guard lock(mutex_);
    std::optional<wire::Message> reply =
        wire::Send(*channel_, request) ? wire::Receive(*channel_) : std::nullopt;
    if (!reply) throw Error("io", kProgram + " ended without an answer");
    if (reply->at(0) != "ok") throw Error(reply->at(0), reply->at(1));
    return wire::Fields::Unpack<Result>(*std::move(reply));
  }

 private:
  const int owner_ = OwnProcessId();
  Child child_;
  std::optional<Channel> channel_;
  std::mutex mutex_;
};

}  // namespace

class Index::State {
 public:
  State(std::string db, Options options) : db_(std::move(db)), options_(std::move(options)) {
    Open();
  }

  Session& Open() {
    const std::lock_guard lock(mutex_);
    if (session_ == nullptr || !session_->IsOwn()) {
      auto session = std::make_unique<Session>();
      session->Call("open", {db_}, options_);
      session_ = std::move(session);
    }
    return *session_;
  }

 private:
  const std::string db_;
  const Options options_;
  std::mutex mutex_;
  std::unique_ptr<Session> session_;
};

Index::Index(const std::string& folder) : Index(folder, {}) {}
Index::Index(const std::string& db, const Options& options)
    : state_(std::make_unique<State>(db, options)) {}
Index::Index(Index&&) noexcept = default;
Index& Index::operator=(Index&&) noexcept = default;
Index::~Index() = default;

Lookup Index::WhoExports(const std::string& symbol, const Options& options) const {
  return state_->Open().Call<Lookup>("who-exports", {symbol}, options);
}
Lookup Index::WhoImports(const std::string& symbol, const Options& options) const {
  return state_->Open().Call<Lookup>("who-imports", {symbol}, options);
}
std::vector<Lookup> Index::WhoExportsEach(const std::vector<std::string>& symbols,
                                          const Options& options) const {
  return state_->Open().Call<std::vector<Lookup>>("who-exports-each", symbols, options);
}
std::vector<HistoryEntry> Index::History(const std::string& symbol, const Options& options) const {
  return state_->Open().Call<std::vector<HistoryEntry>>("history", {symbol}, options);
}
std::string Index::Ask(const std::string& command, const Options& options) const {
  return state_->Open().Call("ask", {command}, options);
}

std::string AddPackages(const std::vector<std::string>& paths, const Options& options) {
  return Session().Call("index", paths, options);
}
std::string Sync(const std::vector<std::string>& requirements, const Options& options) {
  return Session().Call("sync", requirements, options);
}
std::string Doctor(const Options& options) { return Session().Call("doctor", {}, options); }
std::string Explain(const std::string& text, const Options& options) {
  return Session().Call("explain", {text}, options);
}
std::string Check(const std::string& package_file, const Options& options) {
  return Session().Call("check", {package_file}, options);
}
std::string Pick(const std::vector<std::string>& requirements, const Options& options) {
  return Session().Call("pick", requirements, options);
}

}  // namespace symdb::v1
