# The library through which the Python tests call the references and the soft arithmetic.

add_library(arithmetic_bridge MODULE tests/library/arithmetic_bridge.c)
set_target_properties(arithmetic_bridge PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY tests C_VISIBILITY_PRESET default)
target_link_libraries(arithmetic_bridge PRIVATE cases executor)
