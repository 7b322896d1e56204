# It links only in the Fuzz build of instrumented.cmake. In any other it is listed so that clang-tidy sees it.
morph_sources(fuzz_sources .)
add_executable(spirv-morph-fuzzer ${fuzz_sources} ../tests/kinds/step_file.cpp ../tests/support/places.cpp)
morph_configure(spirv-morph-fuzzer)
target_include_directories(spirv-morph-fuzzer PRIVATE ../tests)
target_link_libraries(spirv-morph-fuzzer PRIVATE morph)
target_link_options(spirv-morph-fuzzer PRIVATE -fsanitize=fuzzer)

if(CMAKE_BUILD_TYPE MATCHES "Sanitize|Fuzz")
  # Neither is under test, and both are slow to compile.
  foreach(target grammar-tables morph-generated)
    target_compile_options(${target} PRIVATE -fno-sanitize=all -O0 -g0)
  endforeach()
  # The mutators' own branches are no coverage of ours.
  target_compile_options(spirv-morph-fuzzer PRIVATE -fno-sanitize=fuzzer-no-link)
endif()
