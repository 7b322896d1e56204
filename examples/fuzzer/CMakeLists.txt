# Needs clang, with libFuzzer.
cmake_minimum_required(VERSION 3.16)
project(spirv-morph-fuzzer-example CXX)

find_package(spirv-morph 0.1 REQUIRED)
find_package(SPIRV-Tools CONFIG REQUIRED)
find_package(SPIRV-Tools-opt CONFIG REQUIRED)

foreach(fuzzer fuzz-optimiser fuzz-optimiser-bytes)
  add_executable(${fuzzer} fuzz_optimiser.cpp)
  target_compile_features(${fuzzer} PRIVATE cxx_std_17)
  target_compile_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${fuzzer} PRIVATE SPIRV-Tools-opt)
endforeach()

# This line is all that the mutator takes. The other program keeps libFuzzer's own mutations, for comparison.
target_link_libraries(fuzz-optimiser PRIVATE spirv-morph::mutator)
