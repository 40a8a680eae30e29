add_library(shardblast_options INTERFACE)
target_include_directories(
  shardblast_options INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${PROJECT_SOURCE_DIR}/src>"
                               "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")

# A fused multiply-add would round E-values differently from one processor to the next.
set(cxx_options -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
set(cuda_options -Xcompiler=-Wall,-Wextra -lineinfo)
if(SHARDBLAST_LIBRARY OR SHARDBLAST_PYTHON_PACKAGE)
  # The program and the shared libraries are made of the same objects, which must still inline their own functions.
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  list(APPEND cxx_options -fno-semantic-interposition)
endif()
if(SHARDBLAST_WERROR)
  list(APPEND cxx_options -Werror)
  list(APPEND cuda_options --Werror=all-warnings -Xcompiler=-Werror)
endif()
target_compile_options(shardblast_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${cxx_options}>"
                                                    "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")
