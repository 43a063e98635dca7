if(NOT TARGET convscope_cuda_kernels)
    add_library(convscope_gpu STATIC absent.cpp)
    target_link_libraries(convscope_gpu PUBLIC convscope_core Qt6::Gui)
    return()
endif()

add_library(convscope_gpu STATIC cublas.cpp driver.cpp gpu.cpp gpus.cpp library.cpp tiled.cpp)
target_link_libraries(convscope_gpu PUBLIC convscope_core Qt6::Gui PRIVATE convscope_cuda_kernels)
target_precompile_headers(convscope_gpu PRIVATE ${engine_headers})

get_target_property(fatbins convscope_cuda_kernels FATBINS)
qt_add_resources(convscope_gpu fatbins PREFIX /cuda BASE ${PROJECT_BINARY_DIR}/kernels/cuda FILES ${fatbins}
    OPTIONS --no-compress)

find_path(CUDNN_INCLUDE_DIR cudnn_graph.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV CUDNN_PATH PATH_SUFFIXES include
    DOC "The folder of cuDNN 9's headers")
if(CUDNN_INCLUDE_DIR)
    target_sources(convscope_gpu PRIVATE cudnn.cpp cudnn_api.cpp cudnn_engines.cpp)
    target_include_directories(convscope_gpu SYSTEM PRIVATE ${CUDNN_INCLUDE_DIR})
else()
    target_sources(convscope_gpu PRIVATE cudnn_absent.cpp)
    message(NOTICE "cuDNN 9's headers were not found, so ConvScope is built without the cudnn back end. To add it, "
        "install cuDNN 9 (developer.nvidia.com/cudnn) or set CUDNN_INCLUDE_DIR, and build again.")
endif()
