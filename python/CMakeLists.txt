# The install component "python" lays the package out as site-packages holds it.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_DIR
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.12 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp)
nanobind_add_module(shardblast_python STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(shardblast_python PRIVATE shardblast_flags)
# Other modules of the process may have their own CUDA runtime.
target_link_options(shardblast_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(shardblast_python PROPERTIES OUTPUT_NAME _core UNITY_BUILD ${SHARDBLAST_QUICK_BUILD})

set(component COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY shardblast DESTINATION . ${component} PATTERN __pycache__ EXCLUDE)
install(TARGETS shardblast_python DESTINATION shardblast ${component})
install(TARGETS shardblast DESTINATION shardblast/bin ${component})
foreach(name ${SHARDBLAST_LINKS})
  install(PROGRAMS scripts/link RENAME ${name} DESTINATION shardblast/links ${component})
endforeach()
if(SKBUILD)
  install(PROGRAMS scripts/command RENAME shardblast DESTINATION ${SKBUILD_SCRIPTS_DIR} ${component})
endif()

if(SHARDBLAST_TESTS)
  set(site ${CMAKE_CURRENT_BINARY_DIR}/site)
  add_test(NAME python.Install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --component python
                                       --prefix ${site})
  add_test(NAME python.Package COMMAND ${Python_EXECUTABLE} -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/tests)
  set_tests_properties(python.Install PROPERTIES FIXTURES_SETUP python)
  set_tests_properties(python.Package PROPERTIES FIXTURES_REQUIRED python TIMEOUT 300 ENVIRONMENT PYTHONPATH=${site})
endif()
