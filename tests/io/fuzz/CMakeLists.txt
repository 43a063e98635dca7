# The parsers need coverage and sanitizers too, so use a build folder of its own. docs/files.md has the commands.
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
foreach(library convscope_core convscope_io)
    # Instrumented loops cannot be vectorised, which "omp simd" would warn about.
    target_compile_options(${library} PUBLIC ${sanitizers} -fsanitize=fuzzer-no-link -g1 -UNDEBUG -Wno-pass-failed)
    target_link_options(${library} PUBLIC ${sanitizers})
endforeach()

foreach(parser text npy safetensors picture experiment)
    add_executable(fuzz_${parser} fuzz_${parser}.cpp)
    set_target_properties(fuzz_${parser} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
    target_link_libraries(fuzz_${parser} PRIVATE convscope_io)
    target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
endforeach()

# Planning needs no kernels, which would take minutes to build with sanitizers.
file(GLOB planning ${PROJECT_SOURCE_DIR}/engine/ops/*.cpp)
target_sources(fuzz_experiment PRIVATE ${planning} ${PROJECT_SOURCE_DIR}/engine/experiment/experiment_file.cpp)
