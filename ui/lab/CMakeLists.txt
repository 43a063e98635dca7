target_sources(convscope_ui PRIVATE
    ../view/timing_bars.cpp charts.cpp code_edit.cpp kernel_page.cpp lab.cpp lab_area.cpp ladder_page.cpp own_pane.cpp
    page.cpp roofline_page.cpp solo_runner.cpp sweep_page.cpp)
target_link_libraries(convscope_ui PUBLIC convscope_lab)
