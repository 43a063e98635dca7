add_library(convscope_gpu STATIC library.cpp library_folders.cpp)
target_link_libraries(convscope_gpu PUBLIC convscope_core Qt6::Gui)
target_compile_definitions(convscope_gpu PRIVATE
    CONVSCOPE_CUDA_MAJOR=$<IF:$<BOOL:${CUDAToolkit_FOUND}>,${CUDAToolkit_VERSION_MAJOR},12>)
if(NOT TARGET convscope_cuda_kernels)
    target_sources(convscope_gpu PRIVATE absent.cpp)
    return()
endif()

target_sources(convscope_gpu PRIVATE cublas.cpp driver.cpp gpu.cpp gpus.cpp tiled.cpp)
target_link_libraries(convscope_gpu PRIVATE convscope_cuda_kernels convscope_gpu_code)
target_precompile_headers(convscope_gpu PRIVATE ${engine_headers})

# The GPU code is large, so the window and the command line share one copy.
add_library(convscope_gpu_code SHARED fatbins.cpp)
set_target_properties(convscope_gpu_code PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON)
target_link_libraries(convscope_gpu_code PRIVATE Qt6::Core)
add_dependencies(convscope_gpu_code convscope_fatbins)
get_target_property(fatbins convscope_cuda_kernels FATBINS)
get_target_property(fatbin_folder convscope_cuda_kernels FATBIN_FOLDER)
qt_add_resources(convscope_gpu_code fatbins PREFIX /cuda BASE ${fatbin_folder} FILES ${fatbins}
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
