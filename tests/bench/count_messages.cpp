// Preload this to count each rank's MPI calls that move data, and their bytes, through MPI's profiling
// interface.
#include <mpi.h>

#include <cstdint>
#include <cstdio>

namespace {

std::uint64_t messages = 0;
std::uint64_t point_to_point_bytes = 0;
std::uint64_t collective_bytes = 0;

void note(std::uint64_t& bytes, int count, MPI_Datatype type) {
  int size = 0;
  if (PMPI_Type_size(type, &size) != MPI_SUCCESS) PMPI_Abort(MPI_COMM_WORLD, 1);
  ++messages;
  bytes += static_cast<std::uint64_t>(count) * static_cast<std::uint64_t>(size);
}

}  // namespace

// These are all that cluster/world.cpp uses in a search that succeeds.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm ranks,
              MPI_Request* request) {
  note(point_to_point_bytes, count, type);
  return PMPI_Isend(data, count, type, to, tag, ranks, request);
}

int MPI_Irecv(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm ranks,
              MPI_Request* request) {
  note(point_to_point_bytes, count, type);
  return PMPI_Irecv(data, count, type, from, tag, ranks, request);
}

int MPI_Ibcast(void* data, int count, MPI_Datatype type, int from, MPI_Comm ranks, MPI_Request* request) {
  note(collective_bytes, count, type);
  return PMPI_Ibcast(data, count, type, from, ranks, request);
}

int MPI_Iallreduce(const void* given, void* data, int count, MPI_Datatype type, MPI_Op operation,
                   MPI_Comm ranks, MPI_Request* request) {
  note(collective_bytes, count, type);
  return PMPI_Iallreduce(given, data, count, type, operation, ranks, request);
}

int MPI_Finalize() {
  int rank = 0;
  if (PMPI_Comm_rank(MPI_COMM_WORLD, &rank) != MPI_SUCCESS ||
      std::fprintf(stderr, "rank %d: %ju messages, %ju bytes point to point, %ju in collectives\n", rank,
                   messages, point_to_point_bytes, collective_bytes) < 0)
    PMPI_Abort(MPI_COMM_WORLD, 1);
  return PMPI_Finalize();
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
