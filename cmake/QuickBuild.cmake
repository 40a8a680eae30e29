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
