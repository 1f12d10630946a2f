# `plumb` has no LLVM, so that it starts at once. For work that needs LLVM it executes its twin.
file(GLOB common_sources CONFIGURE_DEPENDS *.c)
file(GLOB backend_sources CONFIGURE_DEPENDS backend/*.c)

add_executable(plumb ${common_sources})
target_link_libraries(plumb PRIVATE plumb_core)
if(NOT PROJECT_IS_TOP_LEVEL)
  add_dependencies(plumb plumb-llvm)
endif()

add_executable(plumb-llvm ${common_sources} ${backend_sources})
target_compile_definitions(plumb-llvm PRIVATE PLUMB_HAS_BACKEND)
# Plugins find the whole public API in the program that loads them.
target_link_libraries(plumb-llvm PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,plumb_backend,plumb_core>)
set_target_properties(plumb-llvm PROPERTIES LINK_LIBRARY_OVERRIDE_plumb_core WHOLE_ARCHIVE)
target_link_options(plumb-llvm PRIVATE -Wl,--export-dynamic-symbol=pl_*)
# gdb learns of JIT code through these, which must outlast stripping.
target_link_options(plumb-llvm PRIVATE -Wl,--export-dynamic-symbol=__jit_debug_*)
# Addresses then agree with the file's offsets, so the kernel maps large pieces at each fault.
target_link_options(plumb-llvm PRIVATE LINKER:-z,max-page-size=0x200000)
# Each shared library lengthens start-up. The sanitizers intercept some, so they keep them.
if(NOT PLUMB_SANITIZE)
  list(TRANSFORM backend_libraries REPLACE ".+" "-l:lib\\0.a" OUTPUT_VARIABLE archives)
  target_link_libraries(plumb-llvm PRIVATE ${llvm_libraries} ${archives})
  target_link_options(plumb-llvm PRIVATE -Wl,--as-needed -static-libgcc)
  target_link_options(plumb PRIVATE -static-libgcc)
endif()

foreach(tool plumb plumb-llvm)
  add_executable(Plumb::${tool} ALIAS ${tool})
  target_include_directories(${tool} PRIVATE . ${PROJECT_SOURCE_DIR}/lib)
  # A position-independent program spends its start-up on relocations.
  target_link_options(${tool} PRIVATE -no-pie -Wl,--gc-sections)
endforeach()

# The library's objects keep their machine code too, so that everything else links as usual.
if(PLUMB_LTO)
  target_compile_options(plumb_core PRIVATE -flto=thin -ffat-lto-objects)
  target_link_options(plumb PRIVATE -flto=thin -ffat-lto-objects
                      LINKER:--thinlto-cache-dir=${PROJECT_BINARY_DIR}/lto-cache)
endif()
