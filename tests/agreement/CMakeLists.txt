find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

function(add_agreement_test name script)
  add_test(NAME agreement.${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(agreement.${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
                       ENVIRONMENT SHARDBLAST=$<TARGET_FILE:shardblast>)
endfunction()

add_agreement_test(Tables tables_test.py)
if(NOT SHARDBLAST_SANITIZE) # under which it takes minutes
  add_agreement_test(Recall recall_test.py)
endif()
foreach(program blastn blastp blastx tblastn tblastx)
  add_agreement_test(Differential.${program} differential --programs ${program})
endforeach()
