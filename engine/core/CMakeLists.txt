add_library(convscope_core STATIC host_device.cpp log.cpp platform.cpp shape.cpp site.cpp tensor.cpp text.cpp)
target_link_libraries(convscope_core PUBLIC Qt6::Core OpenMP::OpenMP_CXX)
