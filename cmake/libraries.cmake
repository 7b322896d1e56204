# The public library, and the mutator that fuzzers load. The tests link the same objects.

# The library holds the bundled modules as string literals.
file(GLOB bundled_modules CONFIGURE_DEPENDS shaders/*.spv)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${bundled_modules})
set(literals "")
foreach(module IN LISTS bundled_modules)
  file(READ ${module} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" hex "${hex}")
  string(APPEND literals "\"${hex}\"sv,\n")
endforeach()
file(CONFIGURE OUTPUT ${generated}/bundled_modules.inc CONTENT "@literals@" @ONLY)

morph_sources(api_sources src/api)
add_library(morph-api OBJECT ${api_sources})
morph_configure(morph-api)
target_include_directories(morph-api PUBLIC include)
target_link_libraries(morph-api PUBLIC morph)
target_precompile_headers(morph-api REUSE_FROM morph)

add_library(morph-hooks OBJECT src/mutator/hooks.cpp)
morph_configure(morph-hooks)
target_include_directories(morph-hooks PRIVATE include src)
set_target_properties(morph-hooks PROPERTIES POSITION_INDEPENDENT_CODE ON)

# morph_shared_library(TARGET FILE_NAME EXPORT_NAME OBJECTS)
function(morph_shared_library target file_name export_name objects)
  add_library(${target} SHARED)
  add_library(spirv-morph::${export_name} ALIAS ${target})
  morph_configure(${target})
  target_link_libraries(${target} PRIVATE ${objects})
  set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file_name} EXPORT_NAME ${export_name} LINK_DEPENDS ${exports}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endfunction()

morph_shared_library(morph-library spirv-morph spirv-morph morph-api)
target_include_directories(morph-library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(morph-library INTERFACE cxx_std_17)

morph_shared_library(morph-mutator spirv-morph-mutator mutator morph-hooks)
target_link_libraries(morph-mutator PUBLIC morph-library)
# libFuzzer refers to the hooks weakly, which does not count as needing them.
target_link_options(morph-mutator INTERFACE LINKER:--no-as-needed)
