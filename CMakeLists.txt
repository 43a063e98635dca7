cmake_minimum_required(VERSION 3.25)
project(ConvScope VERSION 0.1.0 LANGUAGES CXX)

option(CONVSCOPE_CUDA "Build the GPU back ends when a CUDA toolkit is found" ON)
option(CONVSCOPE_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${CONVSCOPE_WERROR})
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

if(MSVC)
    add_compile_options(/W4 /utf-8)
else()
    # Designated initialisers leave members at their defaults on purpose.
    add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
    string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
endif()

if(WIN32)
    add_compile_definitions(NOMINMAX _WIN32_WINNT=0x0A00)
endif()

find_program(CCACHE ccache)
if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
        CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Core Gui Widgets Test)
find_package(OpenMP REQUIRED)
include(CTest)
include_directories(${PROJECT_SOURCE_DIR})

if(CONVSCOPE_CUDA)
    find_package(CUDAToolkit 12 QUIET)
endif()

add_subdirectory(kernels)
add_subdirectory(engine)
add_subdirectory(engine/lab)
add_subdirectory(ui)
add_subdirectory(app)
add_subdirectory(installer)
if(BUILD_TESTING)
    add_subdirectory(tests)
    add_subdirectory(bench)
endif()
