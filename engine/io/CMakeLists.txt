find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)
# libzip's own CMake package fails on Debian and Ubuntu unless its three command-line tools are installed too.
find_path(LIBZIP_INCLUDE_DIR zip.h REQUIRED)
find_library(LIBZIP_LIBRARY zip REQUIRED)

# Only ONNX's schema is used, with protobuf's small runtime.
find_package(Protobuf REQUIRED)
find_file(ONNX_SCHEMA onnx.proto PATH_SUFFIXES onnx REQUIRED)
protobuf_generate_cpp(onnx_sources onnx_headers ${ONNX_SCHEMA})
add_library(convscope_onnx_schema STATIC ${onnx_sources})
set_target_properties(convscope_onnx_schema PROPERTIES COMPILE_WARNING_AS_ERROR OFF EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(convscope_onnx_schema SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(convscope_onnx_schema PUBLIC protobuf::libprotobuf-lite)

add_library(convscope_io STATIC
    archive.cpp asset.cpp bundle.cpp describe.cpp files.cpp loaders.cpp npy.cpp npz.cpp picture.cpp
    read_options.cpp read_plan.cpp reference.cpp resample.cpp safetensors.cpp stored_type.cpp write.cpp zip.cpp
    image/containers.cpp image/png_encoder.cpp image/pnm.cpp image/qt_decoders.cpp image/tiff_decoder.cpp
    image/tiff_encoder.cpp image/tiff_file.cpp
    onnx/model.cpp onnx/tensor.cpp
    text/brackets.cpp text/cells.cpp text/csv_writer.cpp text/labels.cpp text/matrix.cpp text/number.cpp
    text/source.cpp text/surroundings.cpp text/table.cpp text/table_body.cpp)
target_include_directories(convscope_io SYSTEM PRIVATE ${LIBZIP_INCLUDE_DIR})
target_link_libraries(convscope_io PUBLIC convscope_core Qt6::Gui
    PRIVATE convscope_onnx_schema TIFF::TIFF ZLIB::ZLIB ${LIBZIP_LIBRARY})
target_precompile_headers(convscope_io PRIVATE
    <QIODevice> <QObject> <QRegularExpression> <QStringList> <QtEndian> <cmath> <functional> <span> <variant>)
