# Listed even where it cannot be linked, so that lint has its compile command.
add_library(fuzz_harness OBJECT EXCLUDE_FROM_ALL sequence_reader_fuzzer.cpp)
target_link_libraries(fuzz_harness PUBLIC shardblast_options fmt::fmt PkgConfig::ARCHIVE ZLIB::ZLIB)

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(fuzz_harness PUBLIC ${sanitizers} -O1 -g -D_GLIBCXX_ASSERTIONS)
  set(sources decompressor.cpp gzip_check.cpp sequence_reader.cpp text_input.cpp)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/src/sequence/)
  add_executable(sequence_reader_fuzzer EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(sequence_reader_fuzzer PRIVATE fuzz_harness)
  target_link_options(sequence_reader_fuzzer PRIVATE ${sanitizers})
endif()
