#include "serve/address.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdlib>

#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast::serve {
namespace {

namespace fs = std::filesystem;

/// 0, or the errno of connecting.
int try_connecting(const fs::path& path) {
  sockaddr_un name{.sun_family = AF_UNIX};
  path.native().copy(name.sun_path, sizeof name.sun_path - 1);
  const int probe = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (probe < 0) return errno;
  const int error = ::connect(probe, reinterpret_cast<const sockaddr*>(&name), sizeof name) == 0 ? 0 : errno;
  ::close(probe);
  return error;
}

}  // namespace

std::string Address::text() const {
  return is_socket() ? socket.string() : fmt::format("{}://{}:{}", scheme, host, port);
}

Address parse_address(std::string_view text) {
  Address address{.scheme = "http"};
  std::string_view rest = text;
  if (const std::size_t end = text.find("://"); end != std::string_view::npos) {
    address.scheme = text.substr(0, end);
    rest = text.substr(end + 3);
    if (rest.ends_with('/')) rest.remove_suffix(1);
  } else if (!text.empty() &&
             (text.find('/') != std::string_view::npos || text.find(':') == std::string_view::npos)) {
    return {.socket = fs::absolute(text)};
  }
  const std::size_t colon = rest.ends_with(']') ? std::string_view::npos : rest.rfind(':');
  const int usual_port = address.scheme == "https" ? 443 : 80;
  address.host = rest.substr(0, colon);
  address.port =
      colon == std::string_view::npos ? usual_port : to_number<int>(rest.substr(colon + 1)).value_or(-1);
  const bool is_ipv6 = address.host.starts_with('[') && address.host.ends_with(']');
  if ((address.scheme != "http" && address.scheme != "https") || address.host.empty() ||
      address.host.find_first_of(is_ipv6 ? "/@?# " : "/@?# :") != std::string::npos || address.port < 0 ||
      address.port > UINT16_MAX) {
    fail(Fault::kInput, "'{}' is not an address: give a socket's path, HOST:PORT or http[s]://HOST:PORT",
         text);
  }
  return address;
}

std::string require_token() {
  constexpr std::size_t kShortest = 16;
  const char* token = std::getenv("SHARDBLAST_TOKEN");
  if (token == nullptr || std::string_view(token).size() < kShortest) {
    fail(Fault::kInput, "a server on a port needs a secret of {} characters or more in SHARDBLAST_TOKEN",
         kShortest);
  }
  return token;
}

void make_way_for_socket(const fs::path& path) {
  if (path.native().size() >= sizeof sockaddr_un().sun_path)
    fail(Fault::kInput, "{} is too long a path for a socket; give a shorter one with -listen", path.string());
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0) return;  // binding says why, if it cannot
  if (!S_ISSOCK(status.st_mode) || status.st_uid != ::geteuid())
    fail(Fault::kInput, "{} exists, and is not a socket of yours; give another -listen", path.string());
  if (try_connecting(path) != ECONNREFUSED)
    fail(Fault::kInput, "a server already listens on {}; give another -listen", path.string());
  if (::unlink(path.c_str()) != 0)
    fail(Fault::kInput, "cannot remove the dead socket {}: {}", path.string(), system_reason());
}

File open_own_socket(const fs::path& path) {
  // A link is not followed: another user's could lead to another socket of this one.
  File socket(path, O_PATH | O_NOFOLLOW, Fault::kEngine, "the server's socket " + path.string());
  struct stat status{};
  if (::fstat(socket.descriptor(), &status) != 0 || !S_ISSOCK(status.st_mode))
    fail(Fault::kInput, "{} is not a socket", path.string());
  if (status.st_uid != ::geteuid())
    fail(Fault::kInput, "{} is another user's socket, and is not trusted", path.string());
  return socket;
}

}  // namespace shardblast::serve
