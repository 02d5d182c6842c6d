# The tarball and the .deb: the installation, and the component `bundled` with libraries, fonts and their licences.
# These are taken from Debian's packages, so `cpack` needs a build on Debian 12.
set(bundled COMPONENT bundled EXCLUDE_FROM_ALL)

# The C and C++ runtimes, zlib, zstd and SQLite are on nearly every Linux. OpenGL, X11 and HIP must suit the
# machine's drivers.
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION ${bundled_libraries} ${bundled}
  PRE_INCLUDE_REGEXES "^lib(fmt|tbb|tomlplusplus|simdjson|csv|stb|glfw)\\.so" PRE_EXCLUDE_REGEXES ".*")

install(FILES
  /usr/share/fonts/opentype/inter/Inter-Regular.otf
  /usr/share/fonts/opentype/inter/Inter-SemiBold.otf
  /usr/share/fonts/truetype/jetbrains-mono/JetBrainsMono-Regular.ttf
  DESTINATION ${data}/fonts ${bundled})

foreach(package llvm-22-dev libfmt-dev libtbb-dev libtomlplusplus-dev libsimdjson-dev libcsv-dev libcli11-dev
    nlohmann-json3-dev libimgui-dev libstb-dev libglfw3-dev fonts-inter fonts-jetbrains-mono)
  string(REGEX REPLACE "^lib|^fonts-|(3|-22)?-dev$" "" name ${package})
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${data}/licences RENAME ${name}.txt ${bundled})
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/libexec/cdnasim/hip/licences DESTINATION ${data} ${bundled})
# The texts that those files cite.
foreach(licence Apache-2.0 CC0-1.0 LGPL-2.1)
  install(FILES /usr/share/common-licenses/${licence} DESTINATION ${data}/licences/common-licenses ${bundled})
endforeach()
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright ${bundled})

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} cdnasim ALL / ${PROJECT_BINARY_DIR} cdnasim bundled /)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/package)
set(CPACK_PACKAGE_FILE_NAME cdnasim-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The cdnasim developers")
set(CPACK_PACKAGE_DESCRIPTION "Executes a kernel's machine code for gfx942 or gfx950 with no GPU, and shows its
bank conflicts, stalls, cache behaviour, races and time. The recommended packages compile HIP source.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libc6 (>= 2.35), libstdc++6 (>= 12), libgcc-s1, zlib1g, libzstd1, libsqlite3-0 (>= 3.31), libgl1, libx11-6")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-22, clang-tools-22, lld-22")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, xauth, xvfb")
include(CPack)
