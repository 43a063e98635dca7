add_executable(convscope-cli cli_main.cpp
    cli/bench.cpp cli/commands.cpp cli/lab.cpp cli/listings.cpp cli/pipeline.cpp cli/run.cpp cli/selftest.cpp)
target_link_libraries(convscope-cli PRIVATE convscope_lab)
target_compile_definitions(convscope-cli PRIVATE CONVSCOPE_VERSION="${PROJECT_VERSION}")
target_precompile_headers(convscope-cli PRIVATE <QCommandLineParser> <QJsonArray> <QJsonObject> <QObject> <functional>)

add_executable(convscope WIN32 window_main.cpp)
target_link_libraries(convscope PRIVATE convscope_ui)
add_dependencies(convscope convscope-cli) # it runs the user's kernel
target_compile_definitions(convscope PRIVATE CONVSCOPE_VERSION="${PROJECT_VERSION}")
