# cdnasim_layer(NAME [USES layer...] [LIBRARIES library...]) makes the current folder the library cdnasim_NAME.
# A source may include only its own layer, those in USES and theirs; check_includes.cmake fails the build otherwise.
function(cdnasim_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  get_filename_component(root ${CMAKE_CURRENT_FUNCTION_LIST_DIR} DIRECTORY)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(cdnasim_${name} STATIC ${sources})
  set_target_properties(cdnasim_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(cdnasim_${name} PUBLIC $<BUILD_INTERFACE:${root}>)
  target_link_libraries(cdnasim_${name} PUBLIC ${arg_LIBRARIES})
  cdnasim_precompile(cdnasim_${name} cdnasim_support)

  file(RELATIVE_PATH visible ${root} ${CMAKE_CURRENT_SOURCE_DIR})
  foreach(layer IN LISTS arg_USES)
    target_link_libraries(cdnasim_${name} PUBLIC cdnasim_${layer})
    get_target_property(folders cdnasim_${layer} CDNASIM_VISIBLE_FOLDERS)
    list(APPEND visible ${folders})
  endforeach()
  list(REMOVE_DUPLICATES visible)
  set_target_properties(cdnasim_${name} PROPERTIES CDNASIM_VISIBLE_FOLDERS "${visible}")

  list(JOIN visible "|" visible)
  add_custom_command(TARGET cdnasim_${name} PRE_LINK VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DVISIBLE=${visible}
            -P ${root}/cmake/check_includes.cmake)
endfunction()
