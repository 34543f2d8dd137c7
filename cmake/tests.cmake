# The project's own tests and lints.

add_custom_target(c-tests)
file(GLOB c_tests CONFIGURE_DEPENDS tests/c/*_test.c)
foreach(source IN LISTS c_tests)
  cmake_path(GET source STEM name)
  add_executable(${name} "${source}")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
  target_link_libraries(${name} PRIVATE worker)
  add_dependencies(c-tests ${name})
  add_test(NAME c/${name} COMMAND ${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(c/${name} PROPERTIES LABELS unit SKIP_RETURN_CODE 77)
endforeach()

add_executable(large_inputs tests/c/large_inputs.c)
set_target_properties(large_inputs PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
target_link_libraries(large_inputs PRIVATE fatbin)
add_test(NAME large-inputs COMMAND large_inputs)
set_tests_properties(large-inputs PROPERTIES LABELS unit)

add_test(NAME aarch64 COMMAND "${PROJECT_SOURCE_DIR}/scripts/test-aarch64.sh" "${PROJECT_BINARY_DIR}")
set_tests_properties(aarch64 PROPERTIES LABELS cross SKIP_RETURN_CODE 77)

add_library(mock-cuda SHARED tests/mock_cuda_driver.c)
set_target_properties(mock-cuda PROPERTIES LIBRARY_OUTPUT_DIRECTORY mock-cuda OUTPUT_NAME cuda SOVERSION 1)
target_link_libraries(mock-cuda PRIVATE executor)

add_library(mock-hip SHARED tests/mock_hip_runtime.c)
set_target_properties(mock-hip PROPERTIES LIBRARY_OUTPUT_DIRECTORY mock-hip OUTPUT_NAME amdhip64 SOVERSION 6)
target_link_libraries(mock-hip PRIVATE executor)

cmake_path(GET python PARENT_PATH tools)
set(test_environment "PATH=path_list_prepend:${tools}" "WARPCHECK_BUILD=set:${PROJECT_BINARY_DIR}"
                     "PYTHONPATH=set:${PROJECT_SOURCE_DIR}/runner")

file(GLOB python_tests CONFIGURE_DEPENDS tests/python/test_*.py)
foreach(source IN LISTS python_tests)
  cmake_path(GET source STEM name)
  add_test(NAME python/${name} COMMAND "${python}" -m pytest -q -rs -p no:cacheprovider "${source}"
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(python/${name} PROPERTIES LABELS python ENVIRONMENT_MODIFICATION "${test_environment}")
endforeach()

foreach(linter IN ITEMS clang-format clang-tidy ruff mypy shellcheck)
  add_test(NAME lint/${linter} COMMAND "${PROJECT_SOURCE_DIR}/scripts/lint.sh" ${linter} "${PROJECT_BINARY_DIR}")
  set_tests_properties(lint/${linter} PROPERTIES LABELS lint ENVIRONMENT_MODIFICATION "${test_environment}")
endforeach()

include(cmake/arithmetic_tests.cmake)
include(cmake/sanitizers.cmake)
