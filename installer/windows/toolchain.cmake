# Cross-compiles for 64-bit Windows with what dependencies.sh has put in the cache.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)

if(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
    set(CONVSCOPE_CACHE $ENV{XDG_CACHE_HOME}/convscope)
else()
    set(CONVSCOPE_CACHE $ENV{HOME}/.cache/convscope)
endif()

set(CMAKE_C_COMPILER ${CONVSCOPE_CACHE}/mingw/bin/x86_64-w64-mingw32-gcc)
set(CMAKE_CXX_COMPILER ${CONVSCOPE_CACHE}/mingw/bin/x86_64-w64-mingw32-g++)
set(CMAKE_RC_COMPILER ${CONVSCOPE_CACHE}/mingw/bin/x86_64-w64-mingw32-windres)
# Windows aligns stacks to 16 bytes only, and GCC spills wider vectors as if they were aligned.
set(CMAKE_C_FLAGS_INIT -Wa,-muse-unaligned-vector-move)
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})

list(APPEND CMAKE_FIND_ROOT_PATH ${CONVSCOPE_CACHE}/windows ${CONVSCOPE_CACHE}/mingw/x86_64-w64-mingw32/sysroot/usr)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

set(QT_HOST_PATH /usr CACHE PATH "Where moc and rcc come from")
set(QT_HOST_PATH_CMAKE_DIR /usr/lib/x86_64-linux-gnu/cmake CACHE PATH "Their CMake packages")
set(Protobuf_PROTOC_EXECUTABLE /usr/bin/protoc CACHE FILEPATH "It runs here, not on Windows")
set(Protobuf_LIBRARY ${CONVSCOPE_CACHE}/windows/lib/libprotobuf-lite.a CACHE FILEPATH "Only this runtime is built")
set(ONNX_SCHEMA /usr/include/onnx/onnx.proto CACHE FILEPATH "The same on every system")
