add_executable(ranks_tests merger_test.cpp)
target_link_libraries(ranks_tests PRIVATE shardblast_core GTest::gmock)
add_test(NAME ranks.Merger COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:ranks_tests>)
# Lets Open MPI run as root, with more ranks than cores, and with no network but the loopback.
set(open_mpi
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo
    NCCL_SOCKET_IFNAME=lo)
set_tests_properties(ranks.Merger PROPERTIES TIMEOUT 300 ENVIRONMENT "${open_mpi}")
