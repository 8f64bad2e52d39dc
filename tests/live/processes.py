"""Real `labelsure run` processes, forked from one that has done the imports."""

import multiprocessing
import resource
import sys

from tests.live.jobs import labelsure

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.live.warm"])


def start_run(job, *, largest_file=resource.RLIM_INFINITY):
    """Return the process, and a connection on which it sends its output if it ends by itself."""
    output, sender = _CONTEXT.Pipe(duplex=False)
    process = _CONTEXT.Process(target=_run, args=[job.folder, largest_file, sender], daemon=True)
    process.start()
    return process, output


def _run(folder, largest_file, output):
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    code, text = labelsure("run", folder, "--yes")
    output.send(text[-2000:])
    sys.exit(code)
