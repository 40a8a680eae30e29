add_test_program(end_to_end blast_answers_test.cpp command_line_test.cpp one_answer_test.cpp
                 databases_test.cpp formats_test.cpp one_dna_answer_test.cpp scale_test.cpp survival_test.cpp
                 links_test.cpp one_translated_answer_test.cpp taxonomy_test.cpp)
add_dependencies(end_to_end_tests shardblast)
target_link_libraries(end_to_end_tests PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(end_to_end_tests PRIVATE SHARDBLAST_PROGRAM="$<TARGET_FILE:shardblast>"
                                                    SHARDBLAST_MPIEXEC="${MPIEXEC_EXECUTABLE}")
