// Where a server listens, and who may reach it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/file.hpp"

namespace shardblast::serve {

/// A socket's path, or else a host and a port.
struct Address {
  std::filesystem::path socket;
  std::string scheme;
  std::string host;  ///< an IPv6 address keeps its brackets
  int port = 0;

  [[nodiscard]] bool is_socket() const { return !socket.empty(); }
  [[nodiscard]] std::string text() const;
};

/// A path, HOST:PORT, or an http or https URL.
Address parse_address(std::string_view text);

/// The one of SHARDBLAST_TOKEN.
std::string require_token();

/// Removes the socket of a server of this user that has died. Fails if anything else is there.
void make_way_for_socket(const std::filesystem::path& path);

/// Fails unless this user made the socket. Connecting through the result's descriptor reaches that very one,
/// whatever has its name by then.
File open_own_socket(const std::filesystem::path& path);

}  // namespace shardblast::serve
