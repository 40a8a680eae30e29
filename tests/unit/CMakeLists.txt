add_test_program(
  unit
  cluster_test.cpp
  database_test.cpp
  dust_test.cpp
  fast_task_test.cpp
  hsp_rules_test.cpp
  nucleotide_search_test.cpp
  search_test.cpp
  seg_test.cpp
  sequence_reader_test.cpp
  statistics_test.cpp
  subject_tiles_test.cpp
  top_k_test.cpp
  word_seeds_test.cpp)
target_link_libraries(unit_tests PRIVATE ZLIB::ZLIB)
