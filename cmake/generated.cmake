# The code made at build time: the classes of logs and of the worker's messages, and tables from the SPIR-V grammar.
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

# morph_protobuf(FOLDER NAME)
function(morph_protobuf folder name)
  add_custom_command(
    OUTPUT ${generated}/${name}.pb.cc ${generated}/${name}.pb.h
    COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR}/${folder} --cpp_out=${generated} ${name}.proto
    DEPENDS ${folder}/${name}.proto
    VERBATIM)
endfunction()
morph_protobuf(src/log schema)
morph_protobuf(src/run/vulkan worker)

get_target_property(spirv_include SPIRV-Headers::SPIRV-Headers INTERFACE_INCLUDE_DIRECTORIES)
add_executable(grammar-tables tools/grammar_tables.cpp)
morph_configure(grammar-tables)
target_compile_options(grammar-tables PRIVATE -O0)
target_link_libraries(grammar-tables PRIVATE nlohmann_json::nlohmann_json)
set_target_properties(grammar-tables PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
add_custom_command(
  OUTPUT ${generated}/grammar_tables.inc
  COMMAND grammar-tables ${spirv_include}/spirv/unified1 ${generated}/grammar_tables.inc
  DEPENDS grammar-tables ${spirv_include}/spirv/unified1/spirv.core.grammar.json
  VERBATIM)

add_library(morph-generated STATIC ${generated}/schema.pb.cc ${generated}/worker.pb.cc ${generated}/grammar_tables.inc)
target_include_directories(morph-generated SYSTEM PUBLIC ${generated})
target_link_libraries(morph-generated PUBLIC protobuf::libprotobuf)
# The same objects go into the program and into the shared library, which exports only its public header.
target_compile_options(morph-generated PUBLIC -fPIC -fvisibility=hidden -fvisibility-inlines-hidden)
