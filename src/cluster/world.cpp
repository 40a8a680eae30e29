#include "cluster/world.hpp"

#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>

#include "cluster/backoff.hpp"
#include "support/archive.hpp"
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

/// Operations in flight.
class Requests {
 public:
  MPI_Request* add() { return &requests_.emplace_back(MPI_REQUEST_NULL); }

  /// Calls `start(pointer, count, request)` for each piece of `values`.
  template <class T, class Start>
  void add_pieces(std::span<T> values, const Start& start) {
    for (std::size_t at = 0; at < values.size(); at += kPiece) {
      check(start(values.data() + at, static_cast<int>(std::min(kPiece, values.size() - at)), add()));
    }
  }

  void wait() {
    poll_until([&] {
      int done = 0;
      check(MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE));
      return done != 0;
    });
    requests_.clear();
  }

 private:
  std::vector<MPI_Request> requests_;
};

void send(Requests& requests, const std::string& message, std::size_t to, MPI_Comm ranks) {
  requests.add_pieces(std::span(message), [&](const char* bytes, int count, MPI_Request* request) {
    return MPI_Isend(bytes, count, MPI_BYTE, static_cast<int>(to), 0, ranks, request);
  });
}

void receive(Requests& requests, std::string& message, std::size_t size, std::size_t from, MPI_Comm ranks) {
  message.resize(size);
  requests.add_pieces(std::span(message), [&](char* bytes, int count, MPI_Request* request) {
    return MPI_Irecv(bytes, count, MPI_BYTE, static_cast<int>(from), 0, ranks, request);
  });
}

long environment_number(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? -1 : std::strtol(value, nullptr, 10);
}

}  // namespace

struct World::Mpi {
  MPI_Comm ranks = MPI_COMM_WORLD;
};

World::World() = default;
World::World(World&&) noexcept = default;
World::~World() = default;

World World::join() {
  // MPI_Init takes 0.4 s without a launcher, and can abort.
  const long slurm_tasks = environment_number("SLURM_STEP_NUM_TASKS");
  const auto is_set = [](const char* name) { return environment_number(name) >= 0; };
  World world;
  if (slurm_tasks <= 1 &&
      std::ranges::none_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"}, is_set)) {
    return world;
  }
  int provided = 0;
  check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided));
  world.mpi_ = std::make_unique<Mpi>();
  check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
  check(MPI_Comm_rank(MPI_COMM_WORLD, &world.rank_));
  check(MPI_Comm_size(MPI_COMM_WORLD, &world.size_));
  MPI_Comm local = MPI_COMM_NULL;
  check(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &local));
  check(MPI_Comm_rank(local, &world.local_rank_));
  check(MPI_Comm_size(local, &world.local_size_));
  check(MPI_Comm_free(&local));

  // mpirun starts its daemons as a Slurm step, so the count means nothing there.
  const long launched = is_set("OMPI_COMM_WORLD_SIZE")
                            ? environment_number("OMPI_COMM_WORLD_SIZE")
                            : (is_set("PMI_SIZE") ? environment_number("PMI_SIZE") : slurm_tasks);
  if (world.size_ < launched) {
    fail(Fault::kEngine,
         "{} tasks were started, but MPI sees {}: use the launcher of the MPI that shardblast was built "
         "with, or "
         "srun's matching --mpi option",
         launched, world.size_);
  }
  return world;
}

std::string World::host() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  return ::gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "an unnamed host";
}

std::string World::broadcast(std::string message) {
  if (size_ == 1) return message;
  Requests requests;
  std::uint64_t size = message.size();
  check(MPI_Ibcast(&size, 1, MPI_UINT64_T, 0, mpi_->ranks, requests.add()));
  requests.wait();
  message.resize(size);
  requests.add_pieces(std::span(message), [&](char* bytes, int count, MPI_Request* request) {
    return MPI_Ibcast(bytes, count, MPI_BYTE, 0, mpi_->ranks, request);
  });
  requests.wait();
  return message;
}

std::vector<std::string> World::gather(std::string message) {
  std::vector<std::string> messages(is_root() ? size_ : 0);
  if (size_ > 1) {
    Requests requests;
    const std::uint64_t size = message.size();
    std::vector<std::uint64_t> sizes(messages.size());
    check(MPI_Igather(&size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, 0, mpi_->ranks, requests.add()));
    requests.wait();
    for (std::size_t from = 1; from < messages.size(); ++from)
      receive(requests, messages[from], sizes[from], from, mpi_->ranks);
    if (!is_root()) send(requests, message, 0, mpi_->ranks);
    requests.wait();
  }
  if (is_root()) messages.front() = std::move(message);
  return messages;
}

std::vector<std::string> World::all_gather(std::string message) {
  return unpack<std::vector<std::string>>(broadcast(pack(gather(std::move(message)))));
}

std::vector<std::string> World::exchange(std::vector<std::string> outgoing) {
  if (size_ == 1) return outgoing;
  Requests requests;
  std::vector<std::uint64_t> sent(outgoing.size());
  std::ranges::transform(outgoing, sent.begin(), &std::string::size);
  std::vector<std::uint64_t> sizes(outgoing.size());
  check(MPI_Ialltoall(sent.data(), 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, mpi_->ranks,
                      requests.add()));
  requests.wait();
  std::vector<std::string> incoming(outgoing.size());
  for (std::size_t peer = 0; peer < outgoing.size(); ++peer) {
    receive(requests, incoming[peer], sizes[peer], peer, mpi_->ranks);
    send(requests, outgoing[peer], peer, mpi_->ranks);
  }
  requests.wait();
  return incoming;
}

void World::sum(std::span<std::uint32_t> values) {
  if (size_ == 1) return;
  Requests requests;
  requests.add_pieces(values, [&](std::uint32_t* piece, int count, MPI_Request* request) {
    return MPI_Iallreduce(MPI_IN_PLACE, piece, count, MPI_UINT32_T, MPI_SUM, mpi_->ranks, request);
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
    check(MPI_Abort(MPI_COMM_WORLD, status));
  }
}

}  // namespace shardblast
