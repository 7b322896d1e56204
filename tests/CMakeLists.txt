find_package(GTest CONFIG REQUIRED)

add_executable(planted-compiler hunt/planted_compiler.cpp)
morph_configure(planted-compiler)
# Its crashes and its use of memory must look the same in every build.
target_compile_options(planted-compiler PRIVATE -fno-sanitize=all)
target_link_options(planted-compiler PRIVATE -fno-sanitize=all)
target_link_libraries(planted-compiler PRIVATE SPIRV-Headers::SPIRV-Headers)
set_target_properties(planted-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} UNITY_BUILD OFF)

morph_sources(test_sources .)
list(FILTER test_sources EXCLUDE REGEX "planted_compiler")
set(started_programs spirv-morph planted-compiler)
if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
  # Only the unit tests. These start the program, and through it compilers and drivers, and CI has no time for that.
  list(FILTER test_sources EXCLUDE REGEX "^cli/|^run/(commands|vulkan)_test")
  list(FILTER test_sources EXCLUDE REGEX "^hunt/(hunt_fixture|false_alarms|findings|reproducers|resume)")
  set(started_programs "")
endif()
add_executable(spirv-morph-tests ${test_sources})
morph_configure(spirv-morph-tests)
# Test bodies are long and run once: optimising them only slows the build.
target_compile_options(spirv-morph-tests PRIVATE -O0)
target_include_directories(spirv-morph-tests PRIVATE .)
target_link_libraries(spirv-morph-tests PRIVATE morph morph-api morph-hooks GTest::gtest_main)
target_precompile_headers(spirv-morph-tests PRIVATE ../src/precompiled.h <gtest/gtest.h>)
add_dependencies(spirv-morph-tests morph ${started_programs})

include(GoogleTest)
gtest_discover_tests(spirv-morph-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
