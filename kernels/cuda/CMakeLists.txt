# The kernels become fatbins, which are embedded as data and handed to the driver at run time. So the program
# links to nothing of NVIDIA's, and the host compiler need not be one that nvcc supports.

if(CUDAToolkit_VERSION VERSION_LESS 13)
    set(default_architectures 61 80 90)
else()
    set(default_architectures 75 80 90)
endif()
set(CONVSCOPE_CUDA_ARCHITECTURES ${default_architectures} CACHE STRING
    "Compute capabilities to compile for, oldest first. The driver compiles for others when they first run.")

set(flags -std=c++17 --expt-relaxed-constexpr -I${PROJECT_SOURCE_DIR} -Wno-deprecated-gpu-targets)
if(CONVSCOPE_WERROR)
    list(APPEND flags -Werror all-warnings)
endif()
list(GET CONVSCOPE_CUDA_ARCHITECTURES 0 oldest)
list(GET CONVSCOPE_CUDA_ARCHITECTURES -1 newest)
foreach(architecture IN LISTS CONVSCOPE_CUDA_ARCHITECTURES)
    list(APPEND flags -gencode arch=compute_${architecture},code=sm_${architecture})
    if(architecture EQUAL oldest OR architecture EQUAL newest)
        list(APPEND flags -gencode arch=compute_${architecture},code=compute_${architecture})
    endif()
endforeach()

set(CONVSCOPE_FATBINS "" CACHE PATH "A folder of fatbins that another build has made of the same sources")
set(folder ${CMAKE_CURRENT_BINARY_DIR})
if(CONVSCOPE_FATBINS)
    set(folder ${CONVSCOPE_FATBINS})
endif()

set(fatbins)
foreach(module direct_conv gathering_conv naive passes peaks product sliding_conv split tiled winograd_conv)
    list(APPEND fatbins ${folder}/${module}.fatbin)
    if(CONVSCOPE_FATBINS)
        continue()
    endif()
    add_custom_command(OUTPUT ${module}.fatbin
        COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} ${flags} -fatbin -Xfatbin -compress-all -MD -MF ${module}.d
            -o ${CMAKE_CURRENT_BINARY_DIR}/${module}.fatbin ${CMAKE_CURRENT_SOURCE_DIR}/${module}.cu
        DEPENDS ${module}.cu DEPFILE ${module}.d COMMENT "Compiling ${module}.cu" VERBATIM)
endforeach()
add_custom_target(convscope_fatbins DEPENDS ${fatbins})

add_library(convscope_cuda_kernels STATIC
    direct_conv_plan.cpp gathering_conv_plan.cpp kernels.cpp product_plan.cpp sliding_conv_plan.cpp
    split_plan.cpp winograd_conv_plan.cpp)
add_dependencies(convscope_cuda_kernels convscope_fatbins)
set_target_properties(convscope_cuda_kernels PROPERTIES FATBINS "${fatbins}" FATBIN_FOLDER ${folder})
target_include_directories(convscope_cuda_kernels SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(convscope_cuda_kernels INTERFACE CONVSCOPE_OLDEST_GPU=${oldest})
