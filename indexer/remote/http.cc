#include "indexer/remote/http.h"

#include <curl/curl.h>

#include <absl/strings/cord.h>
#include <algorithm>
#include <chrono>
#include <thread>

#include "core/os/conventions.h"
#include "core/os/paths.h"
#include "core/packaging/url.h"

namespace symdb {
namespace {

using Kind = HttpReply::Kind;
using Url = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;

constexpr char kHttpStatusKey[] = "http-status";

Url Parse(const std::string& text) {
  Url url(curl_url(), curl_url_cleanup);
  if (!SplitUrl(text) || curl_url_set(url.get(), CURLUPART_URL, text.c_str(),
                                      CURLU_URLENCODE * int{Contains(text, " ")}) != CURLUE_OK)
    url.reset();
  return url;
}

std::string Part(const Url& url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  if (!url || curl_url_get(url.get(), part, &text, flags) != CURLUE_OK) return "";
  std::string out = text;
  curl_free(text);
  return out;
}

std::string Origin(const Url& url) {
  return Lower(Cat(Part(url, CURLUPART_SCHEME), ' ', Part(url, CURLUPART_HOST), ' ',
                   Part(url, CURLUPART_PORT, CURLU_DEFAULT_PORT)));
}

const Route& RouteTo(const Url& url, const HttpOptions& options) {
  const std::string host = Lower(Part(url, CURLUPART_HOST));
  const std::string with_port = Cat(host, ':', Part(url, CURLUPART_PORT, CURLU_DEFAULT_PORT));
  for (const auto& [server, route] : options.routes) {
    if (Contains(server, "://") ? Origin(Parse(server)) == Origin(url)
                                : Lower(server) == host || Lower(server) == with_port)
      return route;
  }
  return options.route;
}

int64_t NowMs() {
  return std::chrono::duration_cast<std::chrono::milliseconds>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

// A file or a folder. Empty if libcurl knows where they are; that of a release is built for no one
// distribution.
std::string HostsCertificates() {
  for (const char* name : {"SSL_CERT_FILE", "SSL_CERT_DIR"}) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  }
  const curl_version_info_data& built = *curl_version_info(CURLVERSION_NOW);
  if (kIsWindows || built.cainfo != nullptr || built.capath != nullptr) return "";
  // Debian and Alpine; Red Hat, old and new; SUSE; others.
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem", "/etc/ssl/certs"}) {
    if (Exists(path)) return path;
  }
  return "";
}

}  // namespace

// One request and its reply. Redirects are followed by the caller, so that each hop gets only the
// credentials of its own origin.
class HttpClient::Transfer {
 public:
  Transfer(HttpClient& client, const HttpRequest& request, File& file)
      : client_(client), options_(client.options_), request_(request), file_(file) {}

  HttpReply reply;
  std::string redirect;
  bool transient = false;
  int64_t retry_after = 0;
  uint64_t position = 0;  // Up to which the file was written.

  // `from` is where to go on after a connection was cut.
  Status Run(CURL* handle, const std::string& address, uint64_t from) {
    const Url url = Parse(address);
    if (!url)
      return absl::UnknownError(
          "it is no valid address (in a password, write @ as %40, / as %2F, ? as %3F and # as "
          "%23)");
    curl_ = handle;
    curl_easy_reset(curl_);
    position = from;
    ranged_ = request_.size || from > 0;
    std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(nullptr,
                                                                        curl_slist_free_all);
    if (!request_.accept.empty())
      headers.reset(curl_slist_append(headers.release(), Cat("Accept: ", request_.accept).c_str()));
    if (!request_.etag.empty())
      headers.reset(
          curl_slist_append(headers.release(), Cat("If-None-Match: ", request_.etag).c_str()));
    Set(CURLOPT_HTTPHEADER, headers.get());
    Configure(url);
    ++client_.requests_;
    std::array<char, CURL_ERROR_SIZE> details{};
    Set(CURLOPT_ERRORBUFFER, details.data());
    const CURLcode code = curl_easy_perform(curl_);
    Set(CURLOPT_ERRORBUFFER, static_cast<char*>(nullptr));
    RETURN_IF_ERROR(status_);
    if (code == CURLE_ABORTED_BY_CALLBACK) return absl::CancelledError("interrupted");
    if (code == CURLE_FILE_COULDNT_READ_FILE) {
      reply.kind = Kind::kAbsent;
      return OkStatus();
    }
    if (code == CURLE_PEER_FAILED_VERIFICATION)
      return absl::UnknownError(
          Cat(details.data(), " (SSL_CERT_FILE names the certificates to trust)"));
    if (code != CURLE_OK) {
      transient = code != CURLE_UNSUPPORTED_PROTOCOL && code != CURLE_SSL_CERTPROBLEM &&
                  code != CURLE_SSL_CACERT_BADFILE && code != CURLE_URL_MALFORMAT &&
                  code != CURLE_COULDNT_RESOLVE_HOST &&
                  (code != CURLE_OPERATION_TIMEDOUT || options_.retry_timeouts);
      return absl::UnknownError(curl_easy_strerror(code));
    }
    return Conclude(address);
  }

