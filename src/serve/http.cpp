#include "serve/http.hpp"

#include <httplib.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "cluster/world.hpp"
#include "support/leftovers.hpp"

namespace shardblast::serve {
namespace {

/// The token is the password of Basic authentication, the one kind that every MSA client can send.
constexpr const char* kUser = "shardblast";
constexpr std::time_t kSecondsToSend = 10;
/// A client's output may be a pipe that is read slowly.
constexpr std::time_t kSecondsToReceive = 600;

/// In a time that does not tell how much was right.
bool is_same_secret(std::string_view given, std::string_view secret) {
  std::size_t difference = given.size() ^ secret.size();
  for (std::size_t at = 0; at < secret.size(); ++at)
    difference |= static_cast<unsigned char>(secret[at] ^ (at < given.size() ? given[at] : '\0'));
  return difference == 0;
}

std::optional<std::uint64_t> body_bytes_of(const httplib::Request& request) {
  return to_number<std::uint64_t>(request.get_header_value("Content-Length"));
}

/// Before any of the body is read.
std::optional<Reply> screen(const httplib::Request& request, std::string_view authorization,
                            std::uint64_t largest_body) {
  constexpr std::size_t kLongestPath = 100;
  const auto refusal = [](int status, std::string why) {
    return Reply{.status = status, .body = std::move(why)};
  };
  if (!authorization.empty() && !is_same_secret(request.get_header_value("Authorization"), authorization))
    return refusal(401, "the token is wrong or missing; it is the password of the user shardblast");
  if (request.path.size() > kLongestPath) return no_such_path();
  if (request.method == "GET") return std::nullopt;
  if (request.method != "POST") return refusal(405, "only GET and POST are served");
  const std::optional<std::uint64_t> bytes = body_bytes_of(request);
  if (!bytes || request.has_header("Transfer-Encoding")) return refusal(411, "a POST needs a Content-Length");
  if (request.has_header("Content-Encoding") || request.is_multipart_form_data())
    return refusal(415, "the body cannot be compressed or in parts");
  if (*bytes > largest_body)
    return refusal(413,
                   fmt::format("the request is over the server's -max_request of {} bytes", largest_body));
  return std::nullopt;
}

void put_reply(Reply reply, httplib::Response& response) {
  response.status = reply.status;
  if (reply.status == 401) response.set_header("WWW-Authenticate", "Basic realm=\"shardblast\"");
  if (!reply.stream) return response.set_content(reply.body, reply.type);
  response.set_chunked_content_provider(reply.type, [stream = std::move(reply.stream)](
                                                        std::size_t, httplib::DataSink& sink) {
    try {
      stream([&](std::string_view bytes) { return bytes.empty() || sink.write(bytes.data(), bytes.size()); });
    } catch (const std::exception&) {
      return false;  // the status has gone out; the client sees that the last chunk is missing
    }
    sink.done();
    return true;
  });
}

Reply answer_call(const Handler& handler, const Call& call) {
  try {
    return handler(call);
  } catch (const Error& error) {
    return {.status = 400, .body = error.what()};
  } catch (const std::exception& error) {
    return {.status = 500, .body = error.what()};
  }
}

Reply answer_post(const Handler& handler, const httplib::Request& request,
                  const httplib::ContentReader& reader) {
  bool is_read = false;
  const auto read_body = [&] {
    is_read = true;
    std::string body;
    const auto append = [&](const char* bytes, std::size_t size) {
      body.append(bytes, size);
      return true;
    };
    if (!reader(append)) fail(Fault::kInput, "the request ended early");
    return body;
  };
  Reply reply = answer_call(handler, {"POST", request.path, body_bytes_of(request).value(), read_body});
  // A client reads the refusal only once it has sent everything.
  if (!is_read) reader([](const char*, std::size_t) { return true; });
  return reply;
}

/// Of the threads to come. The library's regular expressions recurse for each byte of a header, and with
/// 'ulimit -s unlimited' a thread has only 2 MiB.
void enlarge_stacks() {
  constexpr std::size_t kStackBytes = 16 << 20;
  pthread_attr_t attributes{};
  if (::pthread_attr_init(&attributes) != 0 || ::pthread_attr_setstacksize(&attributes, kStackBytes) != 0 ||
      ::pthread_setattr_default_np(&attributes) != 0 || ::pthread_attr_destroy(&attributes) != 0)
    fail(Fault::kEngine, "cannot set the size of threads' stacks");
}

/// Not a pool, in which each idle thread would keep the allocator's cache of its last requests.
class ThreadForEach final : public httplib::TaskQueue {
 public:
  explicit ThreadForEach(std::size_t most) : most_(most) {}

  /// Later versions of the library want to be told that it was taken.
  using Taken = decltype(std::declval<httplib::TaskQueue&>().enqueue({}));

  Taken enqueue(std::function<void()> connection) override {
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [&] { return running_ < most_; });
    try {
      std::thread([this, connection] {
        connection();
        const std::scoped_lock ending(mutex_);
        --running_;
        ended_.notify_all();
      }).detach();
      ++running_;
    } catch (const std::system_error&) {
      lock.unlock();
      connection();  // the system allows no more threads, so the next connections wait
    }
    return static_cast<Taken>(true);
  }

