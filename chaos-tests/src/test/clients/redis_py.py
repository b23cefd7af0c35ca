"""Runs each line of standard input through redis-py's cluster client, and prints one line for it."""

import sys

from redis.cluster import RedisCluster

host, port, password = sys.argv[1:]
client = RedisCluster(host=host, port=int(port), password=password, decode_responses=True)
for line in sys.stdin:
    try:
        print(client.execute_command(*line.split()), flush=True)
    except Exception as error:
        print("ERROR", repr(error), flush=True)
