// The part of World that calls MPI.
#include <mpi.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <iterator>
#include <thread>
#include <utility>

#include "cluster/backoff.hpp"
#include "cluster/launcher.hpp"
#include "cluster/message.hpp"
#include "cluster/world.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

/// MPI counts are ints.
constexpr std::size_t kPiece = std::size_t{1} << 28;

void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  if (MPI_Error_string(status, text.data(), &length) != MPI_SUCCESS)
    fail(Fault::kEngine, "MPI error {}", status);
  fail(Fault::kEngine, "MPI failed: {}", text.data());
}

constexpr int kAlarmTag = 1;

void listen_for_alarm() {
  int rank = 0;
  check(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
  if (rank != 0) return;
  int arrived = 0;
  MPI_Status envelope{};
  check(MPI_Iprobe(MPI_ANY_SOURCE, kAlarmTag, MPI_COMM_WORLD, &arrived, &envelope));
  if (arrived == 0) return;
  int size = 0;
  check(MPI_Get_count(&envelope, MPI_BYTE, &size));
  std::string text(static_cast<std::size_t>(size), '\0');
  check(MPI_Recv(text.data(), size, MPI_BYTE, envelope.MPI_SOURCE, kAlarmTag, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE));
  throw Alarm(static_cast<unsigned char>(text.front()), text.substr(1));
}

/// Operations in flight.
class Requests {
 public:
  MPI_Request* add() { return &requests_.emplace_back(MPI_REQUEST_NULL); }

  /// Calls `start(pointer, count, request)` for each piece of `values`.
  template <class T, class Start>
  void add_pieces(std::span<T> values, const Start& start) {
    bytes_ += values.size_bytes();
    for (std::size_t at = 0; at < values.size(); at += kPiece) {
      check(start(values.data() + at, static_cast<int>(std::min(kPiece, values.size() - at)), add()));
    }
  }

  /// Some of MPI's paths move bytes only while they are polled, so a rank stays awake for as long as its
  /// bytes should take.
  void wait() {
    constexpr double kSlowBytesPerSecond = 2e8;
    const auto is_done = [&] {
      int done = 0;
      check(MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE));
      if (done == 0) listen_for_alarm();
      return done != 0;
    };
    poll_until(is_done, static_cast<double>(std::exchange(bytes_, 0)) / kSlowBytesPerSecond);
    requests_.clear();
  }

 private:
  std::uint64_t bytes_ = 0;
  std::vector<MPI_Request> requests_;
};

/// Sends a message to one rank, and returns that of another.
std::string pass_on(const std::string& message, int to, int from, MPI_Comm ranks) {
  Requests requests;
  const std::uint64_t sent = message.size();
  std::uint64_t size = 0;
  check(MPI_Irecv(&size, 1, MPI_UINT64_T, from, 0, ranks, requests.add()));
  check(MPI_Isend(&sent, 1, MPI_UINT64_T, to, 0, ranks, requests.add()));
  requests.wait();
  std::string received(size, '\0');
  requests.add_pieces(std::span(received), [&](char* bytes, int count, MPI_Request* request) {
    return MPI_Irecv(bytes, count, MPI_BYTE, from, 0, ranks, request);
  });
  requests.add_pieces(std::span(message), [&](const char* bytes, int count, MPI_Request* request) {
    return MPI_Isend(bytes, count, MPI_BYTE, to, 0, ranks, request);
  });
  requests.wait();
  return received;
}

}  // namespace

struct World::Mpi {
  Mpi() = default;
  Mpi(const Mpi&) = delete;
  Mpi& operator=(const Mpi&) = delete;
  ~Mpi() {
    int has_ended = 0;
    if (ranks != MPI_COMM_WORLD && MPI_Finalized(&has_ended) == MPI_SUCCESS && has_ended == 0)
      static_cast<void>(MPI_Comm_free(&ranks));  // a destructor cannot report it
  }

  MPI_Comm ranks = MPI_COMM_WORLD;
};

World::World() = default;
World::World(World&&) noexcept = default;
World::~World() = default;

World World::join() {
  // MPI_Init takes 0.4 s, can abort, and works only once for each launched task.
  const std::optional<int> launched = launched_ranks();
  World world;
  if (launched && *launched <= 1) return world;
  int provided = 0;
  check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided));
  world.mpi_ = std::make_unique<Mpi>();
  check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
  world.find_place();
  if (launched && world.size_ < *launched) {
    fail(Fault::kEngine,
         "{} tasks were started, but MPI sees {}: use the launcher of the MPI that shardblast was built "
         "with, or "
         "srun's matching --mpi option; to run each task's own command, set SHARDBLAST_ALONE=1",
         *launched, world.size_);
  }
  return world;
}

