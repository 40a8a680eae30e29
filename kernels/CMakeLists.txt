# What needs the CUDA toolkit lies in folders named cuda.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu)
if(SHARDBLAST_HAS_CUDA)
  list(REMOVE_ITEM sources backends/no_gpu.cpp)
else()
  list(FILTER sources EXCLUDE REGEX "/cuda/")
endif()
add_library(shardblast_kernels STATIC ${sources})
target_link_libraries(shardblast_kernels PUBLIC shardblast_options TBB::tbb PkgConfig::HWY)
if(SHARDBLAST_HAS_CUDA)
  target_link_libraries(shardblast_kernels PUBLIC CUDA::cudart_static)
endif()

# A fused multiply-add would round otherwise than the host does.
set_source_files_properties(protein_align/cuda/wave.cu PROPERTIES COMPILE_OPTIONS --fmad=false)

# The CPU forms need vectors of a fixed size, and of 16 bytes at least.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(cpu_forms ${sources})
  list(FILTER cpu_forms INCLUDE REGEX "/cpu[^/]*$")
  set_source_files_properties(${cpu_forms} PROPERTIES COMPILE_OPTIONS -mssse3)
  set(unused_targets "HWY_SSE4")
else()
  set(unused_targets "(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
endif()
target_compile_definitions(shardblast_kernels PRIVATE "HWY_DISABLED_TARGETS=${unused_targets}")
