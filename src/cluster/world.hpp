#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace shardblast {

/// Thrown on the job's rank 0, by any wait, when another rank has failed.
class Alarm : public std::runtime_error {
 public:
  Alarm(int status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

struct Parcel {
  int to = 0;
  int from = 0;  ///< World::route() fills it in
  std::string bytes;
};

/// The ranks of a job. Every rank makes the same calls in the same order, from one thread. Waiting ranks
/// sleep.
class World {
 public:
  /// This process alone, without MPI.
  World();
  /// Starts MPI if a launcher started this process as one of several.
  static World join();
  World(World&&) noexcept;
  World& operator=(World&&) = delete;
  ~World();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  /// Among the ranks of this host.
  [[nodiscard]] int local_rank() const { return local_rank_; }
  [[nodiscard]] int local_size() const { return local_size_; }
  static std::string host();

  /// The ranks that give the same colour, in their order.
  World split(int colour);

  /// That rank's message, on every rank.
  std::string broadcast(std::string message, int from = 0);
  /// Every rank's message, on rank 0; nothing elsewhere.
  std::vector<std::string> gather(std::string message);
  std::vector<std::string> all_gather(std::string message);
  /// Returns the parcels for this rank, by sender. They hop through other ranks, so that each rank has only
  /// log P partners, however they are addressed.
  std::vector<Parcel> route(std::vector<Parcel> parcels);
  /// Replaces each value by its sum over the ranks.
  void sum(std::span<std::uint32_t> values);
  /// Likewise, by the largest.
  void max(std::span<std::uint64_t> values);
  [[nodiscard]] std::uint64_t least(std::uint64_t value);

  /// Of messages from this process to single ranks, in this world and its parts.
  [[nodiscard]] std::uint64_t bytes_sent() const { return *sent_bytes_; }

  /// Tells rank 0 of a failure, and waits to be ended by it. Returns if rank 0 does not listen for long.
  void raise_alarm(int status, const std::string& message) const;
  void check_for_alarm() const;

  /// The orderly end, on every rank.
  void finish();
  /// Ends every rank, from one.
  void abort(int status);

 private:
  struct Mpi;
  void find_place();

  std::unique_ptr<Mpi> mpi_;
  std::shared_ptr<std::uint64_t> sent_bytes_ = std::make_shared<std::uint64_t>(0);
  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
  int local_size_ = 1;
};

}  // namespace shardblast
