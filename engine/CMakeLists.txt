set(engine_headers <QObject> <QStringList> <algorithm> <cmath> <functional> <map> <mutex> <span> <variant>)

find_package(kissfft REQUIRED COMPONENTS SHARED float)

add_subdirectory(core)
add_subdirectory(io)
add_subdirectory(gpu)

add_library(convscope_engine STATIC
    backends/backend.cpp backends/kernel_table.cpp backends/separable_conv.cpp
    experiment/experiment_file.cpp experiment/torch_script.cpp
    inspect/costs.cpp inspect/derivation.cpp inspect/difference.cpp inspect/explain.cpp inspect/prediction.cpp
    inspect/spectrum.cpp inspect/statistics.cpp inspect/summary.cpp
    ops/batch_norm.cpp ops/conv.cpp ops/conv_transpose.cpp ops/conv_weights.cpp ops/elementwise.cpp
    ops/filter_bank.cpp ops/filters.cpp ops/generators.cpp ops/input.cpp ops/matmul.cpp ops/nodes.cpp
    ops/operation.cpp ops/plan.cpp ops/presets.cpp ops/rearranging.cpp ops/reducing.cpp ops/resampling.cpp
    ops/separable.cpp ops/settings.cpp ops/shapes.cpp ops/step_words.cpp
    run/cache.cpp run/choose.cpp run/evaluate.cpp run/measure.cpp run/schedule.cpp run/verify.cpp)
add_subdirectory(diagnosis)
add_subdirectory(model)
target_link_libraries(convscope_engine PUBLIC convscope_io convscope_gpu convscope_kernels PRIVATE kissfft::kissfft-float)
target_precompile_headers(convscope_engine PRIVATE ${engine_headers})