  void shutdown() override {
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [&] { return running_ == 0; });
  }

 private:
  std::size_t most_;
  std::size_t running_ = 0;
  std::mutex mutex_;
  std::condition_variable ended_;
};

/// Waits for the end of the headers, and leaves them unread. Returns the status that refuses them, if any.
std::optional<std::string_view> screen_head(int socket) {
  constexpr std::size_t kLongestHead = 32 << 10;  // the socket's buffer must hold it
  constexpr int kMillisecondsToLook = 20;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(kSecondsToSend);
  std::string head(kLongestHead, '\0');
  // Once there are bytes, which stay unread, a wait for input would end at once.
  pollfd watch{.fd = socket, .events = POLLIN | POLLRDHUP};
  while (std::chrono::steady_clock::now() < deadline) {
    if (::poll(&watch, 1, kMillisecondsToLook) < 0 && errno != EINTR) return "500 Internal Server Error";
    const ssize_t size = ::recv(socket, head.data(), head.size(), MSG_PEEK | MSG_DONTWAIT);
    if (size < 0 && errno == EAGAIN) continue;
    if (size <= 0) return "400 Bad Request";
    const std::string_view seen(head.data(), static_cast<std::size_t>(size));
    if (seen.find("\r\n\r\n") != std::string_view::npos) return std::nullopt;
    if (seen.size() == kLongestHead) return "431 Request Header Fields Too Large";
    if ((watch.revents & ~POLLIN) != 0) return "400 Bad Request";
    watch.events = POLLRDHUP;
  }
  return "408 Request Timeout";
}

/// Older versions of the library hold headers of any size, before anything can ask for the token.
class ServerOfShortHeads final : public httplib::Server {
  bool process_and_close_socket(socket_t socket) override {
    bool is_answered = false;
    if (const auto status = screen_head(socket)) {
      const std::string reply =
          fmt::format("HTTP/1.1 {}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n", *status);
      is_answered = ::send(socket, reply.data(), reply.size(), MSG_NOSIGNAL | MSG_DONTWAIT) > 0;
    } else {
      is_answered = with_stream(socket, [this](httplib::Stream& stream) { return answer(stream); });
    }
    static_cast<void>(::shutdown(socket, SHUT_RDWR));  // it fails if the client has gone
    return ::close(socket) == 0 && is_answered;
  }

  // Later versions of the library have more parameters in these two calls.
  static bool with_stream(int socket, const auto& use) {
    using httplib::detail::process_client_socket;
    if constexpr (requires { process_client_socket(socket, 0, 0, 0, 0, use); }) {
      return process_client_socket(socket, kSecondsToSend, 0, kSecondsToReceive, 0, use);
    } else {
      return process_client_socket(socket, kSecondsToSend, 0, kSecondsToReceive, 0, 0, {}, use);
    }
  }

  bool answer(auto& stream) {
    bool is_closed = false;
    if constexpr (requires { this->process_request(stream, true, is_closed, nullptr); }) {
      return this->process_request(stream, true, is_closed, nullptr);
    } else {
      return this->process_request(stream, "", 0, "", 0, true, is_closed, nullptr);
    }
  }
};

/// A server that closes early must not kill the client, but a reader of its output still may.
class IgnoredSigpipe {
 public:
  IgnoredSigpipe() : before_(std::signal(SIGPIPE, SIG_IGN)) {}
  IgnoredSigpipe(const IgnoredSigpipe&) = delete;
  IgnoredSigpipe& operator=(const IgnoredSigpipe&) = delete;
  ~IgnoredSigpipe() { static_cast<void>(std::signal(SIGPIPE, before_)); }

 private:
  void (*before_)(int);
};

httplib::Client make_client(const Address& address, std::optional<File>& socket) {
  if (address.is_socket()) {
    socket.emplace(open_own_socket(address.socket));
    httplib::Client client(fmt::format("/proc/self/fd/{}", socket->descriptor()), 1);
    client.set_address_family(AF_UNIX);
    client.set_default_headers({{"Host", "localhost"}});
    return client;
  }
  try {
    httplib::Client client(address.text());
    client.set_basic_auth(kUser, require_token());
    client.set_tcp_nodelay(true);
    return client;
  } catch (const std::invalid_argument& error) {
    fail(Fault::kInput, "this build cannot reach {}: {}", address.text(), error.what());
  }
}

}  // namespace

struct HttpServer::State {
  std::unique_ptr<httplib::Server> server = std::make_unique<ServerOfShortHeads>();
  Address address;
  std::string authorization;
  std::optional<Leftover> socket_file;

  bool bind_socket() {
    make_way_for_socket(address.socket);
    server->set_address_family(AF_UNIX);
    const mode_t mask = ::umask(S_IXUSR | S_IRWXG | S_IRWXO);
    const bool is_bound = server->bind_to_port(address.socket, 1);
    ::umask(mask);
    if (is_bound) socket_file.emplace(address.socket);
    return is_bound;
  }

