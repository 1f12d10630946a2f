# `plumb` has no LLVM, so that it starts at once. For work that needs LLVM it executes its twin.
file(GLOB common_sources CONFIGURE_DEPENDS *.c)
file(GLOB backend_sources CONFIGURE_DEPENDS backend/*.c)

add_executable(plumb ${common_sources})
target_link_libraries(plumb PRIVATE plumb_core)

add_executable(plumb-llvm ${common_sources} ${backend_sources})
target_compile_definitions(plumb-llvm PRIVATE PLUMB_HAS_BACKEND)
target_link_libraries(plumb-llvm PRIVATE plumb_backend)

foreach(tool plumb plumb-llvm)
  target_include_directories(${tool} PRIVATE . ${PROJECT_SOURCE_DIR}/lib)
  # A position-independent program spends its start-up on relocations.
  target_link_options(${tool} PRIVATE -no-pie -Wl,--gc-sections)
endforeach()
