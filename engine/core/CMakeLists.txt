add_library(convscope_core STATIC host_device.cpp platform.cpp shape.cpp tensor.cpp text.cpp)
target_link_libraries(convscope_core PUBLIC Qt6::Core OpenMP::OpenMP_CXX)
