# What `cmake --install` and `cpack` deliver. A wheel carries the component `program` alone.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME rest)

install(TARGETS weft COMPONENT program)
if(TARGET weft_mpi)
  install(TARGETS weft_mpi DESTINATION ${CMAKE_INSTALL_LIBDIR}/weft COMPONENT program)
  # One search path serves the build folder and any prefix. CMake would otherwise pad the built
  # program's path with empty entries, which make the loader look in the current folder.
  file(RELATIVE_PATH modules ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/weft)
  set_target_properties(weft PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/${modules}")
endif()
set_target_properties(weft PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)

# Installs, as share/`file`, what weft prints when it is given the further arguments.
function(install_printed file)
  get_filename_component(folder ${file} DIRECTORY)
  add_custom_command(TARGET weft POST_BUILD
                     COMMAND ${CMAKE_COMMAND} -E make_directory share/${folder}
                     COMMAND weft ${ARGN} > share/${file}
                     WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
  install(FILES ${PROJECT_BINARY_DIR}/share/${file} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder})
endfunction()
install_printed(weft/scenario.schema.json schema)
install_printed(bash-completion/completions/weft completion bash)
install_printed(zsh/vendor-completions/_weft completion zsh)
install_printed(fish/vendor_completions.d/weft.fish completion fish)

# The public headers, and those that they include.
set(unread weft/run.hpp wire/plugin.hpp wire/header_bytes.hpp)
set(public_headers "")
while(unread)
  list(POP_FRONT unread header)
  if(NOT header IN_LIST public_headers)
    list(APPEND public_headers ${header})
    file(STRINGS src/${header} included REGEX "^#include \"")
    list(TRANSFORM included REPLACE "^#include \"([^\"]+)\".*" "\\1")
    list(APPEND unread ${included})
    get_filename_component(folder ${header} DIRECTORY)
    string(REGEX REPLACE "^weft$" "" folder ${folder})
    install(FILES src/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/weft/${folder})
  endif()
endwhile()
install(TARGETS weft_lib)

# The library is static, so its users link what it links. Naming the files spares them a search for
# each package, those with nothing but headers included.
get_target_property(unread weft_lib LINK_LIBRARIES)
set(linked_files "")
while(unread)
  list(POP_FRONT unread library)
  if(NOT TARGET ${library})
    list(APPEND linked_files ${library})
    continue()
  endif()
  get_target_property(type ${library} TYPE)
  if(NOT type STREQUAL INTERFACE_LIBRARY)
    get_target_property(file ${library} LOCATION)
    list(APPEND linked_files ${file})
  endif()
  get_property(further TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES)
  list(APPEND unread ${further})
endwhile()
list(REMOVE_DUPLICATES linked_files)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/weft)
configure_package_config_file(cmake/weft-config.cmake.in package/weft-config.cmake
                              INSTALL_DESTINATION ${config_folder}
                              PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(package/weft-config-version.cmake COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${config_folder})

install(DIRECTORY python/weft DESTINATION lib/python3/dist-packages
        PATTERN __pycache__ EXCLUDE PATTERN native EXCLUDE)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN __pycache__ EXCLUDE)

# These are built into the program, so their notices go wherever it goes.
install(FILES LICENSE packaging/NOTICE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
foreach(package libjs-chart.js libcereal-dev libcli11-dev libfmt-dev libprotozero-dev
                nlohmann-json3-dev robin-map-dev)
  install(FILES /usr/share/doc/${package}/copyright RENAME ${package}.txt OPTIONAL
          DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences COMPONENT program)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The weft maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "packet-level simulator of AI network fabrics")
set(CPACK_PACKAGE_DESCRIPTION "Given a GPU cluster's network and the jobs that run on it, weft says
how long they take and why.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3-pandas, g++, libfmt-dev")
include(CPack)
