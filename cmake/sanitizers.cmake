# A second build of the C code in asan/, under AddressSanitizer and UBSan: the C tests, the worker and the libFuzzer
# targets.

option(WARPCHECK_LIBFUZZER "Link tests/fuzz/ with libFuzzer, which needs clang" OFF)

add_library(sanitizers INTERFACE)
target_compile_definitions(sanitizers INTERFACE WARPCHECK_SANITIZED)
target_compile_options(sanitizers INTERFACE -O1 -g1 -fsanitize=address,undefined,float-cast-overflow
                                            -fno-sanitize-recover=all)
target_link_options(sanitizers INTERFACE -fsanitize=address,undefined)

# From the sources of the other libraries named.
function(add_sanitized_library name)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_PROPERTY:\\0,SOURCES>" OUTPUT_VARIABLE sources)
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(${name} PUBLIC sanitizers m ${CMAKE_DL_LIBS})
endfunction()

function(add_sanitized_program name folder source)
  add_executable(${name}-asan "${source}")
  set_target_properties(${name}-asan PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY asan/${folder}
                                                EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(${name}-asan PRIVATE ${ARGN})
endfunction()

add_sanitized_library(executor-asan support executor fatbin)
add_sanitized_library(worker-asan worker cases)
target_link_libraries(worker-asan PUBLIC executor-asan)

foreach(source IN LISTS c_tests)
  cmake_path(GET source STEM name)
  add_sanitized_program(${name} tests "${source}" worker-asan)
  add_test(NAME asan/${name} COMMAND ${name}-asan WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(asan/${name} PROPERTIES LABELS asan SKIP_RETURN_CODE 77)
endforeach()

# test_sanitized.py runs the suite with it. check-expected recomputes every trial, with all its inputs and references.
add_sanitized_program(warpcheck-worker libexec suite/worker/main.c worker-asan)
add_test(NAME asan/expected-is-fresh COMMAND warpcheck-worker-asan check-expected "${PROJECT_SOURCE_DIR}/expected")
set_tests_properties(asan/expected-is-fresh PROPERTIES LABELS asan)

# Every compiler builds these, so that they keep up with the executors.
file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/*.c)
add_library(fuzz-sources OBJECT ${fuzz_sources})

if(WARPCHECK_LIBFUZZER)
  target_compile_definitions(executor-asan PUBLIC FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
  # Tracing comparisons would slow each loop over lanes manyfold.
  target_compile_options(executor-asan PRIVATE -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp)
  foreach(reader IN ITEMS ptx amdgcn fatbin printf)
    add_sanitized_program(fuzz-${reader} fuzz tests/fuzz/${reader}.c executor-asan -fsanitize=fuzzer)
  endforeach()
  foreach(reader IN ITEMS ptx amdgcn)
    target_sources(fuzz-${reader}-asan PRIVATE tests/fuzz/run_kernels.c tests/fuzz/mutate_text.c)
  endforeach()
  add_custom_target(fuzzers DEPENDS fuzz-ptx-asan fuzz-amdgcn-asan fuzz-fatbin-asan fuzz-printf-asan)
endif()
