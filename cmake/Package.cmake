# The manual and bash completion, and the tarball and .deb that cpack makes.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(
    OUTPUT shardblast.1
    COMMAND bash ${PROJECT_SOURCE_DIR}/packaging/write-man-page $<TARGET_FILE:shardblast> shardblast.1
    DEPENDS shardblast packaging/write-man-page
    VERBATIM)
  add_custom_target(man_page ALL DEPENDS shardblast.1)
  install(FILES ${PROJECT_BINARY_DIR}/shardblast.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
install(FILES packaging/completion.sh RENAME shardblast
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY docs/ TYPE DOC)
install(DIRECTORY config examples TYPE DOC)
install(FILES CHANGELOG.md LICENSE TYPE DOC)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The shardblast developers")
set(CPACK_PACKAGE_DESCRIPTION "Searches protein and nucleotide databases with BLAST+'s flags and formats.")
set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
# Packages hold the links too: they do nothing until their folder is on the PATH.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} shardblast ALL / ${PROJECT_BINARY_DIR} shardblast links /)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openmpi-bin)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
