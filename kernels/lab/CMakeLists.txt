add_library(convscope_cpu_peaks STATIC cpu_peaks.cpp)
target_link_libraries(convscope_cpu_peaks PRIVATE convscope_kernels hwy::hwy OpenMP::OpenMP_CXX)
target_compile_definitions(convscope_cpu_peaks PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")
