from tests.support import python

ALONE = """
import os, tqdm
from bitintent.core.quiet import muted
tqdm.tqdm(file=open(os.devnull, "w")).close()
with muted():
    os.write(1, b"noise")
    os.write(2, b"noise")
print("after")
"""
WITH_A_LOGGING_THREAD = """
import logging, threading
from bitintent.core.quiet import muted
inside = threading.Event()
def log():
    inside.wait()
    for line in range(300):
        logging.warning(line)
thread = threading.Thread(target=log)
thread.start()
with muted():
    inside.set()
    thread.join()
"""


def test_native_output_is_discarded_even_after_a_progress_bar():
    done = python(ALONE)
    assert (done.stdout, done.stderr) == ("after\n", "")


def test_another_thread_loses_no_line():
    assert len(python(WITH_A_LOGGING_THREAD).stderr.splitlines()) == 300
