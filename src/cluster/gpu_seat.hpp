// Lets the shardblast processes of a host, whoever started them, spread over its GPUs.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace shardblast {

/// One of a GPU's numbered places. It is a name in Linux's abstract socket namespace, so it needs no file
/// and goes with its process, however that ends. Nothing is ever sent to it or read from it.
class GpuSeat {
 public:
  static constexpr std::uint32_t kSeats = 64;

  /// Null if it is taken, or if the system has no such names.
  static std::unique_ptr<GpuSeat> take(const std::string& uuid, std::uint32_t number);
  static std::uint32_t count_taken(const std::string& uuid);

  explicit GpuSeat(int socket) : socket_(socket) {}
  GpuSeat(const GpuSeat&) = delete;
  GpuSeat& operator=(const GpuSeat&) = delete;
  ~GpuSeat();

 private:
  int socket_;
};

}  // namespace shardblast
