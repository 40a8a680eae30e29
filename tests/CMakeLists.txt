find_package(GTest 1.12 REQUIRED)
include(GoogleTest)

# add_test_program(NAME) builds NAME_tests from a folder's *_test.cpp, and gives its tests to CTest as NAME.Suite.Test.
function(add_test_program name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE shardblast_core GTest::gmock GTest::gtest_main)
  target_compile_options(${name}_tests PRIVATE -O1) # compiles in half the time
  target_compile_definitions(${name}_tests PRIVATE SHARDBLAST_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
                       PROPERTIES TIMEOUT 300)
endfunction()

add_subdirectory(kernels)
add_subdirectory(unit)
add_subdirectory(end_to_end)
add_subdirectory(fuzz)
add_subdirectory(slurm)
add_subdirectory(bench)
add_subdirectory(ranks)
add_subdirectory(no_mpi)
add_subdirectory(agreement)
