# cdnasim_layer(NAME [USES layer...] [FOLDERS folder...] [APART folder] [LIBRARIES library...]) makes the current folder
# the library cdnasim_NAME. FOLDERS lists its subfolders, lowest first, with `.` for its own files. A source may include
# its own folder, those before it, and the layers in USES and theirs; check_includes.cmake fails the build otherwise.
# APART names a subfolder that is checked with the others but is left out of the library.
function(cdnasim_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "APART" "USES;FOLDERS;LIBRARIES")
  get_filename_component(root ${CMAKE_CURRENT_FUNCTION_LIST_DIR} DIRECTORY)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(arg_APART)
    list(FILTER sources EXCLUDE REGEX "/${arg_APART}/[^/]+$")
  endif()
  add_library(cdnasim_${name} STATIC ${sources})
  target_include_directories(cdnasim_${name} PUBLIC $<BUILD_INTERFACE:${root}>)
  target_link_libraries(cdnasim_${name} PUBLIC ${arg_LIBRARIES})
  cdnasim_precompile(cdnasim_${name} cdnasim_support)
  cdnasim_compile_by_folder(cdnasim_${name})

  file(RELATIVE_PATH layer_folder ${root} ${CMAKE_CURRENT_SOURCE_DIR})
  set(below "")
  foreach(layer IN LISTS arg_USES)
    target_link_libraries(cdnasim_${name} PUBLIC cdnasim_${layer})
    get_target_property(folders cdnasim_${layer} CDNASIM_VISIBLE_FOLDERS)
    list(APPEND below ${folders})
  endforeach()
  list(REMOVE_DUPLICATES below)
  set_property(TARGET cdnasim_${name} PROPERTY CDNASIM_VISIBLE_FOLDERS ${layer_folder} ${below})

  add_custom_command(TARGET cdnasim_${name} PRE_LINK VERBATIM
    COMMAND ${CMAKE_COMMAND} -DROOT=${root} -DLAYER=${layer_folder} "-DFOLDERS=${arg_FOLDERS}" "-DBELOW=${below}"
            -P ${root}/cmake/check_includes.cmake)
endfunction()
