add_library(convscope_ui STATIC
    model/autosave.cpp model/backends.cpp model/cures.cpp model/document.cpp model/edits.cpp
    model/file_watcher.cpp model/maps.cpp model/model_drop.cpp model/placement.cpp model/results.cpp
    model/steps_model.cpp model/view_state.cpp model/worker.cpp
    view/color_bar.cpp view/color_scale.cpp view/map_canvas.cpp view/map_canvas_paint.cpp
    view/map_layer.cpp view/markdown.cpp view/numbers.cpp view/plot.cpp view/theme.cpp view/widgets.cpp
    panels/compare_area.cpp panels/diagnosis_bar.cpp panels/explain_panel.cpp
    panels/histogram_panel.cpp panels/input_pane.cpp
    panels/matmul_panel.cpp panels/pane.cpp panels/parts_view.cpp panels/result_pane.cpp
    panels/spectrum_panel.cpp panels/stage_area.cpp panels/steps_panel.cpp panels/timings_panel.cpp
    panels/values_panel.cpp
    editors/filter_editor.cpp editors/filter_gallery.cpp editors/inspector.cpp editors/settings_form.cpp
    editors/tensor_field.cpp editors/weights_table.cpp
    window/archive_dialog.cpp window/backend_bar.cpp window/document_file.cpp window/file_dialogs.cpp
    window/exporter.cpp window/importer.cpp window/main_window.cpp window/manual.cpp window/menus.cpp
    window/notice_bar.cpp window/site_dialogs.cpp
    editors/notes_edit.h)
add_subdirectory(lessons)
add_subdirectory(network)
set_target_properties(convscope_ui PROPERTIES AUTOMOC ON)
target_link_libraries(convscope_ui PUBLIC convscope_engine Qt6::Widgets)
target_precompile_headers(convscope_ui PRIVATE <QtWidgets> <condition_variable> <span> <thread> <variant>)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS ${resources}/*.png ${resources}/*.onnx
    ${resources}/*.convscope ${resources}/*.otf ${resources}/*.md)
qt_add_resources(convscope_ui resources PREFIX / BASE ${resources} FILES ${embedded} OPTIONS --no-compress)
file(GLOB_RECURSE manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/*.png)
qt_add_resources(convscope_ui manual PREFIX / BASE ${PROJECT_SOURCE_DIR} FILES ${manual} ${PROJECT_SOURCE_DIR}/README.md
    OPTIONS --no-compress)

add_subdirectory(lab)
