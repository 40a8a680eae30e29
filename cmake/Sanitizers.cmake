# Listed in any case, so that lint has its compile command.
add_library(sanitizer_setup OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/support/sanitizer_setup.cpp)
target_link_libraries(sanitizer_setup PRIVATE MPI::MPI_CXX)
if(NOT SHARDBLAST_SANITIZE)
  return()
endif()
if(SHARDBLAST_HAS_CUDA OR SHARDBLAST_LIBRARY OR SHARDBLAST_PYTHON_PACKAGE)
  message(FATAL_ERROR "SHARDBLAST_SANITIZE needs -DSHARDBLAST_CUDA=OFF, -DSHARDBLAST_LIBRARY=OFF and "
                      "-DSHARDBLAST_PYTHON_PACKAGE=OFF")
endif()

# The checks that are left out cost the most to compile, and ASan finds most of what they would.
set(sanitizers -fsanitize=address,undefined -fno-sanitize=null,vptr,object-size,pointer-overflow
               -fno-sanitize-recover=all)
target_compile_options(shardblast_options INTERFACE ${sanitizers} -g1 -fno-omit-frame-pointer)
# A run's time goes to the kernels, and a build's to the rest.
target_compile_options(shardblast_options
                       INTERFACE $<IF:$<STREQUAL:$<TARGET_PROPERTY:NAME>,shardblast_kernels>,-O1,-Og>)
target_compile_definitions(shardblast_options INTERFACE _GLIBCXX_ASSERTIONS XXH_NO_INLINE_HINTS) # which fail at -Og
target_link_options(shardblast_options INTERFACE ${sanitizers})
target_link_libraries(shardblast_options INTERFACE sanitizer_setup $<TARGET_OBJECTS:sanitizer_setup>)
