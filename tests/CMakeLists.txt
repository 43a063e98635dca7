# Other people's test sets lie beside the checkout. The tests that read them skip when they are absent.
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH beside_checkout)
set(CONVSCOPE_TEST_DATA ${beside_checkout}/shared/data CACHE PATH "Folder of the outside test sets")

# convscope_test(NAME LIBRARY...) builds the Qt Test suite NAME_test.cpp.
function(convscope_test name)
    add_executable(${name}_test ${name}_test.cpp)
    set_target_properties(${name}_test PROPERTIES AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_link_libraries(${name}_test PRIVATE Qt6::Test ${ARGN})
    target_compile_definitions(${name}_test PRIVATE CONVSCOPE_TEST_DATA="${CONVSCOPE_TEST_DATA}")
    if(NOT MSVC)
        target_compile_options(${name}_test PRIVATE -O0) # tests spend their time compiling, not running
    endif()
    add_test(NAME ${name} COMMAND ${name}_test)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen TIMEOUT 600)
endfunction()

add_subdirectory(io)

add_library(convscope_test_support STATIC support/lane.cpp support/pipelines.cpp)
target_link_libraries(convscope_test_support PUBLIC convscope_engine Qt6::Test)

convscope_test(conformance convscope_test_support)
qt_add_resources(conformance_test golden PREFIX / FILES golden.json)
convscope_test(engine convscope_test_support)
convscope_test(threads convscope_test_support)
convscope_test(diagnosis convscope_test_support)
convscope_test(inspect convscope_test_support)
convscope_test(experiment_file convscope_test_support)
convscope_test(cli convscope_test_support)
target_compile_definitions(cli_test PRIVATE CONVSCOPE_CLI="$<TARGET_FILE:convscope-cli>")
add_dependencies(cli_test convscope-cli)
add_subdirectory(ui)
add_subdirectory(lab)
