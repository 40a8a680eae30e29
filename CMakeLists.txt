cmake_minimum_required(VERSION 3.25)
project(
  shardblast
  VERSION 0.1.0
  DESCRIPTION "BLAST for GPU clusters"
  LANGUAGES C CXX)

option(SHARDBLAST_CUDA "Build the GPU back end where nvcc is found" ON)
option(SHARDBLAST_LOCAL_GPU "Unless architectures are named, build only for this machine's GPUs, if any" OFF)
option(SHARDBLAST_MPI "Let a search span several processes" ON)
option(SHARDBLAST_PYTHON_PACKAGE "Build the Python package" OFF)
option(SHARDBLAST_LIBRARY "Build and install the shared library" ON)
option(SHARDBLAST_TESTS "Build the tests and benchmarks" OFF)
option(SHARDBLAST_QUICK_BUILD "Precompile headers, join sources, and do not optimize the tests" OFF)
option(SHARDBLAST_SANITIZE "Build the program and its tests with ASan and UBSan" OFF)
option(SHARDBLAST_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Cuda.cmake)
include(cmake/CompilerOptions.cmake)
if(SHARDBLAST_TESTS OR SHARDBLAST_SANITIZE)
  include(cmake/Sanitizers.cmake)
endif()

add_subdirectory(kernels)
add_subdirectory(src)
include(cmake/Links.cmake)
if(SHARDBLAST_LIBRARY)
  include(cmake/Library.cmake)
  add_subdirectory(examples/library EXCLUDE_FROM_ALL) # for lint; .ci/run builds it against an installation
endif()
include(cmake/Package.cmake)

if(SHARDBLAST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SHARDBLAST_PYTHON_PACKAGE)
  add_subdirectory(python)
endif()
if(SHARDBLAST_QUICK_BUILD)
  include(cmake/QuickBuild.cmake)
endif()
