# The project's own tests and lints.

file(GLOB c_tests CONFIGURE_DEPENDS tests/c/*_test.c)
foreach(source IN LISTS c_tests)
  cmake_path(GET source STEM name)
  add_executable(${name} "${source}")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
  target_link_libraries(${name} PRIVATE $<TARGET_NAME_IF_EXISTS:worker> cases executor)
  add_test(NAME c/${name} COMMAND ${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(c/${name} PROPERTIES LABELS unit SKIP_RETURN_CODE 77)
endforeach()
