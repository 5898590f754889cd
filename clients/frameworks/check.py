#!/usr/bin/env python3
"""Checks unmodified cupy.fft and torch.fft against NumPy with the cuFFT drop-in preloaded, and times them with and
without it. It needs an NVIDIA GPU. The exit status is 1 if a case is wrong or treefft did not run it."""

import argparse
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from cases import CHECKS, TIMED

WORKER = Path(__file__).with_name("worker.py")
SHARDS = 3  # processes that share a framework's checks, so that their kernels compile side by side


class Worker:
    """A process of worker.py. It prepares at once, and reports once it is let go."""

    def __init__(self, arguments: list[str], environment: dict[str, str]) -> None:
        self.process = subprocess.Popen(
            [sys.executable, str(WORKER), *arguments],
            env={**os.environ, **environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def wait_until_ready(self) -> None:
        assert self.process.stdout
        for line in self.process.stdout:
            if line == "ready\n":
                return

    def finish(self) -> dict[str, Any]:
        """The results by case. Those after a crash are missing."""
        output, _ = self.process.communicate("\n")
        if self.process.returncode:
            print(f"A worker ended with status {self.process.returncode}")
        return dict(json.loads(line) for line in output.splitlines() if line.startswith('["'))


def report_checks(framework: str, results: dict[str, Any]) -> int:
    """Returns how many failed."""
    print(f"\n{framework + ' against NumPy':<62}{'error':>9}{'runs':>6}")
    failures = 0
    for case in CHECKS:
        if case.only not in (None, framework):
            continue
        result = results.get(case.name, {"failure": "no result"})
        if "failure" in result:
            verdict = f"  FAILED: {result['failure']}"
        else:
            verdict = f"{result['error']:9.1e}{result['runs']:6}"
            if not result["error"] <= case.tolerance:
                verdict += "  FAILED: wrong"
            elif not result["runs"]:
                verdict += "  FAILED: treefft did not run"
        failures += "FAILED" in verdict
        print(f"{case.name:<62}{verdict}")
    return failures


def report_times(framework: str, vendor: dict[str, Any], treefft: dict[str, Any]) -> int:
    """Returns how many failed."""
    print(f"\n{framework + ', microseconds a call':<50}{'cuFFT':>10}{'treefft':>10}{'ratio':>8}")
    failures = 0
    for case in TIMED:
        pair = [results.get(case.name, {"failure": "no result"}) for results in (vendor, treefft)]
        if any("failure" in result for result in pair):
            failures += 1
            print(f"{case.name:<50}  FAILED: {pair}")
            continue
        before, after = (result["microseconds"] for result in pair)
        print(f"{case.name:<50}{before:10.1f}{after:10.1f}{before / after:8.2f}")
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drop_in", type=Path, help="treefft's libcufft.so.12, or libcufft.so.11 for CUDA 12")
    parser.add_argument("--only", choices=("cupy", "torch"), help="one framework; by default, those that are installed")
    parser.add_argument("--no-timing", action="store_true", help="only check")
    options = parser.parse_args()
    if not options.drop_in.is_file():
        parser.error(f"there is no file {options.drop_in}")
    frameworks = [name for name in ("cupy", "torch") if options.only in (None, name) and importlib.util.find_spec(name)]
    if not frameworks:
        parser.error("the frameworks are not installed")

    preload = {"LD_PRELOAD": f"{options.drop_in.resolve()} {os.environ.get('LD_PRELOAD', '')}".strip()}
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        checkers = {
            name: [
                Worker(
                    [name, "check", str(shard), str(SHARDS)],
                    {**preload, "TREEFFT_DROP_IN_LOG": f"{folder}/{name}-{shard}.log"},
                )
                for shard in range(SHARDS)
            ]
            for name in frameworks
        }
        timers = {
            name: (Worker([name, "time"], {}), Worker([name, "time"], {**preload, "TREEFFT_COMPILATION": "eager"}))
            for name in frameworks
            if not options.no_timing
        }
        for name, shards in checkers.items():
            results = {case: result for shard in shards for case, result in shard.finish().items()}
            failures += report_checks(name, results)
    # Only one process at a time uses the GPU while the clock runs.
    for pair in timers.values():
        for worker in pair:
            worker.wait_until_ready()
    for name, (vendor, treefft) in timers.items():
        failures += report_times(name, vendor.finish(), treefft.finish())
    print(f"\n{failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
