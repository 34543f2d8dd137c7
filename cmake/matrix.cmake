# Makes build/warpcheck, which runs the checkout in place, and registers the matrix with CTest.

set(WARPCHECK_PYTHON "" CACHE FILEPATH "A Python that has warpcheck's dependencies; empty makes one in the build folder")
set(WARPCHECK_MATRIX quick CACHE STRING "quick, full, or a TOML file")
set(WARPCHECK_COMPILERS "${CMAKE_CUDA_COMPILER}" CACHE STRING "Such as nvcc;clang@19;/opt/llvm/bin/clang++")
string(REPLACE ";" ":" toolkit_prefixes "${CUDAToolkit_ROOT}") # one toolkit, and not a list of them
set(WARPCHECK_CUDA "${toolkit_prefixes}" CACHE STRING "Toolkits for clang: paths or versions")
set(WARPCHECK_PTXAS "" CACHE STRING "Assemblers in place of the toolkit's own: paths or versions")
set(WARPCHECK_CUTLASS "" CACHE STRING "Paths or versions")
set(WARPCHECK_ARCHS "${CMAKE_CUDA_ARCHITECTURES}" CACHE STRING "Such as sm_80;90a")
set(WARPCHECK_FLAGS "" CACHE STRING "Such as O2+werror;O0")
set(WARPCHECK_ON auto CACHE STRING "auto, cpu or gpu")
option(WARPCHECK_FETCH "Install missing toolchains from conda-forge" ON)

set(python "${WARPCHECK_PYTHON}")
if(NOT python)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
  set(python "${PROJECT_BINARY_DIR}/venv/bin/python")
  add_custom_command(
    OUTPUT venv/installed
    COMMAND Python::Interpreter -m venv venv
    COMMAND "${python}" "${PROJECT_SOURCE_DIR}/cmake/dependencies.py" "${PROJECT_SOURCE_DIR}/pyproject.toml" >
            venv/requirements.txt
    COMMAND "${python}" -m pip install --quiet --requirement venv/requirements.txt
    COMMAND "${CMAKE_COMMAND}" -E touch venv/installed
    DEPENDS pyproject.toml
    COMMENT "Installing the runner's dependencies"
    VERBATIM)
  add_custom_target(environment ALL DEPENDS venv/installed)
endif()
configure_file(cmake/warpcheck.sh.in warpcheck @ONLY)

set(options --matrix "${WARPCHECK_MATRIX}" --on "${WARPCHECK_ON}")
foreach(axis IN ITEMS COMPILERS=compiler CUDA=cuda PTXAS=ptxas CUTLASS=cutlass ARCHS=arch FLAGS=flags)
  string(REPLACE "=" ";" axis "${axis}")
  list(GET axis 0 variable)
  list(GET axis 1 option)
  list(TRANSFORM WARPCHECK_${variable} PREPEND "--${option}=" OUTPUT_VARIABLE values)
  list(APPEND options ${values})
endforeach()
if(WARPCHECK_FETCH)
  list(APPEND options --fetch)
endif()

# The tests are listed when CTest starts, so that they follow the toolchains as they are then.
configure_file(cmake/discover.cmake.in discover.cmake @ONLY)
if(NOT CMAKE_CROSSCOMPILING) # listing them runs the worker
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${PROJECT_BINARY_DIR}/discover.cmake")
endif()
