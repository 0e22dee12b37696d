import subprocess
import sys

import psutil
import pytest

from tests.support.processes import wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

START = """
import os, time
from tendsto.cores import on_all_cores
from tendsto.errors import InputError, TendstoError
os.sched_getaffinity = lambda _: {0, 1}
"""


def run(script):
    done = subprocess.run([sys.executable, "-c", START + script], capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return done.stdout.split()


def test_forks_keep_the_order():
    script = """
results = list(on_all_cores(lambda n: (n, os.getpid()), range(1000), forks=True))
print([n for n, _ in results] == list(range(1000)), results[-1][1] != os.getpid())
"""
    assert run(script) == ["True", "True"]


def test_an_error_in_a_fork_reaches_the_caller():
    script = """
def job(n):
    if n == 700:
        raise InputError("unreadable")
try:
    list(on_all_cores(job, range(1000), forks=True))
except InputError as error:
    print(error)
"""
    assert run(script) == ["unreadable"]


def test_forks_end_with_a_parent_that_is_killed():
    script = """
for n in on_all_cores(int, range(1000), forks=True):
    if n == 500:
        print(flush=True)
        time.sleep(60)
"""
    with subprocess.Popen([sys.executable, "-c", START + script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        forks = psutil.Process(parent.pid).children()
        parent.kill()
    assert len(forks) == 2
    wait_until(lambda: all(not it.is_running() or it.status() == "zombie" for it in forks))


def test_a_fork_that_is_killed_is_a_plain_error():
    script = """
try:
    list(on_all_cores(lambda n: n == 700 and os.kill(os.getpid(), 9), range(1000), forks=True))
except TendstoError as error:
    print(error)
"""
    assert "killed," in run(script)
