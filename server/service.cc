#include "server/service.h"

#include <xxhash.h>

#include <algorithm>
#include "core/abi/symbol_listing.h"
#include "core/base/utf8.h"
#include "query/lookup.h"
#include "server/gzip.h"

namespace symdb {
namespace {

constexpr size_t kLongestReply = size_t{16} << 20;
constexpr std::chrono::milliseconds kMoment{25};
constexpr size_t kLongestQuickBody = size_t{32} << 10;
constexpr size_t kCacheBytes = size_t{16} << 20;

std::shared_ptr<const WebReply> Finish(WebReply reply, bool gzip = false) {
  constexpr size_t kShortestPacked = 1024;
  if (std::string packed = gzip && reply.body.size() >= kShortestPacked ? Gzip(reply.body) : "";
      !packed.empty()) {
    reply.body = std::move(packed);
    reply.gzipped = true;
  }
  if (reply.status == 200)
    reply.etag = Cat('"', XXH3_64bits(reply.body.data(), reply.body.size()), '"');
  return std::make_shared<const WebReply>(std::move(reply));
}

std::shared_ptr<const WebReply> Refuse(int status, const Status& error) {
  WebReply reply = ErrorReply(error);
  reply.status = status;
  return Finish(std::move(reply));
}

std::string_view ContentType(std::string_view file) {
  if (file.ends_with(".html")) return "text/html; charset=utf-8";
  if (file.ends_with(".js")) return "text/javascript";
  if (file.ends_with(".css")) return "text/css";
  return "application/json";
}

std::shared_ptr<const WebReply> Static(std::string_view path, bool gzip) {
  if (path == "/api/v1/openapi.json") return Finish({.body = OpenApiDocument()}, gzip);
  std::string_view name = path.substr(std::min<size_t>(1, path.size()));
  if (path == "/") name = "index.html";
  if (path == "/api/v1/schema.json") name = "schema.json";
  if (EmbeddedFile(name).empty())
    return Refuse(404, Invalid("there is no such route: /api/v1/openapi.json lists them"));
  return Finish({.type = ContentType(name), .body = std::string(EmbeddedFile(name))}, gzip);
}

std::string CacheKey(const WebRequest& request) {
  std::string key = Cat(request.takes_gzip ? "gzip " : "", request.path);
  for (const auto& [name, values] : request.arguments.values) {
    for (const std::string& value : values)
      Append(key, ' ', name.size(), ':', name, value.size(), ':', value);
  }
  return key;
}

const Command* CommandOfRoute(std::string_view path) {
  return ConsumePrefix(path, "/api/v1/") ? FindCommand(path, kHttp) : nullptr;
}

bool TakesFile(const Command* command) {
  const Operand* const operand = command != nullptr ? BodyOperand(*command) : nullptr;
  return operand != nullptr && operand->is_file;
}

// Like a batch on the command line, only a miss gets relatives.
StatusOr<std::string> AnswerBatch(const Command& command, Call& call, const std::string& body) {
  constexpr uint64_t kMostMatches = 50'000;  // More would not fit in a reply.
  ASSIGN_OR_RETURN(const std::string text, DecodeText(body));
  const std::vector<std::string> symbols = SymbolsInListing(text);
  const bool is_form_or_json =
      text.starts_with("symbol=") || Trim(text).starts_with('[') || Trim(text).starts_with('{');
  if (symbols.empty() || is_form_or_json || call.arguments.Has("symbol"))
    return Invalid("a POST takes its symbols in the body, one a line");
  if (symbols.size() > kMostRowsOverHttp)
    return OverLimit("the batch passes the limit of ", Grouped(kMostRowsOverHttp), " symbols");
  call.arguments.values["symbol"] = {symbols[0]};
  RETURN_IF_ERROR(CheckArguments(command, kHttp, call.arguments));
  LookupOptions options{.side = *command.batch_side, .relatives_of_hits = false};
  ASSIGN_OR_RETURN(options.filter, FilterOf(call.arguments));
  ASSIGN_OR_RETURN(options.page, PageOf(call.arguments));
  std::vector<LookupResult> results;
  uint64_t matches = 0;
  for (const std::string& symbol : symbols) {
    ASSIGN_OR_RETURN(results.emplace_back(), Lookup(*call.catalog, symbol, options));
    matches += results.back().found.matches.size();
    if (matches > kMostMatches)
      return OverLimit("the batch passes the limit of ", Grouped(kMostMatches),
                       " matches: lower its limit");
  }
  return ToJson(results);
}

StatusOr<std::string> AnswerOne(const Command& command, Call& call) {
  ASSIGN_OR_RETURN(const Reply reply, Run(command, call));
  // A step that can do without the index may have passed over a read that was refused.
  RETURN_IF_ERROR(call.catalog->reader().CheckDeadline());
  return reply.Json();
}

}  // namespace

size_t LongestBody(std::string_view path) {
  return size_t{TakesFile(CommandOfRoute(path)) ? 16U : 1U} << 20;
}

WebReply ErrorReply(const Status& error) {
  if (absl::IsInvalidArgument(error)) return {.status = 400, .body = ToJson(error)};
  if (absl::IsResourceExhausted(error)) return {.status = 422, .body = ToJson(error)};
  // The cause names the server's own files.
  return {.status = 503, .body = ToJson(Status(error.code(), "the index cannot be read"))};
}

const Operand* BodyOperand(const Command& command) {
  const auto operand = std::ranges::find_if(command.operands, &Operand::may_be_body);
  return operand != command.operands.end() ? &*operand : nullptr;
}

StatusOr<std::string> Service::Answer(Catalog& catalog, const Command& command,
                                      const WebRequest& request) const {
  Console console;
  Call call{
      .front_end = kHttp, .arguments = request.arguments, .console = console, .catalog = &catalog};
  if (const Operand* operand = BodyOperand(command)) {
    std::vector<std::string>& texts = call.arguments.values[Lower(operand->name)];
    if (!request.body.empty()) texts.push_back(request.body);
    if (texts.size() > 1) return Invalid(command.name, " takes one ", Lower(operand->name));
  }
  // Without a cursor the rest could not be reached, so there the reply's size is the only bound.
  if (command.HasOption("after")) {
    ASSIGN_OR_RETURN(const Page page, PageOf(request.arguments));
    if (page.capacity() > kMostRowsOverHttp)
      call.arguments.values["limit"] = {Cat(kMostRowsOverHttp)};
  }
  const bool is_batch = command.batch_side && request.method == "POST";
  ASSIGN_OR_RETURN(std::string json,
                   is_batch ? AnswerBatch(command, call, request.body) : AnswerOne(command, call));
  if (json.size() > kLongestReply)
    return OverLimit("the reply passes the limit of ", Grouped(kLongestReply),
                     " bytes: lower its limit, or filter it");
  return json;
}

Status Service::Check() {
  published_.DropOldFiles();
  return index_.Acquire().status();
}

bool Service::IsCacheOf(Catalog& catalog) const {
  return std::ranges::equal(cached_stores_, catalog.reader().readers(),
                            [](const auto& store, const db::Reader& layer) {
                              return store.lock() == layer.generation().store;
                            });
}

WebReply Service::PublishedFile(const db::Generation& generation, std::string_view path) {
  StatusOr<std::optional<std::string>> bytes = published_.Read(generation, path);
  if (!bytes.ok()) return ErrorReply(bytes.status());
  if (!*bytes) return {.status = 404, .body = ToJson(Invalid("the index has no such file"))};
  return {.type = "application/octet-stream",
          .body = **std::move(bytes),
          .immutable = path != db::kPublishedHeadFile};
}

std::shared_ptr<const WebReply> Service::Handle(const WebRequest& request, Lane lane) {
  const Command* command = CommandOfRoute(request.path);
  const bool takes_post =
      command != nullptr && (BodyOperand(*command) != nullptr || command->batch_side);
  const bool post = request.method == "POST";
  if (post ? !takes_post : request.method != "GET" && request.method != "HEAD") {
    WebReply reply = ErrorReply(Invalid("this route takes GET"));
    reply.status = 405;
    reply.allow = takes_post ? "GET, HEAD, POST" : "GET, HEAD";
    return Finish(std::move(reply));
  }
  const std::string_view file = request.path.substr(std::min<size_t>(1, request.path.size()));
  const bool published = PublishedFiles::IsOne(file);
  if (command == nullptr && !published && request.path != "/healthz")
    return Static(request.path, request.takes_gzip);

  const StatusOr<LiveIndex::Lease> catalog = index_.Acquire();
  if (!catalog.ok()) return Finish(ErrorReply(catalog.status()));
  const db::Generation& generation = OwnOrBuiltin((*catalog)->reader().readers());
  // The first request for a published file reads the whole index.
  if (published && lane == Lane::kQuick && !published_.IsReady(generation)) return nullptr;
  if (published) return Finish(PublishedFile(generation, file));
  if (command == nullptr)
    return Finish({.body = HealthJson(generation.meta.generation, DatedOrigin(generation))});

  std::string key = CacheKey(request);
  if (const std::lock_guard lock(mutex_); !post && IsCacheOf(**catalog)) {
    if (const auto known = cache_.find(key); known != cache_.end()) return known->second;
  }
  db::JointReader& reader = (*catalog)->reader();
  const bool quick = lane == Lane::kQuick && kMoment < time_limit_;
  if (quick && (TakesFile(command) || request.body.size() > kLongestQuickBody)) return nullptr;
  reader.SetDeadline(request.arrival + (quick ? kMoment : time_limit_));
  if (lane == Lane::kSlow && !reader.CheckDeadline().ok())
    return Refuse(
        503, absl::UnavailableError("the server is busy with other slow questions: try again"));
  StatusOr<std::string> json = Answer(**catalog, *command, request);
  if (quick && !json.ok() && !reader.CheckDeadline().ok()) return nullptr;
  if (!json.ok()) return Finish(ErrorReply(json.status()));
  std::shared_ptr<const WebReply> reply = Finish({.body = *std::move(json)}, request.takes_gzip);
  // The age that stats gives changes while the index does not.
  if (post || command->name == "stats" || (*catalog)->lacks_published() ||
      reply->body.size() > kCacheBytes / 16)
    return reply;
  const std::lock_guard lock(mutex_);
  if (!IsCacheOf(**catalog) || cached_bytes_ > kCacheBytes) {
    cache_.clear();
    cached_bytes_ = 0;
    cached_stores_.clear();
    for (const db::Reader& layer : reader.readers())
      cached_stores_.push_back(layer.generation().store);
  }
  cached_bytes_ += key.size() + reply->body.size() + 256;
  return cache_[std::move(key)] = reply;
}

}  // namespace symdb
