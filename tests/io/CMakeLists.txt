find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)

convscope_test(io_text convscope_io)
convscope_test(io_tensors convscope_io)
convscope_test(io_pictures convscope_io TIFF::TIFF ZLIB::ZLIB)
convscope_test(io_outside_files convscope_io)

option(CONVSCOPE_FUZZ "Build the libFuzzer targets of the file parsers (needs Clang)" OFF)
if(CONVSCOPE_FUZZ)
    add_subdirectory(fuzz)
endif()

convscope_test(io_models convscope_test_support convscope_onnx_schema)
