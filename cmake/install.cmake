# What is installed. The worker and the data go inside the Python package, where paths.py looks for them. For a wheel,
# scikit-build-core adds the Python code; for `cmake --install` it goes into a private folder, with a command in bin/.

if(SKBUILD)
  set(package .)
else()
  set(private lib/warpcheck)
  set(package ${private}/warpcheck)
  install(DIRECTORY runner/warpcheck DESTINATION ${private} PATTERN __pycache__ EXCLUDE)
  install(FILES LICENSE README.md DESTINATION share/doc/warpcheck)
  install(DIRECTORY docs DESTINATION share/doc/warpcheck)

  set(installed_python "${WARPCHECK_PYTHON}")
  if(NOT installed_python) # the dependencies come along, since the build folder may go
    set(installed_python "${Python_EXECUTABLE}")
    install(DIRECTORY "${PROJECT_BINARY_DIR}/venv/lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages/"
            DESTINATION ${private} USE_SOURCE_PERMISSIONS)
  endif()
  configure_file(cmake/installed.sh.in install/warpcheck @ONLY)
  install(PROGRAMS "${PROJECT_BINARY_DIR}/install/warpcheck" DESTINATION bin)
endif()

install(TARGETS warpcheck-worker ${stand_ins} DESTINATION ${package}/libexec)
install(DIRECTORY compilers expected kernels DESTINATION ${package})
install(DIRECTORY suite/programs DESTINATION ${package}/suite)
