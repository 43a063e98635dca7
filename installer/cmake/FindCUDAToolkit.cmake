# For the packages, in place of CMake's own module. That one wants libraries for the target, and we need only nvcc
# and the headers, which serve Windows too.
set(CUDAToolkit_FOUND TRUE)
set(CUDAToolkit_VERSION 12.9)
set(CUDAToolkit_VERSION_MAJOR 12)
set(CUDAToolkit_NVCC_EXECUTABLE ${CONVSCOPE_CACHE}/cuda/bin/nvcc)
set(CUDAToolkit_INCLUDE_DIRS
    ${CONVSCOPE_CACHE}/cuda/targets/x86_64-linux/include ${CONVSCOPE_CACHE}/cuda-headers/targets/x86_64-linux/include)
set(CUDNN_INCLUDE_DIR ${CONVSCOPE_CACHE}/cuda-headers/include CACHE PATH "The folder of cuDNN 9's headers")
