"""python -m benchmarks.interfaces [files] [http] [person] [science] [demo]"""

from benchmarks.harness import run_parts
from benchmarks.interfaces.commands import demo, files, science
from benchmarks.interfaces.requests import http, person

run_parts(files, http, person, science, demo)