 private:
  template <class T>
  void Set(CURLoption option, T value) {
    curl_easy_setopt(curl_, option, value);
  }
  template <class T>
  T Info(CURLINFO what) const {
    T value{};
    curl_easy_getinfo(curl_, what, &value);
    return value;
  }
  std::string Header(const char* name) const {
    curl_header* header = nullptr;
    return curl_easy_header(curl_, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK ? header->value
                                                                                    : "";
  }

  void ConfigureRoute(const Url& url) {
    const Route& route = RouteTo(url, options_);
    // libcurl reads only the lower-case name, and the installers read both.
    const char* capital_proxy = std::getenv("HTTP_PROXY");
    if (!route.proxy.empty()) {
      Set(CURLOPT_PROXY, route.proxy.c_str());
    } else if (capital_proxy != nullptr && std::getenv("http_proxy") == nullptr &&
               Part(url, CURLUPART_SCHEME) == "http") {
      Set(CURLOPT_PROXY, capital_proxy);
    }
    const std::string trusted =
        route.certificates.empty() ? HostsCertificates() : route.certificates;
    if (!trusted.empty()) Set(IsFolder(trusted) ? CURLOPT_CAPATH : CURLOPT_CAINFO, trusted.c_str());
    // Windows has a store of its own. Elsewhere this does nothing.
    if (trusted.empty()) Set(CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_NATIVE_CA});
    if (!route.client_certificate.empty()) Set(CURLOPT_SSLCERT, route.client_certificate.c_str());
    if (!route.client_key.empty()) Set(CURLOPT_SSLKEY, route.client_key.c_str());
    Set(CURLOPT_SSL_VERIFYPEER, long{route.verify});
    Set(CURLOPT_SSL_VERIFYHOST, route.verify ? 2L : 0L);
  }

