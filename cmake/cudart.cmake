# The stand-ins that let whole programs run on the CPU. Each has the soname of the NVIDIA library that it replaces, so
# that once it is preloaded, the loader looks for no other.

# The worker reads embedded PTX too.
add_library(fatbin STATIC executor/cudart/fatbin.c executor/cudart/link.c)
target_link_libraries(fatbin PUBLIC executor)

add_library(cudart-journal STATIC executor/cudart/journal.c)
add_library(cudart-common OBJECT
  executor/cudart/device.c executor/cudart/device_calls.c executor/cudart/kernel.c executor/cudart/lacking.c
  executor/cudart/memory.c executor/cudart/registry.c executor/cudart/runtime.c executor/cudart/stream.c)

function(add_stand_in target soname source)
  set(versions "${PROJECT_BINARY_DIR}/generated/${soname}.map")
  file(CONFIGURE OUTPUT "${versions}" CONTENT "${soname} { global: cu*; __cuda*; local: *; };\n")
  add_library(${target} MODULE ${source})
  set_target_properties(${target} PROPERTIES NO_SONAME ON LIBRARY_OUTPUT_DIRECTORY libexec)
  target_link_libraries(${target} PRIVATE cudart-journal ${ARGN})
  # -Bsymbolic: both runtimes are loaded at once, and each must call itself.
  target_link_options(${target} PRIVATE "LINKER:-soname=${soname},-Bsymbolic" "LINKER:--version-script=${versions}")
  add_dependencies(warpcheck-worker ${target})
  set(stand_ins ${stand_ins} ${target} PARENT_SCOPE)
endfunction()

add_stand_in(warpcheck-driver libcuda.so.1 executor/cudart/driver.c)
foreach(major IN ITEMS 12 13)
  add_stand_in(warpcheck-cudart-${major} libcudart.so.${major} executor/cudart/properties.c cudart-common fatbin pthread)
  target_compile_definitions(warpcheck-cudart-${major} PRIVATE CUDART_MAJOR=${major})
endforeach()
target_link_libraries(worker PUBLIC fatbin)
