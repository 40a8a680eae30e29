add_test_program(end_to_end)
add_dependencies(end_to_end_tests shardblast)
target_link_libraries(end_to_end_tests PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(end_to_end_tests PRIVATE SHARDBLAST_PROGRAM="$<TARGET_FILE:shardblast>"
                                                    SHARDBLAST_MPIEXEC="${MPIEXEC_EXECUTABLE}")
