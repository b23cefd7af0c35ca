"""Writes through a list of memcached ports, says "writing", and goes on until a line on stdin
says that the master is dead. Then it checks every acknowledged write and an earlier CAS token."""
import itertools
import select
import sys

from pymemcache.client.base import Client
from pymemcache.client.hash import HashClient

servers = [("127.0.0.1", int(port)) for port in sys.argv[1:]]
# The first server is about to die: its keys are then hashed over the others.
client = HashClient(
    servers, default_noreply=False, retry_attempts=0, dead_timeout=3600, ignore_exc=True, timeout=30
)
survivor = Client(servers[-1], default_noreply=False, timeout=30)
numbers = itertools.count()
acknowledged = {}


def write(count):
    for n in itertools.islice(numbers, count):
        if client.set(f"py:{n}", f"value {n}".encode()):
            acknowledged[f"py:{n}"] = f"value {n}".encode()


survivor.set("py:guarded", b"before")
_, token = survivor.gets("py:guarded")
write(200)
print("writing", flush=True)
while not select.select([sys.stdin], [], [], 0)[0]:
    write(1)
before = len(acknowledged)
write(200)

assert before >= 200 and len(acknowledged) > before + 150, (before, len(acknowledged))
assert client.get_many(list(acknowledged)) == acknowledged
assert survivor.cas("py:guarded", b"after", token) is True
assert survivor.cas("py:guarded", b"again", token) is False
print("passed")
