add_executable(time_shards time_shards.cpp)
target_link_libraries(time_shards PRIVATE shardblast_core)
add_executable(time_kernels time_kernels.cpp)
target_link_libraries(time_kernels PRIVATE shardblast_core)

# tests/slurm finds the Python; matplotlib brings NumPy with it.
if(SHARDBLAST_PYTHON AND NOT SHARDBLAST_SANITIZE)
  add_test(NAME bench.Run COMMAND ${SHARDBLAST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/run_test.py)
  set_tests_properties(bench.Run PROPERTIES TIMEOUT 300 ENVIRONMENT SHARDBLAST_BUILD=${PROJECT_BINARY_DIR})
endif()

add_library(count_messages MODULE EXCLUDE_FROM_ALL count_messages.cpp)
target_link_libraries(count_messages PRIVATE MPI::MPI_CXX)
add_library(slow_reads MODULE EXCLUDE_FROM_ALL slow_reads.cpp)
