#include "server/http_server.h"

#include <microhttpd.h>

#include <algorithm>
#include <thread>
#include "core/os/sockets.h"
#include "server/access_log.h"
#include "server/clients.h"
#include "server/gzip.h"
#include "server/slow_lane.h"

namespace symdb {
namespace {

using ReplyPtr = std::shared_ptr<const WebReply>;

constexpr unsigned kIdleSeconds = 20;
constexpr size_t kConnectionBytes = size_t{64} << 10;  // Bounds the address and the headers.

struct Exchange {
  std::string line;  // For the log: the address as it was sent, and then the whole first line.
  bool begun = false;
  WebRequest request;
  uint64_t read = 0;    // Of the body.
  ReplyPtr slow_reply;  // Set while the connection is suspended.
};

struct Shared {
  Service& service;
  std::vector<std::string> origins;
  std::unique_ptr<AccessLog> log;  // May be null.
  Clients clients;
  SlowLane slow_lane;
};

Clients::Handle ClientOf(MHD_Connection* connection) {
  return *static_cast<Clients::Handle*>(
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context);
}

std::string_view Header(MHD_Connection* connection, const char* name) {
  const char* value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
  return value != nullptr ? value : "";
}

std::string AddressOfClient(MHD_Connection* connection) {
  return NumericHostOf(
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
}

// Empty unless the page that asks may do so.
std::string AllowedOrigin(const Shared& shared, MHD_Connection* connection) {
  if (std::ranges::count(shared.origins, "*") > 0) return "*";
  const std::string origin(Header(connection, "Origin"));
  return std::ranges::count(shared.origins, origin) > 0 ? origin : "";
}

void AddCorsHeaders(const std::string& origin, MHD_Response* response) {
  MHD_add_response_header(response, "Access-Control-Allow-Origin", origin.c_str());
  MHD_add_response_header(response, "Access-Control-Allow-Methods", "GET, HEAD, POST");
  MHD_add_response_header(response, "Access-Control-Allow-Headers", "Content-Type, If-None-Match");
  MHD_add_response_header(response, "Access-Control-Expose-Headers", "ETag");
}

MHD_Result Send(Shared& shared, MHD_Connection* connection, const Exchange& exchange,
                const ReplyPtr& reply) {
  const std::string_view known = Header(connection, "If-None-Match");
  const bool unchanged = !reply->etag.empty() && (known == "*" || Contains(known, reply->etag));
  MHD_Response* response = MHD_create_response_from_buffer_with_free_callback_cls(
      reply->body.size(), const_cast<char*>(reply->body.data()),
      [](void* held) { delete static_cast<ReplyPtr*>(held); }, new ReplyPtr(reply));
  MHD_add_response_header(response, "Content-Type", std::string(reply->type).c_str());
  MHD_add_response_header(response, "Cache-Control",
                          reply->immutable ? "max-age=31536000, immutable" : "no-cache");
  MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
  if (reply->type.starts_with("text/html"))
    MHD_add_response_header(
        response, "Content-Security-Policy",
        "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'");
  if (!reply->etag.empty()) MHD_add_response_header(response, "ETag", reply->etag.c_str());
  if (reply->allow != nullptr) MHD_add_response_header(response, "Allow", reply->allow);
  if (reply->gzipped) MHD_add_response_header(response, "Content-Encoding", "gzip");
  MHD_add_response_header(response, "Vary",
                          shared.origins.empty() ? "Accept-Encoding" : "Accept-Encoding, Origin");
  if (const std::string origin = AllowedOrigin(shared, connection); !origin.empty())
    AddCorsHeaders(origin, response);
  const int status = unchanged ? 304 : reply->status;
  if (shared.log)
    shared.log->Add(AddressOfClient(connection), exchange.line, status,
                    unchanged ? 0 : reply->body.size());
  const MHD_Result result = MHD_queue_response(connection, status, response);
  MHD_destroy_response(response);
  return result;
}

MHD_Result RefuseBody(Shared& shared, MHD_Connection* connection, const Exchange& exchange) {
  WebReply reply = ErrorReply(OverLimit("the body is longer than the limit of ",
                                        Grouped(LongestBody(exchange.request.path)), " bytes"));
  reply.status = 413;
  return Send(shared, connection, exchange, std::make_shared<const WebReply>(std::move(reply)));
}

// curl labels plain text a form too, so a form is known by its content.
std::string TextOfBody(std::string body) {
  constexpr std::string_view kField = "text=";
  if (!body.starts_with(kField) || std::ranges::any_of(body, IsSpace)) return body;
  body.erase(0, kField.size());
  std::ranges::replace(body, '+', ' ');
  body.resize(MHD_http_unescape(body.data()));
  return body;
}

Arguments ArgumentsOf(MHD_Connection* connection) {
  const MHD_KeyValueIteratorN add = [](void* into, MHD_ValueKind, const char* key, size_t key_size,
                                       const char* value, size_t value_size) {
    static_cast<Arguments*>(into)->values[{key, key_size}].emplace_back(
        value != nullptr ? value : "", value_size);
    return MHD_YES;
  };
  Arguments arguments;
  MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add, &arguments);
  return arguments;
}

MHD_Result Respond(Shared& shared, MHD_Connection* connection, Exchange& exchange) {
  ReplyPtr reply = exchange.slow_reply;
  WebRequest& request = exchange.request;
  if (request.method == "OPTIONS" && !AllowedOrigin(shared, connection).empty())
    reply = std::make_shared<const WebReply>(WebReply{.status = 204});
  if (!reply) {
    shared.clients.NoteRequest(ClientOf(connection));
    request.arguments = ArgumentsOf(connection);
    request.body = TextOfBody(std::move(request.body));
    request.takes_gzip = AcceptsGzip(Header(connection, "Accept-Encoding"));
    request.arrival = std::chrono::steady_clock::now();
    reply = shared.service.Handle(request, Lane::kQuick);
  }
  if (reply) {
    shared.clients.SetHeldBytes(ClientOf(connection), reply->body.size());
    return Send(shared, connection, exchange, reply);
  }
  MHD_suspend_connection(connection);
  shared.slow_lane.Add([&shared, &exchange, connection] {
    exchange.slow_reply = shared.service.Handle(exchange.request, Lane::kSlow);
    MHD_resume_connection(connection);
  });
  return MHD_YES;
}

void* BeginExchange(void* /*unused*/, const char* address, MHD_Connection* /*connection*/) {
  return new Exchange{.line = address};
}

// Called once for the headers, once for each piece of the body, and once or twice more to answer.
MHD_Result Serve(void* context, MHD_Connection* connection, const char* path, const char* method,
                 const char* version, const char* piece, size_t* piece_size, void** state) {
  // A client that is cut off in mid-send never sees the reason, so this much more is read first.
  constexpr size_t kSlack = size_t{15} << 20;
  Shared& shared = *static_cast<Shared*>(context);
  Exchange& exchange = *static_cast<Exchange*>(*state);
  if (!std::exchange(exchange.begun, true)) {
    exchange.request = {.method = method, .path = path};
    if (shared.log) exchange.line = Cat(method, ' ', exchange.line, ' ', version);
    const uint64_t stated = ParseUnsigned(Header(connection, "Content-Length")).value_or(0);
    return stated > 0 && stated > LongestBody(path) + kSlack
               ? RefuseBody(shared, connection, exchange)
               : MHD_YES;
  }
  exchange.read += *piece_size;
  const size_t longest = exchange.read == 0 ? 0 : LongestBody(path);
  if (*piece_size == 0)
    return exchange.read > longest ? RefuseBody(shared, connection, exchange)
                                   : Respond(shared, connection, exchange);
  if (exchange.read <= longest) exchange.request.body.append(piece, *piece_size);
  shared.clients.SetHeldBytes(ClientOf(connection), exchange.request.body.size());
  *piece_size = 0;
  return exchange.read > longest + kSlack ? MHD_NO : MHD_YES;
}

void Forget(void* context, MHD_Connection* connection, void** state,
            MHD_RequestTerminationCode /*why*/) {
  static_cast<Shared*>(context)->clients.SetHeldBytes(ClientOf(connection), 0);
  delete static_cast<Exchange*>(std::exchange(*state, nullptr));
}

void TrackClient(void* context, MHD_Connection* connection, void** state,
                 MHD_ConnectionNotificationCode event) {
  Clients& clients = static_cast<Shared*>(context)->clients;
  if (event == MHD_CONNECTION_NOTIFY_STARTED) {
    *state = new Clients::Handle(clients.Add(
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd));
  } else if (const std::unique_ptr<Clients::Handle> client(static_cast<Clients::Handle*>(*state));
             client) {
    clients.Remove(*client);
  }
}

}  // namespace

StatusOr<HttpServer> HttpServer::Start(Service& service, const ServerOptions& options) {
  const std::string& address = options.address;
  const uint16_t port = options.port;
  const std::optional<SocketAddress> listening =
      ParseSocketAddress(address == "localhost" ? "127.0.0.1" : address, port);
  if (!listening) return Invalid("'", address, "' is no IP address");
  const unsigned threads = std::clamp(2 * std::thread::hardware_concurrency(), 4U, 32U);
  // Each thread gets a share of this limit, and those that Clients closes count until they are
  // gone.
  const unsigned connections = 2 * Clients::kMostConnections;
  const auto shared = std::make_shared<Shared>(service, options.origins);
  if (!options.access_log.empty()) {
    ASSIGN_OR_RETURN(shared->log, AccessLog::Open(options.access_log));
  }
  MHD_Daemon* daemon = MHD_start_daemon(
      MHD_USE_AUTO_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME |
          (listening->is_ipv6 ? MHD_USE_IPv6 : 0),
      port, nullptr, nullptr, Serve, shared.get(), MHD_OPTION_SOCK_ADDR,
      listening->system_form.get(), MHD_OPTION_THREAD_POOL_SIZE, threads,
      MHD_OPTION_THREAD_STACK_SIZE, size_t{8} << 20, MHD_OPTION_CONNECTION_TIMEOUT, kIdleSeconds,
      MHD_OPTION_CONNECTION_LIMIT, connections, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
      kConnectionBytes, MHD_OPTION_NOTIFY_COMPLETED, Forget, shared.get(),
      MHD_OPTION_NOTIFY_CONNECTION, TrackClient, shared.get(), MHD_OPTION_URI_LOG_CALLBACK,
      BeginExchange, nullptr, MHD_OPTION_END);
  if (daemon == nullptr) return SystemError("cannot listen on ", address, " port ", port);
  HttpServer server;
  server.daemon_.reset(daemon, [shared](MHD_Daemon* stopped) {
    shared->slow_lane.Finish();  // No connection may be left suspended.
    MHD_stop_daemon(stopped);
  });
  server.port_ = MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
  return server;
}

}  // namespace symdb
