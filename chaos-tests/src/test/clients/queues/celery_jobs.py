"""A Celery worker ("work") or producer ("produce"). QueueLibrary.java describes what they read and print."""

import itertools
import os
import sys
import time

from celery import Celery
from producer import produce

holds = itertools.count()
password = os.environ["PASSWORD"]
app = Celery(broker=";".join(f"sentinel://:{password}@{address}" for address in os.environ["SERVERS"].split(",")))
app.conf.update(
    broker_transport_options={"master_name": "main", "sentinel_kwargs": {"password": password}, "visibility_timeout": 5},
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    worker_redirect_stdouts=False,
)


@app.task(name="perform")
def perform(number):
    time.sleep(0.05)
    hold = os.environ["HOLD"]
    if os.path.exists(hold):
        print(f"holding {next(holds)}", flush=True)
    while os.path.exists(hold):
        time.sleep(0.05)
    print(f"finished {number}", flush=True)


if sys.argv[1] == "work":
    app.worker_main(["--quiet", "worker", "--pool=solo", "--concurrency=1"])
else:
    produce(perform.delay)
