#pragma once

#include <stdexcept>
#include <string>

namespace shardblast {

/// What went wrong. The values are BLAST+'s exit codes.
enum class Fault {
  kInput = 1,     ///< options or sequence files
  kDatabase = 2,  ///< missing, damaged or of the wrong kind
  kEngine = 3,    ///< CUDA, MPI, NCCL, or a scoring system without statistics
  kMemory = 4,
  kOutput = 6,
};

/// The one exception that shardblast throws. The message names the cause.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  [[nodiscard]] Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

}  // namespace shardblast
