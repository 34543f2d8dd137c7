cmake_minimum_required(VERSION 3.22)
project(warpcheck LANGUAGES C)

option(WARPCHECK_DEVELOPER "Also build and register the project's own tests and lints" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE -O2)
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec")
add_compile_definitions(_GNU_SOURCE)
# A contracted multiply-add would change the references' and the executors' results.
add_compile_options(-Wall -Wextra -ffp-contract=off $<$<BOOL:${WARPCHECK_DEVELOPER}>:-Werror>)
include_directories("${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/generated")

add_library(support STATIC support/support.c)

file(GLOB_RECURSE executor_sources CONFIGURE_DEPENDS executor/amdgcn/*.c executor/common/*.c executor/gpu/*.c
     executor/ptx/*.c)
add_library(executor STATIC executor/executor.c ${executor_sources})
target_link_libraries(executor PUBLIC support m ${CMAKE_DL_LIBS})
# Otherwise gcc does not vectorise trunc().
set_source_files_properties(executor/common/tensor_core.c PROPERTIES COMPILE_OPTIONS -fno-trapping-math)

# Each kernel file must have a case table, or the link fails.
file(GLOB kernel_files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/kernels" kernels/*/*.cu)
list(TRANSFORM kernel_files REPLACE "(.*)/(.*)\\.cu" "CASE_FILE(\\1_\\2)\n")
list(JOIN kernel_files "" case_files)
file(CONFIGURE OUTPUT generated/case_files.def CONTENT "${case_files}")

file(GLOB_RECURSE case_sources CONFIGURE_DEPENDS suite/cases/*.c suite/fuzz/*.c suite/reference/*.c)
add_library(cases STATIC ${case_sources})
target_link_libraries(cases PUBLIC support m)

file(GLOB worker_sources CONFIGURE_DEPENDS suite/worker/*.c)
list(FILTER worker_sources EXCLUDE REGEX "/main\\.c$")
add_library(worker STATIC ${worker_sources})
target_link_libraries(worker PUBLIC cases executor)
add_executable(warpcheck-worker suite/worker/main.c)
target_link_libraries(warpcheck-worker PRIVATE worker)
include(cmake/cudart.cmake)

add_custom_target(expected COMMAND warpcheck-worker write-expected "${PROJECT_SOURCE_DIR}/expected" VERBATIM
                  COMMENT "Writing expected/ from the references")

if(SKBUILD) # a wheel
  include(cmake/install.cmake)
  return()
endif()

add_executable(executor-bench EXCLUDE_FROM_ALL bench/executor/main.c)
set_target_properties(executor-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY bench)
target_compile_options(executor-bench PRIVATE -fno-tree-vectorize -fno-strict-aliasing)
target_link_libraries(executor-bench PRIVATE executor)

add_executable(mutation-sweep bench/mutation/sweep.c)
target_link_libraries(mutation-sweep PRIVATE worker)

enable_testing()
include(cmake/matrix.cmake)
include(cmake/install.cmake)
if(WARPCHECK_DEVELOPER)
  include(cmake/tests.cmake)
endif()
