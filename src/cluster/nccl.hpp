#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stop_token>
#include <string>

namespace shardblast {

/// An NCCL communicator of all ranks. The library is loaded only when one is made: it is large, and a run on
/// one rank or on CPUs should neither wait for it nor need it.
class Nccl {
 public:
  virtual ~Nccl() = default;
  virtual void sum(std::span<std::uint32_t> values) = 0;
  virtual void max(std::span<std::uint64_t> values) = 0;
};

void load_nccl();
/// Made by one rank, for all.
std::string make_nccl_id();
/// Takes seconds, unless it is stopped and throws.
std::unique_ptr<Nccl> start_nccl(const std::string& id, int rank, int ranks, int device,
                                 const std::stop_token& stop);

}  // namespace shardblast
