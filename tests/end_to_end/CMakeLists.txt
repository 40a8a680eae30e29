add_test_program(end_to_end)
add_dependencies(end_to_end_tests shardblast)
target_link_libraries(end_to_end_tests PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(end_to_end_tests PRIVATE SHARDBLAST_PROGRAM="$<TARGET_FILE:shardblast>"
                                                    SHARDBLAST_MPIEXEC="${MPIEXEC_EXECUTABLE}")

find_package(Python3 3.11 COMPONENTS Interpreter)
foreach(suite SameBytes Choosing Access Sharing ColabFold)
  add_test(NAME end_to_end.Server.${suite} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/server_test.py ${suite})
  set_tests_properties(
    end_to_end.Server.${suite}
    PROPERTIES TIMEOUT 300 DISABLED $<NOT:$<BOOL:${Python3_FOUND}>> ENVIRONMENT
               "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/bench;SHARDBLAST_PROGRAM=$<TARGET_FILE:shardblast>;SHARDBLAST_MPIEXEC=${MPIEXEC_EXECUTABLE}")
endforeach()
