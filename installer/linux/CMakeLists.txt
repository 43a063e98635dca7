set(share ${CMAKE_INSTALL_DATADIR})
install(FILES convscope.desktop DESTINATION ${share}/applications)
install(FILES convscope.xml DESTINATION ${share}/mime/packages)
install(FILES ${PROJECT_SOURCE_DIR}/resources/icon.png DESTINATION ${share}/icons/hicolor/256x256/apps RENAME convscope.png)
install(FILES org.convscope.ConvScope.metainfo.xml DESTINATION ${share}/metainfo)
foreach(page convscope.1 convscope-cli.1)
    configure_file(${page} ${page} @ONLY)
    file(ARCHIVE_CREATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${page}.gz PATHS ${CMAKE_CURRENT_BINARY_DIR}/${page}
        FORMAT raw COMPRESSION GZip)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME convscope)
set(CPACK_PACKAGE_CONTACT "The ConvScope project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "see what a convolution does, and how fast")
set(CPACK_PACKAGE_DESCRIPTION "ConvScope runs convolutions, activations and matrix products on the CPU and on
an NVIDIA GPU. It shows the feature maps, the arithmetic behind any pixel, and
checked timings side by side. It needs no GPU and no network.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION education)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, qt6-image-formats-plugins") # loaded at run time
set(CPACK_DEBIAN_PACKAGE_SUGGESTS qt6-wayland)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
