"""One seed gives one answer on any x86-64."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

# No fused multiply-add and no AVX, for numba, BLAS and NumPy.
OLD = {
    "NUMBA_CPU_NAME": "generic",
    "OPENBLAS_CORETYPE": "Nehalem",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX2 FMA3 AVX512F AVX512_SKX",
}


@pytest.mark.skipif(platform.machine().lower() not in ("x86_64", "amd64"), reason="the promise is for x86-64")
def test_an_old_processor_with_8_lanes_agrees_with_this_one_with_16(tmp_path):
    def start(width, variables):
        environment = os.environ | variables | {"NUMBA_CACHE_DIR": str(tmp_path / width)}
        command = [sys.executable, Path(__file__).with_name("processor_runs.py"), width]
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)

    with start("8", OLD) as old, start("16", {}) as new:
        answers = [process.communicate()[0].splitlines() for process in (old, new)]
    assert old.returncode == new.returncode == 0
    assert len(answers[0]) == 5
    assert answers[0] == answers[1]
