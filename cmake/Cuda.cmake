# Sets SHARDBLAST_HAS_CUDA, and SHARDBLAST_NCCL_INCLUDE where NCCL's header is found.
set(SHARDBLAST_HAS_CUDA OFF)
if(SHARDBLAST_CUDA)
  include(CheckLanguage)
  if(NOT CMAKE_CUDA_COMPILER)
    unset(CMAKE_CUDA_COMPILER CACHE) # look again: the toolkit may have been installed since
  endif()
  check_language(CUDA)
endif()
if(NOT SHARDBLAST_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "shardblast: no nvcc in use, so this build runs on the CPU only")
  return()
endif()

# Asked of nvcc itself, because enable_language() already needs the architectures.
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE banner COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE ".*release ([0-9]+\\.[0-9]+).*" "\\1" release "${banner}")
if(NOT release VERSION_GREATER_EQUAL 12)
  message(FATAL_ERROR "shardblast needs CUDA 12 or later, but ${CMAKE_CUDA_COMPILER} is ${release}; "
                      "pass -DCMAKE_CUDA_COMPILER=PATH for another, or -DSHARDBLAST_CUDA=OFF for a CPU build")
endif()
set(hopper 90a)
if(release VERSION_LESS 12.2) # which added sparse wgmma
  set(hopper 90)
  message(STATUS "shardblast: CUDA ${release} cannot build Hopper's tensor-core filter, which needs 12.2")
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # Machine code for the first GPU of each family runs on the rest of it; PTX serves later families.
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
  set(architectures 75-real 80-real ${hopper}-real)
  set(newest 90)
  foreach(family 100 110 120)
    if(known MATCHES "sm_${family}")
      list(APPEND architectures ${family}-real)
      set(newest ${family})
    endif()
  endforeach()
  set(CMAKE_CUDA_ARCHITECTURES ${architectures} ${newest}-virtual CACHE STRING "GPUs to build for")
endif()
enable_language(CUDA)
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20) # CMake knows this only from 3.25.2 on
set(CMAKE_CUDA_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
find_package(CUDAToolkit REQUIRED)
set(SHARDBLAST_HAS_CUDA ON)

find_path(SHARDBLAST_NCCL_INCLUDE nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV NCCL_HOME PATH_SUFFIXES include)
if(NOT SHARDBLAST_NCCL_INCLUDE)
  message(STATUS "shardblast: nccl.h was not found (set NCCL_HOME), so ranks merge through MPI only")
endif()
