cdnasim_layer(support LIBRARIES fmt::fmt)
set_source_files_properties(installation.cpp PROPERTIES COMPILE_DEFINITIONS
  "CDNASIM_VERSION=\"${PROJECT_VERSION}\";CDNASIM_INSTALLED_DATA=\"${CMAKE_INSTALL_FULL_DATADIR}/cdnasim\"")
