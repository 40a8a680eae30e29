# Most of a file's time to compile goes to the same few headers.
set(common_headers
    <algorithm> <array> <atomic> <chrono> <cmath> <deque> <filesystem> <fstream> <functional> <future> <map> <memory>
    <mutex> <numeric> <optional> <random> <ranges> <set> <span> <sstream> <string> <thread> <unordered_map> <vector>
    <fmt/format.h> <tbb/parallel_for.h>)
target_precompile_headers(shardblast_core PRIVATE ${common_headers})
target_precompile_headers(shardblast PRIVATE ${common_headers})
if(SHARDBLAST_TESTS)
  foreach(tests kernel_tests unit_tests end_to_end_tests)
    target_precompile_headers(${tests} PRIVATE ${common_headers} <gmock/gmock.h>)
    target_compile_options(${tests} PRIVATE -O0)
  endforeach()
  target_precompile_headers(end_to_end_tests PRIVATE <nlohmann/json.hpp>)
endif()

# Most of the rest goes to the same templates, so the flags, and each folder of src/, are compiled as one file.
# The private names of their files must therefore differ.
set_target_properties(shardblast_flags PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_target_properties(shardblast_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
get_target_property(core_sources shardblast_core SOURCES)
foreach(source ${core_sources})
  cmake_path(GET source PARENT_PATH folder)
  string(MAKE_C_IDENTIFIER ${folder} group)
  set_source_files_properties(src/${source} TARGET_DIRECTORY shardblast_core PROPERTIES UNITY_GROUP ${group})
endforeach()
set_target_properties(shardblast PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(folder serve cli cli/commands)
  file(GLOB sources src/${folder}/*.cpp)
  string(MAKE_C_IDENTIFIER ${folder} group)
  set_source_files_properties(${sources} TARGET_DIRECTORY shardblast PROPERTIES UNITY_GROUP ${group})
endforeach()
