#include "cluster/world.hpp"

#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <climits>
#include <cstdlib>
#include <thread>

#include "cluster/backoff.hpp"
#include "cluster/launcher.hpp"
#include "cluster/message.hpp"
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
    for (std::size_t at = 0; at < values.size(); at += kPiece) {
      check(start(values.data() + at, static_cast<int>(std::min(kPiece, values.size() - at)), add()));
    }
  }

  void wait() {
    poll_until([&] {
      int done = 0;
      check(MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE));
      if (done == 0) listen_for_alarm();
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
    if (!is_root()) {
      send(requests, message, 0, mpi_->ranks);
      *sent_bytes_ += message.size();
    }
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
    *sent_bytes_ += outgoing[peer].size();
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
