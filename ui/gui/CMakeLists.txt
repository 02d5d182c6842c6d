find_package(PkgConfig REQUIRED)
pkg_check_modules(IMGUI REQUIRED IMPORTED_TARGET imgui)
find_package(glfw3 REQUIRED)
find_package(OpenGL REQUIRED)
find_package(Threads REQUIRED)
cdnasim_layer(gui USES cli LIBRARIES PkgConfig::IMGUI glfw OpenGL::GL Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(cdnasim_gui PUBLIC GL_GLEXT_PROTOTYPES)

# Panels are small and share their headers, so compiling several at once takes half the time.
set_target_properties(cdnasim_gui PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 7)

add_executable(cdnasim-gui main.cpp)
target_link_libraries(cdnasim-gui PRIVATE cdnasim_gui)
