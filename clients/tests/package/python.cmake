# Installs the Python package from a git URL into a fresh environment, and runs a transform after the sources are gone.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

create_repository(pyproject.toml LICENSE docs)
run_command(${PYTHON} -m venv environment)
# The unoptimised build takes half the time.
run_command(${CMAKE_COMMAND} -E env CMAKE_BUILD_PARALLEL_LEVEL=2 environment/bin/pip install --quiet --no-compile
            --config-settings=cmake.build-type=None git+file://${SCRATCH}/repository)
file(REMOVE_RECURSE ${SCRATCH}/repository)
file(WRITE ${SCRATCH}/transform.py [[
import importlib.metadata, numpy, treefft
assert importlib.metadata.version("treefft") == treefft.__version__
assert numpy.allclose(treefft.rfft([1, 2, 3, 4]), [10, -2 + 2j, -2])
]])
run_command(environment/bin/python -I transform.py)
file(REMOVE_RECURSE ${SCRATCH}/environment)
