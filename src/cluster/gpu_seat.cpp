#include "cluster/gpu_seat.hpp"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <span>

#include "support/checksum.hpp"

namespace shardblast {
namespace {

struct Attempt {
  std::unique_ptr<GpuSeat> seat;
  bool was_taken = false;
};

Attempt attempt(const std::string& uuid, std::uint32_t number) {
  const int socket = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (socket < 0) return {};
  auto seat = std::make_unique<GpuSeat>(socket);
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length =
      fmt::format("shardblast-gpu-{:016x}-{}", checksum(std::as_bytes(std::span(uuid))), number)
          .copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  if (::bind(socket, reinterpret_cast<const sockaddr*>(&address), size) == 0) return {std::move(seat)};
  return {.was_taken = errno == EADDRINUSE};
}

}  // namespace

std::unique_ptr<GpuSeat> GpuSeat::take(const std::string& uuid, std::uint32_t number) {
  return attempt(uuid, number).seat;
}

std::uint32_t GpuSeat::count_taken(const std::string& uuid) {
  // Seats fill from the lowest, so a long gap is the end.
  constexpr std::uint32_t kGap = 8;
  std::uint32_t taken = 0;
  for (std::uint32_t number = 0, end = kGap; number < end && number < kSeats; ++number) {
    if (!attempt(uuid, number).was_taken) continue;
    ++taken;
    end = number + 1 + kGap;
  }
  return taken;
}

GpuSeat::~GpuSeat() { ::close(socket_); }

}  // namespace shardblast