void World::find_place() {
  check(MPI_Comm_rank(mpi_->ranks, &rank_));
  check(MPI_Comm_size(mpi_->ranks, &size_));
  MPI_Comm local = MPI_COMM_NULL;
  check(MPI_Comm_split_type(mpi_->ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &local));
  check(MPI_Comm_rank(local, &local_rank_));
  check(MPI_Comm_size(local, &local_size_));
  check(MPI_Comm_free(&local));
}

World World::split(int colour) {
  World part;
  if (size_ == 1) return part;
  part.sent_bytes_ = sent_bytes_;
  part.mpi_ = std::make_unique<Mpi>();
  check(MPI_Comm_split(mpi_->ranks, colour, rank_, &part.mpi_->ranks));
  part.find_place();
  return part;
}

void World::check_for_alarm() const {
  if (mpi_) listen_for_alarm();
}

void World::raise_alarm(int status, const std::string& message) const {
  // Ranks give up at different times, so that the first to speak ends the others.
  const double patience = 10 + 2 * ((rank_ - 1) % 6);
  const std::string text = static_cast<char>(status) + message;
  MPI_Request request = MPI_REQUEST_NULL;
  if (MPI_Isend(text.data(), static_cast<int>(text.size()), MPI_BYTE, 0, kAlarmTag, MPI_COMM_WORLD,
                &request) != MPI_SUCCESS)
    return;
  const Stopwatch waited;
  poll_until([&] {
    int sent = 0;
    return MPI_Test(&request, &sent, MPI_STATUS_IGNORE) != MPI_SUCCESS || waited.seconds() > patience;
  });
}

std::string World::broadcast(std::string message, int from) {
  if (size_ == 1) return message;
  Requests requests;
  std::uint64_t size = message.size();
  check(MPI_Ibcast(&size, 1, MPI_UINT64_T, from, mpi_->ranks, requests.add()));
  requests.wait();
  message.resize(size);
  requests.add_pieces(std::span(message), [&](char* bytes, int count, MPI_Request* request) {
    return MPI_Ibcast(bytes, count, MPI_BYTE, from, mpi_->ranks, request);
  });
  requests.wait();
  return message;
}

/// Bruck's way: a parcel takes a hop for each bit of its distance. MPI_Alltoallv would cost each rank P
/// counts.
std::vector<Parcel> World::route(std::vector<Parcel> parcels) {
  for (Parcel& parcel : parcels) parcel.from = rank_;
  for (int hop = 1; hop < size_; hop *= 2) {
    std::string leaving;
    for (Parcel& parcel : std::exchange(parcels, {})) {
      if (((parcel.to - rank_ + size_) % size_ & hop) == 0) {
        parcels.push_back(std::move(parcel));
      } else {
        leaving += pack(std::exchange(parcel, {}));
      }
    }
    *sent_bytes_ += leaving.size();
    const std::string arrived = pass_on(std::exchange(leaving, {}), (rank_ + hop) % size_,
                                        (rank_ - hop + size_) % size_, mpi_->ranks);
    std::ranges::move(unpack_all<Parcel>(arrived), std::back_inserter(parcels));
  }
  std::ranges::stable_sort(parcels, {}, &Parcel::from);
  return parcels;
}

void World::sum(std::span<std::uint32_t> values) {
  if (size_ == 1) return;
  Requests requests;
  requests.add_pieces(values, [&](std::uint32_t* piece, int count, MPI_Request* request) {
    return MPI_Iallreduce(MPI_IN_PLACE, piece, count, MPI_UINT32_T, MPI_SUM, mpi_->ranks, request);
  });
  requests.wait();
}

void World::max(std::span<std::uint64_t> values) {
  if (size_ == 1) return;
  Requests requests;
  requests.add_pieces(values, [&](std::uint64_t* piece, int count, MPI_Request* request) {
    return MPI_Iallreduce(MPI_IN_PLACE, piece, count, MPI_UINT64_T, MPI_MAX, mpi_->ranks, request);
  });
  requests.wait();
}

void World::finish() {
  if (!mpi_) return;
  Requests requests;
  check(MPI_Ibarrier(MPI_COMM_WORLD, requests.add()));
  requests.wait();
  check(MPI_Finalize());
  mpi_.reset();
}

void World::abort(int status) {
  if (size_ == 1) {
    finish();
  } else if (mpi_) {
    // MPICH's launcher drops the standard error that it has not yet passed on.
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    MPI_Abort(MPI_COMM_WORLD, status);
    std::_Exit(status);  // MPICH's MPI_Abort can return before the launcher ends this process
  }
}

}  // namespace shardblast
