# What 'cmake --install' and CPack ship. Every path is relative to the prefix, so an installed tree can move.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(private_libraries ${CMAKE_INSTALL_LIBDIR}/spirv-morph)
set(system_library "^/(usr/)?(lib|share)")
set(descriptions ${generated}/spirv-morph.1 ${generated}/spirv-morph.bash ${generated}/_spirv-morph)
add_custom_command(OUTPUT ${descriptions} COMMAND spirv-morph describe ${generated} DEPENDS spirv-morph VERBATIM)
add_custom_target(installable ALL DEPENDS ${descriptions})
add_dependencies(installable morph-mutator)

# Shared libraries that are not the system's, such as conda's in .deps/, may go with the checkout, so they are copied.
set(foreign ${SPIRV-Tools_DIR} ${fmt_DIR} ${Protobuf_LIBRARY} ${PNG_LIBRARY} ${SQLite3_LIBRARY})
list(FILTER foreign EXCLUDE REGEX "${system_library}|^(optimized|debug)$|NOTFOUND$")
set_target_properties(morph-mutator PROPERTIES INSTALL_RPATH $ORIGIN)
if(foreign)
  set_target_properties(spirv-morph PROPERTIES INSTALL_RPATH $ORIGIN/../${private_libraries})
  set_property(TARGET morph-library morph-mutator APPEND PROPERTY INSTALL_RPATH $ORIGIN/spirv-morph)
endif()

# For a user's link line, where LIBDIR stands for the installed folder of libraries.
macro(morph_users_link_with item)
  string(REPLACE LIBDIR "$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}" for_cmake ${item})
  target_link_libraries(morph-library INTERFACE "$<INSTALL_INTERFACE:${for_cmake}>")
  string(REPLACE LIBDIR "\${libdir}" for_pkgconfig ${item})
  string(APPEND pkgconfig_link_options " ${for_pkgconfig}")
endmacro()

# conda-forge's libraries need their own libstdc++, and a process loads only the one that its program names.
cmake_path(GET Protobuf_LIBRARY PARENT_PATH beside_protobuf)
if(NOT beside_protobuf MATCHES ${system_library} AND EXISTS ${beside_protobuf}/libstdc++.so.6)
  morph_users_link_with(LIBDIR/spirv-morph/libstdc++.so.6)
  morph_users_link_with(-Wl,-rpath,LIBDIR/spirv-morph)
endif()
# A user's static SPIRV-Tools would otherwise take the place of parts of our shared one.
if(NOT TARGET SPIRV-Tools-static)
  morph_users_link_with(-Wl,--exclude-libs=libSPIRV-Tools.a:libSPIRV-Tools-opt.a)
endif()

# The program finds share/spirv-morph from bin, so these two are fixed.
install(TARGETS spirv-morph RUNTIME_DEPENDENCY_SET needed DESTINATION bin)
install(TARGETS crash-stack fork-server DESTINATION share/spirv-morph)
install(DIRECTORY shaders kernels bugs DESTINATION share/spirv-morph)
install(TARGETS morph-library morph-mutator EXPORT spirv-morph RUNTIME_DEPENDENCY_SET needed
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(foreign)
  install(RUNTIME_DEPENDENCY_SET needed DESTINATION ${private_libraries} POST_EXCLUDE_REGEXES ${system_library})
endif()

install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT spirv-morph NAMESPACE spirv-morph:: FILE spirv-morphConfig.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/spirv-morph)
write_basic_package_version_file(${generated}/spirv-morphConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${generated}/spirv-morphConfigVersion.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/spirv-morph)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE pkgconfig_to_prefix)
foreach(name spirv-morph spirv-morph-mutator)
  configure_file(cmake/${name}.pc.in ${generated}/${name}.pc @ONLY)
  install(FILES ${generated}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

install(FILES ${generated}/spirv-morph.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/spirv-morph.bash DESTINATION share/bash-completion/completions RENAME spirv-morph)
# Debian's zsh looks in the first under /usr, and in the second under /usr/local.
install(FILES ${generated}/_spirv-morph DESTINATION share/zsh/vendor-completions)
install(FILES ${generated}/_spirv-morph DESTINATION share/zsh/site-functions)
install(FILES README.md LICENSE TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS)

# The name spirv-fuzz stays off PATH unless it is asked for, because SPIRV-Tools may have installed its own.
file(CREATE_LINK ../../bin/spirv-morph ${generated}/spirv-fuzz SYMBOLIC)
install(FILES ${generated}/spirv-fuzz DESTINATION libexec/spirv-morph)
install(CODE [[
  set(link "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/spirv-fuzz")
  if(EXISTS "${link}" AND NOT IS_SYMLINK "${link}")
    message(FATAL_ERROR "${link} is another program; remove it first.")
  endif()
  file(CREATE_LINK spirv-morph "${link}" SYMBOLIC)
]] COMPONENT spirv-fuzz EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The spirv-morph maintainers")
set(CPACK_PACKAGE_DESCRIPTION "It rewrites a shader by many small steps that keep its result, shrinks the
steps to the few that matter, and writes a report. The package also holds a
C++ library, and a mutator for libFuzzer and AFL++.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "spirv-tools, libvulkan1, mesa-vulkan-drivers | vulkan-icd, glslang-tools")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "spirv-cross, vulkan-validationlayers")
include(CPack)
