# What find_package(Plumb) reads.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/PlumbTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/PlumbKernels.cmake")
