// The only use of cpp-httplib. Each connection carries one request.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "serve/address.hpp"
#include "serve/fields.hpp"

namespace shardblast::serve {

/// A GET or a POST that has the token, if one is needed, and is not too large.
struct Call {
  std::string_view method;
  std::string_view path;
  std::uint64_t body_bytes = 0;
  /// Once at most.
  std::function<std::string()> read_body;
};

/// False once the client has gone.
using Send = std::function<bool(std::string_view)>;

struct Reply {
  int status = 200;
  std::string type = "text/plain";
  std::string body;
  /// In place of `body`. It is dropped when the connection ends, and is not called if that is at once.
  std::function<void(const Send&)> stream;
};

inline Reply no_such_path() { return {.status = 404, .body = "there is no such path"}; }

/// Called from many threads. An Error is a 400.
using Handler = std::function<Reply(const Call&)>;

class HttpServer {
 public:
  /// Takes the address now; connections wait until run(). Port 0 is any that is free.
  explicit HttpServer(const Address& address);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  /// For clients.
  [[nodiscard]] const Address& address() const;
  /// Ends only by failing. Past this many connections, the next wait.
  [[noreturn]] void run(std::size_t connections, std::uint64_t largest_body, const Handler& handler);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A GET, or with a body a POST. `take` gets the reply in pieces. Any status but 200 is an Error, and
/// so is a server that is silent for as long as `patience`.
void call_server(const Address& address, const std::string& path, std::string body,
                 std::chrono::seconds patience, const std::function<void(std::string_view)>& take);

/// Of application/x-www-form-urlencoded.
Fields parse_form(const std::string& body);

}  // namespace shardblast::serve
