# Lists the C++ sources below a folder, and puts each in its own folder's unity batch.
function(morph_sources result folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH parent)
    if(SPIRV_MORPH_LARGE_BATCHES)
      string(REGEX REPLACE "^((src/)?[^/]+).*" "\\1" parent "${parent}")
    endif()
    string(MAKE_C_IDENTIFIER "batch_${parent}" batch)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${batch})
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

function(morph_configure target)
  # The interpreter must round after every operation, so nothing is contracted.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Werror -Wno-missing-field-initializers
                                           -ffp-contract=off)
  # conda-forge's libraries need a newer libstdc++ than the compiler's, which is found beside them at run time.
  target_link_options(${target} PRIVATE LINKER:--allow-shlib-undefined)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SPIRV_MORPH_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()
