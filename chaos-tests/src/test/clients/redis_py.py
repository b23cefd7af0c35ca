"""Runs each line of standard input through redis-py, and prints one line for it.

Arguments: PASSWORD cluster HOST:PORT, or PASSWORD sentinel HOST:PORT...
"""

import sys

from redis.cluster import RedisCluster
from redis.sentinel import Sentinel

password, mode, *addresses = sys.argv[1:]
servers = [(host, int(port)) for host, port in (address.split(":") for address in addresses)]
if mode == "cluster":
    client = RedisCluster(*servers[0], password=password, decode_responses=True)
else:
    sentinel = Sentinel(servers, sentinel_kwargs={"password": password})
    client = sentinel.master_for("main", password=password, decode_responses=True)
for line in sys.stdin:
    try:
        print(client.execute_command(*line.split()), flush=True)
    except Exception as error:
        print("ERROR", repr(error), flush=True)
