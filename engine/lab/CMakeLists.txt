add_library(convscope_lab STATIC
    ceilings.cpp kernel_process.cpp kernel_source.cpp kernel_wire.cpp ladder_table.cpp own_kernel.cpp
    recording_csv.cpp recording_file.cpp records.cpp rungs.cpp study_run.cpp workload.cpp)
target_link_libraries(convscope_lab PUBLIC convscope_engine PRIVATE convscope_cpu_peaks)
target_compile_definitions(convscope_lab PRIVATE CONVSCOPE_VERSION="${PROJECT_VERSION}")
target_precompile_headers(convscope_lab PRIVATE <QDateTime> <QObject> <QStringList> <cmath> <functional> <map> <variant>)

if(TARGET convscope_cuda_kernels)
    target_sources(convscope_lab PRIVATE gpu/nvrtc.cpp gpu/services.cpp)
    target_link_libraries(convscope_lab PRIVATE convscope_cuda_kernels)
else()
    target_sources(convscope_lab PRIVATE gpu/absent.cpp)
endif()

# The lab shows each rung's real source, and NVRTC includes some of it.
set(root ${PROJECT_SOURCE_DIR})
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS ${root}/kernels/*.h ${root}/kernels/*.cpp ${root}/kernels/*.inc
    ${root}/kernels/*.cu ${root}/kernels/*.cuh starters/*.cu ${root}/resources/timings/*.json)
qt_add_resources(convscope_lab sources PREFIX /source BASE ${root} OPTIONS --compress-algo zlib --threshold 0
    FILES ${embedded} ${root}/engine/backends/separable_conv.cpp ${root}/engine/gpu/cublas.cpp
        ${root}/engine/gpu/cudnn.cpp)
