"""Runs each line of standard input through redis-py, and prints one line for it.

Arguments: PASSWORD cluster|caching HOST:PORT, or PASSWORD sentinel HOST:PORT...
"""

import sys

from redis import Redis
from redis.cache import CacheConfig
from redis.cluster import RedisCluster
from redis.sentinel import Sentinel

password, mode, *addresses = sys.argv[1:]
servers = [(host, int(port)) for host, port in (address.split(":") for address in addresses)]
if mode == "cluster":
    client = RedisCluster(*servers[0], password=password, decode_responses=True)
elif mode == "caching":
    client = Redis(*servers[0], password=password, decode_responses=True, protocol=3, cache_config=CacheConfig())
else:
    sentinel = Sentinel(servers, sentinel_kwargs={"password": password})
    client = sentinel.master_for("main", password=password, decode_responses=True)
for line in sys.stdin:
    try:
        verb, *words = line.split()
        print(getattr(client, verb.lower())(*words), flush=True)
    except Exception as error:
        print("ERROR", repr(error), flush=True)
