"""An RQ worker ("work") or producer ("produce"). QueueLibrary.java describes what they read and print."""

import os
import sys
import time

from producer import produce
from redis import Redis
from redis.backoff import ConstantBackoff
from redis.exceptions import ConnectionError, MasterDownError
from redis.retry import Retry
from rq import Queue, Worker


def perform(number):
    time.sleep(0.05)
    print(f"finished {number}", flush=True)


if __name__ == "__main__":
    host, port = os.environ["SERVERS"].split(":")
    # Without retries, a worker quits if its connection breaks while it has a job.
    retry = Retry(ConstantBackoff(0.5), 240, (ConnectionError, MasterDownError))
    connection = Redis(host, int(port), password=os.environ["PASSWORD"], retry=retry)
    if sys.argv[1] == "work":
        # With one queue, a job whose delivery was cut off waits for a minute that cannot be shortened.
        Worker(["urgent", "default"], connection=connection).work(logging_level="WARNING")
    else:
        queue = Queue(connection=connection)
        produce(lambda number: queue.enqueue("rq_jobs.perform", number))
