include(${PROJECT_SOURCE_DIR}/cmake/EmbedTables.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
set(cli_sources ${sources})
list(FILTER cli_sources INCLUDE REGEX "^(cli|serve)/")
list(FILTER sources EXCLUDE REGEX "^(cli|serve)/|^cluster/(no_)?(nccl|mpi).cpp")

add_library(shardblast_core STATIC ${sources})
target_link_libraries(
  shardblast_core
  PUBLIC shardblast_kernels fmt::fmt Threads::Threads
  PRIVATE Boost::headers HDF5::HDF5 ZLIB::ZLIB nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_link_libraries(shardblast_core PRIVATE PkgConfig::ARCHIVE)
target_include_directories(shardblast_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})
target_link_libraries(shardblast_core PRIVATE LMDB::LMDB SQLite::SQLite3)
set_property(SOURCE search/library.cpp PROPERTY COMPILE_DEFINITIONS SHARDBLAST_VERSION="${PROJECT_VERSION}")
file(GLOB tables CONFIGURE_DEPENDS scoring/tables/*.tsv)
embed_tables(shardblast_core ${tables})

if(SHARDBLAST_MPI)
  target_sources(shardblast_core PRIVATE cluster/mpi.cpp)
  target_link_libraries(shardblast_core PRIVATE MPI::MPI_CXX)
else()
  target_sources(shardblast_core PRIVATE cluster/no_mpi.cpp)
endif()
if(SHARDBLAST_MPI AND SHARDBLAST_HAS_CUDA AND SHARDBLAST_NCCL_INCLUDE)
  cmake_path(REPLACE_FILENAME SHARDBLAST_NCCL_INCLUDE lib OUTPUT_VARIABLE nccl_folder)
  target_sources(shardblast_core PRIVATE cluster/nccl.cpp)
  target_include_directories(shardblast_core SYSTEM PRIVATE ${SHARDBLAST_NCCL_INCLUDE})
  set_property(SOURCE cluster/nccl.cpp PROPERTY COMPILE_DEFINITIONS SHARDBLAST_NCCL_FOLDER="${nccl_folder}")
else()
  target_sources(shardblast_core PRIVATE cluster/no_nccl.cpp)
endif()

# The Python package reads its keywords with the command's flags.
set(flag_sources ${cli_sources})
list(FILTER flag_sources INCLUDE REGEX "^cli/(flags/|overwrite_guard)")
list(REMOVE_ITEM cli_sources ${flag_sources})
add_library(shardblast_flags STATIC ${flag_sources})
target_link_libraries(shardblast_flags PUBLIC shardblast_core PRIVATE Boost::program_options)

add_executable(shardblast ${cli_sources})
target_link_libraries(shardblast PRIVATE shardblast_flags nlohmann_json::nlohmann_json TBB::tbbmalloc)
target_link_libraries(shardblast PRIVATE httplib::httplib PkgConfig::ARCHIVE)
if(NOT SHARDBLAST_SANITIZE)
  # Threads free what others allocated, in millions of small pieces: 10 to 20% faster than the C library's.
  target_link_libraries(shardblast PRIVATE -Wl,--push-state,--no-as-needed TBB::tbbmalloc_proxy -Wl,--pop-state)
endif()
set_target_properties(shardblast PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS shardblast)
