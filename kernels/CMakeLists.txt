find_package(hwy 1.0 REQUIRED)

add_library(convscope_kernels STATIC
    cpu/channels_last_conv.cpp cpu/depthwise_conv.cpp cpu/direct_conv.cpp cpu/elementwise.cpp cpu/matmul.cpp
    cpu/moves.cpp cpu/paired_conv.cpp cpu/reductions.cpp cpu/simd.cpp)
target_link_libraries(convscope_kernels PRIVATE hwy::hwy OpenMP::OpenMP_CXX)
# These instruction sets would add build time and no speed.
set_source_files_properties(cpu/simd.cpp PROPERTIES COMPILE_DEFINITIONS
    "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")

add_subdirectory(lab)

if(CONVSCOPE_CUDA AND CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    add_subdirectory(cuda)
elseif(CONVSCOPE_CUDA)
    message(NOTICE "No CUDA toolkit was found, so ConvScope is built without its GPU back ends. To add them, install "
        "CUDA 12 or 13 (developer.nvidia.com/cuda-downloads), put nvcc on PATH or set CUDAToolkit_ROOT, and build again.")
endif()