  void Configure(const Url& url) {
    bool local = false;
    // Of several sources on one host, the one that shares the most of its path speaks.
    const std::string path = Part(url, CURLUPART_PATH);
    ptrdiff_t longest = -1;
    for (const std::string& source : options_.sources) {
      const Url given = Parse(source);
      local = local || source.starts_with("file:");
      const std::string folder = Part(given, CURLUPART_PATH) + '/';
      const ptrdiff_t shared = std::ranges::mismatch(path, folder).in1 - path.begin();
      if (Part(given, CURLUPART_USER).empty() || Origin(given) != Origin(url) || shared <= longest)
        continue;
      longest = shared;
      for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD})
        curl_url_set(url.get(), part, Part(given, part).c_str(), 0);
    }
    Set(CURLOPT_URL, Part(url, CURLUPART_URL).c_str());
    Set(CURLOPT_PROTOCOLS_STR, local ? "http,https,file" : "http,https");
    Set(CURLOPT_USERAGENT, "symdb/" SYMDB_VERSION);
    Set(CURLOPT_NOSIGNAL, 1L);
    Set(CURLOPT_NETRC, long{CURL_NETRC_OPTIONAL});
    if (const char* netrc = std::getenv("NETRC")) Set(CURLOPT_NETRC_FILE, netrc);
    ConfigureRoute(url);
    Set(CURLOPT_NOBODY, long{request_.only_size});
    Set(CURLOPT_CONNECTTIMEOUT, long{options_.timeout_seconds});
    Set(CURLOPT_LOW_SPEED_LIMIT, long{options_.least_bytes_a_second});
    Set(CURLOPT_LOW_SPEED_TIME, long{options_.timeout_seconds});
    Set(CURLOPT_BUFFERSIZE, 256L << 10);
    if (request_.compressed) Set(CURLOPT_ACCEPT_ENCODING, "");
    // Some hosts refuse a range that counts from the end.
    if (ranged_)
      Set(CURLOPT_RANGE,
          Cat(position, '-', request_.size ? Cat(request_.offset + *request_.size - 1) : "")
              .c_str());
    Set(CURLOPT_WRITEDATA, this);
    Set(
        CURLOPT_WRITEFUNCTION, +[](char* bytes, size_t, size_t size, void* self) {
          auto& transfer = *static_cast<Transfer*>(self);
          transfer.status_ = transfer.Take({bytes, size});
          return transfer.status_.ok() ? size : 0;
        });
    Set(CURLOPT_NOPROGRESS, 0L);
    Set(CURLOPT_XFERINFODATA, options_.interrupt);
    Set(
        CURLOPT_XFERINFOFUNCTION, +[](void* stop, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
          return int{stop != nullptr && *static_cast<const std::atomic<bool>*>(stop)};
        });
  }

  Status Begin(long code) {
    began_ = true;
    if (code != 206) {
      position = 0;
      return OkStatus();
    }
    const std::string range = Header("Content-Range");
    std::string_view rest = range;
    const std::optional<uint64_t> total = ParseUnsigned(range.substr(range.rfind('/') + 1));
    if (!ranged_ || !ConsumePrefix(rest, "bytes ") ||
        ParseUnsigned(ConsumeWhile(rest, IsDigit)) != position || !total)
      return Damaged("the server sent another range than was asked for");
    reply.total = *total;
    reply.kind = request_.size ? Kind::kRange : Kind::kWhole;
    return OkStatus();
  }

  Status Take(std::string_view bytes) {
    constexpr uint64_t kLongestErrorPage = 1 << 20;
    const long code = Info<long>(CURLINFO_RESPONSE_CODE);
    if (code >= 300)
      return (discarded_ += bytes.size()) > kLongestErrorPage ? Damaged("HTTP ", code) : OkStatus();
    if (!began_) RETURN_IF_ERROR(Begin(code));
    if (position + bytes.size() > request_.limit)
      return OverLimit("it is longer than ", Grouped(request_.limit), " bytes");
    RETURN_IF_ERROR(file_.WriteAt(position, bytes));
    position += bytes.size();
    client_.bytes_ += bytes.size();
    if (request_.progress != nullptr) *request_.progress += bytes.size();
    return OkStatus();
  }

  Status Conclude(const std::string& address) {
    const long code = Info<long>(CURLINFO_RESPONSE_CODE);
    if (code == 304 || code == 404 || code == 410) {
      reply.kind = code == 304 ? Kind::kUnchanged : Kind::kAbsent;
    } else if (code >= 300 && code < 400 && !Header("Location").empty()) {
      redirect = ResolveUrl(address, Header("Location"));
      if (!redirect.starts_with("http"))
        return absl::UnknownError("it redirects to no web address");
    } else if (code >= 300) {
      transient = code == 408 || code == 429 || (code >= 500 && code != 501);
      retry_after = Info<curl_off_t>(CURLINFO_RETRY_AFTER);
      const std::string cause =
          Cat("HTTP ", code, code == 401 || code == 403 ? " (are credentials needed?)" : "");
      Status failure = absl::UnknownError(cause);
      failure.SetPayload(kHttpStatusKey, absl::Cord(absl::string_view(Cat(code))));
      return failure;
    } else if (request_.only_size) {
      reply.total = std::max<curl_off_t>(0, Info<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T));
    } else {
      if (!began_) RETURN_IF_ERROR(Begin(code));
      if (code != 206) reply.total = position;
      transient = position < (reply.kind == Kind::kRange
                                  ? std::min(reply.total, request_.offset + *request_.size)
                                  : reply.total);
      if (transient) return Damaged("the reply is cut short");
      if (reply.kind == Kind::kWhole) RETURN_IF_ERROR(file_.Resize(reply.total));
    }
    reply.url = address;
    reply.content_type = Header("Content-Type");
    reply.etag = Header("ETag");
    return OkStatus();
  }

  HttpClient& client_;
  const HttpOptions& options_;
  const HttpRequest& request_;
  File& file_;
  CURL* curl_ = nullptr;
  Status status_;
  bool ranged_ = false;
  bool began_ = false;
  uint64_t discarded_ = 0;
};

HttpClient::HttpClient(HttpOptions options)
    : options_(std::move(options)), connections_(options_.connections) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
}

HttpClient::Handle HttpClient::TakeHandle() {
  connections_.acquire();
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return {curl_easy_init(), curl_easy_cleanup};
  Handle handle = std::move(idle_.back());
  idle_.pop_back();
  return handle;
}

