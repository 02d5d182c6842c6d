find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(IMGUI IMPORTED_TARGET imgui)
endif()
find_package(glfw3 QUIET)
set(OpenGL_GL_PREFERENCE LEGACY) # libGL is wherever OpenGL is; libOpenGL is a package of its own.
find_package(OpenGL)
if(NOT (IMGUI_FOUND AND glfw3_FOUND AND OPENGL_FOUND))
  message(WARNING "cdnasim-gui is left out: it needs pkgconf, libimgui-dev, libstb-dev and libglfw3-dev")
  return()
endif()
find_package(Threads REQUIRED)
cdnasim_layer(gui USES options FOLDERS logic state widgets panels shell .
  LIBRARIES PkgConfig::IMGUI glfw OpenGL::GL Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(cdnasim_gui PUBLIC GL_GLEXT_PROTOTYPES)

add_executable(cdnasim-gui main.cpp)
target_link_libraries(cdnasim-gui PRIVATE cdnasim_gui)
