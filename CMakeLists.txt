cmake_minimum_required(VERSION 3.25)
file(STRINGS src/base/version.h version REGEX "kVersion")
string(REGEX MATCH "[0-9]+[.][0-9.]+" version "${version}")
project(spirv-morph VERSION ${version} DESCRIPTION "Finds bugs in SPIR-V compilers and GPU drivers" LANGUAGES C CXX)

option(SPIRV_MORPH_TESTS "Build the tests" ON)
option(SPIRV_MORPH_UNITY "Compile each folder in batches, which makes a full build several times faster" ON)
option(SPIRV_MORPH_LARGE_BATCHES "Put subfolders in their folder's batch, for builds whose time goes on headers" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE_PROGRAM})
endif()

find_package(SPIRV-Headers CONFIG REQUIRED)
find_package(SPIRV-Tools CONFIG REQUIRED)
find_package(Protobuf REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_path(VULKAN_INCLUDE_DIR vulkan/vulkan.h REQUIRED)

include(cmake/sources.cmake)
include(cmake/generated.cmake)

morph_sources(library_sources src)
list(FILTER library_sources EXCLUDE REGEX "^src/(cli|api|mutator)/")
add_library(morph STATIC ${library_sources})
morph_configure(morph)
target_include_directories(morph PUBLIC src)
target_include_directories(morph SYSTEM PUBLIC ${VULKAN_INCLUDE_DIR})
target_link_libraries(morph
  PUBLIC morph-generated SPIRV-Headers::SPIRV-Headers fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE $<IF:$<TARGET_EXISTS:SPIRV-Tools-static>,SPIRV-Tools-static,SPIRV-Tools> PNG::PNG SQLite::SQLite3
          ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_precompile_headers(morph PRIVATE src/precompiled.h)

morph_sources(cli_sources src/cli)
add_executable(spirv-morph ${cli_sources})
morph_configure(spirv-morph)
target_link_libraries(spirv-morph PRIVATE morph CLI11::CLI11)
target_precompile_headers(spirv-morph REUSE_FROM morph)

include(cmake/libraries.cmake)

# A hunt preloads these into compilers: one shows the stack of a crash, and the other saves their start.
foreach(library crash-stack fork-server)
  string(REPLACE - _ source ${library})
  add_library(${library} MODULE tools/${source}.cpp)
  morph_configure(${library})
  target_include_directories(${library} PRIVATE src)
  # It must load into any program, so it takes no sanitiser and no library but libc.
  target_compile_options(${library} PRIVATE -fno-sanitize=all -fno-exceptions)
  target_link_options(${library} PRIVATE -fno-sanitize=all LINKER:--as-needed)
  set_target_properties(${library} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/share/spirv-morph)
  add_dependencies(spirv-morph ${library})
endforeach()

morph_sources(bench_sources bench)
add_executable(spirv-morph-bench EXCLUDE_FROM_ALL ${bench_sources})
morph_configure(spirv-morph-bench)
target_link_libraries(spirv-morph-bench PRIVATE morph)
target_precompile_headers(spirv-morph-bench REUSE_FROM morph)
# It times a hunt's calls of these two, so that the program itself needs no counters.
set(validator _ZN5morph16validation_errorB5cxx11ESt4spanIKjLm18446744073709551615EERKNS_17ValidatorSettingsE)
set(interpreter _ZN5morph3run9interpretERKNS_6ModuleERKNS0_6InputsERKNS0_18InterpreterOptionsE)
target_compile_definitions(spirv-morph-bench PRIVATE VALIDATOR_SYMBOL="${validator}" INTERPRETER_SYMBOL="${interpreter}")
target_link_options(spirv-morph-bench PRIVATE LINKER:--wrap=${validator},--wrap=${interpreter})

# The program looks for its shaders and the listed bugs relative to itself, as it does when installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/spirv-morph)
foreach(folder shaders kernels bugs)
  file(RELATIVE_PATH source ${PROJECT_BINARY_DIR}/share/spirv-morph ${PROJECT_SOURCE_DIR}/${folder})
  file(CREATE_LINK ${source} ${PROJECT_BINARY_DIR}/share/spirv-morph/${folder} SYMBOLIC)
endforeach()

include(cmake/install.cmake)

if(SPIRV_MORPH_TESTS)
  enable_testing()
  add_subdirectory(tests)
  # Not into build/fuzz, where ./dev keeps a whole build whose tests ctest would then take for ours.
  add_subdirectory(fuzz fuzzers EXCLUDE_FROM_ALL)
endif()
