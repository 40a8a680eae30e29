include(${PROJECT_SOURCE_DIR}/cmake/EmbedTables.cmake)

add_library(
  shardblast_core STATIC
  align/alignment_set.cpp
  align/best_chains.cpp
  align/describe.cpp
  align/frame_extension.cpp
  align/frame_seeds.cpp
  align/gapped.cpp
  align/hit_filters.cpp
  align/hsp_rules.cpp
  align/linking.cpp
  align/long_extension.cpp
  align/nucleotide_aligner.cpp
  align/protein_aligner.cpp
  align/shared_ends.cpp
  align/tidy_gaps.cpp
  align/translated_aligner.cpp
  align/translated_scoring.cpp
  align/word_seeds.cpp
  cluster/affinity.cpp
  cluster/merger.cpp
  cluster/placement.cpp
  cluster/together.cpp
  cluster/top_k.cpp
  cluster/world.cpp
  database/accession.cpp
  database/base_packing.cpp
  database/chunk_builder.cpp
  database/database.cpp
  database/format.cpp
  database/hdf5.cpp
  database/headers.cpp
  database/import.cpp
  database/index.cpp
  database/letters.cpp
  database/record_filter.cpp
  database/search_path.cpp
  database/selection.cpp
  database/seq_id.cpp
  database/shard_plan.cpp
  database/taxon_map.cpp
  database/taxonomy.cpp
  database/verify.cpp
  database/writer.cpp
  report/coverage.cpp
  report/formats.cpp
  report/json.cpp
  report/numbers.cpp
  report/pairwise.cpp
  report/progress.cpp
  report/run_report.cpp
  report/sam.cpp
  report/search_summary.cpp
  report/subject_names.cpp
  report/tabular.cpp
  report/tabular_columns.cpp
  report/titles.cpp
  report/xml.cpp
  scoring/composition.cpp
  scoring/lambda.cpp
  scoring/length_adjustment.cpp
  scoring/nucleotide_statistics.cpp
  scoring/protein_statistics.cpp
  scoring/substitution.cpp
  scoring/sum_statistics.cpp
  scoring/table.cpp
  scoring/target_frequencies.cpp
  scoring/ungapped_scale.cpp
  search/batch_loop.cpp
  search/checkpoint.cpp
  search/devices.cpp
  search/engine.cpp
  search/library.cpp
  search/memory_plan.cpp
  search/nucleotide_engine.cpp
  search/nucleotide_setup.cpp
  search/pipeline.cpp
  search/protein_engine.cpp
  search/protein_scan_stage.cpp
  search/protein_setup.cpp
  search/query_batch.cpp
  search/query_groups.cpp
  search/query_masks.cpp
  search/results_merge.cpp
  search/shard.cpp
  search/slab_layout.cpp
  search/stage.cpp
  search/subject_file.cpp
  search/subject_tiles.cpp
  search/summarize.cpp
  search/tile_cut.cpp
  search/translated_engine.cpp
  search/translated_setup.cpp
  sequence/alphabet.cpp
  sequence/dust.cpp
  sequence/seg.cpp
  sequence/sequence_reader.cpp
  sequence/text_input.cpp
  sequence/translation.cpp
  support/checksum.cpp
  support/child_process.cpp
  support/file.cpp
  support/host_memory.cpp
  support/pending_file.cpp)
target_link_libraries(
  shardblast_core
  PUBLIC shardblast_kernels fmt::fmt Threads::Threads
  PRIVATE Boost::headers HDF5::HDF5 MPI::MPI_CXX ZLIB::ZLIB nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_include_directories(shardblast_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})
set_property(SOURCE search/library.cpp PROPERTY COMPILE_DEFINITIONS SHARDBLAST_VERSION="${PROJECT_VERSION}")
file(GLOB tables CONFIGURE_DEPENDS scoring/tables/*.tsv)
embed_tables(shardblast_core ${tables})

if(SHARDBLAST_HAS_CUDA AND SHARDBLAST_NCCL_INCLUDE)
  cmake_path(REPLACE_FILENAME SHARDBLAST_NCCL_INCLUDE lib OUTPUT_VARIABLE nccl_folder)
  target_sources(shardblast_core PRIVATE cluster/nccl.cpp)
  target_include_directories(shardblast_core SYSTEM PRIVATE ${SHARDBLAST_NCCL_INCLUDE})
  set_property(SOURCE cluster/nccl.cpp PROPERTY COMPILE_DEFINITIONS SHARDBLAST_NCCL_FOLDER="${nccl_folder}")
else()
  target_sources(shardblast_core PRIVATE cluster/no_nccl.cpp)
endif()

add_executable(
  shardblast
  cli/database_commands.cpp
  cli/dbcmd_command.cpp
  cli/dbcmd_entries.cpp
  cli/dbcmd_summaries.cpp
  cli/drop_in.cpp
  cli/failure.cpp
  cli/filter_flags.cpp
  cli/flags.cpp
  cli/main.cpp
  cli/other_blast_flags.cpp
  cli/output_flags.cpp
  cli/result_writer.cpp
  cli/run_flags.cpp
  cli/search_command.cpp
  cli/search_flags.cpp)
target_link_libraries(shardblast PRIVATE shardblast_core Boost::program_options)
set_target_properties(shardblast PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS shardblast)