void HttpClient::ReturnHandle(Handle handle) {
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(handle));
  connections_.release();
}

Status HttpClient::AwaitTurn(int64_t not_before_ms) const {
  while (true) {
    if (interrupted()) return absl::CancelledError("interrupted");
    if (const std::lock_guard lock(mutex_); !given_up_.ok()) return given_up_;
    if (NowMs() >= std::max(not_before_ms, quiet_until_ms_.load())) return OkStatus();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

void HttpClient::NoteSuccess() {
  const std::lock_guard lock(mutex_);
  failures_in_a_row_ = 0;
  seconds_paused_ = 0;
}

Status HttpClient::NoteFailure(const Status& failure, int64_t pause_seconds) {
  const int most_failures = std::max(32, 2 * (options_.retries + 1));
  const std::lock_guard lock(mutex_);
  // Requests that were under way together are all told to wait, and share one pause.
  const bool new_pause = pause_seconds > 0 && NowMs() >= quiet_until_ms_;
  if (new_pause) seconds_paused_ += pause_seconds;
  const bool too_long = seconds_paused_ > options_.longest_wait_seconds;
  if (++failures_in_a_row_ >= most_failures || too_long) {
    const Status end =
        absl::AbortedError(Cat(Message(failure),
                               too_long ? ", and the server asks for too long a wait"
                                        : Cat(", after ", failures_in_a_row_, " failures in a row"),
                               ". It gives up, and leaves the rest for the next run"));
    if (options_.gives_up) given_up_.Update(end);
    if (options_.gives_up) return end;
  }
  if (pause_seconds > options_.longest_wait_seconds) return failure;
  if (!new_pause) return OkStatus();
  quiet_until_ms_ = NowMs() + 1000 * pause_seconds;
  if (options_.on_pause) options_.on_pause(Message(failure), pause_seconds);
  return OkStatus();
}

void HttpClient::InParallel(size_t count, const std::function<void(size_t)>& work) const {
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads;
  while (threads.size() < std::min<size_t>(options_.connections, count)) {
    threads.emplace_back([&] {
      for (size_t i = 0; (i = next++) < count && !interrupted();) work(i);
    });
  }
}

StatusOr<HttpReply> HttpClient::Get(const HttpRequest& request, File& file) {
  constexpr int kMostRedirects = 10;
  std::string url = request.url;
  uint64_t from = request.offset;
  int64_t not_before = 0;
  for (int failures = 0, redirects = 0;;) {
    RETURN_IF_ERROR(AwaitTurn(not_before));
    Transfer transfer(*this, request, file);
    Handle handle = TakeHandle();
    const Status status = transfer.Run(handle.get(), url, from);
    ReturnHandle(std::move(handle));
    if (status.ok() && transfer.redirect.empty()) {
      NoteSuccess();
      return transfer.reply;
    }
    if (status.ok()) {
      if (++redirects > kMostRedirects) return absl::UnknownError("it redirects in a circle");
      url = transfer.redirect;
      continue;
    }
    if (!transfer.transient) return status;
    RETURN_IF_ERROR(NoteFailure(status, transfer.retry_after));
    if (++failures > options_.retries) return status;
    // A listing may change between two requests, so only a package is resumed.
    if (request.accept.empty() && !request.compressed && transfer.position >= request.offset &&
        (!request.size || transfer.position < request.offset + *request.size))
      from = transfer.position;
    not_before = NowMs() + (int64_t{125} << std::min(failures, 8));
  }
}

uint64_t HttpStatusOf(const Status& failure) {
  const auto payload = failure.GetPayload(kHttpStatusKey);
  return payload ? ParseUnsigned(std::string(*payload)).value_or(0) : 0;
}

std::string ResolveUrl(const std::string& base, const std::string& link) {
  const Url url = Parse(base);
  if (!url || curl_url_set(url.get(), CURLUPART_URL, ReplaceAll(Trim(link), " ", "%20").c_str(),
                           0) != CURLUE_OK)
    return "";
  for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD})
    curl_url_set(url.get(), part, nullptr, 0);
  std::string resolved = Part(url, CURLUPART_URL);
  return resolved.starts_with("file:") && !base.starts_with("file:") ? "" : resolved;
}

std::string AsUrl(const std::string& address) {
  if (Contains(address, "://")) return address;
  return FileUrlOf(AbsolutePath(address));
}

}  // namespace symdb
