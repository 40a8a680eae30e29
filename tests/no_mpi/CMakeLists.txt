# The World of a build without MPI, which the other tests cannot use.
set(cluster ${PROJECT_SOURCE_DIR}/src/cluster)
add_executable(no_mpi_tests world_test.cpp ${cluster}/launcher.cpp ${cluster}/no_mpi.cpp ${cluster}/world.cpp)
target_link_libraries(no_mpi_tests PRIVATE shardblast_options fmt::fmt GTest::gmock GTest::gtest_main)
target_compile_options(no_mpi_tests PRIVATE -O0)
set_target_properties(no_mpi_tests PROPERTIES UNITY_BUILD ${SHARDBLAST_QUICK_BUILD})
gtest_discover_tests(no_mpi_tests TEST_PREFIX no_mpi. DISCOVERY_MODE PRE_TEST)
