cmake_minimum_required(VERSION 3.16)
project(spirv-morph-example CXX)

find_package(spirv-morph 0.1 REQUIRED)
add_executable(example example.cpp)
target_link_libraries(example PRIVATE spirv-morph::spirv-morph)