  bool bind_port() {
    if (address.scheme != "http")
      fail(Fault::kInput, "-listen cannot be https; put a proxy in front for TLS");
    authorization = httplib::make_basic_authentication_header(kUser, require_token()).second;
    server->set_tcp_nodelay(true);
    const std::string host =
        address.host.starts_with('[') ? address.host.substr(1, address.host.size() - 2) : address.host;
    const int port = address.port == 0 ? server->bind_to_any_port(host) : address.port;
    if (port < 0 || (address.port != 0 && !server->bind_to_port(host, port))) return false;
    address.port = port;
    if (host == "0.0.0.0" || host == "::") address.host = World::host();
    return true;
  }
};

HttpServer::HttpServer(const Address& address) : state_(std::make_unique<State>()) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  state_->address = address;
  int listener = -1;
  // Not the library's SO_REUSEPORT, with which a second server would take half of this one's clients.
  state_->server->set_socket_options([&listener](int socket) {
    listener = socket;
    const int yes = 1;
    static_cast<void>(::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes));  // only for restarts
  });
  errno = 0;
  // The library's backlog is 5, and a client beyond it would wait a second.
  if (!(address.is_socket() ? state_->bind_socket() : state_->bind_port()) ||
      ::listen(listener, SOMAXCONN) != 0) {
    fail(Fault::kInput, "cannot listen on {}: {}", address.text(),
         listener < 0 ? "the host is unknown" : system_reason());
  }
}

HttpServer::~HttpServer() = default;

const Address& HttpServer::address() const { return state_->address; }

void HttpServer::run(std::size_t connections, std::uint64_t largest_body, const Handler& handler) {
  using httplib::Request;
  using httplib::Response;
  using Routing = httplib::Server::HandlerResponse;
  enlarge_stacks();
  httplib::Server& server = *state_->server;
  server.new_task_queue = [connections] { return new ThreadForEach(connections); };
  server.set_read_timeout(kSecondsToSend);
  server.set_write_timeout(kSecondsToReceive);
  server.set_payload_max_length(largest_body);
  server.set_pre_routing_handler([&](const Request& request, Response& response) {
    const_cast<Request&>(request).ranges.clear();  // replies are whole
    std::optional<Reply> reply = screen(request, state_->authorization, largest_body);
    if (!reply && request.method == "POST") return Routing::Unhandled;
    put_reply(reply ? std::move(*reply) : answer_call(handler, {"GET", request.path}), response);
    return Routing::Handled;
  });
  server.Post(R"([\s\S]*)",
              [&](const Request& request, Response& response, const httplib::ContentReader& reader) {
                put_reply(answer_post(handler, request, reader), response);
              });
  server.listen_after_bind();
  fail(Fault::kEngine, "cannot accept connections on {} any more", state_->address.text());
}

void call_server(const Address& address, const std::string& path, std::string body,
                 std::chrono::seconds patience, const std::function<void(std::string_view)>& take) {
  constexpr std::size_t kLongestRefusal = 1000;
  std::optional<File> socket;
  httplib::Client client = make_client(address, socket);
  client.set_connection_timeout(std::min<std::time_t>(patience.count(), kSecondsToSend));
  client.set_read_timeout(patience.count());
  client.set_write_timeout(patience.count());

  std::optional<IgnoredSigpipe> sending(std::in_place);
  int status = 0;
  std::string refusal;
  std::exception_ptr failure;
  httplib::Request request;
  request.method = body.empty() ? "GET" : "POST";
  request.path = path;
  if (!body.empty()) request.set_header("Content-Type", "application/octet-stream");
  request.body = std::move(body);
  request.response_handler = [&](const httplib::Response& response) {
    sending.reset();
    status = response.status;
    return true;
  };
  request.content_receiver = [&](const char* bytes, std::size_t size, auto, auto) {
    if (status != 200) return refusal.append(bytes, size).size() < kLongestRefusal;
    try {
      take({bytes, size});
    } catch (...) {
      failure = std::current_exception();
    }
    return !failure;
  };
  const auto start = std::chrono::steady_clock::now();
  const httplib::Result result = client.send(request);
  if (failure) std::rethrow_exception(failure);
  if (status != 0 && status != 200) {
    fail(status < 500 ? Fault::kInput : Fault::kEngine, "the server at {} refused ({}): {}", address.text(),
         status, refusal.substr(0, kLongestRefusal));
  }
  // The library does not tell a timeout from a closed connection.
  if (!result && status == 0 && std::chrono::steady_clock::now() - start >= patience) {
    fail(Fault::kEngine,
         "the server at {} did not answer in {} s; it may be stopped, or still loading its database",
         address.text(), patience.count());
  }
  if (!result) {
    fail(Fault::kEngine, "{} the server at {} ({})", status == 0 ? "cannot reach" : "lost", address.text(),
         httplib::to_string(result.error()));
  }
}

Fields parse_form(const std::string& body) {
  // The library parses a form by itself only up to 8 KiB.
  httplib::Params form;
  httplib::detail::parse_query_text(body, form);
  return {form.begin(), form.end()};
}

}  // namespace shardblast::serve
