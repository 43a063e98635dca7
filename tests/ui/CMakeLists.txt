add_library(convscope_window_driver STATIC ../support/window_driver.cpp window_fixture.h)
set_target_properties(convscope_window_driver PROPERTIES AUTOMOC ON)
target_link_libraries(convscope_window_driver PUBLIC convscope_test_support convscope_ui)

foreach(suite site main_job workbench keeping_work network classroom random_use)
    convscope_test(${suite} convscope_window_driver)
endforeach()
target_link_libraries(network_test PRIVATE convscope_onnx_schema)

# A stand-in for NVIDIA's driver, which fails on demand. It relies on how Linux finds libraries.
if(TARGET convscope_cuda_kernels AND LINUX)
    add_library(faulty_driver SHARED faulty_driver.cpp)
    target_include_directories(faulty_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
    set_target_properties(faulty_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/faulty)
    convscope_test(gpu_faults convscope_window_driver)
    target_compile_definitions(gpu_faults_test PRIVATE FAULTY_DRIVER="$<TARGET_FILE:faulty_driver>"
        CONVSCOPE_CLI="$<TARGET_FILE:convscope-cli>" CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR})
    add_dependencies(gpu_faults_test faulty_driver convscope-cli)
endif()

add_library(stand_in_library MODULE ../stand_in_library.cpp)
target_link_libraries(stand_in_library PRIVATE Qt6::Core)
target_compile_definitions(site_test PRIVATE CONVSCOPE_STAND_IN="$<TARGET_FILE:stand_in_library>")
add_dependencies(site_test stand_in_library)
