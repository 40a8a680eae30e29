# The job scripts' own test, ./run, needs root and Slurm, so it is not CTest's.

# The first python3 on the PATH may be an environment's, without the system's packages.
function(has_matplotlib result python)
  execute_process(COMMAND ${python} -c "import matplotlib" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(SHARDBLAST_PYTHON python3 VALIDATOR has_matplotlib DOC "A Python that has matplotlib")

add_test(NAME slurm.ScalingStudy COMMAND ${SHARDBLAST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/scaling_study_test.py)
set_tests_properties(slurm.ScalingStudy PROPERTIES TIMEOUT 300 ENVIRONMENT
                     "PYTHONPATH=${PROJECT_SOURCE_DIR}/slurm;SHARDBLAST=$<TARGET_FILE:shardblast>")
if(NOT SHARDBLAST_PYTHON)
  message(STATUS "shardblast: no python3 has matplotlib, so the scaling study is not tested")
  set_tests_properties(slurm.ScalingStudy PROPERTIES DISABLED TRUE)
endif()
