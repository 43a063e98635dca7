add_library(convscope_window_driver STATIC ../support/window_driver.cpp window_fixture.h)
set_target_properties(convscope_window_driver PROPERTIES AUTOMOC ON)
target_link_libraries(convscope_window_driver PUBLIC convscope_test_support convscope_ui)

foreach(suite main_job workbench keeping_work network)
    convscope_test(${suite} convscope_window_driver)
endforeach()
target_link_libraries(network_test PRIVATE convscope_onnx_schema)
