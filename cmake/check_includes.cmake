# Fails if a source under FOLDER includes a project header from outside the folders that VISIBLE matches.
file(GLOB_RECURSE sources ${FOLDER}/*.cpp ${FOLDER}/*.h)
foreach(source IN LISTS sources)
  file(STRINGS ${source} includes REGEX "^#include \"(model|sim|ui|kernels|tests)/")
  list(FILTER includes EXCLUDE REGEX "^#include \"(${VISIBLE})/")
  if(includes)
    message(FATAL_ERROR "${source}: ${includes} goes against the layers of docs/architecture.md")
  endif()
endforeach()
