#include "server/service.h"

#include <xxhash.h>

#include <algorithm>

#include "api/questions.h"
#include "diagnose/explain.h"
#include "report/report.h"

namespace symdb {
namespace {

constexpr uint64_t kMostRows = 1000;
constexpr size_t kLongestReply = size_t{16} << 20;
constexpr size_t kCacheBytes = size_t{16} << 20;

std::shared_ptr<const WebReply> Finish(WebReply reply) {
  if (reply.status == 200)
    reply.etag = Cat('"', XXH3_64bits(reply.body.data(), reply.body.size()), '"');
  return std::make_shared<const WebReply>(std::move(reply));
}

std::shared_ptr<const WebReply> Refuse(int status, const Status& error) {
  WebReply reply = Refusal(error);
  reply.status = status;
  return Finish(std::move(reply));
}

std::shared_ptr<const WebReply> Static(std::string_view path) {
  const std::string_view name = path == "/" ? "index.html"
                                : path == "/api/v1/schema.json"
                                    ? "schema.json"
                                    : path.substr(std::min<size_t>(1, path.size()));
  if (name == "api/v1/openapi.json") return Finish({.body = OpenApiDocument()});
  if (EmbeddedFile(name).empty())
    return Refuse(404, Invalid("there is no such route: /api/v1/openapi.json lists them"));
  const std::string_view type = name.ends_with(".html")  ? "text/html; charset=utf-8"
                                : name.ends_with(".js")  ? "text/javascript"
                                : name.ends_with(".css") ? "text/css"
                                                         : "application/json";
  return Finish({.type = type, .body = std::string(EmbeddedFile(name))});
}

std::string CacheKey(const WebRequest& request) {
  std::string key(request.path);
  for (const auto& [name, values] : request.arguments.values) {
    for (const std::string& value : values)
      Append(key, ' ', name.size(), ':', name, value.size(), ':', value);
  }
  return key;
}

}  // namespace

WebReply Refusal(const Status& error) {
  const std::string_view code = ErrorCode(error);
  if (code == "usage" || code == "limit")
    return {.status = code == "usage" ? 400 : 422, .body = ToJson(error)};
  // The cause names the server's own files.
  return {.status = 503, .body = ToJson(Status(error.code(), "the index cannot be read"))};
}

StatusOr<std::string> Service::Answer(Catalog& catalog, std::string_view command,
                                      const WebRequest& request) const {
  catalog.reader().SetDeadline(std::chrono::steady_clock::now() + time_limit_);
  if (command == "explain") {
    const size_t texts = request.arguments.All("text").size() + size_t{!request.body.empty()};
    if (texts > 1 || request.arguments.values.size() > size_t{request.arguments.Has("text")})
      return Invalid("explain takes one text, and nothing else");
    ASSIGN_OR_RETURN(const Diagnosis diagnosis,
                     Explain(request.body + request.arguments.Value("text"), &catalog, {}));
    return ToJson(diagnosis);
  }
  ASSIGN_OR_RETURN(const Page page, PageOf(request.arguments));
  Arguments arguments = request.arguments;
  // Without a cursor the rest could not be reached, so there the reply's size is the only bound.
  const bool paged =
      Contains(std::ranges::find(Questions(), command, &Question::name)->options, "after");
  if (paged && page.capacity() > kMostRows) arguments.values["limit"] = {Cat(kMostRows)};
  ASSIGN_OR_RETURN(Reply reply, Ask(catalog, command, arguments));
  if (auto* stats = std::get_if<StatsResult>(&reply)) stats->folder.clear();
  std::string json = ToJson(reply);
  if (json.size() > kLongestReply)
    return OverLimit("the reply passes the limit of ", Grouped(kLongestReply),
                     " bytes: lower its limit, or filter it");
  return json;
}

std::shared_ptr<const WebReply> Service::Handle(const WebRequest& request) {
  std::string_view command = request.path;
  const bool api =
      ConsumePrefix(command, "/api/v1/") &&
      (command == "explain" || std::ranges::count(Questions(), command, &Question::name) > 0);
  const bool post = request.method == "POST";
  if (post ? !api || command != "explain" : request.method != "GET" && request.method != "HEAD") {
    WebReply reply = Refusal(Invalid("this route takes GET"));
    reply.status = 405;
    reply.allow = api && command == "explain" ? "GET, HEAD, POST" : "GET, HEAD";
    return Finish(std::move(reply));
  }
  if (!api && request.path != "/healthz") return Static(request.path);

  const StatusOr<LiveIndex::Lease> catalog = index_.Acquire();
  if (!catalog.ok()) return Finish(Refusal(catalog.status()));
  const db::Generation& generation = (*catalog)->reader().generation();
  if (!api)
    return Finish(
        {.body = Cat(R"({"schema":1,"ok":true,"generation":)", generation.meta.generation, "}\n")});

  std::string key = CacheKey(request);
  if (const std::lock_guard lock(mutex_); !post && cached_store_.lock() == generation.store) {
    if (const auto known = cache_.find(key); known != cache_.end()) return known->second;
  }
  StatusOr<std::string> json = Answer(**catalog, command, request);
  if (!json.ok()) return Finish(Refusal(json.status()));
  std::shared_ptr<const WebReply> reply = Finish({.body = *std::move(json)});
  if (post || reply->body.size() > kCacheBytes / 16) return reply;
  const std::lock_guard lock(mutex_);
  if (cached_store_.lock() != generation.store || cached_bytes_ > kCacheBytes) {
    cache_.clear();
    cached_bytes_ = 0;
    cached_store_ = generation.store;
  }
  cached_bytes_ += key.size() + reply->body.size() + 256;
  return cache_[std::move(key)] = reply;
}

}  // namespace symdb
