set(simd_sources cpu/block_filter.cpp cpu/extension.cpp cpu/local_end.cpp cpu/protein_seeds.cpp cpu/real_math.cpp
                 cpu/smith_waterman.cpp)
add_library(
  shardblast_kernels STATIC
  block_filter.cpp
  host_slab.cpp
  packed_queries.cpp
  seed_index.cpp
  cpu/backend.cpp
  cpu/protein_scan.cpp
  cpu/seed_scan.cpp
  reference/alignment.cpp
  reference/backend.cpp
  reference/block_filter.cpp
  reference/protein_seeds.cpp
  reference/real_math.cpp
  reference/seed_scan.cpp
  ${simd_sources})
target_link_libraries(shardblast_kernels PUBLIC shardblast_options TBB::tbb PkgConfig::HWY)

# The kernels need vectors of a fixed size, and of 16 bytes at least.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(${simd_sources} PROPERTIES COMPILE_OPTIONS -mssse3)
  set(unused_targets "HWY_SSE4")
else()
  set(unused_targets "(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
endif()
target_compile_definitions(shardblast_kernels PRIVATE "HWY_DISABLED_TARGETS=${unused_targets}")

if(SHARDBLAST_HAS_CUDA)
  target_sources(
    shardblast_kernels
    PRIVATE cuda/backend.cpp
            cuda/device_slab.cpp
            cuda/filter_shared_memory.cu
            cuda/filter_warp.cu
            cuda/filter_warpgroup.cu
            cuda/interleaved_rows.cu
            cuda/prefix_sum.cu
            cuda/protein_scanner.cpp
            cuda/protein_seeds.cu
            cuda/seed_kernels.cu
            cuda/seed_scanner.cpp
            cuda/smith_waterman.cu
            cuda/subject_order.cu
            cuda/survivor_scorer.cpp
            cuda/survivors.cu
            cuda/translator.cu)
  target_link_libraries(shardblast_kernels PUBLIC CUDA::cudart_static)
else()
  target_sources(shardblast_kernels PRIVATE no_gpu.cpp)
endif()
