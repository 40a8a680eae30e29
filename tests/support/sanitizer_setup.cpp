// Linked into every program of a sanitized build.
#include <mpi.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,misc-use-internal-linkage)
extern "C" {

void __lsan_disable();
void __lsan_enable();

// The usual exit code, 1, is also that of bad input, which many tests expect.
const char* __asan_default_options() { return "exitcode=99:allocator_may_return_null=1"; }
const char* __ubsan_default_options() { return "exitcode=99:print_stacktrace=1"; }
const char* __lsan_default_options() { return "print_suppressions=0"; }

// Open MPI leaks as it starts and ends, and in the thread of PMIx.
const char* __lsan_default_suppressions() { return "leak:libpmix.so\nleak:/pmix/mca_\n"; }

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  __lsan_disable();
  const int status = PMPI_Init_thread(argc, argv, required, provided);
  __lsan_enable();
  return status;
}

int MPI_Finalize() {
  __lsan_disable();
  const int status = PMPI_Finalize();
  __lsan_enable();
  return status;
}

// A library must still be loaded at exit for a suppression to name it.
int dlclose(void* /*library*/) noexcept { return 0; }
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,misc-use-internal-linkage)
